"""What happened to a work tree while a check ran, and which of it was the check's own doing.

Nothing says who wrote a file. So a change is the check's only if the file looks like output; any other is an edit.
"""

import os
import re
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from youju.runs.git import name_of
from youju.runs.tree_files import Files

MOST_LEFT_BEHIND = 200
"""Paths, of which a folder is one. Any more count as edits."""

# People keep source in build/, out/, site/ and reports/ too, so those names alone prove nothing.
_OUTPUT_FOLDER = re.compile(
    r"(?:.*/)?(?:dist|_build|\.next|\.nuxt|\.cache|\.benchmarks|CMakeFiles|htmlcov|lcov-report|playwright-report"
    r"|test-reports|test-results|TestResults|build/(?:lib|bdist|temp)\.[^/]+|build/(?:classes|reports/tests)"
    r"|target/(?:(?:test-)?classes|surefire-reports|maven-[a-z]+))/"
)
_OUTPUT_MARKS = frozenset(("CACHEDIR.TAG", "CMakeCache.txt", "project.assets.json"))
_TEST_INPUT = re.compile(r"(?:^|/)(?:tests?|__tests__|testdata|fixtures|__snapshots__)/(?!.*\.log$)|expected|golden")
_COMPILED_SCRIPT = re.compile(r".*\.(?:[cm]?js|d\.[cm]?ts)")
_OUTPUT_NAME = re.compile(
    r".*\.(?:o|a|d|so|dylib|dll|exe|obj|class|jar|whl|tgz|map|log|out|lcov|gcda|gcno|prof|profraw|trx|tap|sarif)"
    r"|.*(?:junit|report|result|coverage|test-).*\.(?:xml|json|html)|\.coverage\..+|lcov\.info|coverage\.txt|clover\.xml",
    re.IGNORECASE,
)
# Tools write these on a first run. Once they exist, a change to them changes what is checked.
_LOCK_FILES = frozenset(("Cargo.lock", "uv.lock", "package-lock.json", "go.sum"))
_PROGRAM_STARTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"MZ\x90\x00")
_WRITES_TO = re.compile(
    r"""(?:>|\btee(?:\s+-a)?\s|\s--(?:junit[\w-]*|outputFile[\w.]*|output-file|report-log|html)[=\s])"""
    r"""\s*(?:"([^"]+)"|'([^']+)'|([^\s;&|<>()'"]+))"""
)
_SOURCE_NAME = re.compile(
    r".*\.(?:py|pyi|[cm]?[jt]sx?|go|rs|java|kt|rb|php|cs|c|h|cc|cpp|hpp|swift|vue|sh|sql|toml|ya?ml|ini|cfg|env)"
    r"|(?:.*/)?(?:Makefile|Dockerfile|CMakeLists\.txt|requirements[^/]*\.txt|package\.json|[^/]*config\.json)"
)
_CLOCK_SKEW = 2_000_000_000


def touched_since(root: Path, paths: Iterable[bytes], start: int) -> set[bytes]:
    """The files written since that time, in nanoseconds, even if they were put back as they were."""
    touched, folder, end = set(), os.fsencode(root) + b"/", time.time_ns() + _CLOCK_SKEW
    for path in paths:
        try:
            status = os.lstat(folder + path)
        except OSError:
            continue
        if start < status.st_ctime_ns <= end or (os.name == "nt" and start < status.st_mtime_ns <= end):
            touched.add(path)
    return touched


def named_outputs(command: str) -> list[str]:
    """The files that a command line says it writes its report to. Source code that it writes is an edit."""
    names = (match[1] or match[2] or match[3] for match in _WRITES_TO.finditer(command))
    return [name for name in names if not _SOURCE_NAME.fullmatch(name)]


def may_be_a_report(root: Path, name: str, committed: Files) -> bool:
    """A command that writes over a committed file has edited it, unless it is plainly a report."""
    return os.fsencode(name) not in committed or _is_output(root, name)


def left_behind(root: Path, changed: Iterable[bytes], before: Files, committed: Files) -> list[str]:
    """Those of the changed paths that look like a check's output. A folder of nothing else ends in a slash."""
    changed = set(changed)
    if not (names := [name_of(path) for path in sorted(changed - committed.keys())]):
        return []
    marked = {name.rpartition("/")[0] + "/" for name in names if name.rpartition("/")[2] in _OUTPUT_MARKS}
    named = {folder for folder in _folders_of(names) if _OUTPUT_FOLDER.fullmatch(folder)}
    free = (marked | named) - _folders_of(map(name_of, committed.keys() | (before.keys() - changed)))
    free -= {folder for folder in _folders_of(filter(_is_written_by_hand, names)) if folder.endswith("dist/")}
    found: dict[str, None] = {}
    for name in names:
        if folders := free & _folders_of([name]):
            found[min(folders, key=len)] = None
        elif _is_output(root, name) or _is_packaged(name, before, changed):
            found[name] = None
    return list(found)[:MOST_LEFT_BEHIND]


def new_lock_files(before: Files, after: Files) -> Files:
    """They become part of what was checked, since the check ran with them."""
    added = after.keys() - before.keys()
    return {path: after[path] for path in added if PurePosixPath(name_of(path)).name in _LOCK_FILES}


def is_within(name: str, places: Collection[str]) -> bool:
    return any(name == place or (place.endswith("/") and name.startswith(place)) for place in places)


def _folders_of(names: Iterable[str]) -> set[str]:
    parents = (parent.split("/") for parent in {name.rpartition("/")[0] for name in names} if parent)
    return {"/".join(parts[: depth + 1]) + "/" for parts in parents for depth in range(len(parts))}


def _is_written_by_hand(name: str) -> bool:
    return bool(_SOURCE_NAME.fullmatch(name)) and not _COMPILED_SCRIPT.fullmatch(name)


def _is_packaged(name: str, before: Files, changed: set[bytes]) -> bool:
    """Setuptools copies each module to build/lib."""
    project, found, module = name.partition("build/lib/")
    originals = (os.fsencode(project + folder + module) for folder in ("", "src/"))
    return bool(found) and any(path in before and path not in changed for path in originals)


def _is_output(root: Path, name: str) -> bool:
    is_named_so = _OUTPUT_NAME.fullmatch(name.rpartition("/")[2]) and not _TEST_INPUT.search(name)
    return bool(is_named_so) or _is_written_by_a_tool(root / name)


def _is_written_by_a_tool(path: Path) -> bool:
    """A compiled program, a JUnit report, or the file that this process's own output goes to."""
    with suppress(OSError):
        if not path.is_file():
            return False
        with path.open("rb") as file:
            start, status = file.read(300), os.fstat(file.fileno())
        if start.startswith(_PROGRAM_STARTS) or (path.suffix == ".xml" and b"<testsuite" in start):
            return True
        return any(os.path.samestat(status, os.fstat(stream)) for stream in (1, 2))
    return False
