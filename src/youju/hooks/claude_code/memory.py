"""What one event leaves for a later one. It is kept in files, since each event may come to a new process."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from youju.entries import Scope, fingerprint

_FORMAT = 1
_KEPT_FOR = 7 * 24 * 3600


class Memory:
    def __init__(self, state_dir: Path, scope: Scope) -> None:
        self._folder = state_dir / "hooks"
        self._scope = scope

    def keep(self, key: object, value: object) -> None:
        with open(self._prepared(key), "w", encoding="ascii", opener=_private) as file:
            json.dump(value, file)

    def take(self, key: object) -> Any:
        """What was kept, once; else None."""
        path = self._path(key)
        try:
            value = json.loads(path.read_bytes())
            path.unlink()
        except (OSError, ValueError):
            return None
        return value

    def is_new(self, key: object) -> bool:
        """True once for each key, even between processes."""
        path = self._prepared(key)
        try:
            path.touch(0o600, exist_ok=False)
        except FileExistsError:
            return False
        return True

    def forget_old(self) -> None:
        """Of every session."""
        for path in self._folder.glob("*"):
            with suppress(OSError):
                if path.stat().st_mtime < time.time() - _KEPT_FOR:
                    path.unlink()

    def _path(self, key: object) -> Path:
        return self._folder / fingerprint(_FORMAT, self._scope.name, key)[:32]

    def _prepared(self, key: object) -> Path:
        self._folder.mkdir(parents=True, exist_ok=True)
        return self._path(key)


def _private(name: str, flags: int) -> int:
    return os.open(name, flags, 0o600)
