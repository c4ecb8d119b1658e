"""The frame, subject and verb of an English clause, found from word lists and word order."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

from youju.facts.splitting.patterns import pattern, words

Word = re.Match[str]

WORD = re.compile(r"[\w$€£@#][\w$%+#'/-]*(?:\.\w[\w%+#'/-]*)*|[,;:—–]")
_LONGEST_SUBJECT = 12


class Form(Enum):
    AUXILIARY = auto()
    PRESENT = auto()
    """The third person: "adds"."""
    PLAIN = auto()
    PAST = auto()


@dataclass(frozen=True)
class Shape:
    """Positions among a clause's words: the frame ends at `subject`, and adverbs lie from `predicate` to `verb`."""

    subject: int
    predicate: int
    verb: int
    form: Form


def is_in(key: str, word: Word) -> bool:
    # A capital A inside a sentence is a name.
    return word[0].lower() in words("en", key) and (word[0] != "A" or word.start() == 0)


def is_name(word: Word) -> bool:
    """Whether a word looks like a name, a number or code. In an outline, code and quotations are capitals."""
    return any(character.isupper() or character.isdigit() or character in "_." for character in word[0])


def is_adverb(word: Word) -> bool:
    return is_in("adverbs", word) or (word[0].islower() and word[0].endswith("ly") and not is_in("not_adverbs", word))


def is_participle(word: Word) -> bool:
    regular = word[0].islower() and re.fullmatch(r"[a-z]{2,}[^e]ed", word[0]) is not None
    return regular or word[0] in words("en", "participles")


def verb_form(clause: list[Word], index: int) -> Form | None:
    """The form of the word at `index`, if it can hardly be anything but a finite verb."""
    word = clause[index][0]
    before = clause[index - 1] if index else None
    after = clause[index + 1] if index + 1 < len(clause) else None
    if before and (is_in("determiners", before) or is_in("prepositions", before)) and not is_in("pronouns", before):
        return None
    if word in words("en", "auxiliaries"):
        return Form.AUXILIARY
    if after and after[0] == "of" and not word.startswith("consist"):
        return None
    has_object = after is not None and (is_in("determiners", after) or is_in("pronouns", after) or is_name(after))
    is_sure = has_object or (before is not None and is_in("pronouns", before))
    is_phrase = after is not None and pattern("clauses", "verb_phrases", "en").fullmatch(f"{word} {after[0]}")
    if word in _third_person("verbs") or ((is_sure or is_phrase) and word in _third_person("verbs_also_nouns")):
        return Form.PRESENT
    if word in words("en", "active_pasts") or (is_sure and is_participle(clause[index])):
        return Form.PAST
    return Form.PLAIN if word in words("en", "verbs") else None


def shape_of(clause: list[Word]) -> Shape | None:
    """None unless the clause plainly has a subject and a verb."""
    subject = _frame_end(clause)
    for index in range(subject + 1, min(len(clause), subject + _LONGEST_SUBJECT + 1)):
        if is_in("relatives", clause[index]) or clause[index][0] in ";:—–":
            return None
        if form := verb_form(clause, index) or _first_verb_form(clause, subject, index):
            predicate = index
            while predicate > subject and is_adverb(clause[predicate - 1]):
                predicate -= 1
            return Shape(subject, predicate, index, form) if predicate > subject else None
    return None


def _first_verb_form(clause: list[Word], subject: int, index: int) -> Form | None:
    """Right after a name, a word that could also be a noun is the verb: "Acme supports streaming"."""
    is_after_subject = is_name(clause[index - 1]) or (index - subject == 2 and is_in("determiners", clause[subject]))
    if not is_after_subject or is_in("determiners", clause[index - 1]) or index + 1 == len(clause):
        return None
    if any(verb_form(clause, later) for later in range(index + 1, _next_joint(clause, index))):
        return None
    if clause[index][0] in _third_person("verbs_also_nouns") and clause[index + 1][0] not in ("and", ",", "of"):
        return Form.PRESENT
    return Form.PAST if is_participle(clause[index]) and clause[index + 1][0] != "by" else None


def _next_joint(clause: list[Word], start: int) -> int:
    joints = (index for index in range(start, len(clause)) if is_in("joiners", clause[index]))
    return next(joints, len(clause))


def _frame_end(clause: list[Word]) -> int:
    """Where a leading phrase such as "In 2023," ends."""
    if not clause or not (is_in("prepositions", clause[0]) or is_in("frame_starters", clause[0])):
        return 0
    for index, word in enumerate(clause[:_LONGEST_SUBJECT]):
        is_in_date = index + 1 < len(clause) and re.fullmatch(r"\d{4}", clause[index + 1][0])
        if word[0] == "," and not is_in_date:
            return index + 1
    return 0


@cache
def _third_person(key: str) -> frozenset[str]:
    return frozenset(
        re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(s|x|ch|sh|o)$", r"\1e", v)) + "s" for v in words("en", key)
    )
