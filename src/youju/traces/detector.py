"""Finds the faults of a saved run, with the tiers that a speed allows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from youju.config import Speed
from youju.errors import UnavailableError
from youju.events import Tools, Trace
from youju.models.llm import Llm, Usage
from youju.traces.codes import CODES
from youju.traces.replay import Check, replay
from youju.traces.report import TraceReport
from youju.traces.summary import summarise

if TYPE_CHECKING:
    from youju.models.judges import Judges


class Detector:
    def __init__(self, judges: "Judges", llm: Llm | None, twins: Sequence[tuple[str, str]] = ()) -> None:
        self._judges = judges
        self._llm = llm
        self._twins = twins

    def detect(self, trace: Trace, speed: Speed, tools: Tools | None = None) -> TraceReport:
        """`tools` replaces the trace's own list."""
        trace = trace if tools is None else replace(trace, tools=tools)
        checks, problems, usage = list(replay(trace, twins=self._twins)), [], Usage()
        not_assessed = [name for name, code in CODES.items() if code.rule is None]
        if trace.tools is None:
            not_assessed.insert(0, "SCHEMA_VIOLATION")
        if trace.format in ("claude_code", "codex"):
            from youju.traces.audits.closing_claims import audit_claims

            checks += list(audit_claims(trace, checks))
        digest = None
        if trace.entries:
            from youju.traces.audits.admissions import audit_ledger, result_hash

            audited = list(audit_ledger(trace))
            checks, digest = checks + audited, result_hash(trace, audited)
        if speed == "standard":
            try:
                checks += self._ask_judge(trace, checks)
            except UnavailableError as error:
                problems.append(f"The local judge did not run: {error}")
        if speed == "deep" or (speed == "standard" and self._llm):
            try:
                checks += self.ask_llm(trace, checks, usage, deep=speed == "deep")
                decided = {check.code for check in checks}
                not_assessed = [name for name in not_assessed if CODES[name].rule or name not in decided]
            except UnavailableError as error:
                problems.append(f"The LLM did not review this run: {error}")
        report = summarise(trace, checks, speed=speed, not_assessed=not_assessed, problems=problems)
        report.llm_calls, report.llm_tokens = usage.calls, usage.tokens
        report.result_hash = digest
        return report

    def ask_llm(self, trace: Trace, checks: list[Check], usage: Usage, *, deep: bool) -> list[Check]:
        from youju.traces.llm_tier import review

        if self._llm is None:
            raise UnavailableError("no LLM is configured; set llm.base_url and llm.model in config.yaml")
        return review(trace, checks, self._llm, usage, deep=deep)

    def _ask_judge(self, trace: Trace, checks: list[Check]) -> list[Check]:
        from youju.facts.checker import FactChecker
        from youju.traces.judge_tier import judge_claims

        return judge_claims(trace, checks, FactChecker(self._judges))
