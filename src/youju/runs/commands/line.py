"""Reads a command line into a tree of steps, which says how their statuses become the line's."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from youju.runs.commands.folders import Trail, folder_after, moved
from youju.runs.commands.recognising import Check, recognise
from youju.runs.commands.wrappers import unwrap
from youju.text.shell import Command, UnreadableCommandError, read_commands

_SHELLS = ("bash", "sh", "zsh", "dash")
_MAX_SHELLS = 4


@dataclass
class Shell:
    """What earlier commands have set."""

    folder: str = "."
    pipefail: bool = False
    errexit: bool = False
    environment: dict[str, str] = field(default_factory=dict)
    depth: int = 0
    recorded: bool = False
    """Inside `youju run`."""
    trail: Trail = field(default_factory=Trail)


@dataclass(eq=False)
class Step:
    """A simple command, or a group of steps."""

    shell: Shell
    text: str = ""
    argv: list[str] = field(default_factory=list)
    check: Check | None = None
    steps: list["Step"] = field(default_factory=list)
    joiner: str | None = None
    negated: bool = False
    opaque: bool = False
    """A condition, loop or substitution: its status says nothing of the commands in it."""
    output_file: str | None = None

    def commands(self) -> Iterator["Step"]:
        if not self.steps:
            yield self
        for step in self.steps:
            yield from step.commands()


def read_line(command: str | Sequence[str]) -> Step:
    """A line that cannot be read has no commands."""
    if isinstance(command, str):
        return _text(command, Shell())
    return _simple(list(command), shlex.join(command), Shell())


def _text(text: str, shell: Shell) -> Step:
    try:
        commands = read_commands(text.replace("\r\n", "\n"))
    except UnreadableCommandError:
        commands = []
    return _group(commands, 0, shell)


def _group(commands: list[Command], depth: int, shell: Shell) -> Step:
    group, defined = Step(replace(shell)), False
    for enclosure, members in groupby(commands, lambda command: command.within[depth : depth + 1]):
        inside = list(members)
        if not enclosure:
            group.steps += [_command(command, shell) for command in inside]
        elif not defined:
            inner = _group(inside, depth + 1, shell if enclosure == ("block",) else replace(shell))
            inner.opaque = enclosure != ("subshell",) or any(command.negated for command in inside)
            # The reader gives `(a) | (b)` as it gives `(a | b)`, so only a chain of `&&` is followed.
            inner.opaque |= any(step.joiner != "&&" for step in inner.steps[:-1])
            inner.text = enclosure[0]
            if inner.steps:
                inner.joiner, inner.steps[-1].joiner = inner.steps[-1].joiner, None
            group.steps.append(inner)
        defined = not enclosure and inside[-1].kind == "function"
    return group


def _command(command: Command, shell: Shell) -> Step:
    words = [word.source if word.text is None else word.text for word in command.words]
    assigned = [f"{each.name}={'$' if each.value is None else each.value}" for each in command.assignments]
    argv = ["env", *assigned, *words] if command.kind == "simple" else []
    step = _simple(argv, " ".join(word.source for word in command.words), shell)
    step.joiner, step.negated = command.joiner, command.negated
    for redirection in command.redirections:
        if redirection.writes and redirection.descriptor in ("", "1"):
            step.output_file = redirection.target.source
    return step


def _simple(words: list[str], text: str, shell: Shell) -> Step:
    command = unwrap(words)
    here = replace(shell, folder=moved(shell.folder, command.folder), recorded=shell.recorded or command.records_itself)
    here.environment = command.environment = shell.environment | command.environment
    argv = command.argv
    if argv and argv[0] in _SHELLS:
        inner = replace(here, pipefail=False, errexit=False, depth=shell.depth + 1)
        letters, rest = _set_options(argv[1:], inner)
        if not rest or "n" in letters or shell.depth >= _MAX_SHELLS:
            return Step(here, text, argv)
        return _text(rest[0], inner) if "c" in letters else _simple(rest, text, inner)
    _apply(argv, shell)
    check = recognise(command)
    here.folder = moved(here.folder, check.folder) if check else here.folder
    return Step(here, text, argv, check)


def _apply(argv: list[str], shell: Shell) -> None:
    shell.folder, shell.trail = folder_after(argv, shell.folder, shell.trail)
    match argv:
        case ["set", *options]:
            _set_options(options, shell)
        case ["export", *assignments]:
            shell.environment = shell.environment | unwrap(["env", *assignments]).environment


def _set_options(words: list[str], shell: Shell) -> tuple[str, list[str]]:
    """Takes `-euo pipefail` and the like; gives their letters and the words that follow."""
    letters, pending = "", words[::-1]
    while pending and pending[-1].startswith(("-", "+")):
        word = pending.pop()
        if re.fullmatch(r"[-+][A-Za-z]+", word):
            letters += word[1:]
            name = pending.pop() if "o" in word and pending else ""
            if "e" in word or name == "errexit":
                shell.errexit = word[0] == "-"
            if name == "pipefail":
                shell.pipefail = word[0] == "-"
    return letters, pending[::-1]
