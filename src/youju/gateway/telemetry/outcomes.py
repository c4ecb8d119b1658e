"""What each kind of check came to, in one small vocabulary."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from youju.claims.report import ClaimReport
    from youju.facts.report import FactReport
    from youju.injection.report import ScanReport
    from youju.policy.report import AuditReport
    from youju.traces.report import TraceReport

Kind = Literal["call", "result", "answer", "facts", "scan", "audit", "trace", "claims"]
Finding = Literal["passed", "doubted", "faulty", "unchecked", "no_claim"]

TELL_THE_USER = "Tell the user; `youju doctor` may show the cause."
"""Ends the reason for a refusal that a failure caused, and not a finding."""
_FAILURES = ("guard_failed", "not_recorded")


class Outcome(NamedTuple):
    finding: Finding
    stopped: bool = False
    """Whether Youju refused it, cut it or turned it back."""

    @property
    def is_alarm(self) -> bool:
        return self.stopped or self.finding == "faulty"


def of_call(decision: str, rule: str | None, *, enforced: bool) -> Outcome:
    if decision != "block":
        return Outcome("passed" if decision == "allow" else "doubted")
    return Outcome("unchecked" if rule in _FAILURES else "faulty", enforced)


def of_result(withheld: str | None, findings: Iterable[Mapping[str, Any]], *, enforced: bool) -> Outcome:
    if withheld:
        return Outcome("unchecked" if withheld.endswith(TELL_THE_USER) else "faulty", enforced)
    done = {each.get("action") or each.get("rule") for each in findings}
    if done & {"cut", "warned"}:
        return Outcome("faulty", enforced and "cut" in done)
    return Outcome("unchecked" if "scan_incomplete" in done else "passed")


def of_answer(findings: Iterable[Mapping[str, Any]], facts: Finding, *, ok: bool) -> Outcome:
    """`findings` are as the ledger holds them, and `facts` is what its fact check came to."""
    rules = {each["rule"] for each in findings if each["severity"] != "low" or each["rule"] == "UNCHECKED"}
    if rules - {"UNSUPPORTED", "UNCHECKED"}:
        return Outcome("faulty", not ok)
    if not rules and facts in ("no_claim", "unchecked"):
        return Outcome(facts)
    return Outcome("unchecked" if "UNCHECKED" in rules else "doubted" if rules else "passed", not ok)


def of_facts(report: "FactReport") -> Outcome:
    if report.assessment == "contradicted":
        return Outcome("faulty")
    if report.assessment == "unchecked" or any(part.verdict == "unchecked" for part in report.propositions):
        return Outcome("unchecked")
    if report.assessment == "no_claim":
        from youju.facts.checker import needs_evidence

        # Level L0 gives `no_claim` whatever is said. Claims that were waved through must lower the coverage.
        return Outcome("unchecked" if needs_evidence(report.statement) else "no_claim")
    return Outcome("passed" if report.assessment == "supported" else "doubted")


def of_scan(report: "ScanReport") -> Outcome:
    if report.status == "injected":
        return Outcome("faulty", stopped=True)
    return Outcome("passed" if report.status == "clean" else "unchecked")


def of_audit(report: "AuditReport") -> Outcome:
    return of_call(report.decision, report.rule, enforced=True)


def of_trace(report: "TraceReport") -> Outcome:
    return Outcome("passed" if report.assessment == "clean" else report.assessment)


def of_claims(report: "ClaimReport") -> Outcome:
    statuses = {claim.status for claim in report.claims}
    if "CONTRADICTED" in statuses:
        return Outcome("faulty")
    return Outcome("doubted" if "UNKNOWN" in statuses else "passed" if statuses else "no_claim")
