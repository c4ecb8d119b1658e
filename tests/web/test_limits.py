"""Where a server may listen, and how much it takes."""

import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from http_service import TOKENS, in_thread

from youju.config.loading import load_config
from youju.errors import BusyError, ConfigError, InputError
from youju.gateway.queue import ModelQueue
from youju.web.limits import Rates
from youju.web.listener import address_to_bind


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.1", "localhost.example", ""])
def test_a_public_address_needs_leave(host):
    with pytest.raises(InputError, match=r"server\.tokens.*--allow-anonymous"):
        address_to_bind(host, may_be_public=False)
    assert address_to_bind(host, may_be_public=True) == host


@pytest.mark.parametrize(
    ("settings", "flags", "is_allowed"),
    [
        ("{}", [], False),
        ("{tokens: []}", [], False),
        ("{}", ["--allow-anonymous"], True),
        ("{allow_anonymous: true}", [], True),
        ("{tokens: [{name: a, token: b}]}", [], True),
    ],
)
@pytest.mark.parametrize("verb", [["serve"], ["proxy", "--url", "http://127.0.0.1:1/mcp"]])
def test_who_gives_leave(youju, config_dir, monkeypatch, verb, settings, flags, is_allowed):
    def bind_nothing(*_, **__):
        raise OSError(0, "Not in a test")

    monkeypatch.setattr("socket.create_server", bind_nothing)
    monkeypatch.setattr("youju.gateway.background.in_background", lambda _: None)
    (config_dir / "config.yaml").write_text(f"server: {settings}", encoding="utf-8")
    outcome = youju(*verb, "--host", "192.0.2.1", *flags)
    assert outcome.status == 2
    assert ("Not in a test" if is_allowed else "no authentication") in " ".join(outcome.err.split())


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("tokens: [{name: a, token: ''}]", "cannot be empty"),
        ("tokens: [{name: a, token: hush hush}]", "no space"),
        ("tokens: [{name: a, token: [hush]}]", "in quotes"),
        ("tokens: [{name: local, token: hush}]", "Choose another"),
        ("tokens: [{name: a, token: hush}, {name: a, token: other}]", "two entries named `a`"),
        ("tokens: [{name: a, token: hush}, {name: b, token: hush}]", "the same token"),
        ("tokens: [{name: a, token: hush, role: admin}]", "'agent' or 'reviewer'"),
        ("allowed_hosts: ['https://youju.example']", "in the form youju.example.com"),
        ("allowed_origins: ['*']", "in the form https://app.example.com"),
    ],
)
def test_bad_settings_are_explained_without_the_secret(config_dir, settings, words):
    (config_dir / "config.yaml").write_text(f"server:\n  {settings}\n", encoding="utf-8")
    with pytest.raises(ConfigError, match=words) as refused:
        load_config(config_dir)
    assert "hush" not in str(refused.value)


def test_without_tokens_nobody_reviews(config_dir):
    with in_thread(config_dir, {}) as service:
        assert service.ask(None, "/v1/list_sources", "").json["sources"] == []
        assert service.ask(None, "/v1/approvals").status == 403
        for action in ("approve", "deny", "reconcile"):
            assert service.ask("rita", f"/v1/approvals/r1/{action}", {"committed": True}).status == 403


def test_a_public_server_answers_to_addresses_but_not_to_other_names(config_dir):
    with in_thread(config_dir, {"server": {"tokens": TOKENS}}, as_if_on="0.0.0.0") as service:
        hosts = ["192.0.2.1:8321", "[2001:db8::1]:8321", "site.example"]
        assert [service.ask(None, "/health", None, {"Host": host}).status for host in hosts] == [200, 200, 421]


@pytest.mark.parametrize(
    ("address", "tokens", "status"),
    [("127.0.0.1", [], "SUPPORTED"), ("127.0.0.1", TOKENS, None), ("0.0.0.0", [], None)],
)
def test_the_servers_work_tree_is_for_its_own_user(config_dir, tmp_path, monkeypatch, address, tokens, status):
    tree = tmp_path / "tree"
    subprocess.run(["git", "init", "-q", tree], check=True)
    (tree / "plan.md").write_text("A plan.", encoding="utf-8")
    monkeypatch.chdir(tree)
    with in_thread(config_dir, {"server": {"tokens": tokens}}, as_if_on=address) as service:
        claims = service.ask("ann", "/v1/check_claims", {"report": "I created plan.md. All tests pass."}).json["claims"]
    assert {claim["status"] for claim in claims} - {"UNKNOWN"} == ({status} if status else set())
    assert any("youju claims" in claim["next_step"] for claim in claims if claim["next_step"]) == (status is None)


def test_each_token_has_its_own_rate(config_dir):
    with in_thread(config_dir, {"server": {"tokens": TOKENS, "rate_limit": 0.001}}) as service:
        answers = [service.ask(who, "/v1/list_sources", "") for who in ("ann", "ann", "bob")]
        assert [answer.status for answer in answers] == [200, 429, 200]
        assert 900 < int(answers[1].headers["Retry-After"]) <= 1000
        assert service.ask("ann", "/health").status == 200


def test_a_bucket_refills_but_saves_only_one_second():
    now = 0
    rates = Rates(4, lambda: now)
    for now, admitted in [(0, 4), (0.5, 2), (100, 4)]:  # noqa: B007 - the clock reads it
        assert [rates.seconds_to_wait("ann") for _ in range(6)] == [0] * admitted + [1] * (6 - admitted)


def test_the_queue_keeps_order_and_its_bound():
    queue, served = ModelQueue(workers=1, size=3, timeout=30), []

    def work(number):
        with queue.turn():
            served.append(number)
            raise ValueError

    with ThreadPoolExecutor(3) as pool, queue.turn():
        for number in range(3):
            pool.submit(work, number)
            while queue.waiting <= number:
                time.sleep(0.001)
        with pytest.raises(BusyError):
            work(3)
    assert (served, queue.running, queue.waiting) == ([0, 1, 2], 0, 0)


def test_timeouts_lose_no_place_and_add_none():
    queue, places, outcomes = ModelQueue(workers=2, size=4, timeout=0.001), threading.Semaphore(2), set()

    def work(_):
        try:
            with queue.turn():
                assert places.acquire(blocking=False)
                time.sleep(0.001)
                places.release()
                outcomes.add("served")
        except BusyError:
            outcomes.add("refused")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(400)))
    assert (outcomes, queue.running, queue.waiting) == ({"served", "refused"}, 0, 0)
