"""An approval is for one exact call, is used once, and expires."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, cast

from youju.entries import Entry

State = Literal["pending", "approved", "denied", "used", "expired"]


@dataclass(frozen=True)
class Approval:
    request: Entry
    latest: Entry
    state: State


def approvals(entries: Iterable[Entry], now: float) -> list[Approval]:
    """Each request among the entries, oldest first, and where it stands."""
    found: dict[str | None, tuple[Entry, Entry]] = {}
    for entry in entries:
        if entry.kind == "approval" and entry.status == "requested":
            found[entry.receipt] = entry, entry
        elif entry.kind == "approval" and entry.ref in found:
            found[entry.ref] = found[entry.ref][0], entry
    return [Approval(request, latest, _state(latest, now)) for request, latest in found.values()]


def standing_approval(call: Entry, earlier: Iterable[Entry]) -> Approval | None:
    """The request, grant or refusal that holds for this call when it is made."""
    return next(
        (
            approval
            for approval in reversed(approvals(earlier, call.at))
            if approval.state not in ("used", "expired") and _subject(approval.request) == _subject(call)
        ),
        None,
    )


def _subject(entry: Entry) -> tuple[object, ...]:
    """Two proxies may share a ledger, and their servers a tool's name."""
    return entry.hash, entry.scope.principal, entry.data.get("source")


def _state(latest: Entry, now: float) -> State:
    if latest.status == "used":
        return "used"
    if now >= latest.data["expires"]:
        return "expired"
    return "pending" if latest.status == "requested" else cast(State, latest.status)
