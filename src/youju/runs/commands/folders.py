"""Follows the working folder through a command line."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass

_UNKNOWN = "$OLDPWD"


@dataclass(frozen=True)
class Trail:
    """Where `cd -` and `popd` lead."""

    previous: str = _UNKNOWN
    pushed: tuple[str, ...] = ()


def folder_after(argv: Sequence[str], folder: str, trail: Trail) -> tuple[str, Trail]:
    match argv:
        case ["popd", *_]:
            return trail.pushed[-1] if trail.pushed else _UNKNOWN, Trail(folder, trail.pushed[:-1])
        case ["cd" | "pushd" | "set-location" as program, *rest]:
            target = rest[-1] if rest else "~"
            pushed = (*trail.pushed, folder) if program == "pushd" else trail.pushed
            return trail.previous if target == "-" else moved(folder, target), Trail(folder, pushed)
    return folder, trail


def moved(folder: str, to: str) -> str:
    if "rev-parse --show-toplevel" in to:
        return folder
    to = to.replace("\\", "/")
    return to if re.match(r'[~$"`]|[A-Za-z]:/', to) else posixpath.normpath(posixpath.join(folder, to))
