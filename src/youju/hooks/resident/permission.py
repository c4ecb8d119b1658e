"""Holds a call's first write to the ledger until its client agrees not to do the same work itself."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from sqlalchemy import Engine, event

from youju.hooks import client

_WRITES = ("INSERT", "UPDATE", "DELETE")
_to_ask: ContextVar[socket.socket | None] = ContextVar("to_ask", default=None)


@contextmanager
def asking_before_writes(connection: socket.socket) -> Iterator[None]:
    token = _to_ask.set(connection)
    try:
        yield
    finally:
        _to_ask.reset(token)


@event.listens_for(Engine, "before_cursor_execute")
def _ask_first(_connection: object, _cursor: object, statement: str, *_: object) -> None:
    """Raises OSError, and so stops the write, if the client has gone."""
    if (connection := _to_ask.get()) and statement.lstrip().upper().startswith(_WRITES):
        client.send(connection, (client.MAY_I_WRITE,))
        client.receive(connection)
        _to_ask.set(None)
