"""Drops injected blocks from a text."""

from collections.abc import Iterable

from youju.injection.report import ScanFinding

_RISKS = ("none", "low", "medium", "high")


def cut(text: str, findings: Iterable[ScanFinding], marker: str = "") -> str:
    """The text with the marker in place of each injected block, and all else as it was.

    Findings of other kinds are left alone. To keep JSON valid, the marker must need no escaping in a string.
    """
    parts = []
    place = 0
    for start, end in joined((each.start, each.end) for each in findings if each.kind == "injection"):
        parts += [text[place:start], marker]
        place = end
    return "".join([*parts, text[place:]])


def joined(spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """The spans in order, with those that overlap or touch made one."""
    blocks: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if blocks and start <= blocks[-1][1]:
            blocks[-1] = (blocks[-1][0], max(end, blocks[-1][1]))
        else:
            blocks.append((start, end))
    return blocks


def gravity(finding: ScanFinding) -> tuple[int, bool, float]:
    return _RISKS.index(finding.risk), finding.stage == "exact", finding.score


def distinct(findings: Iterable[ScanFinding]) -> list[ScanFinding]:
    """The findings in order, without the injections that lie inside one that is as grave."""
    kept: list[ScanFinding] = []
    reach = dict.fromkeys(_RISKS, -1)
    gravest_first = sorted(findings, key=gravity, reverse=True)
    for finding in sorted(gravest_first, key=lambda each: (each.start, -each.end)):
        if finding.kind != "injection":
            kept.append(finding)
        elif all(finding.end > reach[risk] for risk in _RISKS[_RISKS.index(finding.risk) :]):
            reach[finding.risk] = finding.end
            kept.append(finding)
    return kept
