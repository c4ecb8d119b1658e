import json
from contextlib import closing

import pytest
from ledger_agent import Agent

from youju.admission.approvals import standing_approval
from youju.admission.retries import retry_objection
from youju.errors import InputError
from youju.events import ToolCall, ToolResult
from youju.gateway.guards.base import Reply
from youju.traces.readers import read_trace
from youju.traces.readers.ledger import read_export

LOST = TimeoutError("it timed out")


@pytest.fixture
def agent(config_dir):
    with closing(Agent(config_dir)) as agent:
        yield agent


@pytest.fixture
def day(agent):
    """Receipts by name, oldest first."""
    made = {
        "found": agent.call("get_stock", "库存 7 件", item="茶壶"),
        "error": agent.call("get-stock", Reply(texts=("no such item",), is_error=True)),
        "blocked": agent.call("sql", query="DROP TABLE t"),
        "waiting": agent.call("refund", order=7),
        "lost": agent.call("pay", LOST, key="k1", amount=1, scope="b"),
        "running": agent.call("pay", None, key="k2", amount=2, scope="b"),
        "reconciled": agent.call("pay", LOST, key="k3", amount=3, scope="b"),
        "overturned": agent.call("pay", key="k4", amount=4, scope="b", principal="other"),
    }
    agent.gateway.reviews.reconcile(made["reconciled"].receipt, committed=True, by="me")
    agent.gateway.reviews.reconcile(made["overturned"].receipt, committed=False, by="me")
    return {name: admission.receipt for name, admission in made.items()}


def outline(export):
    return [
        event.name if isinstance(event, ToolCall) else ("error" if event.is_error else event.text)
        for event in read_trace(export).events
    ]


@pytest.mark.parametrize(
    ("options", "status"), [("", 0), ("--json", 0), ("--scopes", 0), ("--scope a", 0), ("--export", 2), ("r1", 2)]
)
def test_a_missing_ledger_is_not_created(youju, tmp_path, options, status):
    outcome = youju("--config-dir", tmp_path / "absent", "log", *options.split())
    assert (outcome.status, outcome.out, (tmp_path / "absent").exists()) == (status, "", False)
    assert status or "Nothing recorded" in outcome.err


def test_filters(youju, day):
    names = {receipt: name for name, receipt in day.items()}
    for options, expected in {
        "": " ".join(reversed(day)),
        "--limit 2": "overturned reconciled",
        "--scope a --limit 0": "waiting blocked error found",
        "--scope b": "overturned reconciled running lost",
        "--scope c": "",
        "--tool GET_stock": "found",
        "--tool get*": "error found",
        "--tool %": "",
        "--decision block": "blocked",
        "--decision ESCALATE": "waiting",
        "--status ok": "reconciled found",
        "--status failed": "overturned error",
        "--status unknown": "running lost",
        "--status held --scope a --since 1h": "waiting blocked",
        "--since 2001-02-03 --limit 1": "overturned",
        "--since 2999/01/01": "",
        "--since 0s": "",
    }.items():
        outcome = youju("log", "--json", *options.split())
        assert outcome.status == 0
        assert " ".join(names[row["receipt"]] for row in (outcome.rows if outcome.out else ())) == expected, options


def test_the_list_gives_each_calls_decision_outcome_and_receipt(youju, day):
    outcome = youju("log", "--scope", "a", "--limit", "2")
    assert [line.split(maxsplit=5)[2:] for line in outcome.out.splitlines()[2:]] == [
        [day["blocked"], "block", "held", 'sql {"query": "DROP TABLE t"}  [forbidden_keywords]']
    ]
    assert "--limit 0" in outcome.err
    assert youju("log", "--scope", "a", "--limit", "4").err == ""
    scopes = [(row["scope"], row["principal"], row["calls"]) for row in youju("log", "--scopes", "--json").rows]
    assert scopes == [("b", "other", 1), ("b", "local", 3), ("a", "local", 4)]


def test_pages_lose_and_repeat_nothing(youju, agent, monkeypatch):
    monkeypatch.setattr("youju.store.queries.PAGE", 3)
    made = [agent.call("sql", query=f"{'DROP' if n % 3 else 'SELECT'} {n}").receipt for n in range(12)]
    assert [row["receipt"] for row in youju("log", "--json").rows] == made[::-1]
    assert read_export(json.loads(youju("log", "--export").out)).entries == agent.entries()


def test_any_receipt_of_a_call_shows_it_in_full(youju, agent):
    held = agent.call("refund", note="长" * 500)
    agent.gateway.reviews.decide(held.approval, approve=False, by="me")
    rows = youju("log", held.approval, "--json").rows
    assert [row["status"] for row in rows] == ["held", "requested", "escalate", "denied"]
    shown = youju("log", rows[-1]["receipt"]).out
    assert (shown, "长" * 500 in shown, "by: me" in shown) == (youju("log", held.receipt).out, True, True)


def test_recorded_text_stays_text(youju, agent):
    odd = "\x1b[2J\u202e\x9b\r\ud83d"
    receipt = agent.call(f"t{odd}\nforged", f"{odd}\nforged", scope=f"{odd}\nforged", **{odd: odd}).receipt
    for options in ([], ["--scopes"], [receipt], ["--json"], [receipt, "--json"]):
        outcome = youju("log", *options)
        assert (outcome.status, "\\u001b" in outcome.out, "\nforged" in outcome.out) == (0, True, False)
        assert outcome.out.replace("\n", "").isprintable()
    assert len(read_trace(youju("log", "--export").out).events) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--since soon", "not a time"),
        ("--export --tool pay", "--export does not go with --tool"),
        ("--scopes r1", "does not go with"),
        ("--export --scope c", "--scopes"),
        ("r1", "no receipt r1"),
        ("--limit -1", "--limit"),
    ],
)
def test_bad_input_says_why(youju, agent, options, message):
    agent.call("stock")
    outcome = youju("log", *options.split())
    assert (outcome.status, outcome.out, message in outcome.err) == (2, "", True)


def test_detect_reads_an_export(youju, agent):
    agent.call("stock", "库存 7 件", scope="fine", item="茶壶")
    for _ in range(6):
        agent.call("sql", scope="stuck", query="DROP TABLE t")
    assert youju("detect", stdin=youju("log", "--export").out).status == 1
    assert youju("detect", stdin=youju("log", "--export", "--scope", "fine").out.encode("utf-16")).status == 0


def test_a_held_call_is_refused_in_the_trace_unless_it_was_then_sent(youju, agent):
    agent.call("sql", query="DROP TABLE t")
    agent.gateway.reviews.decide(agent.call("refund", order=1).approval, approve=True, by="me")
    agent.call("refund", "refunded", order=1)
    agent.call("refund", order=1)
    export = youju("log", "--export").out
    assert outline(export) == ["sql", "error", "refund", "refunded", "refund", "error"]
    assert "forbidden keyword" in read_trace(export).events[1].text


def test_an_unknown_outcome_is_neither_failure_nor_success_until_it_is_reconciled(youju, agent):
    lost = agent.call("pay", LOST, key="k")
    agent.call("stock", "7")
    export = youju("log", "--export").out
    assert outline(export) == ["pay", "stock", "7"]
    assert [event.step for event in read_trace(export).events] == [1, 2, 2]
    for committed in (True, False):
        agent.gateway.reviews.reconcile(lost.receipt, committed=committed, by="me")
        *_, answer = events = read_trace(youju("log", "--export").out).events
        assert sum(isinstance(event, ToolResult) for event in events) == 2
        assert (answer.call.name, answer.is_error) == ("pay", not committed)


def test_an_export_holds_what_the_rules_need_from_other_scopes_and_no_more(youju, config_dir):
    with closing(Agent(config_dir)) as agent:
        agent.call("pay", key="k1", amount=1, scope="old")
        agent.gateway.reviews.decide(agent.call("refund", order=1, scope="old").approval, approve=True, by="me")
        agent.call("pay", "unrelated", key="k2", amount=2, scope="old")
        agent.call("pay", "unrelated", key="k1", amount=1, scope="new", principal="other")
        agent.call("refund", order=1, scope="new")
    with closing(Agent(config_dir, "mode: observe")) as agent:
        agent.call("pay", key="k1", amount=9, scope="new")
    export = youju("log", "--export").out
    scope, entries = read_export(json.loads(export))
    refund, pay = (at for at, entry in enumerate(entries) if (entry.scope, entry.kind) == (scope, "call"))
    assert standing_approval(entries[refund], entries[:refund]).state == "approved"
    assert retry_objection(entries[pay], entries[:pay]).rule == "already_committed"
    assert "unrelated" not in export
    assert outline(export) == ["refund", "done", "pay", "done"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"youju_ledger": 1', '"youju_ledger": 2', "Upgrade"),
        ('"kind": "call"', '"kind": 7', r"entries\.0\.kind"),
        ('"expires"', '"expired"', r"entries\.1\.data\.expires"),
        ('"entries"', '"rows"', "damaged at entries"),
    ],
)
def test_a_changed_export_says_what_is_wrong(youju, agent, old, new, message):
    agent.call("refund", order=1)
    with pytest.raises(InputError, match=message):
        read_trace(youju("log", "--export").out.replace(old, new))
