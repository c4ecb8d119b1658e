import json
import os
import signal
import subprocess
import sys
import time
from contextlib import closing

import pytest
from work_trees import commit, git, project_fixture, write  # noqa: F401

from youju.gateway.coding.check_runs import CheckRuns
from youju.gateway.core import Gateway
from youju.runs.tree import Repository

REPORT = '<testsuite tests="1"><testcase classname="a" name="b"/></testsuite>'
YOUJU = [sys.executable, "-c", "from youju.cli import main; main()", "run"]


def recorded():
    with closing(Gateway()) as gateway:
        return CheckRuns(gateway).of(Repository.at("."))


def holds(run):
    return run.outcome == "passed" and not run.edited_meanwhile and not Repository.at(".").differences(run.tree)


@pytest.fixture
def shell(youju, project):
    return lambda line, *options: youju("run", "--name", "unit", *options, "--", "sh", "-c", line)


def test_output_and_status_pass_through(shell):
    ran = shell("echo out; echo err >&2; exit 7")
    assert (ran.status, ran.out, ran.err) == (7, "out\n", "err\n")
    assert [(run.name, run.outcome, run.exit_status) for run in recorded()] == [("unit", "failed", 7)]


def test_pytest_is_not_voided_by_what_it_leaves_behind(youju, project, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    write(project, {"test_app.py": "def test_it(): import app\n"})
    ran = youju("run", "--junit", "r.xml", "--", sys.executable, "-m", "pytest", "--junitxml=r.xml")
    [run] = recorded()
    assert (ran.status, ran.err, run.counts.passed) == (0, "", 1)
    commit(project)
    write(project, {"README.md": "More\n"})
    assert holds(run)
    write(project, {"app.py": "x = 2\n"})
    assert not holds(run)


@pytest.mark.parametrize(
    ("line", "edited"),
    [
        ("echo 2 >> app.py", ["app.py"]),
        ("cp -p app.py ../old; echo 2 > app.py; cp -p ../old app.py", ["app.py"]),
        ("echo 1 > test_new.py; rm lib/util.py", ["lib/util.py", "test_new.py"]),
        (
            "mkdir build dist tests; touch build/a.js build/a.o dist/tool.py tests/results.json",
            ["build/a.js", "dist/tool.py", "tests/results.json"],
        ),
        (
            "echo 2 >> README.md; touch .coverage a.log uv.lock; echo 1 | tee said.txt;"
            "mkdir -p target build/lib; cp app.py build/lib; touch target/CACHEDIR.TAG target/made.rs",
            [],
        ),
    ],
)
def test_an_edit_during_the_run_voids_it(shell, line, edited):
    ran = shell(line)
    [run] = recorded()
    assert (run.edited_meanwhile, holds(run), "no evidence" in ran.err) == (edited, not edited, bool(edited))


def test_a_build_voids_neither_itself_nor_earlier_runs(shell, project):
    write(project, {"build/tool.py": "1"})
    shell("true")
    shell("mkdir dist; touch dist/a.js build/a.o")
    commit(project)
    shell("touch dist/a.js dist/b.js")
    assert [holds(run) for run in recorded()] == [True] * 3
    write(project, {"build/tool.py": "2"})
    assert [holds(run) for run in recorded()] == [False] * 3


def test_source_beside_output_still_counts(shell, project):
    shell("mkdir build; touch build/a.o")
    write(project, {"build/tool.py": "1"})
    assert not holds(recorded()[0])


def test_a_committed_file_that_the_command_writes_is_no_report(shell, project):
    write(project, {"prices.csv": "1"})
    commit(project)
    shell("echo 2 > prices.csv")
    assert recorded()[0].edited_meanwhile == ["prices.csv"]


def test_a_run_in_a_work_tree_inside_this_one_is_no_evidence_for_it(youju, project):
    git(project, "worktree", "add", "-q", ".claude/worktrees/other")
    write(project, {"pytest": "#!/bin/sh\necho '=== 3 passed in 0.1s ==='"})
    (project / "pytest").chmod(0o755)
    for folder in (".claude/worktrees/other", "lib"):
        youju("run", "--", "sh", "-c", f"cd {folder} && {project}/pytest")
    assert [(run.folder, run.outcome) for run in recorded()] == [("lib", "passed")]


def test_a_check_has_its_own_patterns_and_folder(shell, project, monkeypatch):
    write(project, {".youju/config.yaml": "checks: {required: [lint, {name: unit, ignore: [lib/]}]}"})
    monkeypatch.setenv("YOUJU_CONFIG_DIR", str(project / ".youju"))
    monkeypatch.chdir(project / "lib")
    shell("echo 2 > util.py")
    [run] = recorded()
    assert (holds(run), run.folder) == (True, "lib")
    write(project, {"README.md": "More\n"})
    assert not holds(run)


@pytest.mark.parametrize(
    ("line", "cause"),
    [("true", "left over"), ("rm r.xml", "cannot be read"), ("echo '<tests' > r.xml", "JUnit report cannot")],
)
def test_a_bad_report_gives_an_unknown_outcome(shell, project, line, cause):
    write(project, {"r.xml": REPORT})
    ran = shell(line, "--junit", "r.xml")
    [run] = recorded()
    assert (ran.status, run.outcome) == (0, "unknown")
    assert cause in run.cause
    assert cause in ran.err


def test_a_missing_command_and_a_missing_repository(youju, shell, tmp_path, monkeypatch):
    assert youju("run", "--", "no-such-program").status == 127
    assert [(run.outcome, run.cause) for run in recorded()] == [("unknown", "no-such-program was not found")]
    monkeypatch.chdir(tmp_path)
    ran = shell("true")
    assert (ran.status, "outside a git work tree" in ran.err) == (0, True)


@pytest.mark.parametrize(
    ("file", "text", "said"),
    [
        ("youju.db", "no database" * 100, "ledger"),
        ("config.yaml", "checks: {required: [a, a]}", "two checks"),
        ("config.yaml", "checks: {ignore: ['*']}", "every file"),
        ("config.yaml", "checks: {required: [{name: a, ignore: [./docs]}]}", "match nothing"),
    ],
)
def test_a_failure_to_record_is_a_warning(shell, config_dir, file, text, said):
    write(config_dir, {file: text})
    ran = shell("echo ran; exit 4")
    assert (ran.status, ran.out, "not recorded" in ran.err, said in ran.err) == (4, "ran\n", True, True)


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 0), (signal.SIGKILL, -9)])
def test_a_run_that_is_cut_short_supersedes_an_older_pass(shell, number, status):
    shell("true")
    script = "import signal, sys; signal.signal(15, lambda *_: sys.exit(0)); print(input(), flush=True); input()"
    command = [*YOUJU, "--name", "unit", "--", sys.executable, "-c", script]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(b"hello\n")
        assert process.stdout.readline() == b"hello\n"
        os.kill(process.pid, number)
        assert process.wait() == status
    assert [run.outcome for run in recorded()] == ["passed", "unknown"]


def test_the_summary_after_huge_output_is_read(youju, project):
    write(project, {"pytest": "#!/bin/sh\nyes 0123456789 | head -c 9999990; echo; echo '=== 3 passed in 0.1s ==='"})
    (project / "pytest").chmod(0o755)
    assert len(youju("run", "--", "./pytest").out) > 10_000_000
    assert recorded()[0].counts.passed == 3


def test_an_import_is_evidence_for_its_commit(youju, project):
    write(project, {"ci.xml": REPORT})
    assert "--commit" in youju("run", "--import", "ci.xml").err
    assert youju("run", "--import", "ci.xml", "--commit", "f00dfeed").status == 2
    assert youju("run", "--import", "ci.xml", "--commit", "HEAD").status == 0
    [run] = recorded()
    assert (run.origin, holds(run)) == ("import", True)
    write(project, {"app.py": "x = 2\n"})
    assert not holds(run)


def test_github_check_runs_are_imported_for_their_own_commit_or_not_at_all(youju, project):
    def imported(shas, *options):
        states = [("tests", "completed", "success"), ("lint", "completed", "failure"), ("build", "queued", None)]
        keys = ("name", "status", "conclusion", "head_sha")
        runs = [dict(zip(keys, (*state, sha), strict=True)) for state, sha in zip(states, shas, strict=True)]
        write(project, {"ci.json": json.dumps({"total_count": 3, "check_runs": runs})})
        return youju("run", "--import", "ci.json", *options)

    old = Repository.at(project).commit()
    assert "has no commit" in imported([old, old, "f" * 40]).err
    assert imported([old] * 3).status == 0
    runs = {run.name: run for run in recorded()}
    outcomes = sorted((run.name, run.outcome) for run in recorded())
    assert (outcomes, holds(runs["tests"])) == ([("build", "unknown"), ("lint", "failed"), ("tests", "passed")], True)
    write(project, {"app.py": "x = 2\n"})
    commit(project)
    assert not holds(runs["tests"])
    assert "is about the commit" in imported([old] * 3, "--commit", "HEAD").err


def test_the_ledger_masks_shows_and_prunes_runs(youju, shell, monkeypatch):
    shell("API_KEY=zq81kfh27vbx93md0 true")
    shown = youju("log", recorded()[0].receipt).out
    assert ("check: passed" in shown, "zq81kfh27vbx93md0" in shown) == (True, False)
    assert (youju("log", "--scopes").out, youju("log", "--export").status) == ("", 2)
    [line] = youju("log", "--checks", "--json").rows
    assert (line["name"], line["outcome"]) == ("unit", "passed")
    later = time.time() + 31 * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    shell("false")
    assert [run.outcome for run in recorded()] == ["failed"]
