"""Sentence boundaries in Chinese and English."""

import re
from collections.abc import Iterator

from youju.text.lexicon import word_list

Span = tuple[int, int]

_CLOSERS = "\"'”’」』）)\\]*_"
_BOUNDARY = re.compile(
    rf"(?P<code>`[^`\n]{{1,300}}`)|[。！？]+[{_CLOSERS}]*|(?P<latin>[.!?]{{1,6}}[{_CLOSERS}]{{0,4}})(?=\s|$|[\u4e00-\u9fff])|\n"
)
_LAST_WORD = re.compile(r"[A-Za-z0-9.]+$")
_AFTERTHOUGHT = re.compile(r" {1,2}\([^()\n]{0,40}[^().!?\n]\) *$", re.MULTILINE)
_NEXT_CHARACTER = re.compile(r"\s{0,8}(\S)")


def sentence_spans(text: str) -> Iterator[Span]:
    """Where each sentence stands, without the space around it. A line break always ends one."""
    start = 0
    for match in _BOUNDARY.finditer(text):
        if match["code"] or (match["latin"] and _goes_on(text, start, match)):
            continue
        yield from _trimmed(text, start, match.end())
        start = match.end()
    yield from _trimmed(text, start, len(text))


def _goes_on(text: str, start: int, stop: re.Match[str]) -> bool:
    """Whether a stop ends only an abbreviation, a list number or a quotation, or comes before a closing "(note)"."""
    if _AFTERTHOUGHT.match(text, stop.end()):
        return True
    following = _NEXT_CHARACTER.match(text, stop.end())
    if stop[0] != ".":
        return following is not None and following[1].islower()
    before = _LAST_WORD.search(text, max(start, stop.start() - 20), stop.start())
    if before is None:
        return False
    word = before[0]
    if word.isdigit():
        return len(word) < 3 and before.start() - start < 8 and not text[start : before.start()].strip()
    if word.lower() in word_list("sentences", "abbreviations_before_numbers"):
        return following is not None and following[1].isdigit()
    if word.lower() in word_list("sentences", "closing_abbreviations"):
        return following is not None and not following[1].isupper()
    is_initial = re.fullmatch(r"(?:[A-Z]\.)*[A-Z]", word) is not None
    return is_initial or word.lower() in word_list("sentences", "abbreviations")


def _trimmed(text: str, start: int, end: int) -> Iterator[Span]:
    piece = text[start:end]
    if stripped := piece.strip():
        start += len(piece) - len(piece.lstrip())
        yield start, start + len(stripped)
