"""Weighs the objections to a call against its earlier attempts and approvals."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from youju.admission.approvals import Approval, standing_approval
from youju.admission.retries import retry_objection
from youju.entries import Entry
from youju.policy.objection import Objection


class Verdict(NamedTuple):
    decision: Literal["allow", "block", "escalate"]
    objection: Objection | None = None
    """With `allow`, the one that an approval answered."""
    approval: Approval | None = None


def judge(call: Entry, objections: Iterable[Objection], earlier: list[Entry]) -> Verdict:
    """An approval answers an escalation and never a block."""
    raised = [*objections, *filter(None, [retry_objection(call, earlier)])]
    if block := next((each for each in raised if each.decision == "block"), None):
        return Verdict("block", block)
    escalations = [each for each in raised if each.decision == "escalate"]
    if not escalations:
        return Verdict("allow")
    # The person is told every reason, not only the first.
    first, reason = escalations[0], "; ".join(dict.fromkeys(each.reason for each in escalations))
    escalation = Objection(first.rule, reason, first.suggestion, "escalate", first.param)
    approval = standing_approval(call, earlier)
    if approval and approval.state == "denied":
        advice = "Do not try it again in another form. Ask the user what they want instead."
        return Verdict("block", Objection("denied", "a person refused this call", advice), approval)
    return Verdict("allow" if approval and approval.state == "approved" else "escalate", escalation, approval)
