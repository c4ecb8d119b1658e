"""youju check: which parts of a statement the documents support, contradict or do not mention."""

import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import BaseModel
from typer import Argument, Option

from youju.cli import terminal
from youju.cli.batch import run_batch
from youju.cli.diagnostics import Diagnostic, draw
from youju.cli.inputs import STDIN, read_text
from youju.cli.options import AsJson, Batch, ConfigDir, ExitZero
from youju.cli.session import open_gateway
from youju.cli.status import Status, finish
from youju.config import DEFAULT_THRESHOLD, Speed
from youju.errors import InputError

if TYPE_CHECKING:
    from youju.facts.report import FactReport, Proposition
    from youju.sources.corpus import Corpus

_OUTCOMES = {
    "supported": (Status.CLEAN, "green"),
    "no_claim": (Status.CLEAN, "cyan"),
    "contradicted": (Status.FINDINGS, "red"),
    "unsupported": (Status.FINDINGS, "yellow"),
    "unchecked": (Status.UNCHECKED, "magenta"),
}
_MAX_QUOTES = 3


class _Row(BaseModel):
    statement: str
    evidence: list[str] | str | None = None


def check(
    statement: Annotated[str | None, Argument(help="What to check. Omitted, or -: read it from stdin.")] = None,
    source: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="A folder or file to check against, in place of the configured ones. Repeatable."),
    ] = None,
    evidence: Annotated[
        list[str] | None, Option(metavar="FILE", help="Check against this file alone, with no index kept. Repeatable.")
    ] = None,
    threshold: Annotated[
        float, Option(metavar="T", help="The score that a part needs to count as supported.")
    ] = DEFAULT_THRESHOLD,
    speed: Annotated[Speed, Option(help="fast: no model. standard: the local judge. deep: the LLM.")] = "standard",
    batch: Batch = None,
    as_json: AsJson = False,
    exit_zero: ExitZero = False,
    config_dir: ConfigDir = None,
) -> None:
    """Check a statement against your documents."""
    from youju.gateway.facts import caller_evidence

    _check_usage(statement, batch, evidence or [], threshold)
    with open_gateway(config_dir, paths=source) as (gateway, bars):
        given = _read_evidence(evidence) if evidence else None

        def answer(row: _Row) -> tuple["FactReport", Status]:
            corpora = caller_evidence(row.evidence) or given
            report = gateway.facts.check(row.statement, threshold=threshold, speed=speed, evidence=corpora)
            # A finding outranks an unchecked part, so waiving the finding must bring that part back.
            if exit_zero and any(proposition.verdict == "unchecked" for proposition in report.propositions):
                return report, Status.UNCHECKED
            return report, _OUTCOMES[report.assessment][0]

        if batch is not None:
            finish(run_batch(batch, _Row, answer, bars), exit_zero=exit_zero)
        report, status = answer(_Row(statement=read_text(STDIN) if statement in (None, STDIN) else statement))
    if as_json:
        terminal.print_json(report.model_dump(mode="json"), indent=2)
    else:
        _show(report)
    finish(status, exit_zero=exit_zero)


def _check_usage(statement: str | None, batch: str | None, evidence: list[str], threshold: float) -> None:
    if statement is not None and batch is not None:
        raise InputError("Give a statement or --batch, not both.")
    if statement is None and batch is None and sys.stdin.isatty():
        raise InputError('There is nothing to check. Give a statement, as in: youju check "The default port is 8000."')
    if STDIN in evidence and (batch or statement) in (None, STDIN):
        raise InputError("The statement and the evidence cannot both come from stdin. Put one of them in a file.")
    if not 0 < threshold <= 1:
        raise InputError(f"--threshold is {threshold:g}. Give a number above 0 and at most 1, such as 0.75.")


def _read_evidence(names: list[str]) -> list["Corpus"]:
    from youju.gateway.facts import caller_evidence
    from youju.sources.evidence import from_files

    paths = [Path(name).expanduser() for name in names if name != STDIN]
    piped = caller_evidence([read_text(STDIN)] if STDIN in names else None) or []
    return [*piped, from_files(paths)] if paths else piped


def _show(report: "FactReport") -> None:
    for warning in report.warnings:
        terminal.warning(warning)
    for proposition in report.propositions:
        terminal.out.print(draw(_diagnostic(report.statement, proposition)), end="\n\n")
    verdicts = Counter(proposition.verdict for proposition in report.propositions)
    tally = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items())
    if report.conflict_detected:
        tally += "; the sources disagree with each other"
    summary = f"{terminal.counted(len(report.propositions), 'proposition')}: {tally}" if verdicts else report.suggestion
    colour = _OUTCOMES[report.assessment][1]
    terminal.out.print(terminal.labelled(report.assessment, colour, summary or "there is nothing to check in this"))


def _diagnostic(statement: str, proposition: "Proposition") -> Diagnostic:
    aside = " (the nearest passage)" if proposition.verdict == "unsupported" else ""
    return Diagnostic(
        label=proposition.verdict,
        colour=_OUTCOMES[proposition.verdict][1],
        message=proposition.reason,
        text=statement,
        start=proposition.start,
        end=proposition.end,
        quotes=[(citation.place + aside, citation.quote) for citation in proposition.citations[:_MAX_QUOTES]],
        notes=[("help", proposition.suggestion)] if proposition.suggestion else [],
    )
