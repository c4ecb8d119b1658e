"""Keeps a path inside its roots, however the tool that receives it may read it."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

from youju.config.policy import PathRule
from youju.policy.objection import Objection

MAX_PATH_LENGTH = 4096
MAX_PATH_DEPTH = 256
_DECODING_ROUNDS = 3
# What becomes a dot or a slash on Windows or under Unicode normalisation.
_LOOK_ALIKES = str.maketrans("\\＼﹨／．․﹒", "////...") | {ord("‥"): ".."}

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_ODD_ENCODING = re.compile(r"%c[01]%[89ab]|%e0%80|%u00|%252525", re.IGNORECASE)
_URL = re.compile(r"file:|[a-z][a-z0-9+.-]++://", re.IGNORECASE)
_WINDOWS_START = re.compile(r"[A-Za-z]:|\\")
_HOME = re.compile(r"~[\w+-]*+(?:/|$)")
_VARIABLE = re.compile(r"\$([A-Za-z_]\w*+)", re.ASCII)
# `Outer$Inner.class` and `routes/$id.tsx` are ordinary names, so a `$` alone is not enough.
_SURE_VARIABLE = re.compile(r"\$[{(]|\$[A-Z_][A-Z0-9_]++(?![a-z])|^\$[\w:]++(?:/|$)|(?:^|/)%[A-Za-z_]\w{2,}+%")


def check_path(text: str, rule: PathRule) -> Objection | None:
    """Relative paths start at the first root. Neither the path nor a root has to exist."""
    try:
        roots = [_resolved(root) for root in rule.roots]
        for reading in _readings(text):
            if problem := _problem(reading):
                return _unclear(problem, rule)
            if (place := _place_outside(reading, rule.roots, roots)) is not None:
                return Objection(
                    "path.outside",
                    f"The path {text!r} is outside the allowed folders."
                    if place == text
                    else f"The path {text!r} can lead to {place!r}, outside the allowed folders.",
                    f"Use a path inside {_listed(rule)}.",
                )
    except OSError as error:
        return _unclear(f"cannot be followed ({error.strerror})", rule)
    return None


def _readings(text: str) -> Iterator[str]:
    """The path as written, then as tools that trim, decode, expand or normalise it would see it."""
    yield text
    readings = [text]
    decodings: list[Callable[[str], str]] = [str.strip, *[unquote] * _DECODING_ROUNDS]
    for step in (*decodings, _plain_separators, _without_variables, _at_home):
        for reading in [step(known) for known in readings]:
            if reading and reading not in readings:
                readings.append(reading)
                yield reading


def _plain_separators(text: str) -> str:
    return text.translate(_LOOK_ALIKES)


def _without_variables(text: str) -> str:
    return re.sub(r"(?<=/)\$\w++(?=/)", "", text)


def _at_home(text: str) -> str:
    return os.path.expanduser(text)  # noqa: PTH111  (Path.expanduser raises for `~$draft.docx`)


def _problem(text: str) -> str | None:
    if not text.strip():
        return "is empty"
    if len(text) > MAX_PATH_LENGTH or text.count("/") > MAX_PATH_DEPTH:
        return f"is longer than {MAX_PATH_LENGTH:,} characters or {MAX_PATH_DEPTH} folders"
    if _ODD_ENCODING.search(text):
        return "is percent-encoded in a way that tools decode differently"
    if _CONTROL.search(text):
        return "holds a control character"
    if _URL.match(text):
        return "is a URL"
    if os.name != "nt" and _WINDOWS_START.match(text):
        return "names a Windows drive or share"
    if _HOME.match(text) and _at_home(text) == text:
        return "starts at an unknown home folder"
    if _SURE_VARIABLE.search(text) or any(name in os.environ for name in _VARIABLE.findall(text)):
        return "holds a variable, whose value is not known"
    return None


def _place_outside(text: str, written_roots: Sequence[Path], roots: Sequence[Path]) -> str | None:
    path = written_roots[0] / text
    tidied = Path(os.path.normpath(path))
    # Following a path on another drive or share would already contact it.
    if path.drive.lower() not in {root.drive.lower() for root in (*written_roots, *roots)}:
        return text
    # Links under /proc lead to one place for Youju and to another for the tool.
    if "proc" in tidied.parts[1:2] and not any(tidied.is_relative_to(root) for root in roots):
        return str(tidied)
    # The system follows a link before it applies `..`; many tools apply `..` first.
    for order in dict.fromkeys((path, tidied)):
        place = _resolved(order)
        if not any(place.is_relative_to(root) for root in roots):
            return str(place)
    return None


def _resolved(path: Path) -> Path:
    """Raises OSError for a loop of links or an overlong name, which a lenient resolution would pass over."""
    try:
        return Path(os.path.realpath(path, strict=True))
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return Path(os.path.realpath(path))


def _unclear(problem: str, rule: PathRule) -> Objection:
    return Objection("path.unclear", f"The path {problem}.", f"Write out a plain path inside {_listed(rule)}.")


def _listed(rule: PathRule) -> str:
    return " or ".join(str(root) for root in rule.roots)
