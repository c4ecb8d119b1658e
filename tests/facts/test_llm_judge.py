"""How far a check relies on a configured LLM, which is scripted here."""

import json
import socket
from contextlib import contextmanager

import pytest
from scripted_llm import COMPLETION_TOKENS, PROMPT_TOKENS, Raw, scripted_llm

from youju import Youju

NIGHTLY = "Every night the database is copied to a second region."
EVIDENCE = ["The database stores orders and invoices.", NIGHTLY]
CLAIM = "The database is backed up daily."
PORT = "The default port is 8000."


def checker_of(config_dir, url):
    config = {"llm": {"base_url": url, "model": "scripted", "retries": 0}}
    (config_dir / "config.yaml").write_text(json.dumps(config), encoding="utf-8")
    return Youju(config_dir)


@contextmanager
def answering(config_dir, reply):
    with scripted_llm(reply) as server, checker_of(config_dir, server.url) as checker:
        yield checker, server.requests


def saying(verdict, about):
    """Names the passage that holds the words `about`, by the number it has in the prompt."""

    def reply(request):
        numbers = [passage["number"] for passage in json.loads(request.user)["passages"] if about in passage["text"]]
        return {"reason": "Scripted.", "passages": numbers, "verdict": verdict}

    return reply


@pytest.fixture
def dead_url():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{deaf.getsockname()[1]}/v1"


@pytest.mark.parametrize("verdict", ["supported", "contradicted"])
@pytest.mark.parametrize("position", [1, 2])
def test_deep_takes_the_verdict_and_cites_the_passage_named(config_dir, verdict, position):
    named = EVIDENCE[position - 1]
    with answering(config_dir, saying(verdict, named)) as (checker, requests):
        report = checker.check_facts(CLAIM, evidence=EVIDENCE, speed="deep")
    assert (report.assessment, report.llm_calls, len(requests)) == (verdict, 1, 1)
    assert report.llm_tokens == PROMPT_TOKENS + COMPLETION_TOKENS
    assert CLAIM.rstrip(".") in requests[0].user
    citations = report.propositions[0].citations
    assert [(citation.path, citation.quote) for citation in citations] == [(f"evidence[{position}]", named)]


@pytest.mark.parametrize("passages", [[], [0], [-1], [99]], ids=str)
def test_support_without_a_passage_that_was_shown_does_not_count(config_dir, passages):
    reply = {"reason": "It is well known.", "passages": passages, "verdict": "supported"}
    with answering(config_dir, lambda _: reply) as (checker, requests):
        report = checker.check_facts(CLAIM, evidence=EVIDENCE, speed="deep")
    assert requests
    assert report.assessment in ("unsupported", "unchecked")


@pytest.mark.parametrize(
    ("statement", "evidence", "assessment"),
    [
        ("The default port is 8080.", PORT, "contradicted"),
        ("By default the port is 8000.", PORT, "supported"),
        ("合同金额为 5230 元。", "合同金额为 5230 万元。", "contradicted"),
        ("合同金额为 1.2 亿元。", "合同金额为 12,000 万元。", "supported"),
    ],
)
def test_a_clear_conflict_of_values_overrides_the_llm(config_dir, statement, evidence, assessment):
    with answering(config_dir, saying("supported", evidence)) as (checker, _):
        assert checker.check_facts(statement, evidence=[evidence], speed="deep").assessment == assessment


@pytest.mark.parametrize(("statement", "speed"), [(CLAIM, "fast"), ("Hello, how are you?", "deep")])
def test_fast_checks_and_small_talk_send_nothing(config_dir, statement, speed):
    with answering(config_dir, saying("supported", NIGHTLY)) as (checker, requests):
        report = checker.check_facts(statement, evidence=EVIDENCE, speed=speed)
    assert (report.llm_calls, requests) == (0, [])


def test_deep_without_an_llm_is_unchecked(config_dir):
    with Youju(config_dir) as checker:
        report = checker.check_facts(CLAIM, evidence=EVIDENCE, speed="deep")
    assert report.assessment == "unchecked"
    assert "llm" in report.propositions[0].reason.lower()


def test_deep_with_a_dead_endpoint_is_unchecked(config_dir, dead_url):
    with checker_of(config_dir, dead_url) as checker:
        report = checker.check_facts(CLAIM, evidence=EVIDENCE, speed="deep")
    assert report.assessment == "unchecked"
    assert "127.0.0.1" in report.propositions[0].reason


@pytest.mark.parametrize("reply", [Raw(401), "Yes, that is supported.", {"verdict": "probably"}], ids=str)
def test_deep_with_no_usable_reply_is_unchecked(config_dir, reply):
    with answering(config_dir, lambda _: reply) as (checker, _):
        assert checker.check_facts(CLAIM, evidence=EVIDENCE, speed="deep").assessment == "unchecked"


def test_standard_with_a_dead_endpoint_keeps_the_local_verdicts(config_dir, dead_url):
    statement = "The database stores invoices. The database is encrypted. The default port is 8080."
    with checker_of(config_dir, dead_url) as checker:
        report = checker.check_facts(statement, evidence=[*EVIDENCE, PORT])
    assert [part.verdict for part in report.propositions] == ["supported", "unsupported", "contradicted"]
