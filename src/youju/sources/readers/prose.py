"""Paragraphs into sentences, each with its clean text, its words in the file and its line."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate

from youju.sources.corpus import Segment
from youju.sources.readers.outline import MAX_HEADING_WIDTH, Outline, width
from youju.text.sentences import Span, sentence_spans

SENTENCE_LENGTH = 400
_LABEL_WIDTH = 60
_CHINESE = re.compile(r"[\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef]")
_WORD = re.compile(r"\w")
# Best first. A Latin mark needs a space after it, so that 1,200 and 12:30 stay whole.
_CUTS = tuple(re.compile(rf"(?s).*(?:{mark})") for mark in (r"；|;\s", r"[，：]|[,:—]\s", r"、|\s"))


def squeeze(text: str) -> str:
    return " ".join(text.split())


def joint(before: str, after: str) -> str:
    """What a wrapped line's end stands for: a space, but nothing in Chinese or after a hyphen."""
    chinese = _CHINESE.match(before[-1:]) and _CHINESE.match(after[:1])
    return "" if chinese or (before.endswith("-") and before[-2:-1].isalpha()) else " "


def as_label(text: str) -> str:
    """The words to put before the items under a list item or term: its own if it is a short label, else none."""
    is_label = 0 < width(text) <= _LABEL_WIDTH and not text.endswith((".", "。", "!", "！"))
    return text.rstrip(":： ") + ": " if is_label else ""


class Paragraph:
    """Running text in pieces, each known both as it reads and as it is written. A "\\n" in it ends a sentence."""

    def __init__(self, page: int | None = None, row: int | None = None) -> None:
        self._page, self._row = page, row
        self._texts: list[str] = []
        self._quotes: list[str] = []
        self._lines: list[int | None] = []
        self._openers: set[int] = set()

    def add(self, text: str, line: int | None = None, quote: str | None = None, *, opens: bool = False) -> None:
        """Markup has a quote but no text. It is quoted with the words before it, unless it `opens` those after."""
        if opens:
            self._openers.add(len(self._texts))
        self._texts.append(text)
        self._quotes.append(text if quote is None else quote)
        self._lines.append(line)

    @property
    def text(self) -> str:
        return squeeze("".join(self._texts))

    @property
    def quote(self) -> str:
        return "".join(self._quotes).strip()

    def add_as_heading(self, outline: Outline, level: int, quote: str | None = None) -> None:
        """Start a section, unless this is a whole paragraph that was merely styled as a heading."""
        text = self.text
        if width(text) > MAX_HEADING_WIDTH:
            outline.add(self.sentences())
        elif text:
            outline.heading(level, Segment(text, quote or self.quote, "heading", self._lines[0], self._page))

    def sentences(self, label: str = "") -> list[Segment]:
        text, written = "".join(self._texts), "".join(self._quotes)
        spans = [part for span in sentence_spans(text) for part in _clauses(text, span) if _WORD.search(text, *part)]
        starts = [0, *accumulate(map(len, self._texts))]
        written_starts = [0, *accumulate(map(len, self._quotes))]
        segments, quoted = [], 0
        for start, end in spans:
            until = len(written) if end == spans[-1][1] else self._written_offset(end, starts, written_starts)
            line = self._lines[bisect_right(starts, start) - 1]
            words = squeeze(text[start:end])
            quote = written[quoted:until].strip() or words
            segments.append(Segment(label + words, quote, "prose", line, self._page, self._row))
            quoted = until
        return segments

    def _written_offset(self, offset: int, starts: list[int], written_starts: list[int]) -> int:
        piece = bisect_left(starts, offset)
        if starts[piece] > offset:
            return min(written_starts[piece - 1] + offset - starts[piece - 1], written_starts[piece])
        while piece < len(self._texts) and not self._texts[piece] and piece not in self._openers:
            piece += 1
        return written_starts[piece]


def _clauses(text: str, span: Span) -> Iterator[Span]:
    start, end = span
    while end - start > SENTENCE_LENGTH * 1.15:
        limit = start + SENTENCE_LENGTH
        marks = (cut.match(text, start + SENTENCE_LENGTH // 3, limit) for cut in _CUTS)
        stop = next((mark.end() for mark in marks if mark), limit)
        yield start, stop
        start = stop
    yield start, end
