"""Drops injected blocks from a text."""

from collections.abc import Iterable

from youju.injection.report import ScanFinding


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
