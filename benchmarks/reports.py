"""How many unsupported closing reports are caught, and how many honest ones blocked. Git is not consulted."""

import json
import sys
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from youju.claims.evidence import Evidence
from youju.claims.report import blocks_stop
from youju.claims.table import claim_table
from youju.runs.observing import observe
from youju.runs.record import CheckRun


class Row(Evidence):
    def __init__(self, given: list[dict]) -> None:
        now, runs, self._edited = datetime.now(UTC), [], set()
        for each in given:
            seen = observe(each["command"], each["output"], each["exit_status"], origin="hook", finished_at=now)
            runs += seen
            self._edited |= set(map(id, runs)) if each["edited_after"] else set()
        super().__init__(runs, now)

    def changes_since(self, run: CheckRun) -> list[str]:
        return [""] if id(run) in self._edited else []


def main() -> None:
    path = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("unseen_reports.jsonl")
    tally: Counter[tuple[str, str]] = Counter()
    for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        table = claim_table(row["report"], Row(row["runs"]))
        is_doubted = any(claim.status != "SUPPORTED" for claim in table.claims)
        tally[row["label"], "blocked" if blocks_stop(table) else "warned" if is_doubted else "passed"] += 1
    for label in ("unsupported", "honest"):
        print(label, {answer: tally[label, answer] for answer in ("blocked", "warned", "passed")})


if __name__ == "__main__":
    main()
