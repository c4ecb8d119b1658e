"""Sorts a tool's arguments: does it check anything, and does it check everything?"""

import posixpath
import re
import shlex
from dataclasses import dataclass, field

from youju.runs.commands.catalogue import Tool, listed


@dataclass
class Arguments:
    options: set[str] = field(default_factory=set)
    operands: list[str] = field(default_factory=list)
    chosen: list[str] = field(default_factory=list)
    """The options that choose a part, with their values."""
    folder: str = "."


def read_arguments(tool: Tool, words: list[str]) -> Arguments:
    found, pending = Arguments(), words[::-1]
    takes_value = tool.valued | tool.choosing | tool.folder
    while pending:
        word = pending.pop()
        if not word.startswith("-"):
            found.operands.append(word)
            continue
        name, joined, value = word.partition("=")
        if tool.name == "pytest" and (cluster := re.fullmatch(r"-[qvxsl]*([km])(.*)", word, re.DOTALL)):
            name, joined, value = f"-{cluster[1]}", cluster[2], cluster[2]
        if value != "false":
            found.options.add(name)
        written = [word]
        if name in takes_value and not joined and pending and not pending[-1].startswith("-"):
            written.append(value := pending.pop())
        if name in tool.narrowing or (name in tool.choosing and value and value not in tool.whole):
            found.chosen += written
        if name in tool.folder:
            found.folder = value
    return found


def is_idle(tool: Tool, arguments: Arguments) -> bool:
    """Whether it only prints, lists, watches or rewrites."""
    said = arguments.options | set(arguments.operands[:1])
    return bool(said & (tool.idle | listed("idle"))) or bool(tool.needs and not tool.needs & said)


def subset(tool: Tool, arguments: Arguments) -> str | None:
    operands = [word for word in arguments.operands if word not in tool.whole]
    parts = [word for word in operands if not _is_whole(tool, word)]
    if "tests" not in tool.kinds and len(parts) < len(operands):
        parts = []  # `ruff check src setup.py`
    if chosen := [*parts, *arguments.chosen]:
        return shlex.join(chosen)
    if tool.whole_needs and not tool.whole_needs & arguments.options:
        return "the staged files"
    return "." if tool.name == "go test" and not operands else None


def _is_whole(tool: Tool, operand: str) -> bool:
    path = posixpath.normpath(operand.replace("\\", "/"))
    if tool.only_whole is not None:
        return path in tool.only_whole
    if path in listed("whole_paths") or path.endswith(tuple(tool.whole_ends)):
        return True
    if "tests" in tool.kinds:
        return False
    # Linters and compilers are usually given the package's folder, or a pattern for all its files.
    return "**" in path or (path.count("/") < 2 and not re.search(r"\.\w+$|\$", path))
