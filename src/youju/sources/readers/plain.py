"""Plain text, whose structure shows only in how its lines look."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from youju.sources.corpus import Segment
from youju.sources.readers.outline import Outline, width
from youju.sources.readers.prose import Paragraph, squeeze
from youju.sources.readers.tables import Row, add_table, is_rule, looks_tabular, split_tables
from youju.sources.readers.vocabulary import pattern
from youju.sources.readers.wrapping import line_ends
from youju.text.lexicon import word_list

_HEADING_WIDTH = 70
_HEADING_KINDS = {"part": 1, "chapter": 2, "section": 3, "clause": 4, "subclause": 5}
_NUMBERED_HEADING = re.compile(r"(\d{1,2}(?:\.\d{1,2}){0,4})\.?\s+[A-Z\u4e00-\u9fff]\D*$")
_SENTENCE_MARK = re.compile(r"[，。；！]|[.,;:：]$")
_UNDERLINE = re.compile(r"([=\-~^*#\"+])\1{2,}")
_TITLE = re.compile(r"(\w+)\s?[:：]\s*(\S.{0,200})")
_BULLET = re.compile(r"[-*+]\s+|[•●○■▪◦]\s*")
_GAP = re.compile(r"[ \u3000]{2,}")


def heading_level(line: str, *, stands_alone: bool = True) -> int | None:
    """The level of a line such as "第三章 退款" or "1.2 Refunds". "1. Refunds" must stand alone to be one."""
    if width(line) > _HEADING_WIDTH or _SENTENCE_MARK.search(line):
        return None
    for kind, level in _HEADING_KINDS.items():
        if pattern(f"{kind}_headings", re.NOFLAG).match(line):
            return level
    number = _NUMBERED_HEADING.match(line)
    if number and ("." in number[1] or stands_alone) and len(line.split()) <= 9:
        return len(_HEADING_KINDS) + 1 + number[1].count(".")
    return None


def add_plain(outline: Outline, text: str) -> None:
    lines = text.split("\n")
    add_title(outline, lines)
    underlines: list[str] = []
    for first, block in blocks(lines):
        start = 0
        for index, line in enumerate(block):
            level = underlined_level(block, index, underlines) or heading_level(
                line.strip(), stands_alone=len(block) == 1
            )
            if level and "\t" not in line.strip() and "|" not in line:
                add_lines(outline, block[start:index], first + start)
                outline.heading(level, Segment(squeeze(line), line.strip(), "heading", first + index))
                start = index + 1
        add_lines(outline, block[start:], first + start)


def add_title(outline: Outline, lines: list[str]) -> None:
    """Take a leading "title: X" out of `lines`, as the outermost heading."""
    first = next((index for index, line in enumerate(lines) if line.strip()), 0)
    title = _TITLE.fullmatch(lines[first].strip())
    if title and title[1].lower() in word_list("documents", "title_lines"):
        outline.heading(0, Segment(squeeze(title[2]), title[0], "heading", first + 1))
        lines[first] = ""


def blocks(lines: Sequence[str]) -> Iterator[tuple[int, list[str]]]:
    """The runs of lines between blank ones, each with the number of its first."""
    number = 1
    for is_filled, group in groupby(lines, lambda line: bool(line.strip())):
        block = list(group)
        if is_filled:
            yield number, block
        number += len(block)


def underlined_level(block: Sequence[str], index: int, seen: list[str]) -> int | None:
    """The level of an underlined line at the top of a block. Each new style of underline is one level deeper."""
    if index > 1 or index + 1 >= len(block) or not (underline := _UNDERLINE.fullmatch(block[index + 1].strip())):
        return None
    title = block[index].strip()
    if width(title) > 2 * _HEADING_WIDTH or _GAP.search(title) or (index and block[0] != block[index + 1]):
        return None
    style = underline[1] * (index + 1)
    if style not in seen:
        seen.append(style)
    return seen.index(style) + 1


def add_lines(outline: Outline, lines: Sequence[str], first: int) -> None:
    """Add neighbouring lines of prose and tables, the first of them number `first`."""
    for offset, part in split_tables(lines, first):
        if not isinstance(part, str):
            add_table(outline, part)
            continue
        stretch = part.split("\n")
        start, rows = _aligned_rows(stretch, first + offset)
        for paragraph in paragraphs(stretch[:start], first + offset):
            outline.add(paragraph.sentences())
        if rows:
            add_table(outline, rows)


def _aligned_rows(lines: Sequence[str], first: int) -> tuple[int, list[Row]]:
    """The table in columns of spaces with which `lines` end, if any, and where it starts."""
    rows: list[Row] = []
    for index in reversed(range(len(lines))):
        line = lines[index].strip()
        if is_rule(line):
            continue
        cells = _GAP.split(line)
        is_prose = any(cell.endswith((".", "?", "!", "。", ":", "：")) for cell in cells[:-1])
        if len(cells) < 2 or is_prose or (rows and len(cells) != len(rows[0].cells)):
            break
        rows.append(Row(cells, line, first + index))
    return ((rows[-1].line or first) - first, rows[::-1]) if looks_tabular(rows[::-1]) else (len(lines), [])


def paragraphs(
    lines: Sequence[str], first: int | None = None, page: int | None = None, row: int | None = None
) -> Iterator[Paragraph]:
    """Lines without markup, with the wrapped ones joined."""
    stripped = [line.strip() for line in lines]
    paragraph = Paragraph(page, row)
    for index, (line, end) in enumerate(zip(stripped, [*line_ends(stripped), "\n"], strict=False)):
        number = first and first + index
        if bullet := _BULLET.match(line):
            paragraph.add("", number, bullet[0], opens=True)
        if not _UNDERLINE.fullmatch(line):
            paragraph.add(line[bullet.end() :] if bullet else line, number)
        paragraph.add(end, number, "\n")
        if end == "\n":
            yield paragraph
            paragraph = Paragraph(page, row)
