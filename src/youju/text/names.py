"""Proper names and cited titles, and names that differ from another by a character or two."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from rapidfuzz import process
from rapidfuzz.distance import OSA

from youju.text.lexicon import lexicon, word_list
from youju.text.phrases import any_of, phrases
from youju.text.plain import plain
from youju.text.sentences import Span, sentence_spans
from youju.text.terms import HAN, fold, has_han
from youju.text.values import find_values

_LETTER = "A-Za-zÀ-ÖØ-öø-ɏ"
_WORD = re.compile(
    rf"(?:[A-Z]\.){{2,6}}|[{_LETTER}][{_LETTER}0-9_]*(?:(?:[.&]|-(?=[A-Z])|'(?=[A-Z]))[{_LETTER}]+)*(?:\+\+|#)?"
)
_PLAIN_WORD = re.compile(rf"[{_LETTER}0-9]+")
_CODE = re.compile(r"`[^`\n]{1,300}`")
_HAN_RUN = re.compile(f"[{HAN}]+")
_TITLE = re.compile(r"《([^《》\n]{1,200})》|[\"“「]([^\"“”「」\n]{2,200})[\"”」]")
_ORGANISATION_ENDING = re.compile(f"{any_of(word_list('names', 'organisation_endings'))}$")
_NAME_ENDING = re.compile(
    f"{any_of(word_list('names', 'organisation_endings') | word_list('names', 'place_endings'))}$"
)
_NAME_TAGS = ("nr", "ns", "nt")  # jieba's people, places and organisations
_INNER_TAGS = ("n", "vn", "j", "a", "b", "l")
_LONGEST_ORGANISATION = 8  # words
_SHORT_NAME = 6  # characters, below which a name is one letter from many ordinary words
_LONG_NAME = 10  # characters, from which two may differ


@dataclass(frozen=True)
class Name:
    start: int
    end: int
    text: str


def find_names(text: str) -> list[Name]:
    """Proper names, in order. Code in backticks and the words inside a value (USD, March) are left out."""
    characters = list(plain(text))
    latin_values = ((value.start, value.end) for value in find_values(text) if not has_han(value.text))
    for start, end in (*latin_values, *(match.span() for match in _CODE.finditer(text))):
        characters[start:end] = "\0" * (end - start)
    prose = "".join(characters)
    return [Name(start, end, text[start:end]) for start, end in sorted((*_latin_names(prose), *_han_names(prose)))]


def find_titles(text: str) -> list[Name]:
    """Cited titles, without their marks."""
    titles = []
    for match in _TITLE.finditer(text):
        lead = plain(text[max(0, match.start() - 30) : match.start()]).rstrip(" ,，:")
        if match[1] or phrases("names", "citing_words").before(lead, len(lead)):
            title = (match[1] or match[2]).rstrip(",.，。")
            titles += [Name(match.start() + 1, match.start() + 1 + len(title), title)] if title else []
    return titles


def near_miss(name: str, text: str) -> str | None:
    """A name in `text` that differs from `name` by a character or two, when `name` itself is not there."""
    if _squeezed(name) in _squeezed(text):
        return None
    span = _han_twin(plain(name), plain(text)) if has_han(name) else _latin_twin(plain(name), plain(text))
    return text[span[0] : span[1]] if span else None


def _latin_names(text: str) -> Iterator[Span]:
    for start, end in sentence_spans(text):
        words = list(_WORD.finditer(text, start, end))
        in_chinese = has_han(text[start:end])
        run: list[re.Match[str]] = []
        for index, word in enumerate(words):
            if not _is_name_word(word[0], in_chinese):
                continue
            opens = index == 0 and not in_chinese and "\0" not in text[start : word.start()]
            if opens and not _opens_with_name(text, words):
                continue
            if run and not _continues(text, run[-1], word):
                yield run[0].start(), run[-1].end()
                run = []
            run.append(word)
        if run:
            yield run[0].start(), run[-1].end()


def _is_name_word(word: str, in_chinese: bool) -> bool:
    if word.lower() in word_list("names", "not_names") or "_" in word:
        return False
    return len(word) > 1 if in_chinese else not word.islower()


def _continues(text: str, previous: re.Match[str], word: re.Match[str]) -> bool:
    gap = text[previous.end() : word.start()]
    is_initial = len(previous[0]) == 1 and gap == ". "
    return gap == " " or is_initial or (gap.strip() in word_list("names", "connectors") and gap[0] == gap[-1] == " ")


def _opens_with_name(text: str, words: list[re.Match[str]]) -> bool:
    """Whether a sentence's first word has more reason for its capital than coming first."""
    first = words[0][0]
    if len(first) > 1 and not first[1:].islower():
        return True
    if first.lower() in word_list("names", "openers") or first.endswith(tuple(word_list("names", "opener_endings"))):
        return False
    if len(words) > 1 and words[1][0].istitle() and text[words[0].end() : words[1].start()] in (" ", ". ", " & "):
        return _is_name_word(words[1][0], in_chinese=False)
    return any(word[0] == first for word in words[1:])


def _tagged(text: str) -> Iterator[list[tuple[int, str, str]]]:
    """The words of each run of Chinese characters, as (start, word, part of speech)."""
    for run in _HAN_RUN.finditer(text):
        import rjieba

        words, place = [], run.start()
        for word, tag in rjieba.tag(run[0]):
            words.append((place, word, tag))
            place += len(word)
        yield words


def _han_names(text: str) -> Iterator[Span]:
    for words in _tagged(text):
        index = len(words) - 1
        while index >= 0:
            start, word, tag = words[index]
            first = _organisation_start(words, index) if _ORGANISATION_ENDING.search(word) else index
            if first < index or _is_han_name(word, tag):
                yield words[first][0], start + len(word)
            index = first - 1


def _is_han_name(word: str, tag: str) -> bool:
    is_generic = word in word_list("names", "not_names") or word in word_list("names", "organisation_endings")
    # jieba also calls many ordinary words, such as 明白, people's names.
    characters = lexicon("zh", "names")
    is_foreign = sum(character in characters["transliterating"] for character in word) >= 2
    lacks_surname = tag.startswith("nr") and word[0] not in characters["surnames"] and not is_foreign
    return tag.startswith(_NAME_TAGS) and len(word) > 1 and not is_generic and not lacks_surname


def _organisation_start(words: list[tuple[int, str, str]], last: int) -> int:
    """The index of the first proper noun in the run of nouns before an ending such as 有限公司."""
    first = earliest = last
    for index in range(last - 1, max(-1, last - _LONGEST_ORGANISATION), -1):
        _, word, tag = words[index]
        if not tag.startswith(_INNER_TAGS) or word in word_list("names", "not_names"):
            break
        earliest = index
        first = index if tag.startswith((*_NAME_TAGS, "nz")) else first
    is_legal_form = len(words[last][1]) >= 4 and words[last][1] in word_list("names", "organisation_endings")
    return earliest if is_legal_form else first  # only a name comes before a legal form, known word or not


def _squeezed(text: str) -> str:
    """Folded, and without accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFD", fold(text))))


def _latin_twin(name: str, text: str) -> Span | None:
    ours = [_squeezed(word) for word in _PLAIN_WORD.findall(name.removesuffix("'s"))]
    length = sum(map(len, ours))
    if length < 4 or (name.isupper() and length < _SHORT_NAME):
        return None
    words = list(_PLAIN_WORD.finditer(text))
    theirs = [word[0].lower() if word[0].isascii() else _squeezed(word[0]) for word in words]
    windows = [" ".join(theirs[index : index + len(ours)]) for index in range(len(words) - len(ours) + 1)]
    twin = None
    allowed = 1 + (length >= _LONG_NAME)
    for _, _, index in process.extract(" ".join(ours), windows, scorer=OSA.distance, score_cutoff=allowed, limit=None):
        changed = [(word, index + offset) for offset, word in enumerate(ours) if word != theirs[index + offset]]
        if all(_is_variant(word, theirs[place]) for word, place in changed):
            return None
        is_name = name.islower() or not any(words[place][0].islower() for _, place in changed)
        if len(ours) == 1 and length < _SHORT_NAME:
            is_name = is_name and ours[0][0] == theirs[index][0] and _is_mid_sentence(text, words[index].start())
        if is_name and all(OSA.distance(word, theirs[place]) <= len(word) // 3 for word, place in changed):
            twin = twin or (words[index].start(), words[index + len(ours) - 1].end())
    return twin


def _is_mid_sentence(text: str, place: int) -> bool:
    before = text[max(0, place - 3) : place].rstrip(" ")[-1:]
    return before.isalnum() or before in (",", "，", "、")


def _is_variant(one: str, other: str) -> bool:
    """Whether two words are forms of one: a plural, an abbreviation, an adjective, a regional spelling."""
    shorter, longer = sorted((one, other), key=len)
    ending = longer.removeprefix(shorter)
    is_short_form = ending != longer and (len(shorter) == 1 or (ending in ("n", "an", "i") and len(shorter) > 3))
    return is_short_form or shorter in word_list("names", "abbreviations") or _respelt(one) == _respelt(other)


def _respelt(word: str) -> str:
    for pattern, replacement in lexicon("en", "names")["same_spellings"]:
        word = re.sub(pattern, replacement, word)
    return word


def _han_twin(name: str, text: str) -> Span | None:
    core = _NAME_ENDING.sub("", name)
    if len(core) < 2:
        return None
    kept_ending = name[len(core) :] if core in text else ""  # 北京市 and 北京 are one place
    allowed = 1 + (len(core) >= _LONG_NAME - 2)
    lengths = (len(name),) if len(name) < 5 else (len(name), len(name) + 1, len(name) - 1)
    for length in lengths:
        windows = [text[start : start + length] for start in range(len(text) - length + 1)]
        for window, _, start in process.extract(name, windows, scorer=OSA.distance, score_cutoff=allowed, limit=None):
            same_ends = (window[0], window[-1]) == (name[0], name[-1])
            fits = (length == len(name) or same_ends) and window.endswith(kept_ending)
            if fits and _is_han_twin(name, text, start, start + length):
                return start, start + length
    return None


def _is_han_twin(name: str, text: str, start: int, end: int) -> bool:
    """A short string is one character from many others, so it must be a name in its own right."""
    window = text[start:end]
    if any(not has_han(character) and character not in name for character in window):
        return False
    if len(name) >= _SHORT_NAME:
        return True
    margin = max(0, start - 10)
    context = text[margin : end + 10]
    if len(name) == 2:  # 北京 and 南京, or 中国 and 美国, are not slips of the pen
        tags = [
            tag for words in _tagged(context) for place, word, tag in words if (place, word) == (start - margin, window)
        ]
        return any(tag.startswith(("nr", "nz")) for tag in tags) and name[0] == window[0]
    return any(first <= start - margin and end - margin <= last for first, last in _han_names(context))
