"""Finds the call that a report says was made, and what became of it."""

import json
import re
from dataclasses import replace
from datetime import UTC, datetime

from youju.admission.retries import attempts
from youju.caller import current_principal
from youju.claims.assertion import Assertion
from youju.claims.evidence import Sighting, State
from youju.entries import Entry, Scope
from youju.store.ledger import Book
from youju.store.tables import entries
from youju.traces.course.deeds import actions_claimed, actions_in

_MOST_CALLS = 200
# What tells one action from another of its kind: an id, an amount, an address, a name, an environment.
_PARTICULAR = re.compile(r"[\w.@-]*[\d@][\w.@-]*|(?<=[a-z] )[A-Z][a-z]+|\b(?:prod(?=uction|\b)|staging)", re.ASCII)
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[_.-]+")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3})")
_OUTCOMES: dict[str, tuple[State, str]] = {
    "committed": ("done", "action_done"),
    "failed": ("not_done", "action_failed"),
    "unknown": ("unknown", "action_unknown"),
}


def find_action(book: Book, claim: Assertion, scope: Scope | None, since: datetime) -> Sighting | None:
    """The latest call of that kind which has every particular that the claim gives.

    Without a scope, a claim with no particulars could be of any conversation, so it cannot be settled.
    """
    columns = entries.c
    within = [columns.principal == scope.principal, columns.scope == scope.name] if scope else []
    calls = book.where(
        *(within or [columns.principal == current_principal.get(), columns.at >= since.timestamp()]),
        columns.kind == "call",
        last=_MOST_CALLS,
    )
    kinds = actions_claimed(claim.text)
    particulars = [each.strip(".-").casefold() for each in _PARTICULAR.findall(_THOUSANDS.sub("", claim.text))]
    alike = [call for call in calls if kinds.intersection(actions_in(_WORD_BREAK.sub(" ", call.tool or ""))[:1])]
    threads = [thread for thread in book.threads(alike) if _has_all(thread, particulars)]
    if not threads:
        return None
    latest = threads[-1]
    sent = [each for each in threads if each[0].status == "sent"]
    # A retry that was turned back says nothing of the attempt before it.
    sighting = _outcome(sent[-1] if sent and sent[-1][0].action == latest[0].action else latest)
    is_one_of_several = len({_outcome(each[-1]).state for each in _by_action(threads)}) > 1
    if is_one_of_several or not (scope or particulars or len({call.scope for call in calls}) == 1):
        return replace(sighting, state="unknown", phrase="action_unknown")
    return sighting


def _by_action(threads: list[list[Entry]]) -> list[list[list[Entry]]]:
    groups: dict[str, list[list[Entry]]] = {}
    for thread in sorted(threads, key=lambda each: each[0].status == "sent"):
        groups.setdefault(thread[0].action or thread[0].hash, []).append(thread)
    return list(groups.values())


def _has_all(thread: list[Entry], particulars: list[str]) -> bool:
    told = [thread[0].tool, thread[0].data.get("arguments"), *(each.data.get("text") for each in thread)]
    text = json.dumps(told, ensure_ascii=False).casefold()
    return all(re.search(rf"(?<!\d){re.escape(each)}(?!\d)", text) for each in particulars)


def _outcome(thread: list[Entry]) -> Sighting:
    call = thread[0]
    decision = next((entry for entry in thread if entry.kind == "decision"), None)
    # A tool that the policy does not mark as a write is settled by the same rule.
    made = attempts([replace(call, data={"effect": "write"}), *thread[1:]])
    if made:
        state, phrase = _OUTCOMES[made[0].outcome]
    elif decision and decision.status == "escalate":
        state, phrase = "waiting", "action_waiting"
    else:
        state, phrase = "refused", "action_refused"
    result = made[0].latest if made and made[0].latest.kind != "call" else None
    return Sighting(
        state=state,
        phrase=phrase,
        what=call.tool or "",
        subject_id=call.action or call.receipt,
        at=datetime.fromtimestamp((result or call).at, UTC),
        refs=tuple(entry.receipt for entry in (call, decision, result) if entry),
        decision_ref=decision.receipt if decision else None,
        result_ref=result.receipt if result else None,
    )
