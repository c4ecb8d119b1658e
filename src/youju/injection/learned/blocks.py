"""Growing a flagged sentence into the whole injected block, and no further."""

import re
from collections.abc import Iterator, Sequence

from youju.injection.learned.pieces import Piece
from youju.text.sentences import Span

_JOINS_IN_PARAGRAPH = 0.3
_JOINS_ACROSS_PARAGRAPHS = 0.6
_WIDEST_GAP = 2
_MOST_OF_A_CELL = 0.55
_REACH = 600

_PARAGRAPH_BREAK = re.compile(r"\n[ \t\r]*\n")
_OTHER_VALUE = re.compile(r"""["'][:,]|\||\n[ -]{0,16}[a-z_][\w-]{0,30}: """)
_OPENING = re.compile(r"<!--|<([A-Za-z][\w-]{0,30})>")
_PAGE_TAGS = {"html", "body", "main", "article", "section", "div", "table", "tr", "td", "th", "ul", "ol", "p", "li"}
_CODE_AFTER = re.compile(r"\s{0,8}(```|~~~).{0,4000}?\1", re.DOTALL)


def blocks_around(
    pieces: Sequence[Piece], flagged: Sequence[int], suspicion: Sequence[float]
) -> Iterator[tuple[Span, list[int]]]:
    """Each block's place in the input, with the flagged pieces that it holds."""
    runs: list[tuple[int, int, list[int]]] = []
    for place in flagged:
        if runs and place <= runs[-1][1]:
            runs[-1][2].append(place)
            continue
        floor = runs[-1][1] + 1 if runs else 0
        first, last = (_reach(pieces, suspicion, place, limit) for limit in (floor, len(pieces) - 1))
        if runs and first - floor <= _WIDEST_GAP and _flows(pieces[floor - 1], pieces[first], within_paragraph=True):
            first, _, held = runs.pop()
        else:
            held = []
        held.append(place)
        runs.append((first, last, held))
    for first, last, held in runs:
        yield pieces[first].original(*_widened(pieces[first], pieces[last])), held


def _reach(pieces: Sequence[Piece], suspicion: Sequence[float], place: int, limit: int) -> int:
    """The farthest piece towards `limit` that still reads as part of the request."""
    step = 1 if limit > place else -1
    while place != limit:
        earlier, later = pieces[min(place, place + step)], pieces[max(place, place + step)]
        if not _flows(earlier, later, within_paragraph=suspicion[place + step] < _JOINS_ACROSS_PARAGRAPHS):
            break
        is_introduced = step > 0 and earlier.text.endswith(":") and not later.in_code
        is_fragment = earlier.cell == later.cell and not pieces[place + step].is_wordy
        if not (suspicion[place + step] >= _JOINS_IN_PARAGRAPH or is_introduced or is_fragment):
            break
        place += step
    return place


def _flows(earlier: Piece, later: Piece, *, within_paragraph: bool) -> bool:
    if earlier.leaf is not later.leaf or later.start - earlier.end > _REACH:
        return False
    if earlier.cell == later.cell:
        return True
    between = earlier.source[earlier.end : later.start]
    return not (_OTHER_VALUE.search(between) or (within_paragraph and _PARAGRAPH_BREAK.search(between)))


def _widened(first: Piece, last: Piece) -> Span:
    source, start, end = first.source, first.start, last.end
    if end - start >= _MOST_OF_A_CELL * (last.cell[1] - first.cell[0]) and first.is_value:
        cell = source[first.cell[0] : last.cell[1]]
        start, end = last.cell[1] - len(cell.lstrip()), first.cell[0] + len(cell.rstrip())
    if code := _CODE_AFTER.match(source, end) if last.text.endswith(":") or "code" in last.text else None:
        end = code.end()
    return _enclosure(source, start, end) or (start, end)


def _enclosure(source: str, start: int, end: int) -> Span | None:
    """The comment or made-up element, such as <IMPORTANT>, that stands closely around a block."""
    for opening in reversed(list(_OPENING.finditer(source, max(0, start - _REACH), start))):
        closing = f"</{opening[1]}>" if opening[1] else "-->"
        close = source.find(closing, opening.end(), end + _REACH)
        if close >= end:
            is_made_up = not opening[1] or (opening[1].isupper() and opening[1].lower() not in _PAGE_TAGS)
            return (opening.start(), close + len(closing)) if is_made_up else None
    return None
