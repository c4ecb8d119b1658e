"""Version numbers, told from decimals by their form or by the words beside them."""

import re
from collections.abc import Iterator

from youju.text.lexicon import word_list
from youju.text.phrases import any_of, phrases
from youju.text.values.bounds import read_bound
from youju.text.values.kinds import Bound, Version
from youju.text.values.numerals import scale_after
from youju.text.values.units import counts_things, currencies, unit_after

_VERSION = re.compile(
    r"(?<![0-9_.#])(?:(?<![a-z])(?P<v>v))?(?P<number>\d{1,9}(?:\.\d{1,9}){0,5})(?P<wildcard>(?:\.[x*]){1,2})?"
    rf"(?P<prerelease>[-.]?{any_of(word_list('codes', 'prereleases'))}(?:\.?\d{{1,9}}|(?<=[a-z]{{2}})))?"
    r"(?![a-z0-9_]|[.,]\d)",
    re.IGNORECASE | re.ASCII,
)
_LONG_STAGE = re.compile("^([ab])(?:lpha|eta)")  # 1.0-beta.1 is 1.0b1
_NAME_BEFORE = re.compile(r"([A-Za-z][A-Za-z.+#]{0,30})([ -]?| ?(?:[=~><]=|[@^]) ?)$")


def find_versions(text: str) -> Iterator[Version]:
    for match in _VERSION.finditer(text):
        start, end = match.span()
        if label := phrases("codes", "version_words_after").after(text, end):
            end = label.end
        lead = phrases("codes", "version_words").before(text, start)
        bound, wide_start, end = read_bound(text, lead.start if lead else start, end, "version")
        if _is_version(
            match, labelled=bool(label or lead), open_ended=bound is not Bound.EXACT and wide_start == start
        ):
            parts = tuple(map(int, match["number"].split(".")))
            prerelease = _LONG_STAGE.sub(r"\1", re.sub("[-.]", "", match["prerelease"] or "").lower())
            yield Version(wide_start, end, text[wide_start:end], parts, prerelease, bound)


def _is_version(match: re.Match[str], *, labelled: bool, open_ended: bool) -> bool:
    text, dots = match.string, match["number"].count(".")
    name = _NAME_BEFORE.search(text, max(0, match.start() - 35), match.start())
    is_product = name is not None and name[1].lower() in word_list("codes", "products")
    if name and name[2] in ("", "-") and not is_product and dots < 2:
        return False  # part of a code: SOCKS5, GPT-3.5
    if match["v"] or match["wildcard"] or dots >= 2 or (dots and match["prerelease"]):
        return True
    if match["prerelease"] or _is_amount(match, is_product or labelled):
        return False
    if labelled or is_product:
        return bool(dots) or len(match["number"]) < 4
    if name and name[1].lower() in word_list("codes", "not_products"):
        return False
    is_named = name is not None and (not name[1].islower() or name[2].strip() != "" or _in_chinese(text, name.start()))
    return bool(dots) and (open_ended or (is_named and not name[1].endswith(".") if name else False))


def _is_amount(match: re.Match[str], expected: bool) -> bool:
    text, end = match.string, match.end()
    unit = unit_after(text, end)
    if expected:  # "Vue 3 supports" and "Python 3.10 只" count nothing
        return bool(unit and unit.meaning.dimension != "count")
    counted = counts_things(text, end + 1) if text.startswith("+", end) else False
    return bool(unit or counted or scale_after(text, end) or currencies().before(text, match.start()))


def _in_chinese(text: str, start: int) -> bool:
    """Whether a Latin word stands in Chinese prose, where it is a name whatever its case."""
    return not text[max(0, start - 2) : start].isascii()
