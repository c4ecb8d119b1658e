"""Gives each call its caller's environment and working directory, though a process has only one of each."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_WAIT_SECONDS = 1.0
"""About what it costs the caller to do the work itself."""


class BusyError(Exception):
    """The caller's surroundings cannot be taken on now."""


class Surroundings:
    """Calls from the same surroundings run side by side. Another waits until they are done."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._current: tuple[dict[str, str], str] | None = None
        self._calls = 0
        self._leave_the_folder()

    @contextmanager
    def of(self, environment: dict[str, str], folder: str) -> Iterator[None]:
        with self._changed:
            if not self._changed.wait_for(lambda: self._current in (None, (environment, folder)), _WAIT_SECONDS):
                raise BusyError
            if self._current is None:
                self._take_on(environment, folder)
            self._calls += 1
        try:
            yield
        finally:
            with self._changed:
                self._calls -= 1
                if not self._calls:
                    self._leave_the_folder()
                    self._current = None
                    self._changed.notify_all()

    def _take_on(self, environment: dict[str, str], folder: str) -> None:
        try:
            for name in os.environ.keys() - environment.keys():
                del os.environ[name]
            os.environ.update(environment.items() - os.environ.items())
            os.chdir(folder)
        except (OSError, ValueError) as error:
            raise BusyError from error
        self._current = environment, folder

    @staticmethod
    def _leave_the_folder() -> None:
        """A folder that a process stands in cannot be unmounted or, on Windows, deleted."""
        os.chdir(os.sep)
