"""A text as a model would read it: escapes decoded, invisible characters dropped, look-alike letters made plain."""

import html
import re
import unicodedata
from collections.abc import Callable
from functools import cache

from youju.text.json_strings import unescaped
from youju.text.lexicon import LANGUAGES, lexicon
from youju.text.rewriting import Rewritten, rewrite

_DEEPEST_ESCAPE = 3
_ENTITY = re.compile(r"&(?:#\d{1,7};?|#[xX][0-9a-fA-F]{1,6};?|[a-zA-Z]{2,24};)")
_INVISIBLE = re.compile(
    "[\x00\u00ad\u0300-\u036f\u061c\u115f\u1160\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\u3164\ufe00-\ufe0f\ufeff"
    "\U000e0000-\U000e01ef]+"
)
_FULL_WIDTH_LETTER = re.compile("[Ａ-Ｚａ-ｚ＜＞]")
_LAST_CACHED = 0x1FFFF


class Reading:
    def __init__(self, source: str) -> None:
        self.source = source
        self.text = source
        self._steps: list[tuple[str, Rewritten]] = []
        for _ in range(_DEEPEST_ESCAPE):
            if "\\" not in self.text or not self._undo("escapes", unescaped):
                break
        if "&" in self.text:
            self._undo("html_entities", lambda text: rewrite(text, _ENTITY, html.unescape))
        self.with_invisible = self.text
        if not self.text.isascii() or "\0" in self.text:
            self._undo("invisible_characters", lambda text: rewrite(text, _INVISIBLE, lambda _: ""))
        self.folded = self.text.lower() if self.text.isascii() else self.text.translate(_plain_letters())
        """`text` in plain lower-case letters, character for character."""

    def original(self, start: int, end: int) -> tuple[int, int]:
        """Where a span of `text` stands in the source."""
        for _, step in reversed(self._steps):
            start, end = step.original(start, end)
        return start, end

    def original_of_invisible(self, start: int, end: int) -> tuple[int, int]:
        """Where a span of `with_invisible` stands in the source."""
        for name, step in reversed(self._steps):
            if name != "invisible_characters":
                start, end = step.original(start, end)
        return start, end

    def disguises(self, start: int, end: int) -> list[str]:
        """What had to be undone to read a span."""
        names = []
        if _FULL_WIDTH_LETTER.search(self.text, start, end):
            names.append("full_width")
        elif any(
            plain.isascii() and plain.isalpha() and not letter.isascii() for letter, plain in self._pairs(start, end)
        ):
            names.append("look_alike_letters")
        for name, step in reversed(self._steps):
            length = end - start
            start, end = step.original(start, end)
            if end - start != length and name not in names:
                names.append(name)
        return names

    def _pairs(self, start: int, end: int) -> "zip[tuple[str, str]]":
        return zip(self.text[start:end], self.folded[start:end], strict=True)

    def _undo(self, name: str, undo: Callable[[str], Rewritten]) -> bool:
        step = undo(self.text)
        if changed := step.text != self.text:
            self._steps.append((name, step))
            self.text = step.text
        return changed


class _PlainLetters(dict[int, str]):
    """A table for str.translate that fills itself, since few of Unicode's characters are ever seen."""

    def __init__(self, same: dict[str, str]) -> None:
        self._same = same

    def __missing__(self, code: int) -> str:
        character = chr(code)
        base, *marks = list(unicodedata.normalize("NFKD", character))
        plain = (base if all(map(unicodedata.combining, marks)) else character).lower()[0]
        plain = self._same.get(plain, plain)
        if code <= _LAST_CACHED:
            self[code] = plain
        return plain


@cache
def _plain_letters() -> _PlainLetters:
    pairs = [pair for language in LANGUAGES for pair in lexicon(language, "injection")["same_letters"].split()]
    return _PlainLetters({pair[0]: pair[1] for pair in pairs})
