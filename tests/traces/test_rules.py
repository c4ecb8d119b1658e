"""Runs the tables in cases/, and the two examples in each code's reference."""

import re
import tomllib
from pathlib import Path

import pytest

from youju import Youju
from youju.traces.codes import CODES

CASES = [
    pytest.param(file.name.partition(".")[0].upper(), case, id=f"{file.stem}.{name}")
    for file in sorted(Path(__file__).with_name("cases").glob("*.toml"))
    for name, case in tomllib.loads(file.read_text(encoding="utf-8")).items()
]


@pytest.fixture(scope="module")
def detect(tmp_path_factory):
    with Youju(tmp_path_factory.mktemp("config")) as youju:
        yield youju.check_trajectory


@pytest.mark.parametrize(("code", "case"), CASES)
def test_case(detect, code, case):
    report = detect(case["trace"])
    steps = [failure.step for failure in report.failure_modes if failure.code == code]
    if case["faulty"]:
        assert steps, report.failure_modes
        assert case.get("step", steps[0]) in steps
    else:
        assert report.alarms == []


@pytest.mark.parametrize("code", [name for name, code in CODES.items() if code.rule])
def test_the_reference_shows_a_run_that_is_caught_and_one_that_is_not(detect, code):
    faulty, clean = re.findall(r"```json\n(.*?)```", CODES[code].reference, re.DOTALL)
    assert code in {failure.code for failure in detect(faulty).failure_modes}
    assert detect(clean).failure_modes == []
