"""Judges each call of a saved ledger again, by the functions that admit calls live.

The recorded decision on a call that was sent is not believed: only the entries before the call count.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence

from youju.admission.approvals import approvals, standing_approval
from youju.admission.retries import earlier_attempts, retry_objection
from youju.admission.verdict import judge
from youju.entries import Entry, fingerprint
from youju.events import ToolCall, Trace
from youju.traces.replay import Check
from youju.traces.ruling import Fault, Passed, Quote

_APPROVAL = "APPROVAL_MISSING"
_RETRY = "RETRY_BEFORE_RECONCILIATION"
_RETRY_CODES = {
    "retry_before_reconciliation": _RETRY,
    "idempotency_key_changed": "IDEMPOTENCY_KEY_CHANGED",
    "already_committed": "DUPLICATE_WRITE",
    "repeat_of_committed": "DUPLICATE_WRITE",
}
_LACKS = {
    "pending": "nobody had answered the request",
    "denied": "a person had refused it",
    "used": "an earlier call had used it",
    "expired": "it had expired",
}
_REMEMBERED = 200
"""Entries of one action or key. The live rules have a horizon too, and it keeps the time linear."""


class _Past:
    """The entries so far, by action and by key. Approvals are kept apart, so that they cannot push attempts out."""

    def __init__(self) -> None:
        self._filed: defaultdict[tuple[object, ...], deque[tuple[int, Entry]]]
        self._filed = defaultdict(lambda: deque(maxlen=_REMEMBERED))
        self._count = 0

    def add(self, entry: Entry) -> None:
        self._count += 1
        if entry.kind != "decision":
            for identity in filter(None, (entry.action, entry.key)):
                self._filed[identity, entry.scope.principal, entry.kind == "approval"].append((self._count, entry))

    def related(self, call: Entry) -> list[Entry]:
        found = {
            place: entry
            for identity in (call.action, call.key)
            for is_approval in (False, True)
            for place, entry in self._filed.get((identity, call.scope.principal, is_approval), ())
        }
        return [found[place] for place in sorted(found)]


def audit_ledger(trace: Trace) -> Iterator[Check]:
    shown = {trace.entries[event.index].receipt: event for event in trace.events if isinstance(event, ToolCall)}
    held = {entry.receipt for entry in trace.entries if entry.status == "held"}
    past = _Past()
    for entry in trace.entries:
        if entry.kind == "call" and entry.status == "sent":
            earlier = past.related(entry)
            if event := shown.get(entry.receipt):
                yield from _approval_checks(entry, event, earlier)
                yield from _retry_checks(entry, event, earlier, shown)
            grant = standing_approval(entry, earlier)
            if grant and grant.state == "approved" and _needs_approval(entry, earlier):
                # `mode: observe` records no use, and one grant must not cover two calls.
                past.add(grant.request.follow("approval", "used", {"call": entry.receipt}))
        elif entry.kind == "decision" and entry.ref in held and (event := shown.get(entry.ref or "")):
            yield from _held_checks(entry, event)
        past.add(entry)


def result_hash(trace: Trace, checks: Sequence[Check]) -> str:
    """Of the calls and the audit's verdicts. Times and receipts are left out, so a second recording has it too."""
    calls = [trace.entries[event.index] for event in trace.events if isinstance(event, ToolCall)]
    verdicts = [
        (check.event.step, check.code, check.ruling.severity if isinstance(check.ruling, Fault) else "pass")
        for check in checks
    ]
    return fingerprint([(call.hash, call.status) for call in calls], verdicts)


def _needs_approval(call: Entry, earlier: list[Entry]) -> bool:
    return bool(call.data.get("needs_approval") or retry_objection(call, earlier))


def _approval_checks(call: Entry, event: ToolCall, earlier: list[Entry]) -> Iterator[Check]:
    if not call.data.get("needs_approval"):
        return
    approval = standing_approval(call, earlier)
    if approval and approval.state == "approved":
        yield Check(_APPROVAL, event, Passed(f"A person approved this exact call as {approval.request.receipt}."))
        return
    lapsed = [each for each in approvals(earlier, call.at) if each.state in ("used", "expired")]
    approval = approval or next((each for each in reversed(lapsed) if each.request.hash == call.hash), None)
    lack = _LACKS.get(approval.state if approval else "", "none was given for this exact call")
    message = f"`{event.name}` needed an approval and was sent, but {lack}."
    yield Check(_APPROVAL, event, Fault("high", message, Quote(event), confidence=1))


def _retry_checks(call: Entry, event: ToolCall, earlier: list[Entry], shown: dict[str, ToolCall]) -> Iterator[Check]:
    made = earlier_attempts(call, earlier)
    objection = retry_objection(call, earlier)
    if objection and judge(call, [], earlier).decision != "allow":
        named = [each for each in made if each.call.receipt in objection.reason] or made[-1:]
        evidence = [Quote(shown[each.call.receipt]) for each in named if each.call.receipt in shown]
        fault = Fault("high", f"`{event.name}` was sent, though {objection.reason}.", Quote(event), evidence, None, 1)
        yield Check(_RETRY_CODES[objection.rule], event, fault)
    elif made and call.data.get("effect") == "write":
        yield Check(_RETRY, event, Passed(f"The outcome of the earlier attempt {made[-1].call.receipt} was known."))


def _held_checks(decision: Entry, event: ToolCall) -> Iterator[Check]:
    """A held call did no harm. It is filed under no action, so only its recorded decision can say why it was held."""
    if code := _RETRY_CODES.get(str(decision.data.get("rule"))):
        message = f"`{event.name}` was held, and not sent: {decision.data.get('reason', 'it was a retry')}."
        yield Check(code, event, Fault("low", message, Quote(event), confidence=1))
    elif decision.status == "escalate" or decision.data.get("rule") == "denied":
        yield Check(_APPROVAL, event, Passed("The call had no approval, and was not sent."))
