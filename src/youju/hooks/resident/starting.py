"""Starts the resident, once, however many hooks want it at the same moment."""

import math
import os
import subprocess
import sys
import time
import warnings
from contextlib import suppress
from pathlib import Path

from youju.hooks import client

IDLE_SECONDS = 1800.0
_START_SECONDS = 60.0
"""A start that has come to nothing by then may be tried again."""


def idle_seconds() -> float:
    try:
        seconds = float(os.environ.get("YOUJU_RESIDENT_IDLE", ""))
    except ValueError:
        return IDLE_SECONDS
    return seconds if math.isfinite(seconds) else IDLE_SECONDS


def marker_file(config_dir: str) -> Path:
    """Exists from the decision to start a resident until its address is written."""
    return Path(client.address_file(config_dir)).with_name("starting")


def log_file(config_dir: str) -> Path:
    return marker_file(config_dir).with_name("log")


def has_failed(config_dir: str) -> bool:
    try:
        return abs(time.time() - marker_file(config_dir).stat().st_mtime) > _START_SECONDS
    except OSError:
        return False


def start(config_dir: str) -> None:
    """Returns at once. A failure only costs speed, so it is left for `doctor` to report."""
    if idle_seconds() <= 0:
        return
    marker = marker_file(config_dir)
    with suppress(OSError):
        marker.parent.parent.mkdir(exist_ok=True)
        marker.parent.mkdir(mode=0o700, exist_ok=True)
        if has_failed(config_dir):
            marker.unlink()
        marker.touch(exist_ok=False)
        if client.read_address(config_dir):
            marker.unlink()
        else:
            _spawn(config_dir)


def _spawn(config_dir: str) -> None:
    flags = 0
    if sys.platform == "win32":
        # A hidden console, not none: without one, each git that it runs would open a window.
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    # -P: a project's own `json.py` or `youju/` must not be imported. No pipe is inherited, or the agent would wait.
    with log_file(config_dir).open("wb") as log, warnings.catch_warnings(action="ignore", category=ResourceWarning):
        subprocess.Popen(
            [sys.executable, "-P", "-m", "youju.hooks.resident", config_dir],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            creationflags=flags,
        )
