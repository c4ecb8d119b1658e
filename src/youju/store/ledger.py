"""The record of every call, decision, approval and result."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, insert, select

from youju.entries import Entry, Kind, Scope, fingerprint
from youju.store.database import Database
from youju.store.tables import entries

_INSERT = insert(entries)
_MOST_RELATED = 200
"""An unresolved attempt lets no other follow it, so it is always among the latest entries of its action."""


class Book:
    """The ledger, within one transaction."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def append(self, *new: Entry) -> None:
        self.connection.execute(_INSERT, [_row(entry) for entry in new])

    def where(self, *conditions: ColumnElement[bool], last: int | None = None) -> list[Entry]:
        """Oldest first; with `last`, only so many of the newest."""
        query = select(entries).where(*conditions).order_by(entries.c.seq.desc()).limit(last)
        return [entry_from(row) for row in self.connection.execute(query)][::-1]

    def get(self, receipt: str) -> Entry | None:
        return next(iter(self.where(entries.c.receipt == receipt)), None)

    def about(self, receipt: str) -> list[Entry]:
        return self.where(entries.c.ref == receipt)

    def of_kind(self, scope: Scope, kind: Kind, last: int | None = None) -> list[Entry]:
        columns = entries.c
        return self.where(
            columns.principal == scope.principal, columns.scope == scope.name, columns.kind == kind, last=last
        )

    def related(self, call: Entry) -> list[Entry]:
        """What the approval and retry rules need to know about a call."""
        found = {
            entry.seq: entry
            for column, value in ((entries.c.action, call.action), (entries.c.key, call.key))
            if value
            for entry in self.where(column == value, entries.c.principal == call.scope.principal, last=_MOST_RELATED)
        }
        return [found[seq] for seq in sorted(found)]


class Ledger:
    """Threads and processes may share one. Every method raises UnavailableError if the database fails."""

    def __init__(self, url: str) -> None:
        self.database = Database(url)

    @contextmanager
    def reading(self) -> Iterator[Book]:
        with self.database.reading() as connection:
            yield Book(connection)

    @contextmanager
    def writing(self, *, durable: bool = False) -> Iterator[Book]:
        """What is read here still holds when the block's entries are committed."""
        with self.database.writing(durable=durable) as connection:
            yield Book(connection)

    def append(self, *new: Entry, durable: bool = False) -> None:
        with self.writing(durable=durable) as book:
            book.append(*new)

    def close(self) -> None:
        self.database.close()


def entry_from(row: Row[Any]) -> Entry:
    fields = row._asdict()
    scope = Scope(fields.pop("scope"), fields.pop("principal"))
    return Entry(scope=scope, **fields | {"data": json.loads(fields["data"])})


def _row(entry: Entry) -> dict[str, Any]:
    return {
        "receipt": entry.receipt,
        "principal": entry.scope.principal,
        "scope": entry.scope.name,
        "at": entry.at,
        "kind": entry.kind,
        "status": entry.status,
        "tool": entry.tool and _storable(entry.tool),
        "ref": entry.ref,
        "hash": entry.hash or fingerprint(entry.data),
        "action": entry.action,
        "key": entry.key,
        "data": _storable(json.dumps(entry.data, ensure_ascii=False, default=str)),
    }


def _storable(text: str) -> str:
    """Half a surrogate pair, which JSON can carry and UTF-8 cannot, becomes the escape that JSON reads back."""
    return text.encode("utf-8", "backslashreplace").decode("utf-8")
