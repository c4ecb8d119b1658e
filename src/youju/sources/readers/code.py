"""Code blocks into segments of a few whole statements."""

import re
from collections.abc import Iterator
from textwrap import dedent

from youju.sources.corpus import Segment

_TARGET_LENGTH = 300
_MAX_LENGTH = 900
_STRING = re.compile(r"""(["'])[^"'\n]{0,200}\1""")


def code_segments(code: str, line: int | None) -> list[Segment]:
    """`line` is that of the block's first line."""
    lines = code.split("\n")
    segments = []
    for start, end in _groups(lines):
        quote = "\n".join(lines[start:end])
        text = dedent(quote).strip()
        first = line and line + next((index for index in range(start, end) if lines[index].strip()), start)
        if len(text) > 2 * _MAX_LENGTH:  # One endless line, as in minified code.
            parts = (text[at : at + _MAX_LENGTH] for at in range(0, len(text), _MAX_LENGTH))
            segments += [Segment(part, part, "code", first) for part in parts]
        elif text:
            segments.append(Segment(text, quote.strip(), "code", first))
    return segments


def _groups(lines: list[str]) -> Iterator[tuple[int, int]]:
    start = length = 0
    for first, end, size in _statements(lines):
        at_gap = length > _TARGET_LENGTH // 2 and not lines[first].strip()
        if length and (at_gap or length + size > _TARGET_LENGTH) and (at_gap or size > 6):
            yield start, first
            start, length = first, 0
        length += size
        if end == len(lines):
            yield start, end


def _statements(lines: list[str]) -> Iterator[tuple[int, int, int]]:
    """First line, end and length of each. Open brackets hold lines together; braces, which enclose bodies, do not."""
    start = size = depth = 0
    for index, line in enumerate(lines):
        if size and size + len(line) > _MAX_LENGTH:
            yield start, index, size
            start, size, depth = index, 0, 0
        bare = _STRING.sub("", line)
        depth = max(0, depth + bare.count("(") + bare.count("[") - bare.count(")") - bare.count("]"))
        size += len(line) + 1
        if (not depth and not line.endswith("\\")) or index == len(lines) - 1:
            yield start, index + 1, size
            start, size = index + 1, 0
