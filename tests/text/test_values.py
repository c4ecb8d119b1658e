import re
from pathlib import Path

import pytest

from youju.text.values import Relation, compare, declared_unit, find_values

MARK = re.compile("⟦(.) (.*?)⟧")


def case_lines(name):
    lines = (Path(__file__).parent / "cases" / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("//")]


def comparisons():
    for line in case_lines("values_compared.txt"):
        if line.startswith("["):
            relation = Relation(line.strip("[]"))
        else:
            yield *line.split(" | "), relation


def only_value(text):
    (value,) = find_values(text)
    return value


@pytest.mark.parametrize("marked", case_lines("values_found.txt"))
def test_values_are_found_where_they_stand(marked):
    text = MARK.sub(r"\2", marked)
    for value in reversed(find_values(text)):
        letter = "W" if value.kind == "quantity" and value.weak else value.kind[0].upper()
        text = f"{text[: value.start]}⟦{letter} {value.text}⟧{text[value.end :]}"
    assert text == marked


@pytest.mark.parametrize(("claimed", "found", "relation"), list(comparisons()))
def test_relation(claimed, found, relation):
    assert compare(only_value(claimed), only_value(found)) is relation
    if relation in (Relation.EQUAL, Relation.UNRELATED):
        assert compare(only_value(found), only_value(claimed)) is relation


@pytest.mark.parametrize(
    ("text", "possible"),
    [
        ("February 29, 2024", True),
        ("2月29日", True),
        ("February 30", False),
        ("2023-02-29", False),
        ("2024年13月1日", False),
        ("31/04/2024", False),
    ],
)
def test_a_date_says_whether_it_exists(text, possible):
    assert only_value(text).possible is possible


@pytest.mark.parametrize(
    ("line", "meaning"),
    [
        ("单位：万元", "52300000元"),
        ("（单位：人民币千元）", "523万元"),
        ("单位：元 币种：人民币", "5230元"),
        ("單位：港幣百萬元", "HK$5.23bn"),
        ("金额/万元", "5230万元"),
        ("重量(kg)", "5.23吨"),
        ("人口（万人）", "5230万人"),
        ("增长率（%）", "5230%"),
        ("(in millions of USD)", "$5.23 billion"),
        ("(In thousands, except per share data)", "5,230,000"),
        ("Amounts in millions of euros", "€5.23bn"),
        ("Revenue ($m)", "$5.23 billion"),
        ("Revenue (£'000)", "£5.23m"),
        ("Height (m)", "5.23 km"),
        ("Timeout (s)", "5230 seconds"),
        ("Speed (km/h)", "5230 kph"),
    ],
)
def test_a_declared_unit_completes_a_bare_number(line, meaning):
    value, expected = only_value("5230" + declared_unit(line)), only_value(meaning)
    assert compare(value, expected) is Relation.EQUAL
    assert value.dimension == expected.dimension


@pytest.mark.parametrize(
    "line",
    [
        "",
        "File(s)",
        "Name (optional)",
        "单位：财务部",
        "工作单位",
        "年/月",
        "Day/Month",
        "输入/输出",
        "Paris (in France)",
        "备注（元旦）",
    ],
)
def test_other_headers_declare_nothing(line):
    assert declared_unit(line) is None


def test_the_manual_compares_as_it_says():
    manual = (Path(__file__).parents[2] / "docs" / "values.md").read_text(encoding="utf-8")
    rows = re.findall(rf"^\| ({'|'.join(Relation)}) \| (.+) \| (.+) \|$", manual, re.MULTILINE)
    assert {relation for relation, _, _ in rows} == set(Relation)
    assert [(compare(only_value(claimed), only_value(found)), claimed, found) for _, claimed, found in rows] == rows
