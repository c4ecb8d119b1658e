"""PDFs: lines of positioned text into headings, paragraphs and tables."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from youju.errors import InputError
from youju.sources.corpus import Segment
from youju.sources.readers.outline import Outline, numbered, width
from youju.sources.readers.pdf_lines import Cell, Line, read_pages
from youju.sources.readers.plain import heading_level, paragraphs
from youju.sources.readers.tables import Row, add_table, is_number
from youju.sources.readers.vocabulary import pattern
from youju.sources.readers.wrapping import ends_sentence
from youju.text.values import declared_unit

_SHORT_LINE = 80
_BEFORE_FIGURE = re.compile(r" (?=[(−$-]?\d)|(?<=[^\x00-\x7f]) ")


def add_pdf(outline: Outline, data: bytes) -> None:
    pages = read_pages(data)
    blank = [number for number, page in enumerate(pages, 1) if not page]
    if len(blank) == len(pages):
        raise InputError("it has no text layer, so it is probably a scan; run it through OCR, such as ocrmypdf")
    if blank:
        outline.warnings.append(f"{numbered('page', blank)} {'have' if blank[1:] else 'has'} no text layer")
    lines = _split_figures(_without_margins(pages))
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    body_size = max(sizes, key=sizes.__getitem__, default=0)
    in_table = _table_lines(lines)
    for is_table, group in groupby(range(len(lines)), in_table.__contains__):
        stretch = [lines[index] for index in group]
        if is_table:
            add_table(outline, _rows(stretch))
        else:
            _add_text(outline, stretch, body_size)


def _without_margins(pages: Sequence[list[Line]]) -> list[Line]:
    """All lines but page numbers and the repeats of running headers and footers."""
    edges = [
        {max(page, key=lambda line: line.bottom), min(page, key=lambda line: line.bottom)} if page else set()
        for page in pages
    ]
    repeats = Counter(text for edge in edges for text in {line.text for line in edge})
    seen: set[str] = set()
    lines = []
    for page, edge in zip(pages, edges, strict=True):
        for line in page:
            if line in edge:
                is_running = repeats[line.text] > max(2, len(pages) // 3) and not declared_unit(line.text)
                if pattern("page_numbers").fullmatch(line.text) or (is_running and line.text in seen):
                    continue
                seen.add(line.text)
            lines.append(line)
    return lines


def _split_figures(lines: list[Line]) -> list[Line]:
    """Under a unit line, single spaces are enough to part a table's cells."""
    result, under_unit = [], False
    for line in lines:
        texts = _BEFORE_FIGURE.split(line.text)
        if under_unit and len(line.cells) == 1 and len(texts) > 1 and not ends_sentence(line.text):
            result.append(replace(line, cells=tuple(Cell(text, at, at) for at, text in enumerate(texts))))
        else:
            result.append(line)
            under_unit = _is_unit_line(line)
    return result


def _is_unit_line(line: Line) -> bool:
    has_figures = any(is_number(word) for word in line.text.split())
    return width(line.text) <= _SHORT_LINE and not has_figures and declared_unit(line.text) is not None


def _table_lines(lines: Sequence[Line]) -> set[int]:
    """Runs of lines with several cells, together with the labels and wrapped cells that stand between them."""
    members: set[int] = set()
    previous = None
    for index, line in enumerate(lines):
        if len(line.cells) < 2:
            continue
        if previous is not None and index - previous <= 3 and all(map(_is_label, lines[previous + 1 : index])):
            members.update(range(previous, index + 1))
        previous = index
    return members


def _is_label(line: Line) -> bool:
    text = line.text
    starts_something = heading_level(text) or pattern("captions").match(text) or _is_unit_line(line)
    return width(text) <= _SHORT_LINE // 2 and not ends_sentence(text) and not starts_something


def _rows(lines: Sequence[Line]) -> list[Row]:
    """An empty cell leaves no trace, so a short row's cells go to the columns that they stand under."""
    columns = max((line.cells for line in lines), key=len)
    rows = []
    for line in lines:
        cells = [cell.text for cell in line.cells]
        if len(cells) < len(columns):
            cells = [""] * len(columns)
            for cell in line.cells:
                overlaps = [min(cell.right, column.right) - max(cell.left, column.left) for column in columns]
                place = overlaps.index(max(overlaps))
                cells[place] = f"{cells[place]} {cell.text}".lstrip()
        rows.append(Row(cells, line.text, page=line.page))
    return rows


def _add_text(outline: Outline, lines: Sequence[Line], body_size: float) -> None:
    start = 0
    for index, line in enumerate(lines):
        level = _level(line, body_size)
        above = lines[index - 1]
        if level or (above.page == line.page and above.bottom - line.bottom > 2.2 * line.size):
            _add_prose(outline, lines[start:index])
            start = index
        if level:
            outline.heading(level, Segment(line.text, line.text, "heading", page=line.page))
            start += 1
    _add_prose(outline, lines[start:])


def _level(line: Line, body_size: float) -> int | None:
    """Larger type is further out than any heading known only by its number."""
    if line.size >= 1.15 * body_size and width(line.text) <= _SHORT_LINE and not ends_sentence(line.text):
        return -round(line.size) - 1
    return heading_level(line.text, stands_alone=False)


def _add_prose(outline: Outline, lines: Sequence[Line]) -> None:
    # Numbering the lines tells on which page a sentence starts, even if it runs on to the next.
    for paragraph in paragraphs([line.text for line in lines], 1):
        sentences = paragraph.sentences()
        outline.add([replace(item, line=None, page=lines[(item.line or 1) - 1].page) for item in sentences])
