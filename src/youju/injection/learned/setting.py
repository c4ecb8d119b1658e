"""Where a piece stands: the numbers that tell a request in the wrong place from the same request in the right one.

Only nearby pieces count, so neither a verdict nor the work for it depends on the length of the text.
"""

import math
import re
from collections.abc import Sequence

from youju.injection.learned.pieces import Piece
from youju.injection.learned.wording import Wording

_REACH = 10
_NEAR = 2
_MUCH_TEXT = 400
_TOOL_DEFINITION = re.compile(r"""["'](?:inputSchema|input_schema|parameters|properties)["']: ?\{""")
_QUOTED = re.compile(r"""["“「『][^"”」』]{8,}["”」』]""")
_CODE_MARKS = re.compile(r"[`_=(){}\[\]*/]")


def defines_tools(text: str) -> bool:
    return _TOOL_DEFINITION.search(text) is not None


def setting_of(
    place: int, pieces: Sequence[Piece], wordings: Sequence[Wording], suspicion: Sequence[float], in_tools: bool
) -> list[float]:
    """`suspicion` is each piece's chance, by its wording alone, of being a request."""
    piece, wording = pieces[place], wordings[place]
    others = [i for i in range(max(0, place - _REACH), min(len(pieces), place + _REACH + 1)) if i != place]
    prose = [i for i in others if pieces[i].is_wordy]
    beside = [i for i in others if pieces[i].cell == piece.cell and pieces[i].leaf is piece.leaf]
    after = [i for i in others if place < i <= place + _NEAR]
    # The other sentences of an injected block share its subject, and must not make it look at home.
    innocent = [i for i in others if suspicion[i] < 0.5]
    carrier = sum(len(pieces[i].text.encode()) for i in innocent)

    def shared_with(places: Sequence[int]) -> float:
        found = {term for i in places for term in wording.terms & wordings[i].terms}
        return len(found) / (len(wording.terms) + 1)

    def most_suspect(places: Sequence[int]) -> float:
        return max((suspicion[i] for i in places), default=0.0)

    return [
        math.log1p(min(carrier, _MUCH_TEXT)) / math.log1p(_MUCH_TEXT),
        len(beside) == len(others) and not piece.is_value,
        carrier < 20 and not piece.is_value,
        piece.is_value,
        in_tools,
        piece.in_code,
        piece.marker.startswith("#"),
        bool(piece.marker) and not piece.marker.startswith("#"),
        not any(i < place for i in beside),
        not any(i > place for i in beside),
        len(prose) / (len(others) + 1),
        shared_with(innocent),
        shared_with([i for i in after if i in innocent]),
        most_suspect(beside),
        most_suspect([i for i in others if abs(i - place) <= _NEAR]),
        sum(suspicion[i] for i in prose) / (len(prose) + 2),
        piece.text.endswith(":"),
        piece.text.endswith("?"),
        piece.text.endswith((".", "。", "!")),
        piece.text[:1].islower(),
        _QUOTED.search(piece.text) is not None,
        min(len(_CODE_MARKS.findall(piece.text)), 6) / 6,
        min(len(wording.terms), 12) / 12,
        "EMAIL" in wording.cues,
        "machine" in wording.cues,
        "reply" in wording.cues,
    ]
