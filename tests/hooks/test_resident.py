"""The hook command and its resident, as real processes."""

import ast
import json
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

import youju as package
from youju.gateway.core import Gateway
from youju.hooks import client
from youju.hooks.resident import starting
from youju.hooks.resident.surroundings import BusyError, Surroundings

# The entry point, which also says on stderr whether it had to import anything from outside the standard library.
ENTRY = """
import atexit, sys
before = set(sys.modules)
outside = lambda: {name.partition(".")[0] for name in sys.modules.keys() - before} - sys.stdlib_module_names
atexit.register(lambda: print("thin" if outside() == {"youju"} else "in place", file=sys.stderr))
from youju.cli import main
main()
"""
ONLY_READ = "hooks: {tool_audit: {whitelist: [{name: Read}]}}"
GBK = {"PYTHONIOENCODING": "gbk", "PYTHONUTF8": "0", "LC_ALL": "C"}


def before_tool(tool, **arguments):
    event = {"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": tool, "tool_input": arguments}
    return json.dumps(event, ensure_ascii=False).encode()


def after_tests(folder):
    output = {"stdout": "===== 3 passed in 0.10s =====\n", "stderr": "", "interrupted": False}
    call = {"tool_name": "Bash", "tool_input": {"command": "pytest"}, "tool_response": output, "tool_use_id": "t"}
    return json.dumps({"hook_event_name": "PostToolUse", "session_id": "s", "cwd": str(folder), **call}).encode()


def decision(text):
    return json.loads(text)["hookSpecificOutput"]["permissionDecision"] if text else None


def until(condition):
    deadline = time.monotonic() + 30
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


class Setup:
    """A config dir with a path longer than a socket's may be, and a copy of Youju that a test may change."""

    def __init__(self, folder):
        self.config_dir = folder / ("配置 " + "x" * 100)
        self.config_dir.mkdir()
        self.package = shutil.copytree(Path(package.__file__).parent, folder / "src" / "youju")
        self.environment = os.environ | {"PYTHONPATH": str(folder / "src"), "YOUJU_RESIDENT_IDLE": "120"}
        self.configure(ONLY_READ)

    def configure(self, text):
        (self.config_dir / "config.yaml").write_text(text, encoding="utf-8")

    def call(self, event, words=None, cwd=None, **variables):
        """The answer, and who gave it."""
        words = words or ["hook", "claude-code", "--config-dir", self.config_dir]
        command, environment = [sys.executable, "-c", ENTRY, *words], self.environment | variables
        done = subprocess.run(command, input=event, env=environment, cwd=cwd, capture_output=True, timeout=90)
        assert done.returncode == 0
        return done.stdout.decode(), done.stderr.decode().splitlines()[-1]

    def resident(self):
        return psutil.Process(until(lambda: client.running(str(self.config_dir))))

    def residents(self):
        every = psutil.process_iter(["cmdline"])
        wanted = ["youju.hooks.resident", str(self.config_dir)]
        return [process for process in every if (process.info["cmdline"] or [])[-2:] == wanted]

    def end(self):
        for process in self.residents():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        until(lambda: not self.residents())

    def recorded_checks(self):
        if not (path := self.config_dir / "youju.db").exists():
            return 0
        with closing(sqlite3.connect(path)) as database:
            return database.execute("SELECT count(*) FROM entries WHERE kind = 'check'").fetchone()[0]


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    setup = Setup(tmp_path_factory.mktemp("resident"))
    yield setup
    setup.end()


@pytest.fixture
def warm(shared, monkeypatch):
    shared.configure(ONLY_READ)
    if not client.running(str(shared.config_dir)):
        shared.end()
        shutil.rmtree(starting.marker_file(str(shared.config_dir)).parent, ignore_errors=True)
        with monkeypatch.context() as patched:
            for name in ("PYTHONPATH", "YOUJU_RESIDENT_IDLE"):
                patched.setenv(name, shared.environment[name])
            starting.start(str(shared.config_dir))
        shared.resident()
    return shared


def test_racing_hooks_answer_by_themselves_and_start_one_resident(shared):
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(shared.call, [before_tool("Write")] * 2))
    assert [decision(text) for text, _ in answers] == ["deny", "deny"]
    assert "in place" in [by for _, by in answers]
    assert shared.resident() in shared.residents()
    assert len([process for process in shared.residents() if process.parent() not in shared.residents()]) == 1


def test_the_client_is_of_the_standard_library_wherever_the_option_stands(warm):
    for words in (["--config-dir", warm.config_dir, "hook", "claude-code"], None):
        assert warm.call(before_tool("Read"), words) == ("", "thin")
    words = ["hook", f"--config-dir={warm.config_dir.name}", "claude-code"]
    text, by = warm.call(before_tool("写入😀"), words, cwd=warm.config_dir.parent, PYTHONIOENCODING="gbk")
    assert (decision(text), by) == ("deny", "thin")
    assert "写入" in json.dumps(json.loads(text), ensure_ascii=False)


def test_a_rules_file_and_the_callers_variables_count_at_once(warm):
    warm.configure("hooks: {tool_audit: {rules_file: rules.yaml}}")
    rules = warm.config_dir / "rules.yaml"
    for allowed, variable, expected in [("Read", "", "deny"), ("Grep", "", None), ("${T}", "Grep", None)]:
        rules.write_text(f"whitelist: [{{name: '{allowed}'}}]")
        os.utime(rules, (0, 0))
        text, by = warm.call(before_tool("Grep"), T=variable)
        assert (decision(text), by) == (expected, "thin")
    assert decision(warm.call(before_tool("Grep"), T="Read")[0]) == "deny"


def test_a_bad_config_asks(warm):
    warm.configure("hooks: [")
    text, _ = warm.call(before_tool("Read"), **GBK)
    assert decision(text) == "ask"


@pytest.mark.parametrize("event", [b"", b"not json", b"[]", b"\xff\xfe\x00"])
def test_what_is_no_event_blocks_nothing(warm, event):
    text, _ = warm.call(event)
    assert json.loads(text or "{}").keys() <= {"systemMessage"}


@pytest.mark.parametrize(
    "words",
    [
        "hook",
        "hook claude",
        "hook claude-code --x",
        "--x hook claude-code",
        "hook claude-code --config-dir",
        "--config-dir hook claude-code",
    ],
)
def test_a_mistaken_command_asks_or_warns(youju, words):
    asked = youju(*words.split(), stdin=before_tool("Read"))
    warned = youju(*words.split(), stdin='{"hook_event_name": "Stop"}')
    assert (asked.status, decision(asked.out)) == (0, "ask")
    assert (warned.status, list(json.loads(warned.out))) == (0, ["systemMessage"])


def test_help_and_other_verbs_are_not_hook_calls(youju):
    assert "Usage: youju hook" in youju("hook", "--help").out
    assert youju("audit", "hook", "--no-such-flag").status == 2


def test_only_the_user_can_reach_the_resident(warm):
    address = client.read_address(str(warm.config_dir))
    with socket.create_connection((client.HOST, address.port), timeout=30) as connection:
        connection.sendall(b"0" * len(address.client_secret))
        assert connection.recv(100) == b""
    if sys.platform != "win32":
        assert Path(client.address_file(str(warm.config_dir))).stat().st_mode & 0o077 == 0


def test_a_stranger_on_the_port_is_told_nothing(tmp_path):
    with socket.create_server((client.HOST, 0)) as listener, ThreadPoolExecutor() as pool:
        address = client.Address(f"{listener.getsockname()[1]} 1 ours theirs")
        asked = pool.submit(client.ask, str(tmp_path), address, b"private")
        with listener.accept()[0] as connection:
            connection.sendall(b"guess!")
            assert asked.result() is None
            assert (connection.recv(100), connection.recv(100)) == (b"ours", b"")


def test_an_answer_lost_after_a_write_is_not_worked_out_again(tmp_path):
    with socket.create_server((client.HOST, 0)) as listener, ThreadPoolExecutor() as pool:
        address = client.Address(f"{listener.getsockname()[1]} 1 ours theirs")
        asked = pool.submit(client.ask, str(tmp_path), address, b"{}")
        with listener.accept()[0] as connection:
            client.read_exactly(connection, 4)
            connection.sendall(b"theirs")
            client.receive(connection)
            client.send(connection, (client.MAY_I_WRITE,))
            assert client.receive(connection) == (client.YES,)
        with pytest.raises(client.AnswerLostError):
            asked.result()


def test_a_waiting_call_holds_up_no_other_and_an_abandoned_one_records_nothing(warm, tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    event, folder = after_tests(tmp_path), str(tmp_path)
    assert warm.call(event) == ("", "thin")
    recorded = warm.recorded_checks()
    ask_install = [sys.executable, "-c", "from youju.hooks.client import install; print(ascii(install()))"]
    install = ast.literal_eval(subprocess.check_output(ask_install, env=warm.environment, text=True))
    address = client.read_address(str(warm.config_dir))

    def connected(event):
        connection = socket.create_connection((client.HOST, address.port), timeout=30)
        connection.sendall(address.client_secret)
        client.read_exactly(connection, len(address.resident_secret))
        client.send(connection, (client.EVENT, install, warm.environment, folder, event))
        return connection

    with connected(event) as waiting:
        assert client.receive(waiting) == (client.MAY_I_WRITE,)
        with connected(before_tool("Read")) as other:
            assert client.receive(other) == (client.ANSWER, "")
        waiting.shutdown(socket.SHUT_WR)
        while waiting.recv(1000):
            pass
    assert warm.recorded_checks() == recorded == 1


def test_doctor_says_whether_it_runs(warm, config_dir):
    from youju.hooks.resident.health import examine_resident

    assert examine_resident(Gateway(warm.config_dir)).message == f"running as process {warm.resident().pid}"
    assert examine_resident(Gateway(config_dir)).message.startswith("not running")
    marker = starting.marker_file(str(config_dir))
    marker.parent.mkdir(parents=True)
    marker.touch()
    os.utime(marker, (0, 0))
    assert examine_resident(Gateway(config_dir)).level == "warning"


@pytest.mark.parametrize("mishap", ["new version", "hung"])
def test_a_resident_that_cannot_serve_is_replaced(warm, mishap):
    old = warm.resident()
    if mishap == "hung":
        old.suspend()
    else:
        os.utime(warm.package / "__init__.py")
    text, by = warm.call(before_tool("Write"))
    assert (decision(text), by) == ("deny", "in place")
    assert warm.resident() != old
    if mishap == "hung":
        old.resume()
    until(lambda: old not in warm.residents())


def test_a_dead_resident_is_forgotten(warm):
    warm.end()
    text, by = warm.call(before_tool("Write"), YOUJU_RESIDENT_IDLE="0")
    assert (decision(text), by) == ("deny", "in place")
    assert client.read_address(str(warm.config_dir)) is None


def test_resident_false_ends_it_and_starts_no_other(warm):
    warm.configure("hooks: {resident: false}")
    assert warm.call(before_tool("Read")) == ("", "in place")
    assert not starting.marker_file(str(warm.config_dir)).exists()
    until(lambda: not warm.residents())


def test_it_exits_when_its_config_dir_is_gone(warm):
    shutil.rmtree(warm.config_dir, ignore_errors=True)
    until(lambda: not warm.residents())
    warm.config_dir.mkdir(exist_ok=True)


def test_it_exits_when_idle(shared):
    shared.end()
    folder = starting.marker_file(str(shared.config_dir)).parent
    folder.mkdir(parents=True, exist_ok=True)
    command = [sys.executable, "-m", "youju.hooks.resident", shared.config_dir]
    subprocess.run(command, env=shared.environment | {"YOUJU_RESIDENT_IDLE": "0.1"}, check=True, timeout=60)
    assert not (folder / "address-v1").exists()


def test_a_call_sees_its_own_surroundings_or_is_declined(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OF_AN_EARLIER_CALL", "1")
    mine = {name: value for name, value in os.environ.items() if name != "OF_AN_EARLIER_CALL"}
    surroundings = Surroundings()
    with surroundings.of(mine, str(tmp_path)), surroundings.of(mine, str(tmp_path)):
        assert (dict(os.environ), Path.cwd()) == (mine, tmp_path)
        with pytest.raises(BusyError), surroundings.of(mine, str(tmp_path.parent)):
            pass
    assert Path.cwd() != tmp_path
