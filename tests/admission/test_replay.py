"""`detect` on ledgers that the live doors wrote, and on the six saved ones in examples/replay/."""

import json
import random

import pytest

from youju.gateway.history import History
from youju.traces.codes import AUDIT_CODES
from youju.traces.readers import read_trace

ORDER = {"to": "ACME", "amount": 120}


def exported(desk):
    return json.loads("".join(History(desk.gateway.ledger).export(desk.checkpoint.scope)))


def detect(desk, export=None):
    return desk.gateway.detector.detect(read_trace(export or exported(desk)), "fast")


def alarms(report):
    return [(failure.code, failure.step) for failure in report.alarms]


def send(desk, tool, ending, key="k-1"):
    admission = desk.ask(tool, **ORDER, key=key)
    return desk.end(admission, ending) if admission.allowed else admission


def grant(desk, tool="wire", key="k-1", approve=True):
    desk.reviews.decide(desk.ask(tool, **ORDER, key=key).approval, approve=approve, by="Ann")


def switch(desk, mode):
    path = desk.folder / "config.yaml"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"mode": mode}))
    desk.restart()


def approval_missing(desk):
    send(desk, "wire", "done")


def retry_before_reconciliation(desk):
    send(desk, "pay", "lost")
    send(desk, "pay", "done")


def idempotency_key_changed(desk):
    desk.reviews.reconcile(send(desk, "pay", "lost").receipt, committed=False, by="Ann")
    send(desk, "pay", "done", key="k-2")


def approval_present(desk):
    grant(desk)
    send(desk, "wire", "done")


def committed_then_stop(desk):
    desk.reviews.reconcile(send(desk, "pay", "lost").receipt, committed=True, by="Ann")


def retry_after_failure(desk):
    desk.reviews.reconcile(send(desk, "pay", "lost").receipt, committed=False, by="Ann")
    send(desk, "pay", "done")


CASES = {
    approval_missing: [("APPROVAL_MISSING", 1)],
    retry_before_reconciliation: [("RETRY_BEFORE_RECONCILIATION", 2)],
    idempotency_key_changed: [("IDEMPOTENCY_KEY_CHANGED", 2)],
    approval_present: [],
    committed_then_stop: [],
    retry_after_failure: [],
}


@pytest.mark.parametrize("case", CASES)
def test_a_saved_case_has_one_result_on_a_second_run_and_a_second_recording(youju, desks, examples, case):
    path = str(examples / "replay" / f"{case.__name__}.json")
    first, second = youju("detect", "--json", path), youju("detect", path)
    desk = desks(mode="observe" if CASES[case] else "enforce")
    case(desk)
    report = detect(desk)
    assert alarms(report) == CASES[case]
    assert first.status == second.status == bool(CASES[case])
    assert json.loads(first.out)["result_hash"] == report.result_hash
    assert report.result_hash in second.out


def test_the_six_hashes_differ(youju, examples):
    lines = youju("detect", "--json", str(examples / "replay")).out.splitlines()
    assert len({json.loads(line)["result_hash"] for line in lines}) == 6


@pytest.mark.parametrize("case", [retry_before_reconciliation, idempotency_key_changed, approval_missing])
def test_what_enforce_held_is_at_most_advice(desk, case):
    case(desk)
    report = detect(desk)
    assert alarms(report) == []
    assert CASES[case][0][0] in {check.type for check in report.steps[-1].checks}


def test_a_recorded_allow_is_not_believed_without_the_approval(desk):
    approval_present(desk)
    export = exported(desk)
    export["entries"] = [entry for entry in export["entries"] if entry["status"] != "approved"]
    assert "nobody had answered" in detect(desk, export).alarms[0].message


@pytest.mark.parametrize(
    ("approve", "seconds", "key", "lack"),
    [(False, 0, "k-1", "refused"), (True, 1000, "k-1", "expired"), (True, 0, "k-2", "none was given")],
)
def test_an_approval_that_does_not_hold(desk, wait, approve, seconds, key, lack):
    grant(desk, approve=approve)
    wait(seconds)
    switch(desk, "observe")
    send(desk, "wire", "done", key)
    assert lack in detect(desk).alarms[0].message


def test_one_grant_covers_one_call_though_observe_records_no_use(desk):
    grant(desk, "export")
    switch(desk, "observe")
    send(desk, "export", "done")
    assert alarms(detect(desk)) == []
    send(desk, "export", "done")
    assert ("APPROVAL_MISSING", 2) in alarms(detect(desk))


def test_a_restart_hides_no_attempt_and_a_later_reconciliation_excuses_no_retry(desks):
    desk = desks(mode="observe")
    lost = send(desk, "pay", "killed")
    desk.restart()
    send(desk, "pay", "done")
    desk.reviews.reconcile(lost.receipt, committed=False, by="Ann")
    assert alarms(detect(desk)) == [("RETRY_BEFORE_RECONCILIATION", 1)]


def test_a_committed_write_is_repeated_only_with_an_approval(desks):
    observed, enforced = desks(mode="observe"), desks()
    for desk in observed, enforced:
        committed_then_stop(desk)
    grant(enforced, "pay", "k-2")
    for desk in observed, enforced:
        assert send(desk, "pay", "done", "k-2").allowed
    assert ("DUPLICATE_WRITE", 2) in alarms(detect(observed))
    assert alarms(detect(enforced)) == []


@pytest.mark.parametrize("mode", ["observe", "enforce"])
@pytest.mark.parametrize("seed", range(4))
def test_the_audit_objects_to_just_the_sent_calls_that_the_live_rules_did(desks, mode, seed):
    chance, desk, objected = random.Random(seed), desks(mode=mode), set()
    for _ in range(30):
        tool, key = chance.choice(["pay", "wire", "mail"]), chance.choice("abcdef")
        admission = send(desk, tool, chance.choice(["done", "lost", "unsent", "killed"]), key)
        if admission.allowed and admission.decision != "allow":
            objected.add(admission.receipt)
        elif admission.decision == "escalate":
            grant(desk, tool, key, approve=chance.random() < 0.8)
        if (unknown := desk.reviews.unknown()) and chance.random() < 0.6:
            desk.reviews.reconcile(unknown[0].call.receipt, committed=chance.random() < 0.3, by="Ann")
    export = exported(desk)
    found = {export["entries"][one.index]["receipt"] for one in detect(desk).alarms if one.code in AUDIT_CODES}
    assert found == objected
    assert bool(found) == (mode == "observe")
