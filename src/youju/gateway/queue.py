"""The bounded queue in front of the models. A server has one; the command line and the Python door have none."""

import math
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from time import monotonic

from youju.errors import BusyError

_LONGEST_RETRY = 60


class ModelQueue:
    """`workers` threads have their turn at once, and at most `size` more wait for one, in order."""

    def __init__(self, workers: int, size: int, timeout: float) -> None:
        self._workers, self._size, self._timeout = workers, size, timeout
        self._lock = threading.Lock()
        self._waiting: deque[threading.Event] = deque()
        self._usual_seconds = 0.5
        self.running = 0

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    @contextmanager
    def turn(self, seconds_left: float = math.inf) -> Iterator[None]:
        """Raises BusyError at once if the queue is full, or after `timeout` seconds in it."""
        self._enter(min(self._timeout, seconds_left))
        started = monotonic()
        try:
            yield
        finally:
            with self._lock:
                self._usual_seconds += (monotonic() - started - self._usual_seconds) / 8
                if self._waiting:
                    self._waiting.popleft().set()
                else:
                    self.running -= 1

    def _enter(self, timeout: float) -> None:
        with self._lock:
            if self.running < self._workers:
                self.running += 1
                return
            if self.waiting >= self._size:
                raise self._busy()
            self._waiting.append(called := threading.Event())
        called.wait(timeout)
        with self._lock:
            if not called.is_set():
                self._waiting.remove(called)
                raise self._busy()

    def _busy(self) -> BusyError:
        seconds = min(math.floor((self.waiting + 1) * self._usual_seconds / self._workers) + 1, _LONGEST_RETRY)
        return BusyError(f"Youju's models are busy (429), and nothing was checked. Try again in {seconds} s.", seconds)


current_queue: ContextVar[ModelQueue | None] = ContextVar("youju_queue", default=None)


def model_turn(seconds_left: float = math.inf) -> AbstractContextManager[None]:
    """Goes around work for the models, after the cache has been asked."""
    queue = current_queue.get()
    return queue.turn(seconds_left) if queue else nullcontext()
