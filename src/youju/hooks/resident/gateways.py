"""Keeps one gateway between calls, for as long as a new one would be the same."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from youju.gateway.core import Gateway
from youju.hooks import PATIENCE


class Gateways:
    def __init__(self, config_dir: str) -> None:
        self._config_dir = config_dir
        self._lock = threading.Lock()
        self._kept: Gateway | None = None
        self._ledger_id: int | None = None
        self._borrowers: Counter[Gateway] = Counter()

    @contextmanager
    def borrowed(self) -> Iterator[Gateway]:
        """The config is read each time: that follows its rules files and variables too, whatever their dates say."""
        fresh = Gateway(self._config_dir, patience=PATIENCE)
        with self._lock:
            kept = self._kept
            if kept and kept.config == fresh.config and self._ledger_id in (None, _ledger_id(kept)):
                gateway, spare = kept, fresh
            else:
                gateway, spare = fresh, kept or fresh
                self._kept, self._ledger_id = fresh, None
            self._borrowers[gateway] += 1
            self._close_if_unused(spare)
        try:
            yield gateway
        finally:
            with self._lock:
                self._borrowers[gateway] -= 1
                if gateway is self._kept:
                    self._ledger_id = self._ledger_id or _ledger_id(gateway)
                self._close_if_unused(gateway)

    def close(self) -> None:
        with self._lock:
            kept, self._kept = self._kept, None
            if kept:
                self._close_if_unused(kept)

    def _close_if_unused(self, gateway: Gateway) -> None:
        if gateway is not self._kept and not self._borrowers[gateway]:
            del self._borrowers[gateway]
            gateway.close()


def _ledger_id(gateway: Gateway) -> int | None:
    """Changes when the file is deleted or replaced, and an open connection would write where nobody reads."""
    file = gateway.config.store.file
    try:
        return file.stat().st_ino if file else None
    except OSError:
        return None
