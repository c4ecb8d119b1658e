"""The classifier's answer."""

from typing import Literal, NamedTuple

Status = Literal["found", "empty", "partial", "failed", "not_applicable"]
Reason = Literal[
    "content", "blank", "nothing", "more", "some_failed", "error", "tests", "no_effect", "held", "draft", "inapplicable"
]

_STATUSES: dict[Reason, Status] = {
    "content": "found",
    "draft": "found",  # saved, but not sent or published
    "blank": "empty",  # no output at all, which is also how many writes succeed
    "nothing": "empty",
    "more": "partial",  # cut off, or one page of several
    "some_failed": "partial",
    "error": "failed",
    "tests": "failed",
    "no_effect": "failed",  # "0 rows updated"
    "held": "failed",  # a place on a waiting list, a request that awaits approval
    "inapplicable": "not_applicable",  # the source keeps no such records on such a subject
}


class Outcome(NamedTuple):
    reason: Reason
    start: int = 0
    end: int = 0
    """With `start`, where the telling words stand in the result."""

    @property
    def status(self) -> Status:
        return _STATUSES[self.reason]


FOUND = Outcome("content")
