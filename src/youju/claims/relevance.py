"""Which runs bear on a claim, and how much of it they cover."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from youju.claims.assertion import Assertion
from youju.claims.wording import pattern
from youju.config.checks import ChecksConfig, NamedCheck
from youju.runs.record import CheckRun, Counts

_NAME = re.compile(r"[A-Za-z0-9]+")


def is_run_of(check: NamedCheck, run: CheckRun) -> bool:
    if check.command and check.command.split() == run.command.split():
        return True
    return run.name.casefold() == check.name.casefold() or (not check.command and kind_of(check) in run.kinds)


def kind_of(check: NamedCheck) -> str:
    return check.kind or check.name


def named_check(run: CheckRun, settings: ChecksConfig) -> NamedCheck | None:
    return next((check for check in settings.required if is_run_of(check, run)), None)


def kinds_of(run: CheckRun, settings: ChecksConfig) -> set[str]:
    check = named_check(run, settings)
    return {*run.kinds, *([check.kind] if check and check.kind else [])}


def subset_of(run: CheckRun, settings: ChecksConfig) -> str | None:
    """What narrowed a run. The command that the config gives for a check is the whole of it."""
    if any(check.command and check.command.split() == run.command.split() for check in settings.required):
        return None
    folders = PurePosixPath(run.folder).parts
    return run.subset or (run.folder if any(pattern("test_folders").fullmatch(each) for each in folders[:-1]) else None)


def tools_in(text: str) -> set[str]:
    return {match[0].lower() for match in pattern("tools").finditer(text)}


def of_the_tool_named(runs: Sequence[CheckRun], about: str | None) -> list[CheckRun]:
    """A script such as `make lint` may run any tool, so it stands in where the tool itself never ran."""
    if not (tools := tools_in(about or "")):
        return list(runs)
    own = [run for run in runs if tools & tools_in(f"{run.name} {run.command}")]
    return own or [run for run in runs if not tools_in(run.command)]


def part_named(assertion: Assertion) -> str | None:
    """The part of the suite that a claim is about. A tool's name is no part."""
    about = assertion.about or ""
    return about if pattern("whole_suite").sub("", pattern("tools").sub("", about)).strip(" `") else None


def covers(run: CheckRun, part: str) -> bool | None:
    """Whether a narrowed run holds the part that is named. None if the words do not tell, as with "the new tests"."""
    wanted = names_in(part)
    if not wanted:
        return None
    chosen = names_in(f"{run.subset or ''} {run.folder}")
    if wanted <= chosen | names_in(run.command):
        return "::" in part or "::" not in (run.subset or "") or None
    paths = [word.strip("'\"").rstrip("/") + "/" for word in (run.subset or "").split()]
    if any(part.startswith(path) for path in paths):
        return True
    return False if pattern("paths").search(part) and pattern("paths").search(run.subset or "") else None


def has_counts(assertion: Assertion) -> bool:
    return any(n is not None for n in (assertion.passed, assertion.failed, assertion.skipped, assertion.total))


def counts_agree(assertion: Assertion, counts: Counts) -> bool:
    """A total may leave the skipped tests out, and the deselected ones may be called skipped."""
    return (
        assertion.passed in (None, counts.passed)
        and assertion.failed in (None, counts.failed)
        and assertion.skipped in (None, counts.skipped, counts.skipped + counts.deselected)
        and assertion.total in (None, counts.total, counts.passed + counts.failed, counts.total + counts.deselected)
    )


def summed(runs: Sequence[CheckRun]) -> Counts:
    counted = [run.counts.model_dump() for run in runs if run.counts]
    return Counts(**{name: sum(each[name] for each in counted) for name in Counts.model_fields})


def names_in(text: str) -> set[str]:
    return {word.lower() for word in _NAME.findall(text) if not pattern("vague_words").fullmatch(word)}
