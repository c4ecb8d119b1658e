import json

import pytest

from youju.runs.observing import from_artefact

REPORT = """<?xml version="1.0" encoding="{}"?>
<testsuites tests="99" failures="0"><testcase name="top"/><testsuite><testsuite>
<testcase classname="订单" name="退款"><failure>\x1b[31mno</failure></testcase>
<testcase name="flaky"><flakyFailure/></testcase><testcase name="later"><skipped/></testcase>
</testsuite></testsuite></testsuites>"""
SHA = "a" * 40


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_junit_cases_are_counted(encoding):
    [(run, commit)] = from_artefact(REPORT.format(encoding.removesuffix("-sig")).encode(encoding), "unit")
    assert (run.name, run.outcome, run.failed_tests, commit) == ("unit", "failed", ["订单::退款"], None)
    assert (run.counts.passed, run.counts.failed, run.counts.skipped) == (2, 1, 1)


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        (
            '<testsuite><testcase name="a"><system-out><![CDATA[<!DOCTYPE html>]]></system-out></testcase></testsuite>',
            "passed",
        ),
        ('<testsuite errors="1"><testcase name="a"/></testsuite>', "failed"),
        ('<testsuite tests="5"/>', "unknown"),
        ("<testsuites/>", "unknown"),
        ('<testsuite><testcase name="a"/>', "unknown"),
        ('<!-- x --><!DOCTYPE t [<!ENTITY e "a">]><testsuite><testcase name="&e;"/></testsuite>', "unknown"),
        ('<html><testcase name="a"/></html>', "unknown"),
        ("", "unknown"),
        ('{"message": "Not Found"}', "unknown"),
        ('{"check_runs": [', "unknown"),
        pytest.param("[" * 100_000, "unknown", id="deep"),
    ],
)
def test_odd_files(text, outcome):
    [(run, _)] = from_artefact(text.encode(), "unit")
    assert (run.outcome, bool(run.cause)) == (outcome, outcome == "unknown")


@pytest.mark.parametrize(
    ("status", "conclusion", "outcome"),
    [("completed", "success", "passed"), ("completed", "failure", "failed"), ("queued", None, "unknown")]
    + [("completed", conclusion, "unknown") for conclusion in ("skipped", "cancelled", "neutral", None)],
)
def test_github_shapes(status, conclusion, outcome):
    api = {"name": "test (ubuntu-latest)", "status": status, "conclusion": conclusion}
    rollup = api | {"status": status.upper(), "conclusion": (conclusion or "").upper()}
    shapes = [{"check_runs": [api | {"head_sha": SHA}]}, {"headRefOid": SHA, "statusCheckRollup": [rollup]}]
    for shape in [*shapes, {"headSha": SHA, "jobs": [api]}]:
        [(run, commit)] = from_artefact(json.dumps(shape).encode(), "ci")
        assert (run.kinds, run.outcome, commit) == (["tests"], outcome, SHA)


def test_pages_are_joined_and_a_rerun_comes_last():
    ends = [("SUCCESS", "2026-01-02T00:00:00Z"), ("FAILURE", "2026-01-01T00:00:00Z")]
    pages = "".join(json.dumps([{"name": "build-latest", "state": state, "completedAt": at}]) for state, at in ends)
    found = [(run.kinds, run.outcome) for run, _ in from_artefact(pages.encode(), "ci")]
    assert found == [(["build"], "failed"), (["build"], "passed")]
