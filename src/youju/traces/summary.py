"""Turns the checks made on a run into its report."""

from collections.abc import Sequence

from youju.config import Speed
from youju.events import Event, Message, ToolCall, Trace
from youju.traces.dimensions import confidence_of, score_dimensions
from youju.traces.propagation import follow
from youju.traces.replay import Check
from youju.traces.report import Excerpt, FailureMode, Step, StepCheck, TraceReport
from youju.traces.ruling import Fault, Quote

_CONTEXT = 60
_LONGEST_QUOTE = 300


def summarise(
    trace: Trace, checks: Sequence[Check], *, speed: Speed, not_assessed: Sequence[str], problems: Sequence[str]
) -> TraceReport:
    """`problems` says why a tier that was asked for did not run."""
    faults = [(check, check.ruling) for check in checks if isinstance(check.ruling, Fault)]
    faults.sort(key=lambda pair: (pair[1].words.event.step, pair[1].words.event.index))
    failures = [_failure(check, fault) for check, fault in faults]
    faulty_steps = {failure.step for failure in failures if failure.is_alarm}
    steps = _steps(trace, checks)
    return TraceReport(
        assessment="faulty" if faulty_steps else "unchecked" if problems or trace.warnings else "clean",
        format=trace.format,
        failure_modes=failures,
        dimensions=score_dimensions(checks, not_assessed),
        steps=steps,
        propagation=follow([fault for _, fault in faults], trace.events),
        hallucinated_steps=len(faulty_steps),
        total_steps=len(steps),
        not_assessed=list(not_assessed),
        speed=speed,
        warnings=[*trace.warnings, *problems],
    )


def _failure(check: Check, fault: Fault) -> FailureMode:
    event = fault.words.event
    return FailureMode(
        code=check.code,
        step=event.step,
        index=event.index,
        agent=event.agent,
        severity=fault.severity,
        message=fault.message,
        words=_excerpt(fault.words),
        evidence=[_excerpt(quote) for quote in fault.evidence],
        source=check.source,
        confidence=fault.confidence,
    )


def _excerpt(quote: Quote) -> Excerpt:
    event, start = quote.event, quote.start
    end = min(len(event.text) if quote.end is None else quote.end, start + _LONGEST_QUOTE)
    left = max(0, start - _CONTEXT)
    text = event.text[left : end + _CONTEXT]
    return Excerpt(step=event.step, index=event.index, kind=_kind(event), text=text, start=start - left, end=end - left)


def _kind(event: Event) -> str:
    if isinstance(event, Message):
        return event.role
    return "call" if isinstance(event, ToolCall) else "result"


def _steps(trace: Trace, checks: Sequence[Check]) -> list[Step]:
    steps: dict[int, Step] = {}
    for event in trace.events:
        if event.step not in steps:
            steps[event.step] = Step(step=event.step, tools=[], checks=[])
        step = steps[event.step]
        step.agent = step.agent or event.agent
        if isinstance(event, ToolCall):
            step.tools.append(event.name)
    for check in checks:
        ruling = check.ruling
        event = ruling.words.event if isinstance(ruling, Fault) else check.event
        steps[event.step].checks.append(
            StepCheck(
                type=check.code,
                verdict=("advice" if ruling.severity == "low" else "fail") if isinstance(ruling, Fault) else "pass",
                detail=ruling.message if isinstance(ruling, Fault) else ruling.detail,
                source=check.source,
                confidence=confidence_of(check),
            )
        )
    return [steps[number] for number in sorted(steps)]
