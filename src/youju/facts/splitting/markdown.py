"""The blocks of a Markdown answer, without their marks.

A Markdown parser gives no offsets inside a line, and does not know the lists that people type by hand ("1、", "•").
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from youju.facts.splitting.excerpt import CODE, URL, Excerpt, concatenate, join_words
from youju.facts.splitting.patterns import pattern
from youju.text.terms import has_han

_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|$)")
_MARGIN = re.compile(r"[\s\ufeff]*(?:>(?!\s?[\d=])\s*)*")
_FENCE = re.compile(r"(`{3,}|~{3,})[^`]*")
_RULE = re.compile(r"[-=*_ ]{3,}")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[-:| \t]+")
_HEADING = re.compile(r"#{1,6}\s+")
_BOLD_LINE = re.compile(r"\*\*[^*\d]{1,60}(?<![.。!！:：])\*\*")
_BULLET = re.compile(
    r"(?:[-*+]\s+|[•·▪●◦]\s*|\d{1,2}[.)]\s+|\d{1,2}[.、）](?![\d\x00-\x1f!-~])\s*|[(（]\d{1,2}[)）]\s*|[①-⑳]\s*"
    r"|[一二三四五六七八九十]、(?![一二三四五六七八九十]))(?:\[[ xX]\]\s+)?"
)
_CELL = re.compile(rf"(?:{CODE}|\\\||[^|])+|(?<=\|)(?=\|)")
_LABEL = re.compile(r"[^\s:：][^:：]{0,30}(?::\s|：)|[\w.-]{1,40} ?= ?\S")
_INLINE = re.compile(
    rf"{CODE}|{URL}|(?P<escape>\\)[*_|#\[\]]"
    r"|(?<![A-Za-z0-9*])(?P<stars>\*{1,3})(?=[^\s*.,/)])[^*]{1,500}(?<![\s(])(?P=stars)(?![A-Za-z0-9*])"
    r"|(?<![\w.])(?P<lines>_|__(?![a-z]+__))(?=[^\s_])[^_]{1,500}(?<!\s)(?P=lines)(?![\w(])"
)
_WRAP_WIDTH = 56


class Kind(Enum):
    PARAGRAPH = auto()
    HEADING = auto()
    ITEM = auto()
    ROW = auto()
    CODE = auto()


@dataclass
class Block:
    kind: Kind
    lines: list[Excerpt]
    indent: int = 0
    header: list[str] = field(default_factory=list)
    """A row's column names."""

    def prose(self) -> Excerpt:
        """Its lines as one, without emphasis."""
        pieces = [self.lines[0]]
        for line in self.lines[1:]:
            if " " in join_words(pieces[-1].text[-1], line.text[0]):
                pieces.append(Excerpt(" ", [pieces[-1].span[1]]))
            pieces.append(line)
        return _plain(concatenate(pieces))


def read_blocks(statement: str) -> Iterator[Block]:
    whole = Excerpt(statement, range(len(statement)))
    raw = [whole[line.start() : line.end(1)] for line in _LINE.finditer(statement)]
    lines = [_after(_MARGIN, line).strip() for line in raw]
    index, alone = 0, statement.strip()
    while index < len(lines):
        line, first = lines[index], index
        index += 1
        if fence := _FENCE.fullmatch(line.text):
            while index < len(lines) and not lines[index].text.startswith(fence[1]):
                index += 1
            yield Block(Kind.CODE, raw[first + 1 : index])
            index += 1
        elif "|" in line.text and index < len(lines) and _TABLE_RULE.fullmatch(lines[index].text):
            index = next((i for i in range(index, len(lines)) if "|" not in lines[i].text), len(lines))
            yield from _table(line, lines[first + 2 : index])
        elif line.text and not _RULE.fullmatch(line.text):
            block = _text_block(line, line.span[0] - raw[first].span[0], is_alone=line.text == alone)
            while block.kind is not Kind.HEADING and index < len(lines) and _wraps(lines[index - 1], lines[index]):
                block.lines.append(lines[index])
                index += 1
            if block.lines[0].text:
                yield block


def cells(row: Excerpt) -> list[str]:
    return [_plain(row[cell.start() : cell.end()]).text.strip() for cell in _CELL.finditer(row.text)]


def _table(header: Excerpt, rows: list[Excerpt]) -> list[Block]:
    names = cells(header)
    return [Block(Kind.ROW, [row], header=names) for row in rows] or [Block(Kind.ROW, [header])]


def _text_block(line: Excerpt, indent: int, is_alone: bool) -> Block:
    if _HEADING.match(line.text) or (_BOLD_LINE.fullmatch(line.text) and not is_alone):
        return Block(Kind.HEADING, [_after(_BULLET, _after(_HEADING, line))])
    return Block(Kind.ITEM if _BULLET.match(line.text) else Kind.PARAGRAPH, [_after(_BULLET, line)], indent)


def _wraps(above: Excerpt, below: Excerpt) -> bool:
    """Whether a line break is only the margin's doing. People also put one claim on each line, with no stop."""
    before, after = above.text, below.text
    if not after or "|" in after or before[-1] in ":：。！？" or _RULE.fullmatch(after):
        return False
    if any(mark.match(after) for mark in (_BULLET, _HEADING, _FENCE, _BOLD_LINE)):
        return False
    if before[-1] in ",，、([" or after[0] in ")]" or pattern("clauses", "unfinished").search(before[-20:]):
        return True
    if _LABEL.match(after) or before[-1] in ".!?":
        return False
    width = len(before) + sum(map(has_han, before))
    return width >= _WRAP_WIDTH or after[0].islower() or (has_han(after[0]) and "，" in before and "。" in after)


def _after(mark: re.Pattern[str], line: Excerpt) -> Excerpt:
    found = mark.match(line.text)
    return line[found.end() :] if found else line


def _plain(excerpt: Excerpt) -> Excerpt:
    marks = []
    for match in _INLINE.finditer(excerpt.text):
        if match["escape"]:
            marks.append(match.span("escape"))
        elif size := len(match["stars"] or match["lines"] or ""):
            marks += [(match.start(), match.start() + size), (match.end() - size, match.end())]
    return excerpt.without(marks)
