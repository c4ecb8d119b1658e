"""Weighs what the exit status allows against what the tool said."""

import re
from dataclasses import dataclass
from typing import Literal

from youju.runs.commands.status import Fate
from youju.runs.summaries import Summary

Outcome = Literal["passed", "failed", "unknown"]

# What `timeout` gives, a shell for SIGHUP, SIGINT, SIGKILL, SIGPIPE and SIGTERM, and Windows for Ctrl-C.
_STOPPED = (124, 129, 130, 137, 141, 143, -1, -2, -9, -13, -15, 0xC000013A)
_NEVER_STARTED = re.compile(
    r"^(?:.*\bcd: .*(?:No such file|can't cd|没有那个文件)|\S+: No module named [\w.]+$"
    r"|npm (?:ERR!|error) Missing script|g?make: \*\*\* No (?:rule to make|targets)"
    r"|error: Failed to spawn|ERROR: (?:file or directory not found|usage:))",
    re.MULTILINE,
)


@dataclass
class Signs:
    """All that is known of one check."""

    fates: set[Fate]
    """What the line's status allows."""
    status: int | None
    hidden_by: str | None = None
    summary: Summary | None = None
    doubt: str | None = None
    """Why a pass cannot be believed, whatever else says so."""
    filtered: bool = False
    """Whether failures may have been cut from the output."""


def was_stopped(status: int | None) -> bool:
    return status in _STOPPED


def never_started(status: int | None, text: str) -> bool:
    return status in (126, 127, 9009) or bool(status and _NEVER_STARTED.search(text))


def weigh(signs: Signs) -> tuple[Outcome, str | None]:
    """The outcome, with a cause if it is unknown or is not that of the status."""
    summary = signs.summary
    if summary and summary.failed:
        hidden = f", and `{signs.hidden_by}` hid it" if signs.hidden_by else ", although the exit status was 0"
        return "failed", f"its output reports a failure{hidden}" if signs.status == 0 else None
    if signs.doubt:
        return "unknown", signs.doubt
    if (
        summary
        and summary.counts
        and not summary.counts.passed
        and (signs.fates != {"failed"} or signs.status in (1, 5))
    ):
        return "unknown", "every test was skipped" if summary.counts.skipped else "no tests ran"
    if signs.fates == {"failed"}:
        return "failed", None
    if signs.fates == {"passed"}:
        return "passed", None
    if summary and not signs.filtered:
        return "passed", "by its summary; the exit status does not tell"
    if signs.hidden_by:
        return "unknown", f"`{signs.hidden_by}` hid its exit status, and its output has no whole summary"
    if signs.status is None:
        return "unknown", "its exit status is not known, and its output has no whole summary"
    return "unknown", "one exit status stands for several commands, and the output does not tell them apart"
