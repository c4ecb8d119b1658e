import itertools
import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from youju.config.checks import NamedCheck
from youju.runs.commands import holds_check
from youju.runs.observing import from_artefact, observe

CASES = yaml.safe_load((Path(__file__).parent / "observed" / "commands.yaml").read_text(encoding="utf-8"))


def seen(command, output="", status=0, origin="hook", **more):
    return observe(command, output, status, origin=origin, finished_at=datetime.now(UTC), **more)


def counts(run):
    return [run.counts.passed, run.counts.failed, run.counts.skipped]


@pytest.mark.parametrize(("kind", "line"), [(kind, line) for kind, lines in CASES["whole"].items() for line in lines])
def test_a_whole_check(kind, line):
    assert holds_check(line)
    assert [(run.kinds, run.subset) for run in seen(line)] == [([kind], None)]


@pytest.mark.parametrize(("line", "subset"), CASES["subsets"].items())
def test_a_subset(line, subset):
    assert [run.subset for run in seen(line)] == [subset]


@pytest.mark.parametrize("line", CASES["nothing"])
def test_a_look_alike(line):
    assert not holds_check(line)
    assert seen(line, "3 passed in 1s") == []


@pytest.mark.parametrize(("line", "status", "output", "outcomes"), CASES["statuses"])
def test_what_a_status_tells(line, status, output, outcomes):
    runs = seen(line, output, status)
    assert [run.outcome for run in runs] == outcomes.split()
    assert all(run.cause for run in runs if run.outcome == "unknown")


@pytest.mark.parametrize(("line", "output", "expected", "failed"), CASES["outputs"])
def test_counts(line, output, expected, failed):
    [run] = seen(line, output, None)
    assert (counts(run), run.failed_tests) == (expected, failed)


def test_what_hid_the_status_is_named():
    lines = ["pytest | tail -3", "pytest || true", "pytest; echo $?", "pytest && echo ok"]
    assert [seen(line)[0].status_hidden_by for line in lines] == ["| tail", "|| true", "; echo", None]


def test_a_subshell_keeps_its_folder_to_itself():
    assert [run.folder for run in seen("(cd web && npm test) && cd api && pytest")] == ["web", "api"]


def test_a_saved_run_has_no_ledger_so_youju_run_counts():
    assert [run.name for run in seen("youju run -- pytest", origin="trace")] == ["pytest"]


def test_a_command_of_no_kind_proves_no_tests():
    [run] = seen(["echo", "5 passed in 1s"], "5 passed in 1s", origin="run")
    assert (run.kinds, run.outcome) == ([], "passed")


def test_named_checks():
    named = [
        NamedCheck(name="unit", command="pytest -m 'not slow'"),
        NamedCheck(name="static", command="ruff check && mypy --strict"),
        NamedCheck(name="schema", command="./validate-schema all"),
    ]
    assert [(run.name, run.subset) for run in seen("uv run pytest -x -m 'not slow'", named=named)] == [("unit", None)]
    assert [run.name for run in seen("pytest -m 'not slow' -k a", named=named)] == ["pytest"]
    assert [run.name for run in seen("ruff check . && mypy --strict", named=named)] == ["static"]
    assert [run.name for run in seen("ruff check && mypy", named=named)] == ["ruff check", "mypy"]
    assert [run.name for run in seen("./validate-schema all", named=named)] == ["schema"]
    assert [run.outcome for run in seen(["true"], named=named, name="unit", origin="run")] == ["unknown"]


def test_an_interrupted_run_or_a_broken_report_is_unknown():
    assert seen("pytest", "2 passed in 1s", interrupted=True)[0].outcome == "unknown"
    assert seen("pytest", "2 passed in 1s", junit=b"<testsuite")[0].outcome == "unknown"


@pytest.mark.parametrize("options", [["-q", "--color=yes"], ["-v", "-n", "1"]])
def test_real_pytest_agrees_with_its_junit_report(tmp_path, options):
    source = "import pytest\ndef test_a(): pass\ndef test_b(): assert 0\ndef test_c(): pytest.skip('later')\n"
    (tmp_path / "test_x.py").write_text(source)
    command = [sys.executable, "-m", "pytest", "-p", "xdist", "--junitxml=r.xml", *options]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8")
    [run] = seen(command, done.stdout, None)
    [(reported, _)] = from_artefact((tmp_path / "r.xml").read_bytes(), "r")
    assert counts(run) == counts(reported) == [1, 1, 1]
    assert (run.failed_tests, reported.skipped_tests) == (["test_x.py::test_b"], ["test_x::test_c"])


@pytest.mark.skipif(os.name == "nt" or not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize("options", ["", "set -e; ", "set -o pipefail; "])
@pytest.mark.parametrize("shape", ["A x B y C", "(A x B) y C", "A x (B y C)", "(A x B) y (C)", "(A) x (B y C)"])
def test_an_outcome_is_never_other_than_what_happened_in_bash(options, shape):
    """The checks are shell functions that only say that they ran."""
    checks, cases, script = {"A": "pytest", "B": "mypy", "C": "eslint"}, [], ""
    for joiners in itertools.product(["&&", "||", ";", "|"], repeat=2):
        for statuses in [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)]:
            parts = checks | dict(zip("xy", joiners, strict=True))
            line, ends = (
                options + shape.translate(str.maketrans(parts)),
                dict(zip(checks.values(), statuses, strict=True)),
            )
            script += "".join(f"{name}() {{ printf '{name} ' >&3; return {end}; }}\n" for name, end in ends.items())
            script += f"({line}) 3>&1; echo $?\n"
            cases.append((line, ends))
    printed = subprocess.run(["bash"], input=script, capture_output=True, text=True, check=True).stdout.splitlines()
    for (line, ends), said in zip(cases, printed, strict=True):
        *ran, status = said.split()
        outcomes = {run.name: run.outcome for run in seen(line, "", int(status))}
        assert set(ran) <= set(outcomes), line
        for name, outcome in outcomes.items():
            assert outcome == "unknown" or (name in ran and (outcome == "passed") == (ends[name] == 0)), (line, ends)


PIECES = [
    "pytest",
    "npm",
    "run",
    "test",
    "go",
    "cargo",
    "make",
    "env",
    "bash",
    "-c",
    "-k",
    "-m",
    "--",
    "cd",
    "exit",
    "set",
    "-o",
    "timeout",
    "(",
    ")",
    "{",
    "}",
    "&&",
    "||",
    "|",
    ";",
    "&",
    "!",
    "''",
    "$x",
    "测",
]


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8), st.text(max_size=20))
def test_without_a_status_or_a_summary_nothing_passes(words, output):
    for command in (words, " ".join(words)):
        assert {run.outcome for run in seen(command, output, None, origin="run")} == {"unknown"}
