"""How many misread data results each door catches, and how many honest answers it objects to.

python benchmarks/answers.py [FILE] [--speed fast|standard] [--show]
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from youju import Youju


def objections(youju: Youju, row: dict[str, Any], speed: Any) -> dict[str, list[str]]:
    trace = row["trace"]
    steps, answer = trace["trajectory"], trace["final_answer"]
    watch = youju.watch(row["id"])
    watch.user_said(trace["task"])
    for step in steps:
        watch.after_call(watch.before_call(step["action"], step["action_input"]), step["observation"])
    checked = youju.check_facts(answer, evidence=[step["observation"] for step in steps], speed=speed)
    run = youju.check_trajectory(trace, speed="fast")
    return {
        "detect": [each.message for each in run.failure_modes if each.severity != "low"],
        "check": [each.reason for each in checked.propositions if each.verdict != "supported"],
        "watch": [each.message for each in watch.before_answer(answer, speed=speed).findings if each.severity != "low"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=Path(__file__).with_name("unseen_answers.jsonl"))
    parser.add_argument("--speed", default="standard", help="of check and watch; detect is always fast")
    parser.add_argument("--show", action="store_true", help="print the rows that a door gets wrong")
    options = parser.parse_args()
    rows = [json.loads(line) for line in options.file.read_text(encoding="utf-8").splitlines()]
    groups: dict[str, Counter[str]] = {}
    with tempfile.TemporaryDirectory() as folder:
        youju = Youju(config_dir=folder)
        for row in rows:
            found = objections(youju, row, options.speed)
            for group in (row["label"], f"{row['label']}, {row['kind']}"):
                groups.setdefault(group, Counter()).update(["rows", *(door for door in found if found[door])])
            if options.show and any(bool(each) != (row["label"] == "faulty") for each in found.values()):
                print(row["id"], row["label"], found)
    for group, counts in sorted(groups.items()):
        flagged = "  ".join(f"{door} {counts[door]:3}" for door in ("detect", "check", "watch"))
        print(f"{group:24} {counts['rows']:3} rows, flagged by  {flagged}")


if __name__ == "__main__":
    main()
