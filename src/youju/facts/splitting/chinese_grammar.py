"""The subject and predicate of a Chinese clause, found from word lists and jieba's tags."""

from dataclasses import dataclass
from typing import NamedTuple

from youju.facts.splitting.patterns import pattern, words

_NAME_TAGS = frozenset({"eng", "nr", "nrt", "nrfg", "ns", "nt", "nz"})
_LONGEST_SUBJECT = 40


class Word(NamedTuple):
    text: str
    tag: str
    start: int


@dataclass(frozen=True)
class Shape:
    """Offsets into a clause. The subject, which may be empty, is all before `predicate`."""

    predicate: int
    verb: str
    is_named: bool
    """Whether the subject starts with a proper name or code."""


def shape_of(clause: str) -> Shape | None:
    """None unless the clause plainly has a predicate."""
    found = _tagged(clause)
    verb = _main_verb(clause, found)
    if verb is None:
        return None
    # Adverbs and prepositional phrases stand between subject and verb, and those before a 的 describe the subject.
    start = max((index + 2 for index in range(verb) if found[index].text == "的"), default=0)
    predicate = next((index for index in range(start, verb) if _opens_predicate(found[index])), verb)
    if found[predicate].start > _LONGEST_SUBJECT:
        return None
    return Shape(found[predicate].start, found[verb].text, is_named=predicate > 0 and found[0].tag in _NAME_TAGS)


def _tagged(clause: str) -> list[Word]:
    import rjieba

    found, position = [], 0
    for text, tag in rjieba.tag(clause.encode(errors="replace").decode()):
        if not text.isspace():
            found.append(Word(text, "eng" if text.isascii() and text[0].isalpha() else tag, position))
        position += len(text)
    return found


def _main_verb(clause: str, found: list[Word]) -> int | None:
    listed = [index for index in range(len(found)) if _is_listed_verb(clause, found, index)]
    verbs = listed or [index for index in range(len(found)) if _is_tagged_verb(found, index)]
    if not verbs:
        return None
    verb = verbs[0]
    for later in verbs[1:]:
        # In 位于北京的故宫是…, the first verb only describes the subject.
        if found[verb].text not in words("zh", "copulas") and any(w.text == "的" for w in found[verb : later - 1]):
            verb = later
    earlier = [index for index in range(verb) if _is_tagged_verb(found, index)]
    if earlier and not any(word.text == "的" for word in found[earlier[0] : verb]):
        # In 下载安装包需要登录, there is no telling which of two verbs is the predicate.
        return verb if verb - earlier[0] <= 2 or _opens_predicate(found[0]) else None
    return verb


def _is_listed_verb(clause: str, found: list[Word], index: int) -> bool:
    verb = pattern("clauses", "predicates", "zh").match(clause, found[index].start)
    if not verb or clause.startswith("的", verb.end()) or (index and found[index - 1].text == "的"):
        return False
    is_whole_word = verb.end() == len(clause) or any(word.start == verb.end() for word in found[index + 1 : index + 5])
    return is_whole_word or len(verb[0]) > 1 or clause[verb.end()].isspace()


def _is_tagged_verb(found: list[Word], index: int) -> bool:
    word = found[index]
    beside = [other.text for other in found[max(0, index - 1) : index + 2]]
    is_attribute = pattern("clauses", "attributes", "zh").fullmatch(word.text) is not None
    return word.tag == "v" and "的" not in beside and not is_attribute and word.text not in words("zh", "modifiers")


def _opens_predicate(word: Word) -> bool:
    return word.text in words("zh", "preverbs")
