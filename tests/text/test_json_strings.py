import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from youju.text.json_strings import string_leaves

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)
strings = st.text() | st.text("\"'\\/\nu0a中😀:,] ")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('\ufeff {"a": ["b", -1.5e3, null], "c" : ""}', ["a:", "b", "c:", ""]),
        ('{"a": "b"}\r\n{"a": "c"}\r\n', ["a:", "b", "a:", "c"]),
        ('"one string"', ["one string"]),
        ("{'a': (None, \"it's\", 'x\\x41')}", ["a:", "it's", "xA"]),
        ("{'a': 'my friend's, and 'b' too', 'c': 1}", ["a:", "my friend's, and 'b' too", "c:"]),
        ("{'a': \\\"Doctor's visit\\\"}", ["a:", "Doctor's visit"]),
        ('["half a pair \\ud83d"]', ["half a pair \ufffd"]),
        ("[]", []),
        ("", None),
        ("Plain words.", None),
        ('[INFO] "started"', None),
        ('{"a": "b"} and then words}', None),
        ('{"a": "cut sho', None),
    ],
)
def test_the_leaves_of_a_text(text, expected):
    leaves = string_leaves(text)
    assert (leaves and [leaf.text + ":" * leaf.is_key for leaf in leaves]) == expected


@quick
@given(strings, st.booleans(), st.data())
def test_cutting_a_decoded_span_cuts_the_same_from_the_json(string, ascii_only, data):
    text = json.dumps({"k": string}, ensure_ascii=ascii_only)
    leaf = string_leaves(text)[1]
    assert leaf.text == string
    start, end = sorted(data.draw(st.tuples(*[st.integers(0, len(string))] * 2)))
    first, last = leaf.original(start, end)
    assert json.loads(text[:first] + text[last:]) == {"k": string[:start] + string[end:]}


@quick
@given(st.lists(strings, max_size=3))
def test_a_printed_list_gives_its_strings(values):
    assert [leaf.text for leaf in string_leaves(repr(values))] == values
