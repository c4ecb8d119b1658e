"""An xlsx registry, a row at a time."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from youju.entities.registry.cells import number_text
from youju.entities.registry.columns import Columns, HeaderError, Layout
from youju.entities.registry.tables import Numbered, Rows, entities_under, find_header
from youju.errors import InputError

MAX_UNPACKED_BYTES = 2**30
MAX_COMPRESSION = 200
_SMALL_BYTES = 16 * 2**20
# 000000, 000-0000 or "C"0000: zeros, with literal text among them.
_PADDED = re.compile(r'(?:0|[- ]|"[^"]*"|\\.)+')
_FORMAT_PART = re.compile(r'"([^"]*)"|\\(.)|(.)')


def read_workbook(path: Path, sheet: str | None, columns: Columns, registry: str) -> Numbered:
    import openpyxl

    with path.open("rb") as file:
        with _reading():
            _check_size(ZipFile(file), path.stat().st_size)
            with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
                book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        title, layout, rows = _choose(book.worksheets, sheet, columns, registry)
        try:
            yield from entities_under(layout, rows)
        except InputError as error:
            raise InputError(f"sheet `{title}`, {error}") from None


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # zipfile, zlib, the XML parser and openpyxl each have their own errors.
        raise InputError("it is damaged or is not a workbook; open it in a spreadsheet and save it as .xlsx") from error


def _check_size(archive: ZipFile, packed: int) -> None:
    unpacked = sum(part.file_size for part in archive.infolist())
    if unpacked > min(MAX_UNPACKED_BYTES, max(_SMALL_BYTES, packed * MAX_COMPRESSION)):
        raise InputError(
            f"it unpacks to {unpacked >> 20} MB, over the limit of {MAX_UNPACKED_BYTES >> 20} MB "
            f"or {MAX_COMPRESSION} times its size; save the sheet as CSV"
        )


def _choose(sheets: list[Any], wanted: str | None, columns: Columns, registry: str) -> tuple[str, Layout, Rows]:
    """The sheet asked for, or the only visible one that has a registry's header."""
    if wanted is None:
        chosen = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    else:
        chosen = [sheet for sheet in sheets if sheet.title.strip().casefold() == wanted.strip().casefold()]
    if not chosen:
        titles = ", ".join(f"`{sheet.title}`" for sheet in sheets)
        raise InputError(
            f"it has no {f'sheet `{wanted}`' if wanted else 'visible sheet'}; set `sheet` to one of {titles}"
        )
    found, failures = [], []
    for sheet in chosen:
        rows = _rows(sheet)
        try:
            found.append((sheet.title, find_header(rows, columns, registry), rows))
        except HeaderError as error:
            failures.append(f"sheet `{sheet.title}`, {error}")
    if not found:
        raise InputError("\n".join(failures[:3]))
    if len(found) > 1:
        titles = ", ".join(f"`{title}`" for title, _, _ in found)
        raise InputError(f"the sheets {titles} each hold a registry; set `sheet` to one of them")
    return found[0]


def _rows(sheet: Any) -> Rows:
    with _reading():
        sheet.reset_dimensions()  # Some programs state a size that leaves rows out.
        for number, cells in enumerate(sheet.iter_rows(), 1):
            yield number, [_shown(cell) for cell in cells]


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    text = number_text(value)
    style = cell.number_format.split(";")[0].removesuffix("_ ")
    return _padded(text, style) if text.isdigit() and _PADDED.fullmatch(style) else text


def _padded(digits: str, style: str) -> str:
    parts = _FORMAT_PART.findall(style)
    zeros = [place for place, (_, _, mark) in enumerate(parts) if mark == "0"]
    if not zeros:
        return digits
    shown = ["".join(part) for part in parts]
    digits = digits.zfill(len(zeros))
    first = len(digits) - len(zeros) + 1
    for place, digit in zip(zeros, [digits[:first], *digits[first:]], strict=True):
        shown[place] = digit
    return "".join(shown)
