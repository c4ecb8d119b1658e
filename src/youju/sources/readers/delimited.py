"""CSV and TSV as spreadsheets and people save them, record by record."""

import csv
import re
from collections.abc import Iterator
from io import StringIO

from youju.errors import InputError
from youju.sources.readers.outline import Outline
from youju.sources.readers.prose import squeeze
from youju.sources.readers.records import RecordField, add_record
from youju.sources.readers.tables import Row, Table
from youju.text.delimited import likely_separators

_COMMA_DECIMAL = re.compile(r"[-−+]?(?:\d+|\d{1,3}(?:[. \u00a0\u202f]\d{3})+),\d+ ?[%€]?")
_GROUPED = re.compile(r"[-−+]?[1-9]\d{0,2}(?:([.,])\d{3})+ ?[%€]?")
_POINT_DECIMAL = re.compile(r"[-−+]?[\d,]+\.\d+")


def add_delimited(outline: Outline, text: str) -> None:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    (separator, *_), start = likely_separators(text)
    # A table copied from a chat comes inside a code fence.
    rows = [row for row in _rows(text[start:], separator, 2 if start else 1) if not row.quote.startswith("```")]
    if separator != ",":
        _respell_decimals(outline, rows, separator)
    table = Table(rows)
    with outline.apart(table.titles):
        outline.add([row.segment(" ".join(row.texts)) for row in table.preamble])
    for row in table.body:
        fields = [RecordField(squeeze(name), value, written, row.line) for name, value, written in _cells(table, row)]
        add_record(outline, fields, row.number, table.titles, row.quote)


def _cells(table: Table, row: Row) -> Iterator[tuple[str, str, str]]:
    fields = table.fields(row)
    filled = [cell for cell in row.cells if cell]
    for (name, value), written in zip(fields, filled[-len(fields) :], strict=True):
        yield name, value, written


def _rows(text: str, separator: str, first_line: int) -> Iterator[Row]:
    lines = text.split("\n")
    # In tab-separated text a quotation mark is often just a character, which never closes.
    is_literal = separator == "\t" and text.count('"') % 2 == 1
    reader = csv.reader(
        StringIO(text),
        delimiter=separator,
        skipinitialspace=True,
        quoting=csv.QUOTE_NONE if is_literal else csv.QUOTE_MINIMAL,
    )
    start = 0
    for number, cells in enumerate(reader, 1):
        quote = "\n".join(lines[start : reader.line_num])
        if reader.line_num > start + 1 and quote.count('"') % 2:
            raise InputError(f"the quotation mark on line {first_line + start} is never closed; close or remove it")
        yield Row([cell.strip() for cell in cells], quote.strip(), first_line + start, number=number)
        start = reader.line_num


def _respell_decimals(outline: Outline, rows: list[Row], separator: str) -> None:
    """Write 1.234,5 as 1234.5, in a file whose numbers show that its decimal mark is the comma."""
    cells = [cell for row in rows for cell in row.cells if cell[-1:].isdigit() or cell.endswith(("%", "€"))]
    unclear = [cell for cell in cells if _GROUPED.fullmatch(cell)]
    clear = set(cells) - set(unclear)
    if any(map(_COMMA_DECIMAL.fullmatch, clear)):
        for row in rows:
            row.cells = [_with_point(cell) for cell in row.cells]
        return
    doubtful = next((cell for cell in unclear if cell.count(",") == 1), None)
    if doubtful and separator == ";" and not any(map(_POINT_DECIMAL.fullmatch, clear)):
        outline.warnings.append(
            f"{doubtful} was read with a thousands separator; if the comma is a decimal mark, save it with points"
        )


def _with_point(cell: str) -> str:
    grouped = _GROUPED.fullmatch(cell)
    if _COMMA_DECIMAL.fullmatch(cell) or (grouped and grouped[1] == "."):
        return re.sub(r"[. \u00a0\u202f](?=\d)", "", cell).replace(",", ".")
    return cell
