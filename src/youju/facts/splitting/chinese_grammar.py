"""The subject and predicate of a Chinese clause, found from word lists and jieba's tags."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from youju.facts.splitting.patterns import pattern, words

_NAME_TAGS = frozenset({"eng", "nr", "nrt", "nrfg", "ns", "nt", "nz"})
# Aspect marks, prepositions and 得.
_NOT_IN_NOUNS = frozenset({"ul", "uz", "ug", "p", "ud"})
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
    is_sure: bool
    """Whether more than jieba's tag shows the verb to be one."""
    subject_tag: str
    """The tag of the subject's first word."""

    @property
    def is_named(self) -> bool:
        return self.subject_tag in _NAME_TAGS


def has_verb(clause: str) -> bool:
    found = _tagged(clause)
    return any(_is_listed_verb(clause, found, i) or _is_tagged_verb(found, i) for i in range(len(found)))


def shape_of(clause: str) -> Shape | None:
    """None unless it is plain where the clause's predicate starts."""
    found = _tagged(clause)
    listed = [index for index in range(len(found)) if _is_listed_verb(clause, found, index)]
    verbs = [index for index in range(len(found)) if index in listed or _is_tagged_verb(found, index)]
    verb = _main_verb(found, verbs, listed)
    if verb is None:
        return None
    # Adverbs and prepositional phrases stand between subject and verb, unless they lead into a description of it.
    is_described = _opens_predicate(found[0]) or verbs[0] < verb or found[verb].text == "是"
    start = max((i + 2 for i in range(verb - 1) if is_described and found[i].text == "的"), default=0)
    predicate = next((index for index in range(start, verb) if _opens_predicate(found[index])), verb)
    if found[predicate].start > _LONGEST_SUBJECT or any(word.tag in _NOT_IN_NOUNS for word in found[start:predicate]):
        return None
    is_sure = verb in listed or predicate < verb or _is_inflected(found, verb)
    return Shape(found[predicate].start, found[verb].text, is_sure, found[0].tag if predicate else "")


def _tagged(clause: str) -> list[Word]:
    import rjieba

    # jieba takes a verb's first character into an unknown name before it, so it is shown the two apart.
    verbs = pattern("clauses", "verbs", "zh").finditer(clause)
    edges = [0, *(verb.start() for verb in verbs if len(verb[0]) > 2), len(clause)]
    found = []
    for position, end in pairwise(edges):
        for text, tag in rjieba.tag(clause[position:end].encode(errors="replace").decode()):
            if not text.isspace():
                found.append(Word(text, "eng" if text.isascii() and text[0].isalpha() else tag, position))
            position += len(text)
    return found


def _main_verb(found: list[Word], verbs: list[int], listed: list[int]) -> int | None:
    if not verbs:
        return None
    first = verbs[0]
    if found[first].text in words("zh", "copulas") or _is_inflected(found, first, "了着"):
        return first
    link = next((index for index in range(first, len(found)) if found[index].text == "的"), None)
    later = [index for index in listed if link is not None and link + 1 < index < len(found) - 1]
    if later:
        # In 位于北京的故宫是…, the first verb describes the subject. After a noun, it may be the predicate.
        is_description = first == 0 or _opens_predicate(found[0]) or found[later[0]].text in words("zh", "copulas")
        return later[0] if is_description else None
    # jieba tags many nouns as verbs: 增长 is the verb of 销售增长 5%.
    return first + 1 if first and first not in listed and first + 1 in listed else first


def _is_inflected(found: list[Word], verb: int, marks: str = "了着过于") -> bool:
    return found[verb].text[-1] in marks or (verb + 1 < len(found) and found[verb + 1].text in marks)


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
