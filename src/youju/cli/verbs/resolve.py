"""youju resolve: which entity of a registry a name stands for."""

from typing import Annotated

from pydantic import BaseModel
from typer import Argument, Option

from youju.cli import terminal
from youju.cli.batch import run_batch
from youju.cli.options import AsJson, Batch, ConfigDir, ExitZero
from youju.cli.session import open_gateway
from youju.cli.status import Status, finish
from youju.entities.report import Resolution
from youju.errors import InputError

_COLOURS = {"locked": "green", "ambiguous": "yellow", "not_found": "red"}


class _Row(BaseModel):
    query: str


def resolve(
    name: Annotated[str | None, Argument(help="A name, an id or a Unified Social Credit Code.")] = None,
    registry: Annotated[
        str | None,
        Option(
            metavar="FILE", help="A CSV, xlsx or JSON file, or a configured registry's name. Default: all of those."
        ),
    ] = None,
    batch: Batch = None,
    as_json: AsJson = False,
    exit_zero: ExitZero = False,
    config_dir: ConfigDir = None,
) -> None:
    """Find the one entity that a name stands for, or list the candidates."""
    if (name is None) == (batch is None):
        raise InputError("Give either a name or --batch, as in: youju resolve 'Acme Ltd' --registry companies.csv")
    with open_gateway(config_dir) as (gateway, bars):
        chosen = None if registry is None else gateway.entities.include(registry)
        gateway.entities.prepare(chosen)

        def answer(query: str) -> tuple[Resolution, Status]:
            report = gateway.entities.resolve(query, chosen)
            return report, Status.CLEAN if report.status == "locked" else Status.FINDINGS

        if batch is not None:
            finish(run_batch(batch, _Row, lambda row: answer(row.query), bars), exit_zero=exit_zero)
        report, status = answer(name or "")
    if as_json:
        terminal.print_json(report.model_dump(mode="json"), indent=2)
    else:
        terminal.out.print(terminal.labelled(report.status, _COLOURS[report.status], report.message))
        for rank, candidate in enumerate(report.candidates, 1):
            terminal.say(terminal.printable(f"  {rank}. {candidate.name} [{candidate.id}]"))
            terminal.say(terminal.printable(f"     {candidate.difference}"))
    finish(status, exit_zero=exit_zero)
