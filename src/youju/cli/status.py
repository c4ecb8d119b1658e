"""The exit status, which means the same for every verb."""

from collections.abc import Collection
from enum import IntEnum
from typing import NoReturn

import typer


class Status(IntEnum):
    CLEAN = 0
    FINDINGS = 1
    BAD_INPUT = 2
    UNCHECKED = 3


def gravest(statuses: Collection[Status]) -> Status:
    """The status of several answers together. Findings come last, so that --exit-zero hides nothing else."""
    order = (Status.BAD_INPUT, Status.UNCHECKED, Status.FINDINGS)
    return next((status for status in order if status in statuses), Status.CLEAN)


def finish(status: Status, *, exit_zero: bool = False) -> NoReturn:
    raise typer.Exit(Status.CLEAN if exit_zero and status is Status.FINDINGS else status)
