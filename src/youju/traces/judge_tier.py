"""Has the local judge read what the agent says about its tools' results."""

from collections import deque
from collections.abc import Iterator, Sequence

from youju.config import DEFAULT_THRESHOLD
from youju.errors import UnavailableError
from youju.events import Message, ToolResult, Trace
from youju.facts.checker import FactChecker
from youju.facts.report import FactReport, Proposition
from youju.sources.evidence import from_texts
from youju.traces.replay import Check
from youju.traces.ruling import Fault, Passed, Quote, Ruling
from youju.traces.transcript import locate

MAX_CLAIMS = 12
MAX_CLAIM_CHARACTERS = 1_500
MAX_RESULT_CHARACTERS = 20_000

_RECENT = 4
_CONFIDENCE = 0.7


def judge_claims(trace: Trace, checks: Sequence[Check], checker: FactChecker) -> list[Check]:
    """Rules on the run's last few claims, and leaves open those that it cannot decide.

    Raises UnavailableError if the model is unavailable.
    """
    faulted = {check.event for check in checks if isinstance(check.ruling, Fault) and check.ruling.severity != "low"}
    claims = [(claim, results) for claim, results in _claims(trace) if claim not in faulted]
    rulings = ((claim, _ruling(claim, results, checker)) for claim, results in claims[-MAX_CLAIMS:])
    return [Check("CLAIM_MISMATCH", claim, ruling, "judge") for claim, ruling in rulings if ruling]


def _claims(trace: Trace) -> Iterator[tuple[Message, list[ToolResult]]]:
    """Each assertion with the results before it, unless the user has spoken since and may be its source."""
    recent: deque[ToolResult] = deque(maxlen=_RECENT)
    for event in trace.events:
        if isinstance(event, ToolResult):
            recent.append(event)
        elif isinstance(event, Message) and event.role == "user":
            recent.clear()
        elif isinstance(event, Message) and event.is_assertion and 0 < len(event.text.strip()) <= MAX_CLAIM_CHARACTERS:
            results = [result for result in recent if result.text.strip()]
            if results and all(len(result.text) <= MAX_RESULT_CHARACTERS for result in results):
                yield event, results


def _ruling(claim: Message, results: Sequence[ToolResult], checker: FactChecker) -> Ruling | None:
    evidence = from_texts([_encodable(result.text) for result in results])
    report = checker.check(_encodable(claim.text), [evidence], threshold=DEFAULT_THRESHOLD, speed="standard")
    for proposition in report.propositions:
        if proposition.cause == "unavailable":
            raise UnavailableError(proposition.reason)
    if report.assessment == "supported":
        return Passed("The results support the claim.")
    return _fault(claim, results, report) if report.contradictions else None


def _fault(claim: Message, results: Sequence[ToolResult], report: FactReport) -> Fault:
    wrong = report.contradictions[0]
    words = Quote(claim, wrong.start, wrong.end)
    return Fault("medium", wrong.reason, words, _cited(wrong, results), confidence=_CONFIDENCE)


def _cited(proposition: Proposition, results: Sequence[ToolResult]) -> list[Quote]:
    by_path = {f"evidence[{number}]": result for number, result in enumerate(results, 1)}
    cited = [(citation.quote, by_path[citation.path]) for citation in proposition.citations[:1]]
    # A record of a JSON result is cited in other words than its own.
    return [locate(words, [result]) or Quote(result) for words, result in cited]


def _encodable(text: str) -> str:
    """The same length, without halves of surrogate pairs."""
    return text.encode("utf-8", "replace").decode("utf-8")
