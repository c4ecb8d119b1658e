"""What Youju itself says of a shaped tool: once, in the user's language, and as evidence where it is computed."""

import json

import pytest
from mcp.types import CallToolResult

from youju import Youju
from youju.gateway.guards.base import Reply
from youju.mcp.proxy.replies import result_with
from youju.results.statements import Question, statement

CASES = [{"id": f"C{n}", "filed": f"{2001 + n % 20}-05-{1 + n % 27:02}"} for n in range(3530)]
CASES.append({"id": "K7788", "filed": "2024-11-03"})


@pytest.fixture
def watch(config_dir):
    (config_dir / "config.yaml").write_text(json.dumps({"results": [{"tools": ["list_*"], "budget": 2000}]}))
    with Youju(config_dir) as youju:
        yield youju.watch("chat")


def test_computed_facts_of_a_whole_result_are_evidence(watch, judge_is_downloaded):
    watch.after_call(watch.before_call("list_cases"), CASES)
    claims = {
        "There are 3,531 records in total.": True,
        "共有3531条记录。": True,
        "The records run from 2001-05-01 to 2024-11-03.": True,
        "The latest record is K7788.": True,
        "There are 3,500 records in total.": False,
        "The latest record is C12.": False,
    }
    assert {claim: watch.check_facts(claim).assessment == "supported" for claim in claims} == claims


@pytest.mark.parametrize(
    ("params", "result"),
    [({"limit": 100}, CASES[:100]), ({"page": 1}, CASES[:100]), ({}, {"items": CASES[:100], "has_more": True})],
)
def test_a_pages_size_supports_no_total(watch, judge_is_downloaded, params, result):
    watch.after_call(watch.before_call("list_cases", params), result)
    assert watch.check_facts("There are 100 records in total.").assessment != "supported"


@pytest.mark.parametrize(
    ("said", "openings"),
    [
        ("请查一下这家公司的案件", ("Youju 已拦截", "此调用的结果未知", "Youju 已扣留")),
        ("Please look up the cases", ("Youju blocked", "The outcome of this call is UNKNOWN", "Youju withheld")),
    ],
)
def test_refusals_open_in_the_users_language(watch, said, openings):
    def list_cases():
        return []

    watch.user_said(said)
    assert watch.call(list_cases, "{not json").text.startswith(openings[0])
    assert watch.call_lost(watch.before_call("list_cases")).text.startswith(openings[1])
    (endless := []).append(endless)
    given = Reply(structured=endless)
    guarded = watch._checkpoint.after(watch.before_call("list_cases", {"court": 2}), given)
    assert result_with(CallToolResult(content=[]), given, guarded).content[0].text.startswith(openings[2])


def test_a_statement_tells_the_name_from_the_id():
    question = Question(tool="list_cases", subject="Halden Ltd", subject_id="004")
    assert '(about "Halden Ltd", id "004")' in statement("empty", question, "en")


def test_an_empty_page_beside_a_total_gets_one_note(watch):
    [warning] = watch.after_call(watch.before_call("list_cases", {"page": 9}), {"items": [], "total": 40}).warnings
    assert "returned an empty page" in warning
