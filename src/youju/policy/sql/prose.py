"""Tells SQL from a phrase in plain words, such as a search."""

import re
from collections.abc import Sequence
from functools import cache

from sqlglot import exp

from youju.policy.sql.reading import Reading
from youju.policy.sql.vocabulary import data, words

_NAME = r"\S++ (?:\. \S++ ){0,3}"


def expects_sql(forbidden: Sequence[str]) -> bool:
    """A policy that forbids DROP or DELETE guards a database, so text that could be either is SQL."""
    return any(entry.upper().split()[0] in words("writes", "others") for entry in forbidden if entry.strip())


def could_be_prose(spoken: Sequence[str], tree: exp.Expr, sql_expected: bool) -> bool:
    """`select red shoes`, `show me cats` and `delete photos from phone` all parse. `spoken` holds the words."""
    if isinstance(tree, exp.Show):
        return True
    if isinstance(tree, exp.Delete):
        return not sql_expected and spoken[0] == "DELETE" and spoken[1:2] != ["FROM"] and _only_words(spoken)
    if isinstance(tree, exp.Update):
        return "=" not in spoken
    if isinstance(tree, exp.Select) and spoken[0] in {"FROM", "TABLE"}:
        return "(" not in spoken
    if isinstance(tree, exp.Select) and not tree.args.get("from_"):
        only_names = all(isinstance(node, exp.Select | exp.Alias | exp.Column | exp.Identifier) for node in tree.walk())
        return only_names and not any(word[:1].isdigit() for word in spoken)
    return False


def _only_words(spoken: Sequence[str]) -> bool:
    return all(word.isalpha() for word in spoken)


def has_shape(reading: Reading, kind: str) -> bool:
    """`kind` names a list of data/shapes.toml."""
    statements = (" ".join(reading.words[span.start : span.stop]) + " " for span in reading.statements())
    return any(map(_shapes(kind).search, statements))


@cache
def _shapes(kind: str) -> re.Pattern[str]:
    return re.compile("|".join(data("shapes")[kind]).replace("<name>", _NAME))
