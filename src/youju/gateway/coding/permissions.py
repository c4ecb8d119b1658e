"""A person's permission to release one exact content. No tool that an agent is offered leads to `record`."""

import time
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from youju.claims.evidence import Sighting
from youju.entries import Entry
from youju.gateway.coding.check_runs import CheckRuns, scope_of
from youju.runs.record import TreeState
from youju.runs.tree import Repository
from youju.runs.tree_patterns import literal_pattern

if TYPE_CHECKING:
    from youju.gateway.core import Gateway


def record_permission(gateway: "Gateway", repository: Repository, *, by: str, is_given: bool = True) -> Entry:
    """The docs are released too, so only what the checks themselves wrote is left out."""
    output = CheckRuns(gateway).known_output(repository)
    tree = repository.state([literal_pattern(place) for place in output])
    data = {"version": 1, "by": by, "expires": time.time() + gateway.config.checks.ttl, "tree": tree.model_dump()}
    entry = Entry(scope=scope_of(repository), kind="approval", status="permitted" if is_given else "revoked", data=data)
    gateway.ledger.append(entry, durable=True)
    return entry


def find_permission(gateway: "Gateway", repository: Repository) -> Sighting | None:
    """The latest word stands."""
    if not gateway.ledger.exists():
        return None
    with gateway.ledger.reading() as book:
        entry = next(iter(book.of_kind(scope_of(repository), "approval", last=1)), None)
    if entry is None or entry.status != "permitted" or repository.differences(TreeState(**entry.data["tree"])):
        return None
    holds = time.time() < entry.data["expires"]
    return Sighting(
        state="done" if holds else "waiting",
        phrase="permitted" if holds else "permission_expired",
        what=entry.data["by"],
        until=datetime.fromtimestamp(entry.data["expires"], UTC),
        refs=(entry.receipt,),
        decision_ref=entry.receipt,
    )
