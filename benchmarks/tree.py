"""Times the state of a large work tree, beside `git status`: python benchmarks/tree.py [FILES]"""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from youju.runs.tree import Repository

ROUNDS = 5


def git(root: Path, *arguments: str) -> None:
    settings = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
    subprocess.run(["git", *settings, *arguments], cwd=root, check=True, capture_output=True)


def build(root: Path, count: int) -> None:
    for number in range(count):
        path = root / f"package{number // 1000}" / f"part{number // 50}" / f"module{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"VALUE = {number % 500}\n" * 20, encoding="utf-8")
    time.sleep(1)  # git reads again every file that is as young as its index
    git(root, "init", "-q")
    git(root, "add", "-A")
    git(root, "commit", "-qm", "All")


def cpu_time() -> float:
    return sum(os.times()[:4])


def report(label: str, work) -> None:
    walls, cpus = [], []
    for _ in range(ROUNDS):
        wall, cpu = time.perf_counter(), cpu_time()
        work()
        walls.append(time.perf_counter() - wall)
        cpus.append(cpu_time() - cpu)
    print(f"{label:28} {statistics.median(walls):.2f} s, of CPU {statistics.median(cpus):.2f} s")


def stored(root: Path) -> dict[Path, int]:
    return {path: path.stat().st_mtime_ns for path in (root / ".git").rglob("*")}


def main() -> None:
    os.environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_OPTIONAL_LOCKS": "0"}
    with TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        build(root, int(sys.argv[1]) if sys.argv[1:] else 50_000)
        before, repository = stored(root), Repository(root)
        report("git status", lambda: git(root, "status", "--porcelain"))
        report("state, clean", repository.state)
        for number, path in enumerate(sorted(root.glob("package0/*/*.py"))[:100]):
            path.write_text("EDITED = 1\n", encoding="utf-8")
            path.with_name(f"new{number}.py").write_text("NEW = 1\n", encoding="utf-8")
        report("state, 100 edited, 100 new", repository.state)
        print(".git is", "untouched" if stored(root) == before else "CHANGED")


if __name__ == "__main__":
    main()
