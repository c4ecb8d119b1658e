import gzip
import json
import logging
import socket
import threading
from contextlib import ExitStack, closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from search_api import Exchange, search_api

from youju import Youju
from youju.config import SourceConfig
from youju.errors import ConfigError
from youju.gateway.core import Gateway
from youju.sources.api import request

CLAIM = "The default port is 8000."
PAGE = {"title": "Server", "text": "The default port is 8000. Logs are kept for 30 days.", "url": "https://w.test/7"}
FOUND = {"results": [PAGE]}
KEY = "hunter2-very-secret"


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def serve(stack):
    return lambda answer=FOUND: stack.enter_context(search_api(answer))


def source(api, name="wiki", **keys):
    defaults = {"url": api.url, "params": {"q": "{query}"}, "records": "results", "timeout": 30}
    return {"name": name, "type": "api"} | defaults | keys


@pytest.fixture
def configure(config_dir):
    return lambda *sources, **rest: (config_dir / "config.yaml").write_text(
        json.dumps({"knowledge_sources": sources, **rest}), encoding="utf-8"
    )


@pytest.fixture
def checker(configure, stack):
    def start(*sources, patience=None, **rest):
        configure(*sources, **rest)
        gateway = stack.enter_context(closing(Gateway(patience=patience)))
        return lambda text=CLAIM, speed="fast", **more: gateway.facts.check(text, threshold=0.75, speed=speed, **more)

    return start


def test_a_record_is_cited_by_its_address_or_else_its_position(serve, checker):
    api = serve(
        {"results": [PAGE, {"title": "Backups", "text": "Backups are made <em>every</em> night at the depot."}]}
    )
    check = checker(source(api))
    report = check(f"{CLAIM} Backups are made every night at the depot.")
    assert report.assessment == "supported"
    assert [part.citations[0].place for part in report.propositions] == ["https://w.test/7", "wiki, row 2"]
    assert len(api.asked) == 2
    assert check("The default port is 9000.").assessment == "contradicted"


@pytest.mark.parametrize(
    ("answer", "records"),
    [
        ([PAGE], None),
        ([PAGE["text"]], None),
        ({"code": 0, "msg": "ok", "data": {"items": [PAGE]}}, None),
        ({"error": None, "hits": {"hits": [PAGE]}}, "hits.hits"),
        ({"pages": [{"best": PAGE}]}, "$.pages.0.best"),
        ({"results": [{"error": "E42", "status": "failed", "text": PAGE["text"]}]}, "results"),
        ({"results": [{"text": CLAIM}, None, 7, []]}, "results"),
        (b"\xef\xbb\xbf" + json.dumps(FOUND).encode(), "results"),
        (lambda ask: ask.reply(gzip.compress(json.dumps(FOUND).encode()), 200, {"Content-Encoding": "gzip"}), None),
    ],
)
def test_the_shapes_of_an_answer(serve, checker, answer, records):
    report = checker(source(serve(answer), records=records))()
    assert (report.assessment, report.warnings) == ("supported", [])


def test_an_answer_in_gbk_and_a_number_as_it_was_spelt(serve, checker):
    api = serve(
        '{"results": [{"标题": "服务器", "正文": "服务器的默认超时是 30 秒，可以修改。", "版本": 3.10}]}'.encode("gbk")
    )
    check = checker(source(api))
    assert check("服务器的默认超时是 30 秒。").assessment == "supported"
    assert any("3.10" in cited.quote for cited in check("服务器的版本是 3.10。").propositions[0].citations)


@pytest.mark.parametrize(
    "answer",
    [
        {"results": []},
        {"total": 0, "results": None},
        lambda ask: ask.reply(b"", 204),
        {"query": CLAIM, "results": []},
        {"ok": True, "error": None, "code": 200, "message": "No results found", "took": 3, "results": []},
        {"results": [{"q": CLAIM, "title": "Lunch menu"}]},
        {"results": [{"text": f"No results found for '{CLAIM}'"}]},
        {"results": [{"title": f"Search results for: {CLAIM}"}]},
    ],
)
def test_finding_nothing_is_an_answer_and_a_repeated_claim_is_no_evidence(serve, checker, answer):
    records = None if callable(answer) else "results"
    report = checker(source(serve(answer), records=records))()
    assert (report.assessment, report.warnings) == ("unsupported", [])


FAULTS = {
    "silent": (Exchange.hang, "within 0.2 s"),
    "dripping head": (lambda ask: ask.drip(b"HTTP/1.0 200 OK\r\nX-Slow: a"), "within 0.2 s"),
    "dripping body": (lambda ask: ask.drip(b"HTTP/1.0 200 OK\r\n\r\n"), "within 0.2 s"),
    "hung up": (lambda ask: None, "connection failed"),
    "cut short": (lambda ask: ask.reply(FOUND, 200, {"Content-Length": 9999}), "connection failed"),
    "refused": (lambda ask: ask.reply({"error": f"bad key {KEY}"}, 401), "HTTP 401; check its credentials"),
    "broken": (lambda ask: ask.reply(FOUND, 503), "HTTP 503"),
    "error": ({"error": f"bad key {KEY}"}, "with an error"),
    "error and no records": ({"error": "rate limited", "results": []}, "with an error"),
    "not ok": ({"ok": False, **FOUND}, "with an error"),
    "vendor's code": ({"code": 40001, "msg": "令牌无效", "results": None}, "with an error"),
    "error as a record": ({"results": [{"error": "rate limited"}]}, "with an error"),
    "error among many fields": ({"error": "quota", "results": [], "a": 1, "b": 2, "c": 3}, "with an error"),
    "denied": ({"status": "REQUEST_DENIED", "error_message": "No such key", "results": []}, "with an error"),
    "busy": ({"code": 1, "msg": "系统繁忙，请求失败", "results": []}, "with an error"),
    "login page": (b"<html>The default port is 8000.</html>", "not JSON"),
    "other shape": ({"pages": [PAGE]}, "no records at `results`"),
    "deep": (b'{"results": [' + b"[" * 5000 + b"]" * 5000 + b"]}", "nested too deeply"),
    "large": (b" " * 1_000_001, "over 1,000,000 bytes"),
    "large once unpacked": (
        lambda ask: ask.reply(gzip.compress(b" " * 5_000_000), 200, {"Content-Encoding": "gzip"}),
        "over 1,000,000 bytes",
    ),
    "not gzip": (lambda ask: ask.reply(FOUND, 200, {"Content-Encoding": "gzip"}), "decompressed"),
    "going round": (lambda ask: ask.reply(b"", 302, {"Location": ask.path}), "more than 3 times"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_source_is_named_the_others_answer_and_nothing_is_cached(serve, checker, caplog, fault):
    caplog.set_level(logging.DEBUG)
    answer, reason = FAULTS[fault]
    keys = {"params": {"q": "{query}", "key": KEY}, "headers": {"Authorization": f"Bearer {KEY}"}}
    bad = source(serve(answer), "bad", timeout=0.2 if "within" in reason else 30, **keys)
    check = checker(bad, source(serve()))
    check()
    report = check()
    assert (report.assessment, report.cached) == ("supported", False)
    [warning] = report.warnings
    assert warning.startswith("Source 'bad' was not checked: ")
    assert reason in warning
    assert check("The office is in Paris.").assessment == "unchecked"
    assert KEY not in report.model_dump_json() + caplog.text


def test_a_source_that_is_down_leaves_the_claim_unchecked(serve, checker):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        report = checker(source(serve(), url=f"http://me:{KEY}@127.0.0.1:{unheard.getsockname()[1]}/{KEY}"))()
    assert report.assessment == "unchecked"
    assert report.warnings == ["Source 'wiki' was not checked: it cannot be reached."]


def test_a_search_that_partly_failed_is_used_and_named(serve, checker):
    report = checker(source(serve({"errors": ["shard 2 is down"], **FOUND})))()
    assert report.assessment == "supported"
    assert "checked only in part" in report.warnings[0]


def test_sentences_past_the_limit_are_not_called_unsupported(serve, checker):
    api = serve()
    report = checker(source(api))(" ".join(f"Office {number} is in Paris." for number in range(21)))
    assert (len(api.asked), report.assessment) == (20, "unchecked")
    assert "first 20 sentences" in report.warnings[0]


def test_the_answers_of_one_check_share_a_size_limit(serve, checker):
    report = checker(source(serve(json.dumps(FOUND).encode() + b" " * 600_000)))(f"{CLAIM} The office is in Paris.")
    assert [part.verdict for part in report.propositions] == ["supported", "unchecked"]
    assert "together are too large" in report.warnings[0]


def test_sources_and_sentences_are_asked_side_by_side(serve, checker):
    all_four = threading.Barrier(4, timeout=20)

    def answer(ask):
        all_four.wait()
        ask.reply(FOUND)

    check = checker(source(serve(answer), "one"), source(serve(answer), "two"))
    assert check(f"{CLAIM} Logs are kept for 30 days.").warnings == []


def test_a_cached_answer_lasts_only_while_the_api_says_the_same(serve, checker):
    api = serve()
    check = checker(source(api))
    first, second = check(), check()
    assert (first.cached, second.cached, len(api.asked)) == (False, True, 2)
    assert second.propositions[0].citations[0].observed_at > first.propositions[0].citations[0].observed_at
    api.answer = {"results": [PAGE | {"text": "The default port is 9000. It was moved."}]}
    assert (check().assessment, check().cached) == ("contradicted", True)
    api.answer = lambda ask: ask.reply(b"", 500)
    assert check().assessment == "unchecked"


def test_no_request_is_made_for_small_talk_own_evidence_or_another_source(serve, configure):
    api = serve()
    configure(source(api), source(serve(), "other"))
    with Youju() as youju:
        youju.check_facts("Thanks!", speed="fast")
        youju.check_facts(CLAIM, speed="fast", evidence=[CLAIM])
        youju.check_facts(CLAIM, speed="fast", sources=["other"])
    assert api.asked == []


def test_the_claim_stays_text_in_the_query_and_the_body(serve, checker):
    api, claim = serve(), 'The flag is a&admin=1#x "}, {query} %0d%0aX-Evil: 1 ../@端口'
    body = {"match": [{"text": "about {query}"}], "size": 5}
    url = f"{api.url}?also={{query}}"
    checker(source(api, url=url, params={"q": "{query}", "n": 5, "all": True}, body=body, headers={"X-Team": "a"}))(
        claim
    )
    [ask] = api.asked
    assert (ask.command, ask.route, ask.headers["X-Team"], ask.headers["X-Evil"]) == ("POST", "/search", "a", None)
    assert ask.query == {"also": [claim], "q": [claim], "n": ["5"], "all": ["true"]}
    assert json.loads(ask.body) == {"match": [{"text": f"about {claim}"}], "size": 5}


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.text())
def test_any_text_is_one_value_of_the_query_string(text):
    import httpx2

    config = SourceConfig(name="wiki", type="api", url="https://w.test/search", params={"q": "{query}"})
    url = httpx2.URL(request.address(config, text))
    assert (url.host, url.path, url.fragment, url.params.multi_items()) == ("w.test", "/search", "", [("q", text)])


def test_a_redirect_is_followed_on_the_same_origin_only(serve, checker):
    elsewhere = serve()
    api = serve(lambda ask: ask.reply(FOUND) if ask.route == "/v2" else ask.reply(b"", 307, {"Location": "/v2"}))
    check = checker(source(api))
    assert check().assessment == "supported"
    api.answer = lambda ask: ask.reply(b"", 307, {"Location": elsewhere.url})
    assert "redirects to another host" in check().warnings[0]
    assert elsewhere.asked == []


def test_a_key_that_a_record_repeats_is_not_quoted(serve, checker):
    api = serve({"results": [PAGE | {"url": f"https://w.test/7?api_key={KEY}"}]})
    report = checker(source(api, params={"q": "{query}", "api_key": KEY}))()
    assert report.propositions[0].citations[0].path == "https://w.test/7?api_key=***"


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"url": "https://{query}.w.test/"}, "host, path or headers"),
        ({"url": f"https://w.test/{KEY}/{{query}}"}, "host, path or headers"),
        ({"headers": {"X-Query": "{query}"}}, "host, path or headers"),
        ({"headers": {"X-Key": f"{KEY}密钥"}}, "header that cannot be sent"),
        ({"url": f"https://w.test:{KEY}/"}, "host or port"),
        ({"url": f"file:///{KEY}"}, "http:// or https://"),
        ({"method": "get", "body": {"key": KEY}}, "GET cannot send"),
    ],
)
def test_mistakes_in_the_settings(configure, keys, complaint):
    configure({"name": "wiki", "type": "api", "url": "https://w.test/"} | keys)
    with pytest.raises(ConfigError, match=complaint) as raised:
        Gateway()
    assert KEY not in str(raised.value)


def test_listing_asks_nothing_and_shows_how_the_last_question_went(serve, configure):
    api = serve(lambda ask: ask.reply(b"", 500))
    configure(source(api, url=f"{api.origin}/{KEY}?key={KEY}"))
    with closing(Gateway()) as gateway:
        [status] = gateway.knowledge.describe().sources
        assert (status.type, status.path, status.error, api.asked) == ("api", api.origin, None, [])
        gateway.facts.check(CLAIM, threshold=0.75, speed="fast")
        assert "HTTP 500" in gateway.knowledge.describe().sources[0].error


def test_doctor_and_index_try_each_api(serve, configure, youju):
    good = serve()
    configure(source(good), source(serve({"error": "no"}), "bad"), models={"judge": "./none", "scanner": "./no/ne"})
    for verb in ("doctor", "index"):
        said = " ".join(youju(verb, together=True).out.split())
        assert f"wiki: the API at {good.origin} answers" in said
        assert "Source 'bad' was not checked" in said


def test_a_slow_source_leaves_the_others_time_within_the_deadline(serve, checker):
    slow = source(serve(Exchange.hang), "slow", timeout=600)
    checker(source(serve()))("The office is in Paris.")  # loads the word lists
    report = checker(slow, source(serve()), patience=5, verification={"deadline": 2})()
    assert report.assessment == "supported"
    assert report.warnings == ["Source 'slow' was not checked: it did not answer within 1.25 s."]


def test_past_the_deadline_the_rest_is_unchecked_and_what_was_decided_stands(serve, checker):
    llm = {"base_url": serve(Exchange.hang).origin, "model": "slow", "timeout": 600, "retries": 0}
    checker(source(serve()))("The default port is 9000.")  # loads the word lists
    check = checker(source(serve()), patience=5, verification={"deadline": 2}, llm=llm)
    report = check("The default port is 9000. Old logs are thrown away. Logs are kept for 30 days.", speed="deep")
    assert [part.verdict for part in report.propositions] == ["contradicted", "unchecked", "unchecked"]
    assert "deadline of 2 s" in report.propositions[1].reason


def test_the_command_line_has_no_deadline_so_a_first_run_may_take_its_time(serve, configure, youju):
    configure(source(serve()), verification={"deadline": 1e-6})
    assert youju("check", "--speed", "fast", CLAIM).status == 0
