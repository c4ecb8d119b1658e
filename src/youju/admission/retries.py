"""A write runs once. What became of the earlier attempts decides whether another may be made."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from youju.entries import Entry
from youju.policy.objection import Objection

Outcome = Literal["committed", "failed", "unknown"]

RETRY_WINDOW = 24 * 3600
"""Seconds after a settled attempt in which the same arguments are taken for a retry, and not for a new action."""

_OUTCOMES: dict[str, Outcome] = {
    "ok": "committed",
    "committed": "committed",
    "failed": "failed",
    "not_committed": "failed",
}


@dataclass
class Attempt:
    call: Entry
    result: Entry | None = None
    """None while the call runs, and for good if the process that sent it died."""
    reconciliation: Entry | None = None

    @property
    def latest(self) -> Entry:
        return max(filter(None, (self.reconciliation, self.result, self.call)), key=lambda entry: entry.at)

    @property
    def outcome(self) -> Outcome:
        if self.reconciliation and self.reconciliation.status == "committed":
            return "committed"  # an error that arrives afterwards does not undo what was seen
        known = [entry for entry in (self.reconciliation, self.result) if entry and entry.status in _OUTCOMES]
        return _OUTCOMES[max(known, key=lambda entry: entry.at).status] if known else "unknown"

    @property
    def was_acknowledged(self) -> bool:
        """Whether the agent was told that it succeeded."""
        return self.result is not None and self.result.status == "ok"


def attempts(entries: Iterable[Entry]) -> list[Attempt]:
    """The writes that were sent, oldest first."""
    found: dict[str | None, Attempt] = {}
    for entry in entries:
        if entry.kind == "call" and entry.status == "sent" and entry.data.get("effect") == "write":
            found[entry.receipt] = Attempt(entry)
        elif entry.kind == "result" and entry.ref in found and not found[entry.ref].was_acknowledged:
            found[entry.ref].result = entry
        elif entry.kind == "reconciliation" and entry.ref in found:
            found[entry.ref].reconciliation = entry
    return list(found.values())


def earlier_attempts(call: Entry, earlier: Iterable[Entry]) -> list[Attempt]:
    """Those with the call's arguments or its key, in any scope of its principal: a restart begins a new scope."""
    return [
        attempt
        for attempt in attempts(earlier)
        if attempt.call.scope.principal == call.scope.principal
        and (attempt.call.action == call.action or _share_a_key(attempt.call, call))
    ]


def unresolved_attempt(call: Entry, earlier: Iterable[Entry]) -> Attempt | None:
    return next((attempt for attempt in earlier_attempts(call, earlier) if attempt.outcome == "unknown"), None)


def retry_objection(call: Entry, earlier: list[Entry]) -> Objection | None:
    if call.data.get("effect") != "write":
        return None
    if unresolved := unresolved_attempt(call, earlier):
        receipt = unresolved.call.receipt
        return Objection(
            "retry_before_reconciliation",
            f"the outcome of the earlier attempt {receipt} is UNKNOWN, so it may have taken effect",
            "Do not send it again. Tell the user, who can check and record the outcome with `youju approvals`.",
        )
    made = earlier_attempts(call, earlier)
    if done := next((each for each in made if each.outcome == "committed" and _share_a_key(each.call, call)), None):
        return Objection(
            "already_committed",
            f"the attempt {done.call.receipt} with this idempotency key took effect",
            "Do not repeat it. Only a different action gets a new key.",
        )
    last = next((each for each in reversed(made) if each.call.action == call.action), None)
    return _against_repeating(last, call) if last and call.at - last.latest.at < RETRY_WINDOW else None


def _against_repeating(last: Attempt, call: Entry) -> Objection | None:
    if last.outcome == "failed" and last.call.key not in (None, call.key):
        return Objection(
            "idempotency_key_changed",
            f"this repeats the failed attempt {last.call.receipt} under another idempotency key",
            "Send it again with the key of that attempt.",
        )
    if last.outcome == "committed" and not last.was_acknowledged:
        return Objection(
            "repeat_of_committed",
            f"the attempt {last.call.receipt} with these arguments gave no answer, but it took effect",
            "Treat it as done. To do it a second time, ask the user to approve this exact call.",
            "escalate",
        )
    return None


def _share_a_key(one: Entry, other: Entry) -> bool:
    return one.key is not None and one.key == other.key
