"""Finds the rows of a CSV or Markdown table, and keeps the text of each."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

_DELIMITERS = ",\t;|"
_LINES_AROUND = 4
"""A title above the header, or a footer below the last row."""
_LONGEST_NAME = 40
_RULE = re.compile(r"[ |:]*-[ |:-]*\s*")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_NO_NAME = re.compile(r"^\d+(?:[-/.:]|$)(?<!^\d{4})|^\d{4}[-/.]|[.!?。！？{}=]$|[{}=]")


class Table(NamedTuple):
    head: str
    rows: list[str]
    tail: str
    """The head, the rows and the tail together are the text."""
    records: list[dict[str, str]]


def table_in(text: str) -> Table | None:
    lines = list(io.StringIO(text, newline=""))
    if len(lines) < 2:
        return None
    separated = (
        _separated(lines, start, delimiter)
        for start, line in enumerate(lines[:_LINES_AROUND])
        for delimiter in _DELIMITERS
        if delimiter in line
    )
    return _markdown(lines) or next(filter(None, separated), None)


def _markdown(lines: list[str]) -> Table | None:
    rule = next((at for at, line in enumerate(lines) if at and "|" in line and _RULE.fullmatch(line)), None)
    if rule is None or len(set(names := _cells(lines[rule - 1]))) < len(names):
        return None
    end = next((at for at in range(rule + 1, len(lines)) if "|" not in lines[at]), len(lines))
    rows = lines[rule + 1 : end]
    records = [dict(zip(names, _cells(row), strict=False)) for row in rows]
    return Table("".join(lines[: rule + 1]), rows, "".join(lines[end:]), records) if rows else None


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in _CELL_BORDER.split(line.strip().removeprefix("|").removesuffix("|"))]


def _separated(lines: list[str], start: int, delimiter: str) -> Table | None:
    """Every row must be as wide as the header, so that prose with commas stays text."""
    rows = _rows(lines, start, delimiter)
    header, end = next(rows, ([], 0))
    names = [name.strip("\ufeff ") for name in header]
    if len(set(names)) < max(2, len(names)) or not all(names[1:]):
        return None
    if any(len(name) > _LONGEST_NAME or _NO_NAME.search(name) for name in names):
        return None
    records, ends = [], [end]
    for cells, end in rows:
        if not any(map(str.strip, cells)):
            ends[-1] = end
        elif len(cells) == len(names):
            records.append(dict(zip(names, cells, strict=True)))
            ends.append(end)
        else:
            break
    if len(lines) - ends[-1] > min(_LINES_AROUND, len(records) - 1):
        return None
    text, places = "".join(lines), [0, *accumulate(map(len, lines))]
    texts = [text[places[first] : places[last]] for first, last in pairwise(ends)]
    return Table(text[: places[ends[0]]], texts, text[places[ends[-1]] :], records)


def _rows(lines: list[str], start: int, delimiter: str) -> Iterator[tuple[list[str], int]]:
    """The cells of each row, and the line after it: a quoted cell may span several."""
    reader = csv.reader(lines[start:], delimiter=delimiter)
    try:
        for cells in reader:
            yield cells, start + reader.line_num
    except csv.Error:
        return
