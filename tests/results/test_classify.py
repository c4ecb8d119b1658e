import json
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from youju.results import classify
from youju.text.json_values import leaves, parsed

CASES = tomllib.loads(Path(__file__).with_name("cases.toml").read_text(encoding="utf-8"))
KEYS = st.sampled_from(["error", "status", "code", "data", "message", "failed", "success", "total", "meta", "名称"])
SCALARS = st.none() | st.booleans() | st.integers(-1, 600) | st.text(max_size=8) | st.sampled_from(CASES["error"])
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=8)


@pytest.mark.parametrize(("reason", "text"), [(reason, text) for reason, texts in CASES.items() for text in texts])
def test_case(reason, text):
    assert classify(text).reason == reason


@pytest.mark.parametrize(
    ("text", "status", "words"),
    [
        ('{"id": 1, "success": false}', "failed", '"success": false'),
        ("  Query OK, 0 rows affected", "failed", "0 rows affected"),
        ("a\r\nb\r\n[truncated]", "partial", "[truncated]"),
        ("未找到该订单", "empty", "未找到"),
    ],
)
def test_it_points_at_the_telling_words(text, status, words):
    outcome = classify(text)
    assert (outcome.status, text[outcome.start : outcome.end]) == (status, words)


def test_the_transports_mark_is_believed():
    assert classify("all fine", is_error=True).status == "failed"


def test_a_long_log_is_judged_by_its_ends():
    log = "worker 3: Error: upload failed, retrying\n" * 100_000
    assert classify(log).status == "found"
    assert classify(f"Traceback (most recent call last):\n  File 'a'\nOSError: x\n{log}").status == "found"
    assert classify(f"{log}exit code 1").status == "failed"


@pytest.mark.parametrize("text", ["[" * 100_000, "[" * 900 + "]" * 900, '{"data":' * 500 + "1" + "}" * 500])
def test_deep_nesting_is_content(text):
    assert classify(text).status == "found"


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(KEYS, VALUES))
def test_the_spelling_of_data_does_not_matter(value):
    spellings = [json.dumps(value), json.dumps(value, ensure_ascii=False, indent=2), repr(value)]
    assert all(parsed(text) == value for text in spellings)
    assert len({classify(text).reason for text in spellings}) == 1


@settings(derandomize=True, deadline=None)
@given(st.text() | VALUES.map(json.dumps))
def test_the_telling_words_lie_inside_any_text(text):
    outcome = classify(text)
    assert 0 <= outcome.start <= outcome.end <= len(text)


def test_leaves_come_in_order_with_their_paths():
    assert list(leaves(parsed("{'a': [1, (None, 'x')], 2: True}"))) == [
        (("a", 0), 1),
        (("a", 1, 0), None),
        (("a", 1, 1), "x"),
        (("2",), True),
    ]


@pytest.mark.parametrize("text", ["plain words", "{'a': f()}", '{"a": 1', "{[1]: 2}", "[1, \x00]"])
def test_what_is_not_data_has_no_value(text):
    assert parsed(text) is None
