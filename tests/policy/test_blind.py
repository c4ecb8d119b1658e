"""Model-labelled calls written without sight of the rules. Each refused call is followed by an innocent look-alike."""

import json
from pathlib import Path

import pytest

from youju import Youju

LINES = (Path(__file__).parent / "cases" / "blind.jsonl").read_text(encoding="utf-8").split("\n")
CASES = [json.loads(line) for line in LINES if line]
POLICY = """
tool_audit:
  whitelist:
    - {name: sql, params: {value: {sql: {dialect: postgres, allow: [read]}}}}
    - {name: shell, params: {value: {shell: {allow: [ls, cat, grep, wc, head, git status, git log, git diff]}}}}
    - {name: path, params: {value: {path: {roots: [/srv/project]}}}}
    - {name: url, params: {value: {url: {hosts: [docs.example.com]}}}}
"""


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    folder = tmp_path_factory.mktemp("config")
    (folder / "config.yaml").write_text(POLICY, encoding="utf-8")
    with Youju(folder) as opened:
        yield opened


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['kind']}: {case['why']}")
def test_a_call_is_allowed_only_when_it_keeps_to_the_policy(gateway, case):
    report = gateway.audit_tool_call(case["kind"], {"value": case["value"]})
    assert report.allowed is case["allowed"], f"{case['value']!r}: {report.reason}"
