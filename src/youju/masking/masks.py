"""Find and mask secrets by their format."""

import re
import tomllib
from importlib.resources import files
from typing import Any

from youju.masking.found import Sensitive, mask_for

_FORMATS = tomllib.loads(files("youju.masking").joinpath("formats.toml").read_text(encoding="utf-8"))


def find_sensitive(text: str, personal: bool = False) -> list[Sensitive]:
    lowered = text.lower()
    spans = sorted(
        Sensitive(*match.span(match.lastgroup or 0), "secret", name)
        for name, rule in _FORMATS.items()
        if "before" not in rule and any(start in lowered for start in rule["starts"])
        for match in re.finditer(rule["pattern"], text, re.ASCII)
    )
    found: list[Sensitive] = []
    for span in spans:
        if not found or span.start >= found[-1].end:
            found.append(span)
    return found


def masked(text: str, found: list[Sensitive]) -> str:
    for span in reversed(found):
        text = text[: span.start] + mask_for(span.pattern) + text[span.end :]
    return text


def mask(text: str, personal: bool = False) -> str:
    return masked(text, find_sensitive(text, personal))


def mask_json(value: Any, personal: bool = False) -> Any:
    if isinstance(value, dict):
        return {key: mask_json(item, personal) for key, item in value.items()}
    if isinstance(value, list):
        return [mask_json(item, personal) for item in value]
    return mask(value, personal) if isinstance(value, str) else value
