"""The gain from a second worker, and the peak memory of a batch at ten times the rows.

Run: python benchmarks/workers.py [--rows N]

Each run is a whole `youju audit --batch` command, start included, on the SQL calls of tests/policy/cases/blind.jsonl.
`rows/s` leaves the start out: it is the rate from a quarter of the lines to the last. Memory is the peak resident size
of the command and its workers together. The run fails if the outputs differ. It needs two idle cores.
"""

import argparse
import hashlib
import json
import subprocess
import sys
import threading
import time
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

CASES = Path(__file__).parent.parent / "tests" / "policy" / "cases" / "blind.jsonl"
TOOL = {"name": "sql", "params": {"query": {"sql": {"dialect": "postgres", "allow": ["read"]}}}}


def write_batch(path, rows):
    cases = map(json.loads, CASES.read_text(encoding="utf-8").splitlines())
    queries = cycle([case["value"] for case in cases if case["kind"] == "sql"])
    with path.open("w", encoding="utf-8") as file:
        for number, query in zip(range(rows), queries, strict=False):
            # The note makes the file large enough that holding it would show.
            row = {"id": number, "tool_name": "sql", "params": {"query": query}, "note": "x" * 2000}
            print(json.dumps(row), file=file)


def watch_memory(process, sizes):
    while process.poll() is None:
        with suppress(psutil.Error):
            sizes.append(sum(each.memory_info().rss for each in (process, *process.children())))
        time.sleep(0.1)


def measure(folder, rows, workers):
    write_batch(folder / "rows.jsonl", rows)
    command = [sys.executable, "-m", "youju", "audit", "--config-dir", folder, "--batch", folder / "rows.jsonl"]
    digest, sizes, times, started = hashlib.sha256(), [], [], time.monotonic()
    with psutil.Popen([*command, "--workers", str(workers)], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        threading.Thread(target=watch_memory, args=(process, sizes), daemon=True).start()
        for line in process.stdout:
            digest.update(line)
            times.append(time.monotonic())
        complaints = process.stderr.read().decode()
    seconds = time.monotonic() - started
    if len(times) != rows or process.returncode > 1:
        sys.exit(complaints)
    rate = (rows - rows // 4) / (times[-1] - times[rows // 4])
    print(f"{rows:>8,} {workers:>8} {seconds:>8.1f} {rate:>8,.0f} {max(sizes) / 1e6:>8.0f}", flush=True)
    return digest.digest(), seconds, rate


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=15_000, help="the larger batch")
    rows = parser.parse_args().rows
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "config.yaml").write_text(json.dumps({"tool_audit": {"whitelist": [TOOL]}}), encoding="utf-8")
        print(f"load {psutil.getloadavg()[0]:.1f} on {psutil.cpu_count()} cores")
        print(" ".join(f"{title:>8}" for title in ("rows", "workers", "seconds", "rows/s", "MB")))
        for size in (rows // 10, rows):
            one, two = measure(folder, size, 1), measure(folder, size, 2)
            if one[0] != two[0]:
                sys.exit("The outputs differ.")
    print(f"a second worker: {one[1] / two[1]:.2f}x in all, {two[2] / one[2]:.2f}x once started")


if __name__ == "__main__":
    main()
