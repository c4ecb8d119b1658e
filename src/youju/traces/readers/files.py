"""From a file's text, or parsed JSON, to the runs in it."""

from collections.abc import Iterator, Sequence

from youju.errors import InputError
from youju.events import Trace
from youju.traces.readers.documents import Document, documents
from youju.traces.readers.formats import format_of, read_run
from youju.traces.readers.parsing import TooDeepError, check_depth, decoded, row
from youju.traces.readers.spans import by_trace, holds_spans

Outcome = Trace | InputError


def read_trace(data: object) -> Trace:
    """Read one run from parsed JSON, or from JSON or JSON Lines text."""
    outcome, *others = read_traces(data) if isinstance(data, str) else _read_value(data)
    if others:
        raise InputError(f"This holds {len(others) + 1} runs, not one. Give them one at a time.")
    if isinstance(outcome, InputError):
        raise outcome
    return outcome


def read_traces(text: str) -> list[Outcome]:
    """Read every run in a file's text. One that cannot be read is its error, in its place."""
    try:
        found = documents(text)
    except InputError as error:
        return [error]
    return _read_value(found[0].value) if len(found) == 1 else _read_list(found)


def _read_value(data: object) -> list[Outcome]:
    if isinstance(data, list | tuple):
        return _read_list([Document(f"Item {number}", item) for number, item in enumerate(data, 1)])
    return _read_whole(data)


def _read_list(items: Sequence[Document]) -> list[Outcome]:
    items = [_within_depth(item) for item in items]
    values = [item.value for item in items]
    runs = sum(map(_is_run, values))
    if runs and (2 * runs > len(values) or not (holds_spans(values) or format_of(values))):
        return [outcome for item in items for outcome in _read_item(item)]
    return _attempt(values, [f"{item.place} was skipped. {item.problem}" for item in items if item.problem])


def _within_depth(item: Document) -> Document:
    try:
        check_depth(item.value)
    except TooDeepError as error:
        return Document(item.place, None, str(error))
    return item


def _is_run(value: object) -> bool:
    """Whether an item is a whole run. A batch of spans is not: a trace may go on in the next one."""
    if isinstance(value, list):
        return holds_spans(value) or format_of(value) is not None
    return _is_wrapped(value) or (isinstance(value, dict) and format_of(value) is not None)


def _is_wrapped(value: object) -> bool:
    inner = row(value).get("trace")
    is_data = isinstance(inner, dict | list) or (isinstance(inner, str) and inner.startswith(("{", "[")))
    if not is_data or format_of(value):
        return False
    # A step may have a `trace` of its own, such as a stack trace.
    return holds_spans(inner) or format_of(inner) is not None or format_of([value]) is None


def _read_item(item: Document) -> Iterator[Outcome]:
    for outcome in [InputError(item.problem)] if item.problem else _read_whole(item.value):
        yield InputError(f"{item.place}: {outcome}") if isinstance(outcome, InputError) else outcome


def _read_whole(data: object) -> list[Outcome]:
    try:
        check_depth(data)
        data = decoded(row(data)["trace"]) if _is_wrapped(data) else data
    except InputError as error:
        return [error]
    # A JSON Lines run of one record is also a JSON document.
    return _attempt([data] if isinstance(data, dict) and not format_of(data) else data, [])


def _attempt(data: object, warnings: list[str]) -> list[Outcome]:
    if not holds_spans(data):
        return [_outcome(data, warnings)]
    try:
        traces, skipped = by_trace(data)
    except InputError as error:
        return [error]
    # An export also holds traces with no agent in them, such as health checks.
    return [_outcome(spans, warnings + skipped) for spans in [one for one in traces if format_of(one)] or traces[:1]]


def _outcome(data: object, warnings: list[str]) -> Outcome:
    try:
        return read_run(data, warnings)
    except InputError as error:
        return error
