from datetime import date
from itertools import pairwise, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from youju.text.values import Relation, compare, declared_unit, find_values

seeded = settings(derandomize=True, deadline=None, max_examples=300, database=None)

PIECES = [
    *"0123456789０５一二两三十百千万亿零点半多第年月日号元成萬 .,-/:%$¥#+~()\n\0²½İß",
    *[
        "2024",
        "3.10",
        "v",
        "e",
        "x",
        "T",
        "May ",
        "one ",
        "a ",
        "half ",
        "million",
        " to ",
        "up to ",
        "以上",
        "约",
        "分之",
    ],
    *["km", "h", "s", " per ", "pm", "下午", "http://", "a@b.cn", "单位：", "季度", "世纪", "年代", "not ", "over "],
]
texts = st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text(max_size=30)


@seeded
@given(texts)
def test_values_are_ordered_slices_of_the_text(text):
    values = find_values(text)
    assert all(value.text and text[value.start : value.end] == value.text for value in values)
    assert all(one.end <= other.start for one, other in pairwise(values))


@seeded
@given(texts, texts)
def test_equality_is_reflexive_and_symmetric_and_agreement_never_conflicts_in_reverse(one, other):
    for claimed, found in product(find_values(one) + find_values(other), repeat=2):
        forward, backward = compare(claimed, found), compare(found, claimed)
        assert claimed is not found or forward is Relation.EQUAL
        assert (forward is Relation.EQUAL) == (backward is Relation.EQUAL)
        assert not (forward.agrees and backward is Relation.CONFLICT)


@seeded
@given(texts)
def test_a_declared_unit_is_read_back_whole(line):
    if suffix := declared_unit(f"单位：{line}"):
        assert [value.text for value in find_values(f"523{suffix}")] == [f"523{suffix}"]


def in_chinese(number):
    for size, name in ((10**8, "亿"), (10**4, "万"), (1000, "千"), (100, "百"), (10, "十")):
        if number >= size:
            head, rest = divmod(number, size)
            gap = "零" if 0 < rest < size // 10 else ""
            return in_chinese(head) + name + gap + (in_chinese(rest) if rest else "")
    return "零一二三四五六七八九"[number]


@seeded
@given(st.integers(1, 10**12 - 1))
def test_a_number_is_the_same_in_every_spelling(number):
    for spelling in (
        f"{number}元",
        f"¥{number:,}",
        f"{in_chinese(number)}元",
        f"{number // 10**4}.{number % 10**4:04}万元",
    ):
        assert [value.amount for value in find_values(spelling)] == [number]


@seeded
@given(st.dates(date(1900, 1, 1), date(2099, 12, 31)))
def test_a_day_is_the_same_in_every_spelling(day):
    y, m, d = day.year, day.month, day.day
    (reference,) = find_values(day.isoformat())
    for spelling in (f"{y}/{m}/{d}", f"{y}.{m}.{d}", f"{y}年{m}月{d}日", f"{d} {day:%B} {y}", f"{day:%b}. {d}, {y}"):
        assert [compare(value, reference) for value in find_values(spelling)] == [Relation.EQUAL]


@pytest.mark.parametrize("piece", ["9", "1.", "1,", "1-", "一", "十万", "one ", "a1-", "1h ", "http://a", "a@"])
def test_long_repetition_is_read_to_its_end(piece):
    assert find_values(piece * 5000 + "\nIt costs $7.")[-1].text == "$7"
