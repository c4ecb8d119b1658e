"""Text in one width and in Simplified characters, with every character left in its place."""

from youju.text.terms import normalise

_LOOK_ALIKES = {"−": "-", "‐": "-", "‑": "-", "〜": "~", "’": "'", "○": "〇"}
# Normalising would turn a footnote mark or a circled list number into a digit, and run "1，200" together.
_KEPT = "，¹²³⁰⁴⁵⁶⁷⁸⁹①②③④⑤⑥⑦⑧⑨"


class _Replacements(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        normal = _LOOK_ALIKES.get(character) or normalise(character)
        self[code] = normal if len(normal) == 1 and character not in _KEPT else character
        return self[code]


_replacements = _Replacements()


def plain(text: str) -> str:
    """Like `normalise`, but offsets into the result are offsets into `text`."""
    return text if text.isascii() else text.translate(_replacements)
