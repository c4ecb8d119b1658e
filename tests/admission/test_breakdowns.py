"""Nothing that goes wrong is raised: `enforce` blocks and says why, and `observe` changes nothing."""

from datetime import date
from decimal import Decimal

import pytest

from youju.gateway.guards.base import Reply
from youju.gateway.guards.policy import PolicyGuard


def nested(depth):
    value = {}
    for _ in range(depth):
        value = {"a": value}
    return value


def circular():
    value = {}
    value["a"] = [value]
    return value


ODD = {
    "deep": (nested(50), True),
    "half an emoji": ({"\ud83d": "\ud83d\0"}, False),
    "not a number": ({"a": float("nan"), "b": float("inf")}, True),
    "Python's own": ({"a": (date(2024, 1, 1), Decimal(1), b"x")}, True),
    "none": (None, True),
    "too deep": (nested(900), False),
    "far too deep": (nested(20_000), False),
    "circular": (circular(), False),
    "a list": ([1, 2], False),
    "a text": ('{"a": 1}', False),
}


@pytest.mark.parametrize("name", ODD)
@pytest.mark.parametrize("mode", ["enforce", "observe"])
def test_odd_arguments_are_decided_and_recorded(desks, name, mode):
    desk, (arguments, is_fine) = desks(mode=mode), ODD[name]
    admission = desk.checkpoint.before("mail", arguments)
    assert admission.rule == (None if is_fine else "not_json")
    assert admission.allowed == (is_fine or mode == "observe")
    assert [entry.kind for entry in desk.entries()] == ["call", "decision"]


@pytest.mark.parametrize("structured", [nested(20_000), circular()], ids=["deep", "circular"])
def test_a_result_that_cannot_be_read_is_withheld_and_its_write_not_repeated(desk, structured):
    assert desk.checkpoint.after(desk.ask("mail"), Reply(structured=structured)).withheld
    assert not desk.ask("mail").allowed


def crash(*_):
    raise RuntimeError("boom")


@pytest.mark.parametrize("method", ["before", "sent"])
def test_a_guard_that_crashes_blocks_and_leaves_no_unknown_write(desk, monkeypatch, method):
    with monkeypatch.context() as patch:
        patch.setattr(PolicyGuard, method, crash)
        admission = desk.ask("mail")
    assert (admission.allowed, admission.rule, "boom" in admission.message) == (False, "guard_failed", True)
    assert desk.ask("mail").allowed


@pytest.mark.parametrize("method", ["told", "before", "sent", "after"])
def test_a_crash_changes_nothing_that_is_only_observed(desks, monkeypatch, method):
    desk, reply = desks(mode="observe"), Reply(texts=("done",))
    monkeypatch.setattr(PolicyGuard, method, crash)
    desk.checkpoint.told("Mail Li.")
    admission = desk.ask("mail")
    assert desk.checkpoint.after(admission, reply) is reply
    assert desk.reviews.attempt(admission.receipt).outcome == "committed"


@pytest.mark.parametrize("mode", ["enforce", "observe"])
def test_a_ledger_that_cannot_be_written(desks, mode):
    desk = desks(mode=mode, store={"url": "sqlite:///config.yaml/youju.db"})
    desk.checkpoint.told("Mail Li.")
    admission = desk.ask("mail")
    assert (admission.allowed, admission.rule) == (mode == "observe", "not_recorded")
    assert "youju.db" in admission.message
