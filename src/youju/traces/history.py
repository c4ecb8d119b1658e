"""What a rule may know: the events before the one that it is checking."""

from collections.abc import Sequence
from typing import Protocol, TypeVar, cast

from youju.events import Event, Tools


class Memory(Protocol):
    """An index over the events so far, so that no rule has to read the history again at each event."""

    def observe(self, event: Event) -> None: ...


M = TypeVar("M", bound=Memory)


class History:
    def __init__(self, tools: Tools | None = None, twins: Sequence[tuple[str, str]] = ()) -> None:
        self.tools = tools
        self.twins = twins
        """The pairs of a current and a history tool that the config declares."""
        self.events: list[Event] = []
        self._memories: dict[type[Memory], tuple[Memory, int]] = {}

    def memory(self, kind: type[M]) -> M:
        """This history's one `kind()`, having observed every event so far. One that no rule asks for costs nothing."""
        memory, seen = self._memories.get(kind) or (kind(), 0)
        for event in self.events[seen:]:
            memory.observe(event)
        self._memories[kind] = memory, len(self.events)
        return cast(M, memory)
