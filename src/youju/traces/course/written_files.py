"""Which files a run's calls may have written."""

import re
from functools import cache

from youju.events import Event, ToolResult
from youju.text.lexicon import word_list
from youju.text.phrases import any_of
from youju.traces.course.deeds import Deed

_READ_CHARACTERS = 20_000
_LONGEST_STEM = 80
_STEM = re.compile(r"[\w-]+$", re.ASCII)
_HAN_STEM = re.compile(r"\w\w$")


def file_names(text: str) -> list[str]:
    """Without their folders. Nothing marks where a Chinese name starts, so it is known by its last characters."""
    names = []
    for ending in _ending().finditer(text):
        before = text[max(0, ending.start() - _LONGEST_STEM) : ending.start()]
        if stem := _STEM.search(before) or _HAN_STEM.search(before):
            names.append(stem[0] + ending[0])
    return names


class WrittenFiles:
    def __init__(self) -> None:
        self.names: set[str] = set()
        """Named by a write that worked, or seen in a result."""
        self.refused: dict[str, Deed] = {}
        self.callers: set[str | None] = set()
        self.ran_program = False
        """Whether something has run that could write any file without naming it."""

    def observe(self, event: Event) -> None:
        if not isinstance(event, ToolResult) or event.call is None:
            return
        self.callers.add(event.call.agent)
        deed = Deed(event)
        asked = file_names(deed.request[:_READ_CHARACTERS])
        if deed.outcome.status == "failed":
            if deed.named_action in ("create", "change"):
                self.refused.update(dict.fromkeys(asked, deed))
            return
        if deed.outcome.status != "empty":
            self.names.update(file_names(event.text[:_READ_CHARACTERS]))
        if deed.action not in ("read", "think"):
            self.names.update(asked)
            self.ran_program |= deed.named_action is None or not asked


@cache
def _ending() -> re.Pattern[str]:
    return re.compile(rf"\.{any_of(word_list('deeds', 'file_endings'))}(?![A-Za-z0-9(]|\.\w)")
