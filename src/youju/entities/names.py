"""When two spellings are one name.

Stored indexes hold these keys: raise `index_file.VERSION` with any change to them.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

from youju.entities.report import Entity, MatchedOn
from youju.text.lexicon import word_list
from youju.text.terms import fold, has_han

_SILENT = "'’‘`´ʼ®™©℠\u034f\ufe0e\ufe0f"
_MEANINGFUL_PUNCTUATION = "#&@%*"
_MARKS = ".,:/-"  # these mean something between digits, and nothing elsewhere
_GAP = re.compile(r"[ .,:/-]+")
_BARE_FRACTION = re.compile(r"(?<![^ ])\.(?=\d)")
_INITIALS = re.compile(r"(?<![^ ])[a-z](?: [a-z])+(?![^ ])")


def _folded(character: str) -> str:
    category = unicodedata.category(character)
    if character in _SILENT or category == "Cf":
        return ""
    if character in word_list("entities", "also_simplified"):
        return character
    if (folded := fold(character)) != character:
        return folded.translate(_characters)
    if category == "Pd" or character == "−":
        return "-"
    if character in _MARKS or character in _MEANINGFUL_PUNCTUATION:
        return character
    return " " if category[0] in "PZ" or category == "Cc" else character


class _Characters(dict[int, str]):
    """One character at a time, since OpenCC's phrases would let a stray space change the key."""

    def __missing__(self, code: int) -> str:
        self[code] = _folded(chr(code))
        return self[code]


_characters = _Characters()


def normalised(name: str) -> str:
    """The name without differences of width, case, script, brackets, punctuation and spacing.

    What may tell two entities apart stays: every word (a legal form, a region in brackets), symbols (C++), marks
    between digits (1.5), accents, and the breaks between words in a name with no Chinese (Sun Power, SunPower).
    """
    text = unicodedata.normalize("NFC", name.translate(_characters))
    chinese = has_han(text)

    def close(gap: re.Match[str]) -> str:
        before, after = text[max(gap.start() - 1, 0) : gap.start()], text[gap.end() : gap.end() + 1]
        if before.isdigit() and after.isdigit():
            return gap[0].replace(" ", "") or " "
        if _BARE_FRACTION.match(text, gap.end() - 1):
            return "."
        return " " if not chinese and before.isalpha() and after.isalpha() else ""

    key = _GAP.sub(close, text)
    return key if chinese else _INITIALS.sub(lambda initials: initials[0].replace(" ", ""), key)


def spellings(entity: Entity) -> Iterator[tuple[MatchedOn, str]]:
    """All that an entity goes by, the strongest ground first."""
    yield "id", entity.id
    if entity.code:
        yield "code", entity.code
    yield "name", entity.name
    # A name listed both ways is reported as former: that is the fact which a reader must not miss.
    yield from (("former_name", name) for name in entity.former_names)
    yield from (("alias", name) for name in entity.aliases)


def core(key: str) -> str:
    """A key without its legal form. It serves to rank candidates, never to lock."""
    return _legal_form().sub("", key) or key


@cache
def _legal_form() -> re.Pattern[str]:
    forms = sorted(word_list("entities", "legal_forms"))
    return re.compile(f"(?:{'|'.join(form if has_han(form) else f' {form}' for form in forms)}){{1,3}}$")
