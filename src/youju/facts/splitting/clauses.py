"""Cutting one sentence into clauses: the steps that both languages share."""

import re

from youju.facts.splitting import chinese, english
from youju.facts.splitting.excerpt import outline
from youju.facts.splitting.parts import Clause
from youju.text.terms import has_han

# The rules look back over a clause at each joint, and copy its subject into each part.
_LONGEST_SENTENCE = 1200
_OPEN_MARK = re.compile(r"[“「『《(\[{\"`]")


def split_clauses(sentence: str) -> list[Clause]:
    text = outline(sentence)
    whole = [Clause(0, len(sentence))]
    # A mark that the outline still shows was never closed, so there is no telling where its inside ends.
    if len(text) > _LONGEST_SENTENCE or _OPEN_MARK.search(text):
        return whole
    clauses = chinese.split(sentence, text) if has_han(text) else english.split(sentence, text)
    return clauses if len(clauses) > 1 else whole


def has_predicate(words: str) -> bool:
    text = outline(words[:_LONGEST_SENTENCE])
    return chinese.has_predicate(text) if has_han(text) else english.has_predicate(text)


def with_pronoun_resolved(sentence: str, previous: str) -> str:
    """The sentence with the subject of the one before in place of its leading pronoun, if it can mean nothing else."""
    if not previous or len(previous) > _LONGEST_SENTENCE:
        return sentence
    resolve = chinese.resolve if has_han(outline(previous)) else english.resolve
    return resolve(sentence, previous) or sentence
