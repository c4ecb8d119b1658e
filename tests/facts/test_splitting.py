import tomllib
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from youju.facts.splitting import Part, split_statement


def cases(name):
    return tomllib.loads((Path(__file__).parent / "splitting_cases" / f"{name}.toml").read_text(encoding="utf-8"))


CLAUSES, TALK, MARKDOWN = cases("clauses"), cases("small_talk"), cases("markdown")


def parts(statement):
    return [part for sentence in split_statement(statement) for part in sentence.parts]


@pytest.mark.parametrize("row", CLAUSES["split"] + TALK["trimmed"] + MARKDOWN["answers"], ids=lambda row: row[0])
def test_a_statement_gives_its_claims(row):
    assert [part.text for part in parts(row[0])] == row[1:]


@pytest.mark.parametrize("statement", CLAUSES["whole"] + TALK["claims"])
def test_a_single_claim_stays_whole(statement):
    assert parts(statement) == [Part(statement, 0, len(statement))]


@pytest.mark.parametrize("statement", TALK["no_claim"])
def test_small_talk_is_no_claim(statement):
    assert split_statement(statement) == []


@pytest.mark.parametrize(
    ("statement", "own_words"),
    [
        ("好的，該框架基於 Python 開發，並且支持 gRPC。", ["該框架基於 Python 開發", "支持 gRPC"]),
        ("👍 Sure!\r\n- Acme is **free** now and has\r\n  no ads.", ["Acme is **free** now", "has\r\n  no ads"]),
        ("Acme is fast. It is free and has no ads.", ["Acme is fast.", "It is free", "has no ads"]),
        ("It supports:\n- gRPC", ["gRPC"]),
    ],
)
def test_offsets_cover_the_parts_own_words(statement, own_words):
    assert [statement[part.start : part.end] for part in parts(statement)] == own_words


@pytest.mark.parametrize("row", CLAUSES["split"], ids=lambda row: row[0])
def test_only_joints_lie_between_parts(row):
    gaps = [row[0][first.end : second.start] for first, second in pairwise(parts(row[0]))]
    assert {gap.strip(" ,;，；") for gap in gaps} <= {"", "and", "but", "which", "且", "并", "并且", "但"}


def test_only_calls_in_a_fence_are_code():
    sentences = split_statement("Acme has `get()`.\n```\nget()\n```")
    assert [sentence.is_code for sentence in sentences] == [False, True]


@pytest.mark.parametrize("unit", ["Acme is free and has no ads. ", "该框架是免费的，支持插件。", "- It has no ads\n"])
def test_a_long_answer_keeps_every_claim(unit):
    assert len(parts(unit * 1000)) == len(parts(unit)) * 1000


PIECES = [
    *[
        "Acme",
        "it",
        "It",
        "Its",
        "is",
        "was",
        "has",
        "adds",
        "supports",
        "and",
        "but",
        "which",
        "the",
        "not",
        "if",
        "8000",
        "Thanks",
        "Sure",
    ],
    *["该框架", "它", "其", "是", "支持", "默认端口", "的", "并且", "如果", "好的", "吗", "開發", "㍿", "👍"],
    *' ,;.?!:，；。：()"`*_|#-\n\r\0\ud800',
    *[" "] * 12,
    *["\n- ", "\n  - ", "\n```\n", "\n|-|-|\n", "**", "## ", "f(x)", ", and ", ", which is "],
]
statements = st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | st.text(max_size=40)


@settings(derandomize=True, max_examples=600, deadline=None)
@given(statements)
def test_parts_lie_in_order_inside_their_sentences(statement):
    sentences = split_statement(statement)
    for sentence in sentences:
        assert 0 <= sentence.start < sentence.end <= len(statement)
        assert sentence.parts
        assert all(
            part.text.strip() and sentence.start <= part.start < part.end <= sentence.end for part in sentence.parts
        )
    assert all(first.end <= second.start for first, second in pairwise(parts(statement)))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from(TALK["no_claim"]), st.sampled_from(TALK["claims"]), st.sampled_from(TALK["no_claim"]))
def test_small_talk_never_takes_a_claim_with_it(before, claim, after):
    assert any(claim in part.text for part in parts(f"{before}\n\n{claim}\n\n{after}"))
