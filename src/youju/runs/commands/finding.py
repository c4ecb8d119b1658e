"""The checks of a line: those of known tools, and those that the config names."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from youju.config.checks import NamedCheck
from youju.runs.commands.catalogue import listed
from youju.runs.commands.line import Step, read_line
from youju.runs.commands.recognising import Check
from youju.runs.commands.status import in_background

MAX_COMMANDS = 200
_COSMETIC = frozenset({"-q", "-v", "-vv", "--quiet", "--verbose", "run", "."})


def holds_check(command: str | Sequence[str], named: Sequence[NamedCheck] = ()) -> bool:
    """Whether the line runs a check that does not record itself."""
    return any(not step.shell.recorded for step in checks_in(read_line(command), named))


def checks_in(line: Step, named: Sequence[NamedCheck]) -> list[Step]:
    """The steps that are checks and that the line waits for. Each has its `check` set."""
    steps = list(line.commands())
    if len(steps) > MAX_COMMANDS:
        return []
    for step in steps:
        if not step.check and any(matches(step, part) for each in named for part in parts_of(each.command)):
            step.check = Check(step.argv[0], ())
    return [step for step in steps if step.check and not in_background(line, step)]


@lru_cache(maxsize=256)
def parts_of(command: str | None) -> tuple[Step, ...]:
    """The commands that a named check consists of."""
    steps = read_line(command).commands() if command else ()
    return tuple(step for step in steps if step.argv and step.argv[0] not in listed("succeeding"))


def matches(step: Step, part: Step) -> bool:
    """Whether `step` does all that `part` does. Wrappers and further options that narrow nothing do not matter."""
    if part.shell.folder != "." and not f"/{step.shell.folder}".endswith(f"/{part.shell.folder}"):
        return False
    if not (step.check and part.check):
        return step.argv == part.argv
    wanted, given = ({word.rstrip("/") for word in each.argv} - _COSMETIC for each in (part, step))
    return replace(step.check, hidden_by=None) == replace(part.check, hidden_by=None) and wanted <= given
