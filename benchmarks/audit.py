"""The CPU time of one audit, by kind of argument, on the calls of tests/policy/cases/blind.jsonl.

Run: python benchmarks/audit.py

The first call of a kind loads its parser and is shown apart. Windows counts CPU time too coarsely for single calls.
"""

import argparse
import json
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from youju import Youju

CASES = Path(__file__).parent.parent / "tests" / "policy" / "cases" / "blind.jsonl"
RULES = {
    "sql": {"dialect": "postgres", "allow": ["read"]},
    "shell": {"allow": ["ls", "cat", "grep", "wc", "head", "git status", "git log", "git diff"]},
    "path": {"roots": ["/srv/project"]},
    "url": {"hosts": ["docs.example.com"]},
}


def milliseconds(youju, case):
    started = time.process_time()
    youju.audit_tool_call(case["kind"], {"value": case["value"]})
    return 1000 * (time.process_time() - started)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=10, help="how many times each call is audited")
    rounds = parser.parse_args().rounds
    cases = [json.loads(line) for line in CASES.read_text(encoding="utf-8").split("\n") if line]
    whitelist = [{"name": kind, "params": {"value": {kind: rule}}} for kind, rule in RULES.items()]
    print(f"{'kind':8}{'audits':>8}{'median, ms':>12}{'p99, ms':>10}{'first, ms':>11}")
    with TemporaryDirectory() as config:
        Path(config, "config.yaml").write_text(json.dumps({"tool_audit": {"whitelist": whitelist}}), encoding="utf-8")
        with Youju(config) as youju:
            for kind in RULES:
                first, *times = (milliseconds(youju, case) for case in cases * rounds if case["kind"] == kind)
                p99 = statistics.quantiles(times, n=100, method="inclusive")[-1]
                print(f"{kind:8}{len(times):8}{statistics.median(times):12.2f}{p99:10.2f}{first:11.1f}")


if __name__ == "__main__":
    main()
