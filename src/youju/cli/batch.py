"""--batch: one JSON line out for each row in. A bad row gets an error line, and the rest go on."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from youju.cli import terminal
from youju.cli.bulk.answers import Answer, Line, Row, answer_row, required_keys, without_repeats
from youju.cli.bulk.job import Job, Recipe
from youju.cli.bulk.rows import RawRow, open_rows
from youju.cli.progress import Bars
from youju.cli.status import Status, gravest
from youju.errors import InputError

if TYPE_CHECKING:
    from youju.cli.bulk.spreading import Crew
    from youju.gateway.core import Gateway

__all__ = ["Answer", "Bulk", "Recipe", "check_bulk_options", "run_batch", "without_repeats"]

_MOST_WORKERS = 256


@dataclass(frozen=True)
class Bulk:
    """Who answers a batch's rows, and where the lines go."""

    gateway: "Gateway"
    recipe: Recipe
    workers: int | None = None
    scheduler: str | None = None
    output: Path | None = None


def check_bulk_options(batch: str | None, workers: int | None, scheduler: str | None, output: Path | None) -> None:
    for name, value in {"--workers": workers, "--scheduler": scheduler, "--output": output}.items():
        if value is not None and batch is None:
            raise InputError(f"{name} is for batches. Add --batch FILE, or leave it out.")
    if workers is not None and not 1 <= workers <= _MOST_WORKERS:
        raise InputError(f"--workers is {workers}. Give a number from 1 to {_MOST_WORKERS}, such as one for each core.")
    if scheduler is not None and not scheduler.strip():
        raise InputError("--scheduler is empty. Give an address like tcp://HOST:8786.")
    if output == Path("-"):
        raise InputError("--output needs a file. Leave it out to print the lines.")


def run_batch(
    file: str, shape: type[Row], answer: Answer[Row], bars: Bars, *, unique_keys: bool = False, bulk: Bulk | None = None
) -> Status:
    with ExitStack() as stack:
        rows = stack.enter_context(open_rows(file))
        if not rows.total:
            raise InputError(f"The batch is empty. Give one JSON object a line, with {required_keys(shape)}.")
        statuses, output = Counter[Status](), None
        if bulk and bulk.output:
            from youju.cli.bulk.output import open_output

            fingerprint = {"the input": rows.digest(), **bulk.recipe.fingerprint(bulk.gateway)}
            output = stack.enter_context(open_output(bulk.output.expanduser(), fingerprint))
            statuses.update(output.kept)
        if kept := statuses.total():
            terminal.note(f"{bulk and bulk.output} already has {kept:,} of {terminal.counted(rows.total, 'row')}.")
        left = rows.after(kept)
        lines: Iterator[Line] = (answer_row(raw, shape, answer, unique_keys=unique_keys) for raw in left)
        if bulk and (bulk.scheduler or bulk.workers not in (None, 1)) and kept < rows.total:
            job = Job(bulk.recipe, shape, unique_keys, bulk.gateway.config_dir, bulk.recipe.fingerprint(bulk.gateway))
            lines = _from_workers(left, job, bulk, stack)
        for done, line in enumerate(lines, kept + 1):
            if output:
                output.write(line)
            else:
                with bars.aside():
                    terminal.write_bytes(line.content)
            statuses[line.status] += 1
            bars.advance("Checking", done, rows.total)
    tally = {Status.FINDINGS: "with findings", Status.UNCHECKED: "unchecked", Status.BAD_INPUT: "bad"}
    parts = [f"{statuses[status]:,} {words}" for status, words in tally.items() if status in statuses]
    terminal.note(", ".join([terminal.counted(statuses.total(), "row"), *parts]) + ".")
    return gravest(statuses)


def _from_workers(rows: Iterator[RawRow], job: Job, bulk: Bulk, stack: ExitStack) -> Iterator[Line]:
    from youju.cli.bulk.cluster import Cluster
    from youju.cli.bulk.processes import Processes
    from youju.cli.bulk.spreading import spread

    crew: Crew
    if bulk.scheduler:
        crew = Cluster(job, bulk.scheduler, bulk.workers)
    else:
        crew = Processes(job, bulk.workers or 1, bulk.gateway.config.models.threads)
    stack.callback(crew.close)
    return stack.enter_context(closing(spread(rows, crew)))
