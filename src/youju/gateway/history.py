"""What the ledger says of past calls. Looking creates nothing."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from youju.admission.retries import Attempt
from youju.entries import Entry, Kind, Scope
from youju.errors import InputError
from youju.store import queries
from youju.store.ledger import Ledger
from youju.store.queries import CallFilter, ScopeSummary
from youju.traces.readers.ledger import export_header, record_of

CallStatus = Literal["ok", "failed", "unknown", "held"]


@dataclass(frozen=True)
class LoggedCall:
    call: Entry
    decision: Entry | None
    result: Entry | None
    reconciliation: Entry | None

    @classmethod
    def of(cls, thread: list[Entry]) -> "LoggedCall":
        latest: dict[Kind, Entry] = {entry.kind: entry for entry in thread}
        return cls(thread[0], latest.get("decision"), latest.get("result"), latest.get("reconciliation"))

    @property
    def status(self) -> CallStatus:
        """A call that still runs is `unknown` too: the ledger cannot tell it from one whose process died."""
        if self.call.status == "held":
            return "held"
        outcome = Attempt(self.call, self.result, self.reconciliation).outcome
        return "ok" if outcome == "committed" else outcome


class History:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def calls(self, wanted: CallFilter | None = None) -> Iterator[LoggedCall]:
        """Newest first, read as they are asked for."""
        wanted = wanted or CallFilter()
        found = map(LoggedCall.of, queries.calls(self._ledger, wanted))
        return (call for call in found if wanted.status in (None, call.status))

    def scopes(self, limit: int | None = None) -> list[ScopeSummary]:
        return queries.scopes(self._ledger, limit)

    def has_checks(self) -> bool:
        return queries.has_checks(self._ledger)

    def thread(self, receipt: str) -> list[Entry]:
        """The call that the receipt belongs to, and all that is recorded about it."""
        if self._ledger.exists():
            with self._ledger.reading() as book:
                first = book.get(receipt)
                while first and first.ref and (earlier := book.get(first.ref)):
                    first = earlier
                if first:
                    return book.threads([first])[0]
        raise InputError(f"The ledger has no receipt {receipt}. `youju log` lists the latest.")

    def scope(self, name: str | None = None) -> Scope:
        """That of the latest call, or of the latest under this name."""
        for logged in self.calls(CallFilter(scope=name)):
            return logged.call.scope
        if name is None:
            raise InputError("Nothing is recorded, so there is nothing to export. Run an agent through `youju proxy`.")
        raise InputError(f"No call is recorded in the scope {name}. `youju log --scopes` lists those there are.")

    def export(self, scope: Scope) -> Iterator[str]:
        """The pieces of one JSON document, an entry to a line."""
        yield json.dumps(export_header(scope), ensure_ascii=False).removesuffix("}") + ', "entries": ['
        for number, entry in enumerate(queries.scope_with_context(self._ledger, scope)):
            yield (",\n" if number else "\n") + json.dumps(record_of(entry), ensure_ascii=False)
        yield "\n]}\n"
