"""--batch: one JSON line out for each row in. A bad row gets an error line, and the rest go on."""

import json
import logging
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from difflib import get_close_matches
from typing import Any, NoReturn, TypeVar

from pydantic import BaseModel, ValidationError

from youju.cli import terminal
from youju.cli.inputs import read_text
from youju.cli.progress import Bars
from youju.cli.status import Status, gravest
from youju.errors import InputError, YoujuError

logger = logging.getLogger(__name__)

Row = TypeVar("Row", bound=BaseModel)
Answer = Callable[[Row], tuple[BaseModel, Status]]
_BuildObject = Callable[[list[tuple[str, Any]]], dict[str, Any]]


def run_batch(file: str, shape: type[Row], answer: Answer[Row], bars: Bars, *, unique_keys: bool = False) -> Status:
    build: _BuildObject = without_repeats if unique_keys else dict
    rows = _split(read_text(file), build)
    if not rows:
        raise InputError(f"The batch is empty. Give one JSON object a line, with {_required(shape)}.")
    statuses = []
    for done, (place, text) in enumerate(rows, 1):
        line, status = _answer_row(place, text, shape, answer, build)
        with bars.aside():
            terminal.print_json(line)
        statuses.append(status)
        bars.advance("Checking", done, len(rows))
    tally = {Status.FINDINGS: "with findings", Status.UNCHECKED: "unchecked", Status.BAD_INPUT: "bad"}
    parts = [f"{statuses.count(status):,} {words}" for status, words in tally.items() if status in statuses]
    terminal.note(", ".join([terminal.counted(len(rows), "row"), *parts]) + ".")
    return gravest(statuses)


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Parsers disagree on which of two values counts, so the one checked might not be the one used."""
    for name, count in Counter(name for name, _ in pairs).items():
        if count > 1:
            raise InputError(f"`{name}` is given twice. Keep one.")
    return dict(pairs)


def _split(text: str, build: _BuildObject) -> list[tuple[str, str]]:
    """Each row's place and JSON. A file that is one JSON array or object, however indented, is read as such."""
    with suppress(ValueError, RecursionError):
        if not isinstance(json.loads(text), list):
            return [("row 1", text)]
        items = json.loads(text, object_pairs_hook=build)
        return [(f"row {number}", json.dumps(item)) for number, item in enumerate(items, 1)]
    return [(f"line {number}", line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]


def _answer_row(
    place: str, text: str, shape: type[Row], answer: Answer[Row], build: _BuildObject
) -> tuple[dict[str, Any], Status]:
    row: dict[str, Any] = {}
    try:
        row = _parse(text, build)
        report, status = answer(_validate(row, shape))
    except YoujuError as error:
        status = Status.BAD_INPUT if isinstance(error, InputError) else Status.UNCHECKED
        return {"id": row.get("id"), "error": f"{place}: {error}"}, status
    except Exception as error:
        logger.debug("Unexpected failure on %s", place, exc_info=True)
        return {
            "id": row.get("id"),
            "error": f"{place}: Youju failed: {error!r}. Report it as a bug.",
        }, Status.UNCHECKED
    return {"id": row.get("id"), **report.model_dump(mode="json")}, status


def _parse(text: str, build: _BuildObject) -> dict[str, Any]:
    try:
        row = json.loads(text, object_pairs_hook=build, parse_constant=_refuse_constant)
    except RecursionError:
        raise InputError("This row is nested too deeply to read. Flatten it.") from None
    except ValueError as error:
        cause = f"{error.msg}: column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
        raise InputError(f"This is not JSON ({cause}). Put one JSON object on each line.") from None
    if not isinstance(row, dict):
        raise InputError("This is not a JSON object. Put one {...} on each line.")
    return row


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")


def _validate(row: dict[str, Any], shape: type[Row]) -> Row:
    # Rows may carry labels of their own, but a misspelt optional key would silently change the question.
    others = {key.lower(): key for key in row if key not in shape.model_fields}
    for name in shape.model_fields:
        if name not in row and (slips := get_close_matches(name, others, n=1, cutoff=0.85)):
            raise InputError(f"Unknown key `{others[slips[0]]}`. Did you mean `{name}`?")
    try:
        return shape.model_validate(row)
    except ValidationError as error:
        problem = error.errors()[0]
        if problem["type"] == "missing":
            raise InputError(f"`{problem['loc'][0]}` is missing. Each row needs {_required(shape)}.") from None
        raise InputError(f"`{problem['loc'][0]}` has the wrong form. {problem['msg']}.") from None


def _required(shape: type[BaseModel]) -> str:
    return " and ".join(f"`{name}`" for name, field in shape.model_fields.items() if field.is_required())
