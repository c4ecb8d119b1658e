"""Stops an agent from writing back a result that Youju has cut or masked."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote_plus

from youju.gateway.guards.base import Call, Guard
from youju.injection.reading import Reading
from youju.masking.found import MASK_OPENING
from youju.policy.objection import Objection

# Markdown escapes brackets and underscores. Names in capitals are the blanks of a manual.
_MARKER = re.compile(re.escape(MASK_OPENING) + r"(?:(?:cut|masked) [a-z][a-z0-9_\\]{0,60}+|note\\?)\]")
_WAYS_FORWARD = {
    "cut": "It stands for text that you were not shown, and writing it would destroy that text. "
    "Edit only the parts around it, or ask the user to make the change.",
    "masked": "It stands for a value that you were not shown, and is not that value. "
    "Edit only the parts around it, or ask the user to fill it in.",
    "note": "That note was for you, and is no part of the tool's result. Leave it out, and call again.",
}


def cut_marker(pattern: str) -> str:
    return f"{MASK_OPENING}cut {pattern}]"


def marker_in(text: str) -> str | None:
    """The first of Youju's markers, also where JSON, HTML, Markdown or an address has escaped it."""
    if "youju" not in text and "\\u00" not in text:
        return None
    plain = Reading(text).text
    found = _MARKER.search(plain) or _MARKER.search(unquote_plus(plain))
    return found[0].replace("\\", "") if found else None


class MarkerGuard(Guard):
    def before(self, call: Call) -> Iterator[Objection]:
        if not call.is_tool:
            return
        for param, value in call.arguments.items():
            if marker := next(filter(None, map(marker_in, _strings([param, value]))), None):
                kind = marker.removeprefix(MASK_OPENING).rstrip("]").split()[0]
                reason = f"`{param}` carries Youju's own marker {marker}"
                yield Objection("marker", reason, _WAYS_FORWARD[kind], param=param)
                return


def _strings(value: Any) -> Iterator[str]:
    """Keys too."""
    pending, seen = [value], set()
    while pending:
        inner = pending.pop()
        if isinstance(inner, str):
            yield inner
        elif isinstance(inner, dict | list | tuple) and id(inner) not in seen:
            seen.add(id(inner))
            pending += [*inner, *inner.values()] if isinstance(inner, dict) else inner
