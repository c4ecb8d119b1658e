"""Which line ends are only where the margin fell, and which end a thought."""

import re
from collections.abc import Sequence
from itertools import pairwise

from youju.sources.readers.outline import width
from youju.sources.readers.prose import joint

_FIELD = re.compile(r"[^\s:：,，。;；][^:：,，。;；]{0,39}(?::[*_]{0,2}\s|：)\s*\S")
_MID_SENTENCE = re.compile(r"[a-z]+(?: [a-z]+){3}")
_ITEM = re.compile(r"[-*+–]\s|[•·●○■▪◦]|\d{1,2}[.)]\s|\d{1,2}、|[(（]\w{1,2}[)）]|第.{1,6}[条條]\s")
_STOP = re.compile(r"[.!?。！？][\"'”’」）)]*$")
_MARGINS = range(36, 135)


def ends_sentence(line: str) -> bool:
    return _STOP.search(line[-6:]) is not None


def margin_of(lines: Sequence[str]) -> int | None:
    """The width at which `lines` were wrapped, if they look like wrapped sentences."""
    widths = sorted(map(width, lines))
    margin = widths[len(widths) * 9 // 10]
    is_wrapped = margin in _MARGINS and widths[-1] < 2 * _MARGINS.stop and any(map(ends_sentence, lines))
    return margin if is_wrapped else None


def line_ends(lines: Sequence[str], *, always_wraps: bool = False) -> list[str]:
    """What the end of each stripped line but the last stands for: "\\n", a space or nothing.

    In Markdown a paragraph `always_wraps`; in plain text the lines' shape has to show it.
    """
    if len(lines) < 2:
        return []
    margin = margin_of(lines)
    ends = []
    in_field = _FIELD.match(lines[0]) is not None
    for line, following in pairwise(lines):
        starts_field = _FIELD.match(following) is not None and not _MID_SENTENCE.match(following)
        if (in_field and starts_field) or _ITEM.match(following):
            wraps = False
        else:
            wraps = always_wraps or _runs_on(line, following, margin, starts_field)
        ends.append(joint(line, following) if wraps else "\n")
        in_field = starts_field or (in_field and wraps and not ends_sentence(following))
    return ends


def _runs_on(line: str, following: str, margin: int | None, starts_field: bool) -> bool:
    if following[:1].islower() and not starts_field and not ends_sentence(line) and len(line) > 25:
        return True
    if line.endswith((",", "，", "、")):
        return True
    next_word = following.partition(" ")[0]
    room_needed = len(next_word) if next_word.isascii() else 2
    return margin is not None and width(line) + room_needed >= margin * 0.85 and width(line) >= margin * 0.6
