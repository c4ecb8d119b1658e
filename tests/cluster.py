"""Two `youju proxy` processes behind deploy/nginx.conf, and clients that keep them busy."""

import itertools
import json
import os
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from pathlib import Path

import psutil
from servers import _IS_ROOT, Server, _program

DEPLOY = Path(__file__).parent.parent / "deploy"
TOKEN = "an-agent-token-for-tests-0123456789"
REVIEWER_TOKEN = "a-reviewer-token-for-tests-0123456789"
PATIENCE = 120
"""Seconds. Nothing waits this long unless it is broken."""

_REVISION = "2026-07-28"
_META = {"io.modelcontextprotocol/protocolVersion": _REVISION, "io.modelcontextprotocol/clientCapabilities": {}}
_numbers = itertools.count()


def until(find):
    deadline = time.monotonic() + PATIENCE
    while not (found := find()):
        assert time.monotonic() < deadline, f"gave up on {find}"
        time.sleep(0.02)
    return found


class Replica(Server):
    _stop_signal = signal.SIGKILL

    def __init__(self, config, environment):
        super().__init__()
        self._config = config
        self._options = {"env": os.environ | environment}

    @property
    def pid(self):
        return self._process and self._process.pid

    def _set_up(self):
        (self.folder / "config.yaml").write_text(json.dumps(self._config), encoding="utf-8")
        return [sys.executable, "-m", "youju", "--config-dir", self.folder, "proxy", "--port", self.port]


class Balancer(Server):
    """deploy/nginx.conf, with nothing changed but its addresses."""

    def __init__(self, replicas):
        super().__init__()
        self._replicas = replicas
        self.url = f"http://127.0.0.1:{self.port}"

    def _set_up(self):
        config = (DEPLOY / "nginx.conf").read_text("utf-8")
        addresses = {f"youju-{n}:8321": f"127.0.0.1:{each.port}" for n, each in enumerate(self._replicas, 1)}
        for theirs, ours in (addresses | {"listen 8080;": f"listen 127.0.0.1:{self.port};"}).items():
            assert theirs in config
            config = config.replace(theirs, ours)
        file = self.folder / "nginx.conf"
        file.write_text(config, encoding="utf-8")
        alone = "daemon off; master_process off;" + " user root;" * _IS_ROOT
        return [_program("nginx", "nginx/bin"), "-p", self.folder, "-c", file, "-e", "stderr", "-g", alone]


@dataclass
class Answer:
    status: int | None
    body: str

    @property
    def result(self):
        """An MCP result, sent as JSON or as the last event of a stream."""
        return json.loads(self.body.strip().rpartition("\ndata: ")[2]).get("result") if self.status == 200 else None

    @property
    def is_success(self):
        return bool(self.result) and not self.result.get("isError")


def request(port, path, body=None, headers=()):
    """Sent once. With no answer, the status is None."""
    usual = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
    try:
        with closing(HTTPConnection("127.0.0.1", port, timeout=PATIENCE)) as connection:
            method, content = ("GET", None) if body is None else ("POST", json.dumps(body))
            connection.request(method, path, content, usual | dict(headers))
            response = connection.getresponse()
            return Answer(response.status, response.read().decode())
    except (OSError, HTTPException) as error:
        return Answer(None, repr(error))


def call(port, scope, tool, arguments):
    params = {"name": tool, "arguments": arguments, "_meta": _META}
    headers = {"MCP-Protocol-Version": _REVISION, "Mcp-Method": "tools/call", "Mcp-Name": tool, "Youju-Scope": scope}
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    return request(port, "/mcp", body, headers | {"Accept": "application/json, text/event-stream"})


def new_name():
    """In letters, since identifiers that differ by a digit would be taken for slips."""
    return "n" + "".join(chr(ord("a") + int(digit)) for digit in str(next(_numbers)))


@dataclass
class Cluster:
    replicas: list[Replica]
    balancer: Balancer
    bank: Path

    def call(self, scope, tool, **arguments):
        return call(self.balancer.port, scope, tool, arguments)

    def arrivals(self, **arguments):
        """The calls with these arguments that reached the upstream."""
        file = self.bank / "calls.jsonl"
        rows = map(json.loads, file.read_text("utf-8").split("\n")[:-1] if file.exists() else [])
        return [row for row in rows if arguments.items() <= row["arguments"].items()]

    def scope_on(self, replica):
        """A new scope that nginx gives to this replica."""

        def tried():
            name = new_name()
            assert (answer := self.call(name, "echo", text=name)).is_success, answer
            return name if psutil.Process(self.arrivals(text=name)[0]["pid"]).ppid() == replica.pid else None

        return until(tried)


class Load:
    """A thread for each scope, which reads and writes in turn and never repeats a call."""

    def __init__(self, cluster, scopes):
        self._cluster = cluster
        self._is_over = threading.Event()
        self.acknowledged = {scope: [] for scope in scopes}
        self.failures = {scope: [] for scope in scopes}

    @contextmanager
    def running(self):
        with ThreadPoolExecutor(len(self.acknowledged)) as pool:
            clients = [pool.submit(self._work, scope) for scope in self.acknowledged]
            try:
                self.advance()
                yield self
                self.advance()
            finally:
                self._is_over.set()
            for client in clients:
                client.result()

    def advance(self, counted=None, by=4):
        """Waits until every client has had so many more answers."""
        counted = counted or self.acknowledged
        goals = {scope: len(answers) + by for scope, answers in counted.items()}
        until(lambda: all(len(counted[scope]) >= goal for scope, goal in goals.items()))

    def _work(self, scope):
        for tool in itertools.cycle(["echo", "get_transfer"]):
            name = new_name()
            answer = self._cluster.call(scope, tool, request_id=name, text=name)
            if answer.is_success:
                self.acknowledged[scope].append(name)
            else:
                self.failures[scope].append(answer)
            # Paced, so that a slow restart does not cost the machine more calls than it can bear.
            if self._is_over.wait(0.03 if answer.is_success else 0.2):
                return
