import tomllib
from pathlib import Path

import pytest

from youju.text.stance import stance, stances

CASES = tomllib.loads((Path(__file__).parent / "cases" / "stance.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("expected", "text"), [(expected, text) for expected, texts in CASES.items() for text in texts]
)
def test_case(expected, text):
    assert stance(text) == expected


def test_code_blocks_say_nothing():
    text = "Run this.\n```\nprint('saved successfully')\n```\nDone."
    assert [(text[each.start : each.end], each.stance) for each in stances(text)] == [
        ("Run this.", "statement"),
        ("Done.", "success"),
    ]
