"""A CSV or TSV registry, a row at a time."""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from youju.entities.registry.columns import Columns
from youju.entities.registry.tables import Numbered, Rows, entities_under, find_header
from youju.errors import InputError
from youju.text.decoding import open_text
from youju.text.delimited import SAMPLE_CHARACTERS, likely_separators

MAX_ROW_CHARACTERS = 100_000


def read_delimited(path: Path, columns: Columns, registry: str) -> Numbered:
    with open_text(path) as file:
        separators, start = likely_separators(file.read(SAMPLE_CHARACTERS))
        failures: list[InputError] = []
        # Lists joined by "|" can outnumber the commas, so the separator is the first that gives a header.
        for separator in separators:
            file.seek(0)
            file.read(start)
            rows = _rows(file, separator)
            try:
                layout = find_header(rows, columns, registry)
            except InputError as error:
                failures.append(error)
                continue
            yield from entities_under(layout, rows)
            return
        raise failures[0]


def _rows(file: TextIO, separator: str) -> Rows:
    held: list[str] = []
    number = 0

    def lines() -> Iterator[str]:
        size = 0
        while line := file.readline(MAX_ROW_CHARACTERS + 1):
            size = size + len(line) if held else len(line)
            if size > MAX_ROW_CHARACTERS:
                raise InputError(
                    f"row {number + 1}: it is over {MAX_ROW_CHARACTERS:,} characters long; "
                    "shorten it, or close its quotation mark"
                )
            held.append(line)
            yield line

    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    for number, cells in enumerate(csv.reader(lines(), delimiter=separator, skipinitialspace=True), 1):
        if len(held) > 1:
            # A stray quotation mark would swallow the rows below it without a word.
            try:
                list(csv.reader(held, delimiter=separator, skipinitialspace=True, strict=True))
            except csv.Error:
                raise InputError(f"row {number}: a quotation mark is never closed; close or remove it") from None
        held.clear()
        yield number, cells
