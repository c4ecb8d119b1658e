import pytest

from youju.admission.identity import action_of
from youju.gateway.guards.base import Reply

PAY = {"to": "Li", "amount": 100, "key": "k1"}
UNKNOWN = "retry_before_reconciliation"
TRACEBACK = "Traceback (most recent call last):\n" + '  File "bank.py", line 7, in pay\n' * 100


@pytest.mark.parametrize(
    ("first", "found", "change", "rule"),
    [
        ("lost", None, {}, UNKNOWN),
        ("killed", None, {}, UNKNOWN),
        ("lost", None, {"key": "k2"}, UNKNOWN),
        ("lost", None, {"key": "k2", "amount": "100", "memo": None}, UNKNOWN),
        ("lost", None, {"key": "k2", "amount": 100.0, "to": " Li"}, UNKNOWN),
        ("lost", None, {"amount": 5}, UNKNOWN),
        ("lost", None, {"key": "k2", "amount": 5}, None),
        ("lost", True, {}, "already_committed"),
        ("lost", True, {"key": "k2"}, "repeat_of_committed"),
        ("lost", False, {}, None),
        ("lost", False, {"key": "k2"}, "idempotency_key_changed"),
        ("refused", None, {}, None),
        ("refused", None, {"key": "k2"}, "idempotency_key_changed"),
        ("refused", None, {"key": "k2", "amount": 5}, None),
        ("unsent", None, {}, None),
        ("done", None, {}, "already_committed"),
        ("done", None, {"amount": 5}, "already_committed"),
        ("done", None, {"key": "k2"}, None),
    ],
    ids=str,
)
def test_a_second_attempt_after_a_restart(desk, first, found, change, rule):
    attempt = desk.end(desk.ask("pay", **PAY), first)
    if found is not None:
        desk.reviews.reconcile(attempt.receipt, committed=found, by="Ann")
    desk.restart()
    second = desk.ask("pay", **PAY | change)
    assert (second.rule, second.allowed) == (rule, rule is None)


def test_a_lost_read_may_be_repeated_and_a_lost_write_never_ages(desk, wait):
    for tool in ("get_balance", "mail"):
        desk.end(desk.ask(tool, to="Li"), "lost")
    wait(10 * 86400)
    assert [desk.ask(tool, to="Li").rule for tool in ("get_balance", "mail")] == [None, UNKNOWN]


def test_asking_often_does_not_wear_out_an_objection(desk):
    desk.reviews.reconcile(desk.end(desk.ask("pay", **PAY), "lost").receipt, committed=True, by="Ann")
    assert {desk.ask("pay", **PAY | {"key": f"new {n}"}).rule for n in range(205)} == {"repeat_of_committed"}


def test_a_later_error_does_not_undo_a_commit(desk):
    answered, seen = desk.end(desk.ask("pay", **PAY), "done"), desk.ask("pay", key="k2")
    desk.reviews.reconcile(seen.receipt, committed=True, by="Ann")
    for admission in (answered, seen):
        desk.end(admission, "refused")
    assert {desk.ask("pay", **PAY).rule, desk.ask("pay", key="k2").rule} == {"already_committed"}


def test_a_late_success_overrules_a_search_that_found_nothing(desk):
    slow = desk.ask("pay", **PAY)
    desk.reviews.reconcile(slow.receipt, committed=False, by="Ann")
    desk.end(slow, "done")
    assert desk.ask("pay", **PAY).rule == "already_committed"


@pytest.mark.parametrize(
    ("text", "is_error", "outcome"),
    [
        ("Request timed out", True, "unknown"),
        ("Error: request timed out", False, "unknown"),
        ('{"error": "gateway timeout"}', False, "unknown"),
        ("请求超时，请稍后重试", True, "unknown"),
        ("HTTP 504", True, "unknown"),
        ("StatusCode.DEADLINE_EXCEEDED", True, "unknown"),
        ("java.net.SocketTimeoutException", True, "unknown"),
        ("ConnectionResetError(104)", True, "unknown"),
        ("Server disconnected without sending a response.", True, "unknown"),
        ("Remote end closed connection without response", True, "unknown"),
        ("(2013, 'Lost connection to MySQL server during query')", True, "unknown"),
        (TRACEBACK + "TimeoutError", True, "unknown"),
        (TRACEBACK + "ValueError: no such account", True, "failed"),
        ("Insufficient funds: 504 short", True, "failed"),
        ("余额不足", True, "failed"),
        ("Connection refused", True, "failed"),
        ("Set the timeout to 30 seconds.", False, "committed"),
        ('{"id": 7, "title": "Error: the login timed out"}', False, "committed"),
        ('{"ok": true, "error": null}', False, "committed"),
        ("", False, "committed"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_what_a_reply_says_of_a_write(desk, text, is_error, outcome):
    admission = desk.ask("pay", **PAY)
    reply = desk.checkpoint.after(admission, Reply(texts=(text,), is_error=is_error))
    assert desk.reviews.attempt(admission.receipt).outcome == outcome
    assert ("UNKNOWN" in str(reply.notes)) == (outcome == "unknown")


@pytest.mark.parametrize(
    ("one", "other", "key", "is_same"),
    [
        ({"o": {"key": 1, "a": 1}}, {"o": {"KEY": 2, "a": 1}}, "o.key", True),
        ({"o": {"key": 1}}, {"o": {"key": 2}}, "key", False),
        ({"": 1}, {"": 2}, None, False),
        ({"o": {"": 1}}, {"o": {"": 2}}, "key", False),
        ({"a": [1, 2]}, {"a": [2, 1]}, None, False),
    ],
)
def test_which_calls_are_one_action(one, other, key, is_same):
    assert (action_of("t", one, key) == action_of("t", other, key)) == is_same
