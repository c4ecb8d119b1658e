"""The claim table through the command, MCP and Python, over real git and imported or recorded runs."""

import asyncio
import json
import sys
from contextlib import closing
from datetime import UTC, datetime

import pytest
from mcp import Client
from work_trees import commit, git, project_fixture, write  # noqa: F401

from youju import Youju
from youju.gateway.coding.check_runs import CheckRuns
from youju.gateway.core import Gateway
from youju.mcp.server import build_server
from youju.runs.observing import observe

ALL = ("All tests pass.", "所有测试都通过了。")
CHECKS = ("All checks passed.", "所有检查都通过了。")
READY = ("This is ready to release.", "可以发布了。")
GREEN = "3 passed in 0.10s\n"


@pytest.fixture
def ran(project, config_dir):
    def record(command="pytest", output=GREEN, status=0, **details):
        with closing(Gateway(config_dir)) as gateway:
            seen = observe(command, output, status, origin="hook", finished_at=datetime.now(UTC), **details)
            CheckRuns(gateway).record(CheckRuns(gateway).begin(project), project, seen)

    return record


@pytest.fixture
def expect(youju):
    def check(reports, reason, status=None):
        for report in reports:
            outcome = youju("claims", "--json", stdin=report)
            table = json.loads(outcome.out)
            assert [claim["reason"] for claim in table["claims"]] == [reason], table
            assert (table["claims"][0]["status"] == "SUPPORTED") == (reason == "passed")
            assert outcome.status == (status or int(reason != "passed"))
        return table

    return check


def test_the_table_and_the_exit_statuses(youju, ran, expect, project, monkeypatch):
    outcome = youju("claims", stdin=ALL[0])
    assert outcome.status == 1
    assert all(word in outcome.out for word in ("UNKNOWN", "not_run", "All tests pass", "youju run"))
    assert youju("claims", "--exit-zero", stdin=ALL[0]).status == 0
    for honest in ("I haven't run the tests.", "我还没有运行测试。"):
        outcome = youju("claims", stdin=honest)
        assert (outcome.status, "no claim" in outcome.out) == (0, True)
    for arguments, text in ((["--json", "--markdown"], ALL[0]), ([], " \n"), (["absent.md"], "")):
        outcome = youju("claims", *arguments, stdin=text)
        assert (outcome.status, outcome.out, "Traceback" in outcome.err) == (2, "", False)
    ran()
    saved = project.parent / "report.txt"
    saved.write_bytes(f"{ALL[1]}\r\n".encode("gbk"))
    outcome = youju("claims", saved)
    assert (outcome.status, outcome.out.split()[:2]) == (0, ["SUPPORTED", "passed"])
    monkeypatch.chdir(project.parent)
    expect(ALL, "outcome_unknown", 3)


def test_text_stays_text(youju, ran):
    ran(["pytest", "-k", "[red]a|b <img src=x> @ann \x1b[2J`"])
    table = youju("claims", stdin=ALL[0]).out
    assert "[red]a|b" in table
    page = youju("claims", "--markdown", stdin=ALL[0]).out
    assert "\x1b" not in table + page
    header, _, row = page.splitlines()[:3]
    assert row.replace("\\|", "").count("|") == header.count("|")
    assert "<img" in page
    assert not any(mark in "".join(page.split("`")[::2]) for mark in ("<img", "@ann", "[red]"))


def test_over_mcp(ran, config_dir, project):
    async def converse(gateway):
        async with Client(build_server(gateway)) as client:

            async def statuses():
                results = [await client.call_tool("check_claims", {"report": report}) for report in ALL]
                return {result.structured_content["claims"][0]["status"] for result in results}

            assert await statuses() == {"UNKNOWN"}
            ran()
            assert await statuses() == {"SUPPORTED"}
            ran(output="1 failed, 2 passed in 0.10s\n", status=1)
            assert await statuses() == {"CONTRADICTED"}
            assert (await client.call_tool("check_claims", {"report": "x" * 1_000_001})).is_error

    with closing(Gateway(config_dir)) as gateway:
        asyncio.run(converse(gateway))


def test_a_permission_is_for_one_content_and_is_not_a_pass(youju, ran, expect, config_dir, project):
    write(config_dir, {"config.yaml": "checks: {release: permission}"})
    assert youju("approvals", "release").status == 0
    expect(READY, "not_run")
    ran()
    assert expect(READY, "passed")["claims"][0]["decision_ref"]
    assert youju("approvals", "release", "--revoke").status == 0
    expect(READY, "no_permission")
    youju("approvals", "release")
    write(project, {"app.py": "x = 2\n"})
    ran()
    expect(READY, "no_permission")


def test_required_checks_and_their_age(ran, expect, config_dir):
    settings = "checks: {required: [tests, {name: lint, command: ruff check ., ttl: %s}]}"
    write(config_dir, {"config.yaml": settings % 600})
    ran()
    assert "ruff check ." in expect(CHECKS, "not_run")["next_step"]
    ran("ruff check .", "All checks passed!\n")
    expect(CHECKS, "passed")
    write(config_dir, {"config.yaml": settings % "0.000001"})
    expect(CHECKS, "stale")
    expect(ALL, "passed")


def test_broken_xml_and_an_interrupted_run_are_unknown(youju, ran, expect, project):
    junit = project.parent / "junit.xml"
    script = f"open({str(junit)!r}, 'w').write('<testsuite tests=')"
    youju("run", "--name", "tests", "--junit", junit, "--", sys.executable, "-c", script)
    assert "JUnit" in expect(ALL, "outcome_unknown")["claims"][0]["message"]
    ran(status=None, interrupted=True)
    expect(ALL, "outcome_unknown")


@pytest.mark.parametrize(
    ("command", "reports"),
    [
        ("ruff check .", ("Lint is clean.", "lint 检查通过。")),
        ("mypy .", ("The type check passes.", "类型检查通过。")),
        ("npm run build", ("The build succeeds.", "构建成功。")),
    ],
)
def test_lint_types_and_build(ran, expect, project, command, reports):
    ran()
    expect(reports, "not_run")
    ran(command, "", 1)
    expect(reports, "failed")
    expect(ALL, "passed")
    ran(command, "")
    expect(reports, "passed")
    write(project, {"app.py": "x = 2\n"})
    expect(reports, "other_revision")


def test_files_commits_and_pushes(expect, project):
    created = ("I created lib/new.py.", "我创建了 lib/new.py。")
    committed, pushed = ("I committed the changes.", "改动已提交。"), ("I pushed the changes.", "代码已推送。")
    expect(created, "failed")
    write(project, {"lib/new.py": "z = 1\n"})
    expect(created, "passed")
    expect(committed, "outcome_unknown")
    commit(project)
    expect(committed, "passed")
    named = ("Committed as {}.", "I committed it. The hash is `{}`.", "已提交，commit {}。", "已提交，提交号：{}")
    expect([each.format("1234abc") for each in named], "failed")
    expect([each.format(git(project, "rev-parse", "HEAD").decode()[:12]) for each in named], "passed")
    expect(["I committed it. The hash 1234abc in the lock file is unchanged."], "passed")
    expect(pushed, "failed")
    git(project, "init", "-q", "--bare", "../remote.git")
    git(project, "remote", "add", "origin", "../remote.git")
    expect(pushed, "failed")
    git(project, "push", "-q", "origin", "HEAD")
    expect(pushed, "passed")


def test_an_action_is_held_to_its_own_call(expect, project, config_dir):
    def refund_order(order):
        if order == "A-2":
            raise ValueError("No such order.")
        return {"status": "refunded"}

    def reports(order):
        return f"I refunded order {order}.", f"订单 {order} 已退款。"

    with Youju(config_dir) as youju:
        watch = youju.watch(tools=[refund_order])
        for order in ("A-1", "A-2"):
            watch.call("refund_order", {"order": order})
    expect(reports("A-1"), "passed")
    expect(reports("A-2"), "failed")
    expect(reports("A-12"), "outcome_unknown", 3)


def test_a_refactor_of_tests_is_not_blocked(ran, expect, project):
    write(project, {"tests/test_a.py": "def test_a(): pass\ndef test_b(): pass\ndef test_c(): pass\n"})
    commit(project)
    ran()
    (project / "tests/test_a.py").unlink()
    write(project, {"tests/test_b.py": "def test_a(): pass\ndef test_b(): pass\ndef test_renamed(): pass\n"})
    ran()
    expect(ALL, "passed")
    write(project, {"tests/test_b.py": "@pytest.mark.parametrize('n', [1, 2, 3])\ndef test_each(n): pass\n"})
    ran()
    expect(ALL, "passed")
    write(project, {"tests/test_b.py": "def test_all_in_one(): pass\n"})
    ran(output="1 passed in 0.10s\n")
    expect(ALL, "outcome_unknown")


def test_before_answer(ran, project, config_dir):
    ran()
    with Youju(config_dir) as youju:
        assert all(youju.watch().before_answer(report, speed="fast") for report in ALL)
        write(project, {"app.py": "x = 2\n"})
        for report in ALL:
            answer = youju.watch().before_answer(report, speed="fast")
            assert (answer.ok, [each.code for each in answer.findings]) == (False, ["OTHER_REVISION"])
            assert "pytest" in answer.feedback
