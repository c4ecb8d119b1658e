"""A rewritten text that remembers where each of its parts came from."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable


class Rewritten:
    """`source` with some spans replaced. The edits are (start, end, replacement), in order and apart."""

    def __init__(self, source: str, edits: Iterable[tuple[int, int, str]] = ()) -> None:
        self._starts: list[int] = []
        self._edits: list[tuple[int, int, int]] = []
        parts = []
        read = written = 0
        for start, end, replacement in edits:
            written += start - read
            self._starts.append(written)
            written += len(replacement)
            self._edits.append((written, start, end))
            parts += [source[read:start], replacement]
            read = end
        self.text = "".join([*parts, source[read:]]) if parts else source

    def original(self, start: int, end: int) -> tuple[int, int]:
        """The span of the source behind a span of `text`. A replacement counts whole if any of it is touched."""
        if (index := bisect_right(self._starts, start) - 1) >= 0:
            written_end, source_start, source_end = self._edits[index]
            start = source_start if start < written_end else source_end + start - written_end
        if (index := bisect_left(self._starts, end) - 1) >= 0:
            written_end, _, source_end = self._edits[index]
            end = source_end + max(0, end - written_end)
        return start, max(start, end)


def rewrite(source: str, pattern: re.Pattern[str], replace: Callable[[str], str]) -> Rewritten:
    matches = ((match, replace(match[0])) for match in pattern.finditer(source))
    return Rewritten(source, ((*match.span(), new) for match, new in matches if new != match[0]))
