"""Turns a test runner's closing lines into counts."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from youju.runs.record import Counts
from youju.runs.summaries.summary import Summary, names

_UNITTEST = re.compile(r"^Ran (\d{1,9}) tests? in [\d.]+s\n+(OK|FAILED|NO TESTS RAN)(?: \((.*)\))?$", re.MULTILINE)
_GO_TEST = re.compile(r"^--- (PASS|FAIL|SKIP): (\S+) \(", re.MULTILINE)
_GO_PACKAGE = re.compile(r"^(ok|FAIL|\?)\s+\S+[ \t]+((?:[\d.]+s|\(cached\)|\[[a-z ]+\]).*)$", re.MULTILINE)


def counted(text: str, words: Mapping[str, str]) -> Counts:
    """Of `3 passed, 1 failed`, of `Failed: 1, Passed: 3`, or of Surefire's `4, Failures: 1, ...`."""
    found: Counter[str] = Counter()
    text = text.lower().replace("expected fail", "xfailed")
    if ":" in text or text[:1].isalpha():
        pairs = re.findall(r"([a-z]+):? +(\d{1,9})", text)
    else:
        pairs = [(word, number) for number, word in re.findall(r"(\d{1,9}) ([a-z]+)", text)]
    for word, number in pairs:
        if word in words:
            found[words[word]] += int(number)
    if total := re.match(r"(\d{1,9}), ", text):
        found["passed"] = max(0, int(total[1]) - found.total())
    return Counts(**found)


def unittest_runs(text: str) -> Iterator[tuple[int, Summary]]:
    for run in _UNITTEST.finditer(text):
        said = Counter({key.strip(): int(number) for key, number in re.findall(r"([a-z ]+)=(\d{1,9})", run[3] or "")})
        failed = said["failures"] + said["errors"] + said["unexpected successes"]
        skipped = said["skipped"] + said["expected failures"]
        counts = Counts(passed=max(0, int(run[1]) - failed - skipped), failed=failed, skipped=skipped)
        yield run.end(), Summary("unittest", run[2] == "FAILED", counts)


def go_runs(text: str) -> Iterator[tuple[int, Summary]]:
    """Only `-v` lists the tests that pass; without it there is a verdict and no count. Subtests are not counted."""
    packages, tests = _GO_PACKAGE.findall(text), _GO_TEST.findall(text)
    if not packages and not re.search("^FAIL$", text, re.MULTILINE):
        return
    ends = Counter(end for end, _ in tests)
    failed = bool(ends["FAIL"] or re.search(r"^FAIL\b", text, re.MULTILINE))
    empty = packages and all("[no test" in rest for _, rest in packages)
    listed = "=== RUN" in text or ends["PASS"] or ends["SKIP"]
    counts = Counts(passed=ends["PASS"], failed=ends["FAIL"], skipped=ends["SKIP"]) if listed or empty else None
    failures, skips = (names(name for end, name in tests if end == wanted) for wanted in ("FAIL", "SKIP"))
    yield len(text), Summary("go test", failed, counts, failures, skips, piecemeal=True)
