"""Runs a program as if nothing stood between it and the caller, and keeps the two ends of what it printed."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import IO, TextIO

_CHUNK = 65_536
_KEPT_HEAD, _KEPT_TAIL = 1_000_000, 3_000_000
_LINGER = 0.5
"""Seconds. A server that the program left running may hold its output open for good."""
_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT") if hasattr(signal, name)]
_NOT_RUNNABLE, _NOT_FOUND, _SIGNALLED = 126, 127, 128


@dataclass(frozen=True)
class Ending:
    status: int
    """As a shell reports it."""
    output: bytes = b""
    interrupted: bool = False
    problem: str | None = None
    """Why it did not start."""


def pass_through(command: Sequence[str]) -> Ending:
    # With one destination, one pipe keeps the lines in their order.
    stderr = subprocess.STDOUT if _share_a_destination(sys.stdout, sys.stderr) else subprocess.PIPE
    program = (os.name == "nt" and shutil.which(command[0])) or command[0]  # npm is npm.cmd there
    started: list[subprocess.Popen[bytes]] = []
    with _forwarding_signals(started) as received:
        try:
            child = subprocess.Popen([program, *command[1:]], stdout=subprocess.PIPE, stderr=stderr, close_fds=False)
        except FileNotFoundError:
            return Ending(_NOT_FOUND, problem=f"{command[0]} was not found")
        except OSError as error:
            return Ending(_NOT_RUNNABLE, problem=f"{command[0]} could not start: {error.strerror}")
        started.append(child)
        if received:
            child.terminate()
        kept = _Kept()
        pipes = ((child.stdout, sys.stdout), (child.stderr, sys.stderr))
        pumps = [_Pump(pipe, stream, kept) for pipe, stream in pipes if pipe]
        status = child.wait()
    for pump in pumps:
        pump.drain()
    interrupted = bool(received) or status < 0 or any(pump.is_cut for pump in pumps)
    return Ending(_SIGNALLED - status if status < 0 else status, kept.whole_lines(), interrupted)


class _Kept:
    def __init__(self) -> None:
        self._head, self._tail = bytearray(), bytearray()
        self._has_gap = False
        self._lock = threading.Lock()

    def add(self, chunk: bytes) -> None:
        with self._lock:
            (self._head if len(self._head) < _KEPT_HEAD else self._tail).extend(chunk)
            if len(self._tail) > _KEPT_TAIL:
                del self._tail[:-_KEPT_TAIL]
                self._has_gap = True

    def whole_lines(self) -> bytes:
        with self._lock:
            if self._has_gap:
                return bytes(self._head[: self._head.rfind(b"\n") + 1] + self._tail[self._tail.find(b"\n") + 1 :])
            return bytes(self._head + self._tail)


class _Pump:
    def __init__(self, pipe: IO[bytes], stream: TextIO, kept: _Kept) -> None:
        self._pipe, self._stream, self._kept = pipe, stream, kept
        self._is_writing = self.is_cut = False
        self._thread = threading.Thread(target=self._copy, daemon=True)
        self._thread.start()

    def drain(self) -> None:
        """Waits for a slow reader as long as it takes, and for more output only a moment."""
        patience = _LINGER
        while self._thread.is_alive() and patience > 0:
            self._thread.join(0.02)
            patience -= 0 if self._is_writing else 0.02

    def _copy(self) -> None:
        with self._pipe:
            while chunk := os.read(self._pipe.fileno(), _CHUNK):
                self._is_writing = True
                self._kept.add(chunk)
                try:
                    _write(self._stream, chunk)
                except (OSError, ValueError):
                    # The reader has left. Closing the pipe tells the program so.
                    self.is_cut = True
                    return
                self._is_writing = False


def _write(stream: TextIO, chunk: bytes) -> None:
    if (descriptor := _descriptor(stream)) is None:
        if stream:
            stream.buffer.write(chunk)
        return
    while chunk:
        try:
            chunk = chunk[os.write(descriptor, chunk) :]
        except BlockingIOError:  # Node leaves its pipes non-blocking
            time.sleep(0.01)


def _descriptor(stream: TextIO) -> int | None:
    with suppress(OSError, ValueError, AttributeError):
        return stream.fileno()
    return None


def _share_a_destination(first: TextIO, second: TextIO) -> bool:
    one, other = _descriptor(first), _descriptor(second)
    # Windows gives every pipe the inode 0.
    return one is not None and other is not None and bool(os.fstat(one).st_ino) and os.path.sameopenfile(one, other)


@contextmanager
def _forwarding_signals(children: list["subprocess.Popen[bytes]"]) -> Iterator[list[int]]:
    received: list[int] = []

    def forward(number: int, _: object) -> None:
        received.append(number)
        if not _came_from_the_keyboard(number):
            for child in children:
                child.send_signal(number)

    is_main = threading.current_thread() is threading.main_thread()
    caught = [number for number in _SIGNALS if is_main and signal.getsignal(number) != signal.SIG_IGN]
    previous = {number: signal.signal(number, forward) for number in caught}
    try:
        yield received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _came_from_the_keyboard(number: int) -> bool:
    """The terminal has then sent it to the program too, and a second Ctrl-C would cut its clean-up short."""
    if signal.Signals(number).name not in ("SIGINT", "SIGQUIT"):
        return False
    if sys.platform == "win32":
        return True
    for descriptor in range(3):
        with suppress(OSError):
            return os.tcgetpgrp(descriptor) == os.getpgrp()
    return False
