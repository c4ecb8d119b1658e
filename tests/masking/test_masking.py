import json
import random
import re
import string
import subprocess
import sys
import tomllib
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from youju import Youju
from youju.masking import find_sensitive, mask, mask_json, masked

CASES = tomllib.loads(Path(__file__).with_name("masking_cases.toml").read_text(encoding="utf-8"))
ALPHABETS = {"a": string.ascii_letters + string.digits, "A": string.ascii_uppercase + "234567", "h": "0123456789abcdef"}
ROWS = [(case, group == "personal") for group, cases in CASES.items() for case in cases]
PASSWORD = "[youju:masked password]"


def built(case):
    """The text of a case, and the parts of it that must be masked."""
    chance = random.Random(case)
    marked = re.sub(r"@([aAh])(\d+)@", lambda m: "".join(chance.choices(ALPHABETS[m[1]], k=int(m[2]))), case)
    marked = marked.replace("¦", "")
    return re.sub("[«»]", "", marked), re.findall("«([^»]*)»", marked)


@pytest.mark.parametrize(("case", "personal"), ROWS)
def test_exactly_the_marked_parts_are_found(case, personal):
    text, expected = built(case)
    found = find_sensitive(text, personal)
    assert [text[item.start : item.end] for item in found] == expected
    assert all(item.kind == ("personal" if personal else "secret") for item in found)
    assert find_sensitive(masked(text, found), personal) == []


@pytest.mark.parametrize(("case", "personal"), ROWS)
def test_a_text_is_masked_alike_inside_json(case, personal):
    text, _ = built(case)
    assert json.loads(mask(json.dumps({"content": [text]}), personal)) == {"content": [mask(text, personal)]}


def test_the_most_exact_pattern_names_the_mask():
    assert mask(built("GH_TOKEN=gh¦p_@a36@")[0]) == "GH_TOKEN=[youju:masked github_token]"


def test_a_json_number_becomes_a_string_at_any_depth_of_quoting():
    inner = {"password": 123456, "phones": [13812345678], "count": 123456}
    expected = {"password": PASSWORD, "phones": ["[youju:masked mobile]"], "count": 123456}
    text = json.dumps({"body": json.dumps(inner), **inner})
    result = json.loads(masked(text, find_sensitive(text, personal=True)))
    assert json.loads(result.pop("body")) == result == expected == mask_json(inner, personal=True)


def test_parsed_json_is_copied_only_where_it_changes():
    value = {"rows": [{"id": 1}], "login": {"密码": "hunter2", "args": ["--password", "letmein"]}}
    result = mask_json(value)
    assert result["login"] == {"密码": PASSWORD, "args": ["--password", PASSWORD]}
    assert result["rows"] is value["rows"]
    assert value["login"]["密码"] == "hunter2"
    assert mask_json(result) is result


def test_masked_keys_stay_apart():
    result = mask_json({"13812345678": "a", "13912345678": "b"}, personal=True)
    assert result == {"[youju:masked mobile]": "a", "[youju:masked mobile] #2": "b"}


def test_parsed_json_of_any_depth():
    value = {"password": "hunter2"}
    for _ in range(20_000):
        value = [value]
    result = mask_json(value)
    for _ in range(20_000):
        (result,) = result
    assert result == {"password": PASSWORD}


def test_importing_loads_nothing_heavy():
    code = "import sys, youju.masking as m; m.mask('a'); print({'numpy', 'bs4', 'pydantic', 'stdnum'} & {*sys.modules})"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "set()\n"


PIECES = st.sampled_from([built(case)[0] for case, _ in ROWS]) | st.text(max_size=6)
TEXTS = st.lists(st.tuples(PIECES, st.sampled_from([" ", "\n", "，", '" ', "\\ "])).map("".join), max_size=4).map(
    "".join
)
KEYS = st.sampled_from(["password", "token", "name", "value", "phone", "密码", "cookie"]) | TEXTS
VALUES = st.recursive(
    TEXTS | st.sampled_from([None, True, 1.5, -123456, 13812345678, 1.5e30]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3) | inner.map(json.dumps),
    max_leaves=6,
)
quick = settings(derandomize=True, max_examples=200, deadline=None, database=None)


@quick
@given(TEXTS, st.booleans())
def test_findings_are_apart_and_masking_twice_changes_nothing_more(text, personal):
    found = find_sensitive(text, personal)
    assert all(first.start < first.end <= second.start for first, second in pairwise(found))
    once = mask(text, personal)
    assert once == masked(text, found)
    assert mask(once, personal) == once


@quick
@given(VALUES, st.booleans())
def test_json_stays_valid(value, ascii_only):
    once = mask(json.dumps([value], ensure_ascii=ascii_only), personal=True)
    assert len(json.loads(once)) == 1
    assert mask(once, personal=True) == once
    parsed = mask_json(value, personal=True)
    assert mask_json(parsed, personal=True) is parsed


@pytest.mark.parametrize(
    ("level", "expected"),
    [
        ("none", {"password": 123456, "phone": "13812345678"}),
        ("secrets", {"password": PASSWORD, "phone": "13812345678"}),
        ("personal", {"password": PASSWORD, "phone": "[youju:masked mobile]"}),
    ],
)
def test_a_scan_masks_as_much_as_it_is_asked_to(level, expected):
    report = Youju().scan_for_injection('{"password": 123456, "phone": "13812345678"}', speed="fast", mask=level)
    assert json.loads(report.sanitized_text) == expected
