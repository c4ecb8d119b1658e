"""Reads the five figures from the ledger."""

import time

from youju.gateway.core import Gateway
from youju.gateway.telemetry.figures import Figures
from youju.store import tallies
from youju.store.tallies import DAY, MINUTE


def read_figures(gateway: Gateway, *, since: float | None = None, principal: str | None = None) -> Figures:
    """Those of every process that shares the ledger. Looking creates nothing."""
    gateway.meter.flush()
    start = None
    if since is not None:
        now, days = time.time(), gateway.config.store.retention_days
        width = DAY if days and since < now - days * DAY else MINUTE
        start = int(max(since, 0) // width) * width
    if not gateway.ledger.exists():
        return Figures([], start)
    with gateway.ledger.reading() as book:
        return Figures(tallies.totals(book.connection, start, principal), start)
