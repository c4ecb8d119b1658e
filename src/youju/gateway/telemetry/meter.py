"""Counts checks in memory, and adds the counts to the ledger from a thread of its own."""

import atexit
import logging
import threading
import time
from bisect import bisect_left
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, ParamSpec, Self, TypeVar

from youju.caller import current_principal
from youju.errors import InputError, YoujuError
from youju.gateway.telemetry.outcomes import Kind, Outcome
from youju.gateway.telemetry.spans import mark_failed, span_for

if TYPE_CHECKING:
    from youju.store.ledger import Ledger
    from youju.store.tallies import Key

logger = logging.getLogger(__name__)

P = ParamSpec("P")
R = TypeVar("R")

BOUNDS = (0.001, 0.005, 0.025, 0.1, 0.5, 1.0, 3.0, 8.0)
"""Seconds. The ledger stores a place in this list, so a change needs a migration."""
UNTIMED = -1
"""The bucket of a check that raised, as when the queue is full. A quick refusal would flatter the latency."""
_FLUSH_AFTER = 1
_RETRY_AFTER = 10
_MOST_PENDING = 20_000
_UNCHECKED = Outcome("unchecked")


class Meter:
    """Threads may share one. Counting never waits for the ledger, and never fails with it."""

    def __init__(self, ledger: "Callable[[], Ledger]", retention_days: float) -> None:
        self._ledger = ledger
        self._retention = retention_days * 24 * 3600
        self._pending: dict[Key, tuple[int, float]] = {}
        self._counting = threading.Lock()
        self._flushing = threading.Lock()
        self._closed: threading.Event | None = None
        """That of the thread which will flush, while there is one."""
        self._is_failing = False

    def timing(self, kind: Kind, principal: str) -> "Timing":
        return Timing(self, kind, principal)

    def counted(self, kind: Kind, outcome_of: Callable[[R], Outcome]) -> Callable[[Callable[P, R]], Callable[P, R]]:
        """Decorates a check that a server answers."""

        def decorate(check: Callable[P, R]) -> Callable[P, R]:
            @wraps(check)
            def run(*arguments: P.args, **named: P.kwargs) -> R:
                with self.timing(kind, current_principal.get()) as timing:
                    report = check(*arguments, **named)
                    timing.outcome = outcome_of(report)
                return report

            return run

        return decorate

    def count(self, kind: Kind, principal: str, outcome: Outcome, seconds: float | None) -> None:
        bucket = UNTIMED if seconds is None else bisect_left(BOUNDS, seconds)
        key = (int(time.time()) // 60 * 60, principal, kind, *outcome, bucket)
        with self._counting:
            self._add(key, 1, seconds or 0.0)
            if self._closed is None:
                self._closed = closed = threading.Event()
                atexit.register(self.close)
                threading.Thread(target=self._keep_flushing, args=[closed], name="youju-meter", daemon=True).start()

    def flush(self) -> None:
        """What cannot be written is kept for the next time."""
        with self._flushing:
            with self._counting:
                taken, self._pending = self._pending, {}
            if not taken:
                return
            try:
                self._write(taken)
            except YoujuError as error:
                if not self._is_failing:
                    logger.warning("The metrics are kept in memory for now. %s", error)
                self._is_failing = True
                with self._counting:
                    for key, amount in taken.items():
                        self._add(key, *amount)
            else:
                self._is_failing = False

    def close(self) -> None:
        with self._counting:
            self._end_thread()
        self.flush()

    def _add(self, key: "Key", number: int, seconds: float) -> None:
        earlier = self._pending.get(key)
        if earlier:
            self._pending[key] = earlier[0] + number, earlier[1] + seconds
        elif len(self._pending) < _MOST_PENDING:
            self._pending[key] = number, seconds

    def _write(self, amounts: "dict[Key, tuple[int, float]]") -> None:
        from youju.store import tallies

        with self._ledger().writing() as book:
            tallies.add(book.connection, amounts)
            if self._retention:
                tallies.prune(book.connection, time.time() - self._retention)

    def _keep_flushing(self, closed: threading.Event) -> None:
        while not closed.wait(_RETRY_AFTER if self._is_failing else _FLUSH_AFTER):
            self.flush()
            with self._counting:
                if not self._pending and self._closed is closed:
                    self._end_thread()

    def _end_thread(self) -> None:
        if self._closed:
            self._closed.set()
            self._closed = None
            atexit.unregister(self.close)


class Timing:
    """One check, as a `with` block. It counts as unchecked unless the block sets `outcome`."""

    __slots__ = ("_began", "_kind", "_meter", "_principal", "_span", "_spanning", "outcome", "receipt")

    def __init__(self, meter: Meter, kind: Kind, principal: str) -> None:
        self._meter, self._kind, self._principal = meter, kind, principal
        self.outcome = _UNCHECKED
        self.receipt: str | None = None

    def __enter__(self) -> Self:
        self._spanning = span_for(self._kind)
        self._span = self._spanning.__enter__() if self._spanning else None
        self._began = time.perf_counter()
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        # A malformed request asked for no check.
        if not (error and issubclass(error, InputError)):
            seconds = None if error else time.perf_counter() - self._began
            self._meter.count(self._kind, self._principal, self.outcome, seconds)
        if self._spanning and self._span:
            self._span.set_attributes({"youju.outcome": self.outcome.finding, "youju.blocked": self.outcome.stopped})
            if self.receipt:
                self._span.set_attribute("youju.receipt", self.receipt)
            if error:
                mark_failed(self._span, error)
            self._spanning.__exit__(None, None, None)
