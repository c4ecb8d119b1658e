"""What a tool said of its own run."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from youju.runs.record import Counts, Kind

MAX_NAMES = 1000


@dataclass
class Summary:
    tool: str
    failed: bool
    counts: Counts | None = None
    failed_tests: list[str] = field(default_factory=list)
    skipped_tests: list[str] = field(default_factory=list)
    kind: Kind = "tests"
    piecemeal: bool = False
    """Whether it is added up from many lines, so that a part of the output gives too small a count."""
    interrupted: bool = False


def names(found: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(name.strip()[:300] for name in found))[:MAX_NAMES]


def added(counts: Iterable[Counts | None]) -> Counts | None:
    given = [each for each in counts if each]
    return Counts(**{key: sum(getattr(each, key) for each in given) for key in Counts.model_fields}) if given else None


def combined(summaries: Sequence[Summary]) -> Summary | None:
    if not summaries:
        return None
    return Summary(
        summaries[0].tool,
        any(each.failed for each in summaries),
        added(each.counts for each in summaries),
        names(name for each in summaries for name in each.failed_tests),
        names(name for each in summaries for name in each.skipped_tests),
        summaries[0].kind,
        len(summaries) > 1 or summaries[0].piecemeal,
        any(each.interrupted for each in summaries),
    )
