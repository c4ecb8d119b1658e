"""The official MCP conformance suite, against a server of our own and against the proxy in front of it."""

import json
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from npm_programs import npm_program

SERVER = [sys.executable, str(Path(__file__).with_name("conformance_server.py"))]
SCENARIOS = 30


@pytest.fixture(scope="module")
def suite():
    return npm_program("conformance")


@contextmanager
def serving(command, log):
    """Runs a server, and gives the address that it prints."""
    with log.open("wb") as stream, subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=stream) as server:
        try:
            deadline = time.monotonic() + 60
            while not (address := re.search(rb"http://127\.0\.0\.1:\d+/mcp", log.read_bytes())):
                assert server.poll() is None, log.read_bytes()
                assert time.monotonic() < deadline, log.read_bytes()
                time.sleep(0.05)
            yield address[0].decode()
            server.terminate()
            server.wait(timeout=30)
        finally:
            server.kill()
    assert "Traceback" not in log.read_text(encoding="utf-8", errors="replace")


def assert_conforms(suite, url, folder):
    command = [*suite, "server", "--url", url, "--output-dir", folder / "checks"]
    run = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", timeout=240)
    scenarios = [json.loads(file.read_bytes()) for file in folder.glob("checks/*/checks.json")]
    faults = {
        check["id"]: check.get("errorMessage") or check.get("details")
        for checks in scenarios
        for check in checks
        if check["status"] not in ("SUCCESS", "INFO")
    }
    assert faults == {}
    passed = sum(any(check["status"] == "SUCCESS" for check in checks) for checks in scenarios)
    assert (run.returncode, passed) == (0, SCENARIOS), run.stdout + run.stderr


def test_the_server_conforms_by_itself(suite, tmp_path):
    with serving([*SERVER, "http"], tmp_path / "server.log") as url:
        assert_conforms(suite, url, tmp_path)


@pytest.mark.parametrize("upstream", ["stdio", "legacy-stdio"])
def test_the_proxy_conforms_in_front_of_it(suite, config_dir, tmp_path, upstream):
    command = [sys.executable, "-m", "youju", "proxy", "--port", "0", "--", *SERVER, upstream]
    with serving(command, tmp_path / "proxy.log") as url:
        assert_conforms(suite, url, tmp_path)
