"""The words around a value that make it a bound or an estimate."""

from functools import cache

from youju.text.phrases import Hit, Phrases, phrases, spellings
from youju.text.values.kinds import Bound

_NEGATED = {Bound.MORE_THAN: Bound.AT_MOST, Bound.LESS_THAN: Bound.AT_LEAST}


@cache
def _words(kind: str, side: str) -> Phrases[Bound]:
    return Phrases(
        {word: None if name == "none" else Bound(name) for word, name in spellings("bounds", kind, side).items()}
    )


def read_bound(text: str, start: int, end: int, kind: str) -> Hit[Bound]:
    """The bound on the value at start:end, and the span widened to take in its words."""
    bound = Bound.EXACT
    after = _words(kind, "after").after(text, end)
    if after and not _is_addition(text, end, after):
        bound, end = after.meaning, after.end
    before = _words(kind, "before").before(text, start)
    if before and not _is_markup(text, before):
        bound, start = before.meaning, before.start
        if bound in _NEGATED and (negation := phrases("bounds", "negations").before(text, start)):
            bound, start = _NEGATED[bound], negation.start
            while text[start - 1 : start].isascii() and text[start - 1 : start].isalpha() and text[start].isascii():
                start -= 1  # the "does" of "doesn't"
    return Hit(bound, start, end)


def _is_addition(text: str, end: int, word: Hit[Bound]) -> bool:
    return text[word.start] == "+" and (word.start > end or text[word.end : word.end + 1].isdigit())


def _is_markup(text: str, word: Hit[Bound]) -> bool:
    """Whether a ">" closes a tag or opens a Markdown quotation."""
    if text[word.start : word.end] != ">":
        return False
    before = text[max(0, word.start - 80) : word.start]
    opens_quotation = before[-1:] in ("", "\n") and text.startswith(" ", word.end)
    return opens_quotation or (before.rfind("<") > before.rfind(">") and before[-1] != " ")
