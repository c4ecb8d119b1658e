"""Real proxies in front of a real bank, killed, raced and starved: no record is lost, and nobody is paid twice."""

import itertools
import json
import os
import queue
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing

import pytest
from proxy import bank as bank_program

from youju.gateway.core import Gateway

PAYMENT = {"to": "bob", "amount": 5, "request_id": "k1"}
RECONCILED = {"idempotency_key": "request_id", "reconcile": {"tool": "get_transfer", "settle": 0}}
PATIENCE = 90


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


class Proxy:
    """`youju proxy`, spoken to line by line, so that a test can act between a request and its answer."""

    def __init__(self, config_dir):
        command = [sys.executable, "-m", "youju", "--config-dir", config_dir, "proxy"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._ids, self._lines = itertools.count(), queue.Queue()
        self._reader = threading.Thread(target=lambda: [*map(self._lines.put, self.process.stdout)], daemon=True)
        self._reader.start()

    def greet(self):
        about = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
        self.send(id=next(self._ids), method="initialize", params=about)
        self.result()
        self.send(method="notifications/initialized")
        return self

    def send(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def result(self):
        while "id" not in (message := json.loads(self._lines.get(timeout=PATIENCE))):
            pass
        return message["result"]

    def begin(self, tool, arguments):
        self.send(id=next(self._ids), method="tools/call", params={"name": tool, "arguments": arguments})

    def text(self):
        return "\n".join(block["text"] for block in self.result()["content"])

    def call(self, tool, **arguments):
        self.begin(tool, arguments)
        return self.text()

    def pay(self, **changes):
        return self.call("transfer", **PAYMENT | changes)

    def close(self):
        self.process.stdin.close()
        try:
            self.process.wait(PATIENCE)
        finally:
            self.process.kill()
            self._reader.join(PATIENCE)
            self.process.stdout.close()


class World:
    def __init__(self, folder, stack, *, rule=RECONCILED, timeout=PATIENCE):
        self.folder, self._stack = folder, stack
        upstream = {"command": sys.executable, "args": ["-I", bank_program.__file__, str(folder)], "timeout": timeout}
        config = {
            "upstreams": {"bank": upstream},
            "tool_audit": {"whitelist": [{"name": "transfer", **rule}, {"name": "echo"}]},
            "approvals": {"wait": 0},
        }
        (folder / "config.yaml").write_text(json.dumps(config))
        self.gateway = stack.enter_context(closing(Gateway(folder)))

    def start(self):
        return self._stack.enter_context(closing(Proxy(self.folder)))

    def next_transfer(self, fault):
        (self.folder / "fault").write_text(fault)

    def payments(self, key="k1"):
        return [row for row in bank_program.rows(self.folder / "payments.jsonl") if row["request_id"] == key]

    def calls(self, tool):
        return [row for row in bank_program.rows(self.folder / "calls.jsonl") if row["tool"] == tool]

    def results(self, tool):
        with self.gateway.ledger.reading() as book:
            return [entry for entry in book.where() if (entry.kind, entry.tool) == ("result", tool)]


@pytest.fixture
def world(tmp_path):
    with ExitStack() as stack:
        yield lambda **settings: World(tmp_path, stack, **settings)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """One proxy meets every fault of its upstream in turn, and must outlive them all."""
    with ExitStack() as stack:
        world = World(tmp_path_factory.mktemp("bank"), stack)
        yield world, world.start().greet()


def test_a_proxy_killed_in_mid_write_loses_nothing_and_repeats_nothing(world):
    world = world()
    first = world.start().greet()
    acknowledged = [first.call("echo", text=f"line {number}") for number in range(5)]
    unpaid = PAYMENT | {"to": "eve", "request_id": "k0"}
    world.next_transfer("hang")
    first.begin("transfer", unpaid)
    until(lambda: not (world.folder / "fault").exists())
    world.next_transfer("pay, hang")
    first.begin("transfer", PAYMENT)
    until(world.payments)
    first.process.kill()
    first.process.wait()

    assert [entry.data["text"] for entry in world.results("echo")] == acknowledged
    assert len(world.gateway.reviews.unknown()) == 2
    second = world.start().greet()
    assert "already_committed" in second.pay()
    assert "has not run this call" in second.pay(request_id="k2")
    # No record is no proof here: the second proxy cannot know that the first is dead.
    assert "may still be on its way" in second.pay(**unpaid)
    assert len(world.calls("transfer")) == 2
    [attempt] = world.gateway.reviews.unknown()
    world.gateway.reviews.reconcile(attempt.call.receipt, committed=False, by="ann")
    assert '"done"' in second.pay(**unpaid)
    assert (len(world.payments()), len(world.payments("k0")), world.payments("k2")) == (1, 1, [])


def test_an_upstream_killed_in_mid_write_is_restarted_and_asked(shared):
    world, proxy = shared
    world.next_transfer("pay, hang")
    proxy.begin("transfer", PAYMENT)
    until(world.payments)
    os.kill(world.calls("transfer")[-1]["pid"], getattr(signal, "SIGKILL", signal.SIGTERM))
    assert "UNKNOWN" in proxy.text()
    assert world.results("transfer")[-1].status == "unknown"
    until(lambda: proxy.call("echo", text="up") == "up")
    (world.folder / "closed").touch()
    assert "retry_before_reconciliation" in proxy.pay()
    (world.folder / "closed").unlink()
    assert "already_committed" in proxy.pay()
    assert len(world.payments()) == 1


@pytest.mark.parametrize(
    ("fault", "first", "retry"),
    [
        ("die", "UNKNOWN", '"done"'),
        ("pay, die", "UNKNOWN", "already_committed"),
        ("pay, flood", "UNKNOWN", "already_committed"),
        ("pay, junk", '"done"', "already_committed"),
        ("refuse", "Insufficient funds", '"done"'),
    ],
)
def test_whatever_the_upstream_does_the_payment_is_made_once(shared, fault, first, retry):
    world, proxy = shared
    world.next_transfer(fault)
    told = proxy.pay(to=fault, request_id=fault)
    assert first in told
    assert len(told) < 1000
    until(lambda: proxy.call("echo", text=f"up after {fault}").startswith("up"))
    assert retry in proxy.pay(to=fault, request_id=fault)
    assert len(world.payments(fault)) == 1


def test_a_blocked_call_never_reaches_the_upstream(shared):
    world, proxy = shared
    before = world.calls("transfer")
    assert "blocked" in proxy.call("close_account")
    assert "request_id is missing" in proxy.call("transfer", to="bob")
    assert (world.calls("close_account"), world.calls("transfer")) == ([], before)


def test_nothing_is_sent_while_the_ledger_cannot_be_written(shared):
    world, proxy = shared
    proxy.call("echo", text="the ledger exists")
    with closing(sqlite3.connect(world.gateway.ledger.database.path, isolation_level=None)) as database:

        def fail(condition):
            database.execute("DROP TRIGGER IF EXISTS full")
            database.execute(
                f"CREATE TRIGGER full BEFORE INSERT ON entries WHEN {condition} "
                "BEGIN SELECT RAISE(ABORT, 'the disk is full'); END"
            )

        fail("1")
        assert "the disk is full" in proxy.pay(to="ann", request_id="full")
        assert world.payments("full") == []
        fail("NEW.kind = 'result'")
        assert "its result could not be recorded" in proxy.pay(to="ann", request_id="full")
        database.execute("DROP TRIGGER full")
    assert "already_committed" in proxy.pay(to="ann", request_id="full")
    assert len(world.payments("full")) == 1


def test_a_write_that_hangs_is_unknown_and_holds_up_nothing(world):
    world = world(timeout=3)
    proxy = world.start().greet()
    world.next_transfer("pay, hang")
    proxy.begin("transfer", PAYMENT)
    until(world.payments)
    proxy.begin("echo", {"text": "meanwhile"})
    unknown, echoed = sorted([proxy.text(), proxy.text()])
    assert ("UNKNOWN" in unknown, echoed) == (True, "meanwhile")
    assert "already_committed" in proxy.pay()
    assert len(world.calls("transfer")) == 1


def test_two_proxies_racing_for_one_approval_pay_once(world):
    # Not marked as a write, or the retry rule would stop the second call whatever became of the approval.
    world = world(rule={"approval": "required"})
    proxies = [each.greet() for each in (world.start(), world.start())]
    for key in map(str, range(10)):
        payment = PAYMENT | {"request_id": key}
        assert "has not run this call" in proxies[0].pay(**payment)
        world.gateway.reviews.decide(world.gateway.reviews.waiting()[-1].request.receipt, approve=True, by="ann")
        for proxy in proxies:
            proxy.begin("transfer", payment)
        assert sorted('"done"' in proxy.text() for proxy in proxies) == [False, True]
        assert len(world.payments(key)) == 1
