"""Checks on what a Python caller passes, which no door has typed for us."""

from typing import cast, get_args

from youju.config import Speed
from youju.config.verification import Level, in_capitals
from youju.errors import InputError


def require_speed(speed: str) -> None:
    if speed not in get_args(Speed):
        raise InputError(f"There is no speed {speed!r}. Choose from {', '.join(get_args(Speed))}.")


def read_level(level: object) -> Level:
    if in_capitals(level) not in get_args(Level):
        raise InputError(f"There is no level {level!r}. Choose from {', '.join(get_args(Level))}.")
    return cast("Level", in_capitals(level))


def require_text(value: object, what: str) -> None:
    if not isinstance(value, str):
        raise InputError(f"{what} must be text, not {type(value).__name__}.")
    try:
        value.encode("utf-8")
    except UnicodeEncodeError:
        raise InputError(f"{what} holds bytes that are not text in this locale. Pass it in a file.") from None
