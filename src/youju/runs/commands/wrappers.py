"""Finds the command inside `env`, `timeout`, `uv run`, `python -m` and their like."""

import re
from dataclasses import dataclass, field

from youju.runs.commands.catalogue import listed, tables

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
_FOLDER_OPTIONS = ("-C", "--chdir", "--directory")
_MAX_WRAPPERS = 16


@dataclass
class Unwrapped:
    argv: list[str]
    """Its first word is a bare program name. Empty if nothing is run."""
    path: str = ""
    """The program as it was written."""
    environment: dict[str, str] = field(default_factory=dict)
    folder: str = "."
    records_itself: bool = False


def program_name(word: str) -> str:
    name = re.sub(r"(?i)\.(?:exe|cmd|bat)$|(?<=.)@[\w.^~-]+$", "", re.split(r"[/\\]", word)[-1])
    return "python" if re.fullmatch(r"(?:python|pypy)[\d.]*|py", name) else name


def unwrap(argv: list[str]) -> Unwrapped:
    found = Unwrapped(argv)
    for _ in range(_MAX_WRAPPERS):
        if not found.argv:
            break
        found.path = found.argv[0]
        found.argv = argv = [program_name(found.path), *found.argv[1:]]
        if argv[0] == "cargo" and argv[1:] and argv[1].startswith("+"):
            del argv[1]
        size = next((size for size in (3, 2, 1) if " ".join(argv[:size]) in tables()["wrappers"]), 0)
        if not size or argv[:3] == ["python", "-m", "build"]:
            break
        wrapper = " ".join(argv[:size])
        found.records_itself |= wrapper == "youju run"
        found.argv = _after_options(wrapper, argv[size:], found)[wrapper == "timeout" :]
    return found


def _after_options(wrapper: str, words: list[str], found: Unwrapped) -> list[str]:
    position = 0
    while position < len(words):
        word = words[position]
        if word in ("--help", "--version") or (wrapper, word) in (
            ("command", "-v"),
            ("command", "-V"),
            ("python", "-c"),
        ):
            return []
        if assigned := _ASSIGNMENT.fullmatch(word):
            found.environment[assigned[1]] = assigned[2]
        elif word in listed("wrappers", wrapper):
            position += 1
            if word in _FOLDER_OPTIONS and position < len(words):
                found.folder = words[position]
        elif not word.startswith("-"):
            break
        position += 1
    return words[position:]
