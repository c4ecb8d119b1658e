"""The sentences in which a Markdown report speaks for itself, about how things now are."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from youju.claims.reading.wording import blanked, has, pattern
from youju.text.plain import plain
from youju.text.sentences import sentence_spans

LONGEST_SENTENCE = 600
"""A longer one is read in pieces, which keeps the time linear."""

_LINE = re.compile(r"[^\r\n]+")
_FENCE = re.compile(r"\s*(?:```(?!.*```)|~~~)")
_ITEM = re.compile(r"\s*(?:[-*+•·]\s|\d{1,3}(?:[.)]\s|、))\s*")
_HEADING = re.compile(r"\s*(?:#{1,6}\s|\*\*[^*]{1,60}\*\*:?\s*$)")
_RULE = re.compile(r"[\s|:-]+")
_CELL = re.compile(r"(?:\\\||`[^`]{1,200}`|[^|])+")
_MARKUP = re.compile(r"\*+|\ufe0f|(?<!\w)__|__(?![\w.])|\]\([^()\s]{1,300}\)|^\s*#+")
_CODE = re.compile(r"`([^`]{1,300})`")


class Passage(NamedTuple):
    words: str
    """In one width and script, without markup or quotations. Each character is in its place in the report."""
    start: int
    end: int
    heading: str
    """The heading, lead-in or table header that it stands under."""


def passages(report: str) -> Iterator[Passage]:
    heading = lead_in = ""
    header: list[str] = []
    for match, in_code in _lines(report):
        line, start = match[0], match.start()
        is_row = line.lstrip().startswith("|")
        if in_code:
            if has("runner_summary", line[:LONGEST_SENTENCE]) and not _sets_aside(heading, lead_in):
                yield from _sentences(line, start, lead_in)
            continue
        header = header if is_row else []
        item = _ITEM.match(line)
        if _HEADING.match(line):
            heading, lead_in = _label(line), ""
        elif not (item or is_row or line[0].isspace()):
            lead_in = _label(line) if line.rstrip("* ").endswith(":") else ""
            heading = "" if lead_in and not _sets_aside(lead_in) and has("results_heading", lead_in) else heading
            if not _sets_aside(heading):
                yield from _sentences(line, start, heading)
            continue
        if _sets_aside(heading, lead_in):
            continue
        if not is_row:
            skipped = item.end() if item else 0
            yield from _sentences(line[skipped:], start + skipped, lead_in or heading)
        elif header or not _is_header(report, match.end()):
            yield Passage(_row(line[:LONGEST_SENTENCE], header), start, match.end(), lead_in or heading)
        else:
            header = [_label(cell) for cell in _CELL.findall(line.strip()[:LONGEST_SENTENCE])]


def _lines(report: str) -> Iterator[tuple[re.Match[str], bool]]:
    """Each line but fences, rules and block quotations, and whether it is code."""
    in_code = False
    for match in _LINE.finditer(plain(report)):
        if _FENCE.match(match[0]):
            in_code = not in_code
        elif not (_RULE.fullmatch(match[0]) or match[0].lstrip().startswith(">")):
            yield match, in_code


def _label(line: str) -> str:
    return _MARKUP.sub("", line[-200:]).strip()


def _sets_aside(*labels: str) -> bool:
    return any(has("aside_heading", label) for label in labels if label)


def _is_header(report: str, end: int) -> bool:
    following = _LINE.search(report, end, end + LONGEST_SENTENCE)
    return following is not None and "-" in following[0] and _RULE.fullmatch(following[0]) is not None


def _row(line: str, header: list[str]) -> str:
    """A row as one statement. A bare number takes its column's name, so offsets hold only for the row as a whole."""
    cells = []
    for index, cell in enumerate(_CELL.findall(line.strip())):
        column = header[index] if index < len(header) else ""
        if not has("aside_column", column):
            is_count = cell.strip("* ").replace(",", "").isdigit() and has("count_column", column)
            cells.append(f"{cell.strip()} {column}," if is_count else f"{cell.strip()}:")
    return _own_words("| " + " ".join(cells))


def _sentences(line: str, offset: int, heading: str) -> Iterator[Passage]:
    if has("unticked", line[:8]):
        return
    words = _own_words(line)
    for start, end in sentence_spans(words):
        for piece in range(start, end, LONGEST_SENTENCE):
            stop = min(end, piece + LONGEST_SENTENCE)
            yield Passage(words[piece:stop], offset + piece, offset + stop, heading)


def _own_words(line: str) -> str:
    words = _MARKUP.sub(lambda markup: " " * len(markup[0]), line)
    words = _CODE.sub(lambda code: f" {code[1]} " if pattern("shown_result").match(code[1]) else code[0], words)
    return blanked("quotation", words, "…")
