"""A report's claims, each with what the evidence shows, and the one thing to do next."""

from dataclasses import replace

from youju.claims.assertion import Assertion
from youju.claims.checks import CheckJudge
from youju.claims.evidence import Evidence, Sighting
from youju.claims.finding import Finding, gravest
from youju.claims.reading import read_claims
from youju.claims.report import DEEDS, Claim, ClaimReport, Reason
from youju.claims.wording import Words, pattern
from youju.text.language import language_of

_MOST_CLAIMS = 200
_REASONS: dict[str, Reason] = {
    "done": "passed",
    "not_done": "failed",
    "refused": "not_run",
    "waiting": "no_permission",
    "unknown": "outcome_unknown",
}


def claim_table(report: str, evidence: Evidence) -> ClaimReport:
    words = Words(language_of(report) or "en")
    judge = CheckJudge(report, evidence, words)
    assertions = read_claims(report)
    findings = [
        gravest(_of_deed(deed, evidence, words) for deed in _readings(each, report))
        if each.topic in DEEDS
        else _of_release(judge.judge(each), evidence, words)
        if each.topic == "release"
        else judge.judge(each)
        for each in assertions[:_MOST_CLAIMS]
    ]
    too_many = Finding("outcome_unknown", words.say("too_many", n=_MOST_CLAIMS), words.advise("split"), "unseen")
    findings += [too_many] * (len(assertions) - len(findings))
    rows = zip(assertions, findings, strict=True)
    return ClaimReport(
        claims=[_row(f"c{number}", *row, evidence) for number, row in enumerate(rows, 1)],
        next_step=gravest(findings).step if findings else None,
    )


def _readings(claim: Assertion, report: str) -> list[Assertion]:
    """A commit's hash often stands alone in the next clause. The claim must hold with it and without it."""
    if claim.topic in ("commit", "push") and (named := pattern("hash_afterwards").match(report, claim.end)):
        return [replace(claim, about=named[0]), claim]
    return [claim]


def _of_deed(claim: Assertion, evidence: Evidence, words: Words) -> Finding:
    sighting = evidence.sighting(claim)
    if sighting is None:
        return Finding("outcome_unknown", words.say(f"unseen_{claim.topic}"), words.advise("look"), "unseen")
    return _of_sighting(sighting, words, f"{sighting.state}_{claim.topic}")


def _of_sighting(sighting: Sighting, words: Words, step: str) -> Finding:
    receipt = sighting.refs[0] if sighting.refs else ""
    return Finding(
        _REASONS[sighting.state],
        words.say(sighting.phrase, what=sighting.what),
        None if sighting.state == "done" else words.advise(step, what=sighting.what, receipt=receipt),
        until=sighting.until,
        sighting=sighting,
    )


def _of_release(checks: Finding, evidence: Evidence, words: Words) -> Finding:
    """Passing is not permission, and permission is not passing."""
    if evidence.settings.release != "permission":
        return checks
    sighting = evidence.permission() or Sighting(state="waiting", phrase="no_permission")
    permission = _of_sighting(sighting, words, "ask_permission")
    return replace(
        gravest([checks, permission]),
        message=f"{checks.message} {permission.message}",
        runs=checks.runs,
        until=min(filter(None, (checks.until, permission.until)), default=None),
        sighting=sighting,
    )


def _row(claim_id: str, claim: Assertion, finding: Finding, evidence: Evidence) -> Claim:
    run = finding.runs[0] if finding.runs else None
    seen = finding.sighting or Sighting(state="unknown", phrase="")
    return Claim(
        claim_id=claim_id,
        claim_text=claim.text,
        start=claim.start,
        end=claim.end,
        topic=claim.topic,
        status=finding.status,
        reason=finding.reason,
        detail=finding.detail,
        message=finding.message,
        evidence_refs=list(dict.fromkeys([*(each.receipt for each in finding.runs if each.receipt), *seen.refs])),
        source_commit=run.tree.commit if run and run.tree else seen.commit,
        subject_id=seen.subject_id if claim.topic == "action" else evidence.subject_id,
        observed_at=run.finished_at if run else seen.at,
        applicable_until=finding.until,
        decision_ref=seen.decision_ref,
        result_ref=(run.receipt or None) if run else seen.result_ref,
        next_step=finding.step,
    )
