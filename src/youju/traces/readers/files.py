"""From a file's text to the runs in it."""

from youju.errors import InputError
from youju.events import Trace
from youju.traces.readers.formats import read_run
from youju.traces.readers.parsing import check_depth, decoded


def read_trace(data: object) -> Trace:
    check_depth(data)
    return read_run(decoded(data))


def read_traces(text: str) -> list[Trace | InputError]:
    try:
        return [read_trace(text)]
    except InputError as error:
        return [error]
