"""The one time limit of a check that a client waits for."""

from collections.abc import Callable
from concurrent.futures import wait
from contextvars import copy_context
from time import monotonic
from typing import NoReturn, TypeVar

from youju.errors import UnavailableError
from youju.gateway.background import in_background

Result = TypeVar("Result")

DEFAULT_SECONDS = 8.0
"""Many clients give up after 10."""
SOURCES_SHARE = 5 / 8
"""The rest is kept for judging, so that a slow source does not silence the others."""


def seconds_allowed(configured: float | None, patience: float | None) -> float | None:
    """A caller with no limit to its patience, such as the command line on its first run, has no deadline."""
    return None if patience is None else configured or max(DEFAULT_SECONDS, patience / SOURCES_SHARE)


class Deadline:
    def __init__(self, seconds: float, started: float) -> None:
        self._seconds = seconds
        self._end = started + seconds

    def require_time(self) -> None:
        if monotonic() >= self._end:
            self._give_up()

    def in_time(self, work: Callable[[], Result]) -> Result:
        """Neither a model nor a request to the LLM can be interrupted, so late work is left behind on its thread."""
        self.require_time()
        context = copy_context()
        future = in_background(lambda: context.run(work))
        if not wait([future], self._end - monotonic()).done:
            self._give_up()
        return future.result()

    def _give_up(self) -> NoReturn:
        raise UnavailableError(f"the deadline of {self._seconds:g} s passed; check a shorter statement, or try again")
