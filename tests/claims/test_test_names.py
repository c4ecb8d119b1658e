"""A test that failed and was mended is still there."""

import os
import subprocess
from datetime import UTC, datetime

import pytest

from youju.claims.repository import Inspection
from youju.runs.tree import Repository


@pytest.mark.parametrize(
    ("name", "is_there"),
    [
        ("tests/test_calc.py::test_add", True),
        ("tests/test_calc.py::TestCalc::test_add[1/2]", True),
        ("Tests/test_calc.py::test_add", True),
        ("tests/test_calc.py::test_gone", False),
        ("TestAdd/small", True),
        ("TestGone/small", False),
        ("tests/calc.spec.ts > adds", None),
    ],
)
def test_a_folder_is_not_taken_for_the_tests_name(tmp_path, monkeypatch, name, is_there):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    (tmp_path / "test_calc.py").write_text("def test_add(): pass\n")
    (tmp_path / "calc_test.go").write_text("func TestAdd(t *testing.T) {}\n")
    assert Inspection(Repository.at(tmp_path), datetime.now(UTC)).has_test(name) is is_there
