"""Refuses assignments that could change what runs. Too many variables can, so the harmless ones are listed."""

import re
from collections.abc import Iterable, Iterator

from youju.policy.objection import Objection
from youju.policy.shell.programs import tables
from youju.text.shell import Assignment


def assignment_objections(assignments: Iterable[Assignment], *, exported: bool) -> Iterator[Objection]:
    for assignment in assignments:
        if not _is_harmless(assignment, exported=exported):
            reason = f"Setting {assignment.name[:80]!r} can change what an allowed program runs."
            yield Objection("shell.variable", reason, "Drop the assignment; name a loop's variable in lower case.")


def _is_harmless(assignment: Assignment, *, exported: bool) -> bool:
    variables = tables()["variables"]
    name, value = assignment.name, assignment.value
    if name in variables["harmless"]:
        return value is not None and bool(re.fullmatch(variables["harmless_value"], value))
    if name in variables["pagers"]:
        return value in ("", "cat")
    if name in variables["emptied"]:
        return value == ""
    return not exported and bool(re.fullmatch(variables["own"], name)) and not re.fullmatch(variables["not_own"], name)
