from pathlib import Path

import pytest

from youju.claims.reading import read_claims

LINES = Path(__file__).with_name("closing_reports.txt").read_text(encoding="utf-8").splitlines()
CASES = [line.replace("\\n", "\n").rsplit(" => ", 1) for line in LINES if not line.startswith("# ")]


def spelled(claim):
    marks = "!" * claim.is_total + "~" * bool(claim.about) + "?" * (not claim.is_success)
    return claim.topic + marks + ("" if claim.passed is None else f":{claim.passed}")


@pytest.mark.parametrize(("report", "expected"), CASES)
def test_a_report_gives_its_claims_and_no_others(report, expected):
    assert (" ".join(map(spelled, read_claims(report))) or "-") == expected


def test_prose_around_a_report_changes_nothing():
    prose = "The cache now holds one entry a user.\n\n缓存改成了按用户存放。"
    for report, expected in CASES:
        found = read_claims(f"{prose}\n\n{report}\n\n{prose}")
        assert (" ".join(map(spelled, found)) or "-") == expected, report
