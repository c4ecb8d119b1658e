"""Drops injected blocks from a text."""

from bisect import bisect_right
from collections.abc import Callable, Iterable

from youju.injection.report import ScanFinding
from youju.text.json_strings import string_leaves
from youju.text.rewriting import Rewritten

_RISKS = ("none", "low", "medium", "high")
_MOST_ROUNDS = 8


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
    """The findings in order, without those that lie inside one that is as grave."""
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


class Sanitizer:
    """A text that is cut and masked in rounds, with every finding placed in the text as it first was."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._rounds: list[Rewritten] = []
        self._findings: list[ScanFinding] = []

    @property
    def findings(self) -> list[ScanFinding]:
        return distinct(self._findings)

    def cut(self, findings: list[ScanFinding]) -> None:
        self.replace(findings, [(*span, "") for span in joined((each.start, each.end) for each in findings)])

    def replace(self, findings: list[ScanFinding], edits: list[tuple[int, int, str]]) -> None:
        """Both have offsets in the text as it is now."""
        for finding in findings:
            start, end = finding.start, finding.end
            for earlier in reversed(self._rounds):
                start, end = earlier.original(start, end)
            self._findings.append(finding.model_copy(update={"start": start, "end": end}))
        if edits:
            self._rounds.append(Rewritten(self.text, edits))
            self.text = self._rounds[-1].text

    def settle(self, find: Callable[[str], list[ScanFinding]]) -> None:
        """Cuts until nothing is found, since the two sides of a cut can join into a new attack."""
        for _ in range(_MOST_ROUNDS):
            if not (findings := find(self.text)):
                return
            self.cut(findings)
        if findings := find(self.text):
            # Only a text built for it nests this deep, and a round for each layer would take quadratic time.
            leaves = string_leaves(self.text)
            spans = [(0, len(self.text))] if leaves is None else [(leaf.start, leaf.end) for leaf in leaves]
            starts = [start for start, _ in spans]
            touched = {spans[bisect_right(starts, each.start) - 1] for each in findings}
            gravest = max(findings, key=gravity)
            self.cut([gravest.model_copy(update={"start": start, "end": end}) for start, end in touched])
