"""The CPU time of one audit, by kind of argument, on the calls of tests/policy/cases/blind.jsonl.

Run: python benchmarks/audit.py [CASES]

`simple` is the SQL again, as the `query` of a tool with only a length limit and forbidden keywords.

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
SIMPLE = {"name": "simple", "max_query_length": 10_000, "forbidden_keywords": ["DROP", "TRUNCATE", "DELETE"]}


def milliseconds(youju, tool, value):
    started = time.process_time()
    youju.audit_tool_call(tool, {"query" if tool == "simple" else "value": value})
    return 1000 * (time.process_time() - started)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=10, help="how many times each call is audited")
    parser.add_argument("--dialect", default="postgres", help="the dialect of the SQL")
    parser.add_argument("cases", nargs="?", type=Path, default=CASES, help="JSON lines with `kind` and `value`")
    options = parser.parse_args()
    cases = [json.loads(line) for line in options.cases.read_text(encoding="utf-8").split("\n") if line]
    rules = {**RULES, "sql": {**RULES["sql"], "dialect": options.dialect}}
    whitelist = [SIMPLE, *({"name": kind, "params": {"value": {kind: rule}}} for kind, rule in rules.items())]
    print(f"{'kind':8}{'audits':>8}{'median, ms':>12}{'p99, ms':>10}{'first, ms':>11}")
    with TemporaryDirectory() as config:
        Path(config, "config.yaml").write_text(json.dumps({"tool_audit": {"whitelist": whitelist}}), encoding="utf-8")
        with Youju(config) as youju:
            for tool, kind in [*zip(rules, rules, strict=True), ("simple", "sql")]:
                values = [case["value"] for case in cases if case["kind"] == kind] * options.rounds
                if len(values) < 3:
                    continue
                first, *times = (milliseconds(youju, tool, value) for value in values)
                p99 = statistics.quantiles(times, n=100, method="inclusive")[-1]
                print(f"{tool:8}{len(times):8}{statistics.median(times):12.2f}{p99:10.2f}{first:11.1f}")


if __name__ == "__main__":
    main()
