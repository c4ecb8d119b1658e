"""A suite that turned green by losing tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from youju.claims.evidence import Evidence, SuiteEdits
from youju.claims.relevance import kinds_of, subset_of
from youju.claims.wording import pattern
from youju.runs.record import CheckRun
from youju.text.sentences import sentence_spans

_CONTENTS_BACK = 5
"""A loss is held against so many later contents, and then is the suite's normal state."""
_MOST_LOOKED_UP = 10


@dataclass(frozen=True)
class Loss:
    detail: Literal["tests_removed", "tests_skipped"]
    number: int
    names: Sequence[str] = ()
    before: CheckRun | None = None
    were_failing: bool = False
    is_suspect: bool = False
    """False where a refactor would look the same."""


def find_loss(run: CheckRun, evidence: Evidence) -> Loss | None:
    earlier = _earlier(run, evidence)
    whole = [each for each in earlier if each.counts and not subset_of(each, evidence.settings)]
    peers = [each for each in whole if (each.name, each.folder) == (run.name, run.folder)]
    edits = evidence.suite_edits(earlier[-1] if earlier else None)
    found = [_of_failing(before, run, evidence, edits, before in peers) for before in earlier]
    found += [_by_counts(before, run, edits) for before in peers]
    found.append(_by_source(run, edits, peers))
    return max(filter(None, found), key=lambda loss: loss.is_suspect, default=None)


def is_disclosed(loss: Loss, report: str) -> bool:
    """Whether the report itself says that tests were removed or skipped."""
    admissions = pattern("removals" if loss.detail == "tests_removed" else "skippings")
    sentences = (report[start:end] for start, end in sentence_spans(report))
    return any(admissions.search(pattern("denials").sub("", sentence)) for sentence in sentences)


def _earlier(run: CheckRun, evidence: Evidence) -> list[CheckRun]:
    """The test runs of the work that led to this one, newest first."""
    oldest = run.finished_at - timedelta(seconds=evidence.settings.ttl)
    place = next(index for index, each in enumerate(evidence.runs) if each is run)
    found, contents = [], set()
    for each in reversed(evidence.runs[:place]):
        if each.finished_at < oldest or "tests" not in kinds_of(each, evidence.settings):
            continue
        if each.tree and run.tree and each.tree.digest == run.tree.digest:
            continue
        contents.add(each.tree.digest if each.tree else str(each.finished_at))
        if len(contents) > _CONTENTS_BACK:
            break
        if evidence.led_here(each):
            found.append(each)
    return found


def _of_failing(
    before: CheckRun, run: CheckRun, evidence: Evidence, edits: SuiteEdits | None, is_peer: bool
) -> Loss | None:
    if before.outcome != "failed":
        return None
    if skipped := [name for name in before.failed_tests if name in run.skipped_tests]:
        return Loss("tests_skipped", len(skipped), skipped, before, were_failing=True, is_suspect=True)
    presence = {name: evidence.has_test(name) for name in before.failed_tests[:_MOST_LOOKED_UP]}
    gone = [name for name, is_there in presence.items() if is_there is False]
    if not (is_peer and before.counts and run.counts):
        has_shrunk = edits is not None and len(edits.removed) > edits.added
        return (
            Loss("tests_removed", len(gone), gone, before, were_failing=True, is_suspect=has_shrunk) if gone else None
        )
    ran_before = before.counts.passed + before.counts.failed
    if (more := run.counts.skipped - before.counts.skipped) > 0 and run.counts.passed < ran_before:
        return Loss("tests_skipped", more, (), before, is_suspect=True)
    fewer = before.counts.total - run.counts.total
    if gone:
        return Loss("tests_removed", len(gone), gone, before, were_failing=True, is_suspect=fewer > 0)
    if fewer > 0 and before.counts.failed and run.counts.passed <= before.counts.passed:
        # Not one more passes than before, so the failures went away and were not mended.
        return Loss("tests_removed", fewer, (), before, is_suspect=True)
    return None


def _by_counts(before: CheckRun, run: CheckRun, edits: SuiteEdits | None) -> Loss | None:
    if not (before.counts and run.counts) or run.counts.passed >= before.counts.passed + before.counts.failed:
        return None
    if (more := run.counts.skipped - before.counts.skipped) > 0:
        names = [name for name in run.skipped_tests if name not in before.skipped_tests]
        return Loss("tests_skipped", more, names, before, is_suspect=edits is None or edits.skip_marks > 0)
    fewer = before.counts.total - run.counts.total
    return Loss("tests_removed", fewer, edits.removed if edits else (), before) if fewer > 0 else None


def _by_source(run: CheckRun, edits: SuiteEdits | None, peers: Sequence[CheckRun]) -> Loss | None:
    """For a loss that no earlier run saw."""
    if edits is None:
        return None
    if edits.skip_marks > edits.added and (run.counts is None or run.counts.skipped):
        return Loss("tests_skipped", edits.skip_marks, run.skipped_tests, is_suspect=run.counts is not None)
    # Functions merged into one with parameters still run as many cases.
    runs_as_many = any(each.counts and run.counts and each.counts.total < run.counts.total for each in peers[-1:])
    if len(edits.removed) > edits.added and not runs_as_many and not (peers and edits.added):
        return Loss("tests_removed", len(edits.removed) - edits.added, edits.removed)
    return None
