"""The strings inside JSON, JSON Lines or a printed Python structure, each with its place in the text."""

import re
from dataclasses import dataclass
from functools import cached_property

from youju.text.rewriting import Rewritten, rewrite

_BETWEEN = re.compile(
    r"(?:[\s\ufeff{}\[\](),:]++|-?\d[\d.eE+-]*+|true|false|null|True|False|None|NaN|nan|-?Infinity|-?inf)*+"
)
_OPENING = re.compile(r"""[\s\ufeff]*+(?:[{\[]|("))""")
# Templates that print a dict often leave an apostrophe unescaped, so a quote ends its string only before structure.
_AFTER = r"""\s*+(?:\Z|:|[}\])]\s*+(?:[,{}\[\])]|\Z)|,\s*+(?:['"{}\[\]()\d-]|true|false|null|True|False|None|\Z))"""
_STRINGS = {
    '"': re.compile(r'"((?:[^"\\]++|\\.)*+)"', re.DOTALL),
    "'": re.compile(rf"'((?:[^'\\]++|\\.|'(?!{_AFTER}))*+)'", re.DOTALL),
}
# A printed dict that was escaped once more than it was decoded.
_STRINGS["\\"] = re.compile(r'\\"((?:[^"\\]++|\\[^"])*+)\\"')
_COLON = re.compile(r"\s*+:")
_ESCAPE = re.compile(
    r"\\(?:u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}"
    r"""|u[0-9a-fA-F]{4}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[nrtbf"'\\/])"""
)
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f"}


@dataclass
class Leaf:
    start: int
    """Just inside the opening quote."""
    end: int
    is_key: bool
    written: str
    """As it stands between the quotes."""

    @cached_property
    def _decoded(self) -> Rewritten:
        return unescaped(self.written)

    @property
    def text(self) -> str:
        return self._decoded.text if "\\" in self.written else self.written

    def original(self, start: int, end: int) -> tuple[int, int]:
        """Where a span of `text` stands in the whole input. It never splits an escape."""
        start, end = self._decoded.original(start, end)
        return self.start + start, self.start + end


def string_leaves(text: str) -> list[Leaf] | None:
    """Every key and string value in order, or None unless all the rest is punctuation, numbers and constants."""
    opening = _OPENING.match(text)
    if not opening:
        return None
    leaves = []
    place = 0
    while (between := _BETWEEN.match(text, place)) and (place := between.end()) < len(text):
        pattern = _STRINGS.get(text[place])
        if not pattern or not (string := pattern.match(text, place)):
            return None
        place = string.end()
        leaves.append(Leaf(*string.span(1), is_key=bool(_COLON.match(text, place)), written=string[1]))
    return leaves if opening[1] or text.rstrip().endswith(("}", "]")) else None


def unescaped(text: str) -> Rewritten:
    """The text with the backslash escapes of JSON and Python decoded."""
    return rewrite(text, _ESCAPE, _character)


def _character(escape: str) -> str:
    if len(escape) == 2:
        return _CONTROLS.get(escape[1], escape[1])
    if len(escape) == 12:
        return bytes.fromhex(escape.replace("\\u", "")).decode("utf-16-be")
    code = int(escape[2:], 16)
    # Half a surrogate pair cannot be encoded, and would break whatever reads the text next.
    return "\ufffd" if 0xD800 <= code <= 0xDFFF else chr(code)
