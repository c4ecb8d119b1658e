"""Cuts and masks a text until nothing more is found in it."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence

from youju.injection.cutting import distinct, gravity, joined
from youju.injection.report import ScanFinding
from youju.text.json_strings import string_leaves
from youju.text.rewriting import Rewritten

Masking = tuple[ScanFinding, str]
"""A secret or a personal number, and what takes its place."""

_MOST_ROUNDS = 8


class Sanitizer:
    def __init__(self, text: str) -> None:
        self.text = text
        self._rounds: list[Rewritten] = []
        self._findings: list[ScanFinding] = []

    @property
    def findings(self) -> list[ScanFinding]:
        """Of every round, placed in the text as it first was."""
        return distinct(self._findings)

    def settle(
        self, find: Callable[[str], list[ScanFinding]], find_masks: Callable[[str], list[Masking]] = lambda _: []
    ) -> None:
        """Goes on until a round finds nothing, since the two sides of a cut can join into a new attack or secret."""
        for _ in range(_MOST_ROUNDS):
            if not self.apply(find(self.text), find_masks(self.text)):
                return
        # Only a text built for it nests this deep, and a round for each layer would take quadratic time.
        self.apply(_widened(self.text, find(self.text)), find_masks(self.text))

    def apply(self, injections: Sequence[ScanFinding], masks: Sequence[Masking] = ()) -> bool:
        """One round, with offsets in the text as it is now. Whether it changed anything."""
        for finding in [*injections, *(finding for finding, _ in masks)]:
            start, end = finding.start, finding.end
            for earlier in reversed(self._rounds):
                start, end = earlier.original(start, end)
            self._findings.append(finding.model_copy(update={"start": start, "end": end}))
        blocks = joined((each.start, each.end) for each in injections)
        edits, caught = [], []
        for secret, mask in masks:
            index = bisect_left(blocks, (secret.end,))
            if index and blocks[index - 1][1] > secret.start:
                caught.append((secret.start, secret.end))  # Half a secret would no longer be recognised.
            else:
                edits.append((secret.start, secret.end, mask))
        edits += [(start, end, "") for start, end in joined(blocks + caught)]
        if edits:
            self._rounds.append(Rewritten(self.text, sorted(edits)))
            self.text = self._rounds[-1].text
        return bool(edits)


def _widened(text: str, findings: list[ScanFinding]) -> list[ScanFinding]:
    """The findings grown to the whole text or, in JSON, to their whole strings."""
    if not findings:
        return []
    leaves = string_leaves(text)
    spans = [(leaf.start, leaf.end) for leaf in leaves] if leaves else [(0, len(text))]
    touched = {spans[bisect_right(spans, (each.start, len(text))) - 1] for each in findings}
    gravest = max(findings, key=gravity)
    return [gravest.model_copy(update={"start": start, "end": end}) for start, end in touched]
