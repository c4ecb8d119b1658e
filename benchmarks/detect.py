"""`detect --speed fast`: its start, its time for a real run, and its growth with a run's length.

Run: python benchmarks/detect.py [RUNS.jsonl]   (rows with a "trace"; without it, the bundled adversarial set)
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from youju import Youju
from youju.bench.cases import bundled_sets

EXAMPLE = Path(__file__).parent.parent / "examples" / "runs" / "refund.json"


def long_run(steps):
    """Orders looked up one after another. One claim in fifty has a wrong total, and one call in forty fails."""
    chance = random.Random(steps)
    orders = [f"A-{chance.randrange(10**6, 10**7)}" for _ in range(steps + 1)]
    trajectory = []
    for number in range(steps):
        order, total = orders[number], chance.randrange(1000, 90000) / 100
        step = {"action": "get_order", "action_input": {"order_id": order}}
        if number % 40 == 39:
            step |= {"observation": f"Error: timed out. Next: {orders[number + 1]}", "agent_claim": "That one failed."}
        else:
            said = total + 7.13 * (number % 50 == 49)
            result = json.dumps({"order_id": order, "total": total, "next": orders[number + 1]})
            step |= {"observation": result, "agent_claim": f"Order {order} comes to ${said:.2f}."}
        trajectory.append(step)
    return {"task": f"Go through the orders, starting at {orders[0]}.", "trajectory": trajectory}


def seconds(action, *arguments, **options):
    started = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, nargs="?")
    file = parser.parse_args().runs
    if file:
        runs = [json.loads(line)["trace"] for line in file.read_text(encoding="utf-8").split("\n") if line]
    else:
        runs = [case.trace for case in bundled_sets()["adversarial"]]
    with tempfile.TemporaryDirectory() as config, Youju(config) as youju:
        command = [sys.executable, "-m", "youju", "--config-dir", config, "detect", str(EXAMPLE)]
        starts = [seconds(subprocess.run, command, capture_output=True) for _ in range(5)]
        youju.check_trajectory(runs[0])
        times = sorted(1000 * seconds(youju.check_trajectory, run) for run in runs[1:])
        short, long = (seconds(youju.check_trajectory, long_run(steps)) for steps in (1_000, 10_000))
    print(f"a new process on one short run   {statistics.median(starts):.2f} s")
    print(
        f"each of {len(times)} runs, mean / p90    {statistics.fmean(times):.1f} / {times[len(times) * 9 // 10]:.1f} ms"
    )
    print(f"1,000 / 10,000 steps             {short:.2f} / {long:.2f} s, ratio {long / short:.1f}")


if __name__ == "__main__":
    main()
