"""The building of events that all formats share: numbering steps, pairing results with calls, and the limits."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from youju.entries import Entry
from youju.errors import InputError
from youju.events import Event, Message, ToolCall, ToolResult, Tools, Trace
from youju.text.surrogates import encodable
from youju.traces.readers.parsing import Row, as_text, decoded, listed, whole_value
from youju.traces.readers.pieces import Answered, Asked, Kind, Piece, Role, Said

MAX_TEXT = 1_000_000

_Key = tuple[str, ...]


def parse_arguments(arguments: object) -> Any:
    parsed = decoded(arguments)
    return {} if parsed is None or parsed == "" else whole_value(parsed)


class _OpenCalls:
    """Calls that wait for a result, by anything that a result may name them by."""

    def __init__(self) -> None:
        self._turns: defaultdict[_Key, list[deque[ToolCall]]] = defaultdict(list)
        self._answered: set[ToolCall] = set()

    def add(self, call: ToolCall, call_id: str) -> None:
        for key in ("id", call_id), ("name", call.name), ("text", call.name, call.text), ("any",):
            turns = self._turns[key]
            if not turns or turns[-1][-1].step != call.step:
                turns.append(deque())
            turns[-1].append(call)

    def take(self, *key: str) -> ToolCall | None:
        """The earliest unanswered call of the latest turn: ids are reused, within a turn and across turns."""
        turns = self._turns[key]
        while turns:
            call = turns[-1].popleft()
            if not turns[-1]:
                turns.pop()
            if call not in self._answered:
                self._answered.add(call)
                return call
        return None


class Run:
    """One trace under construction. A reader sets `index` and `agent`, then adds what it finds there."""

    def __init__(self) -> None:
        self.index = 0
        self.agent: str | None = None
        self.tools: Tools | None = None
        self.warnings: list[str] = []
        self.entries: list[Entry] = []
        self._events: list[Event] = []
        self._open = _OpenCalls()
        self._step = 0
        self._speaker: str | None = None
        self._in_turn = False
        self._numbered = False

    def each(self, items: object) -> Iterator[Row]:
        """The objects in the input's own list, with `index` following. A null holds a place and nothing else."""
        for index, item in enumerate(listed(items)):
            self.index = index
            if isinstance(item, dict):
                yield item
            elif item is not None:
                self.warn("was skipped: it is not an object")

    def warn(self, problem: str) -> None:
        self.warnings.append(f"Item {self.index + 1} {problem}.")

    def end_turn(self) -> None:
        """What an agent does next is a new step. So it is after a result, a user's words or a change of agent."""
        self._in_turn = False

    def resume_turn(self) -> None:
        """What the agent does next belongs to its last step, whatever came between."""
        self._in_turn = True

    def number(self, step: int) -> None:
        """Take the step from an input that counts its own."""
        self._step, self._numbered = step, True

    def add(self, pieces: Iterable[Piece]) -> None:
        for piece in pieces:
            if isinstance(piece, Said):
                self.say(*piece)
            elif isinstance(piece, Asked):
                self.call(*piece)
            else:
                self.answer(self.take_call(piece), piece.text, is_error=piece.is_error)

    def say(self, role: Role, text: str, kind: Kind = "reply") -> None:
        if not text or text.isspace():
            return
        if role == "assistant":
            step = self._acting_step()
        else:
            step = self._step if self._numbered else self._step + 1
            self.end_turn()
        self._events.append(
            Message(index=self.index, step=step, agent=self.agent, role=role, text=self._cut(text), kind=kind)
        )

    def call(self, name: str, arguments: object, call_id: str = "") -> None:
        if not name:
            self.warn("has a tool call with no name, which was skipped")
            return
        parsed, step = parse_arguments(arguments), self._acting_step()
        call = ToolCall(
            index=self.index, step=step, agent=self.agent, name=name, arguments=parsed, text=as_text(parsed)
        )
        self._events.append(call)
        self._open.add(call, call_id)

    def take_call(self, result: Answered) -> ToolCall | None:
        """The waiting call that `result` answers: by id, or else by name, or else the one next in line."""
        if result.call_id:
            return self._open.take("id", result.call_id) or self._open.take("id", "")
        return self._open.take("name", result.name) if result.name else self._open.take("any")

    def take_executed(self, executed: Asked) -> ToolCall | None:
        """The waiting call that a record of a tool's execution repeats."""
        return (
            (self._open.take("id", executed.call_id) if executed.call_id else None)
            or self._open.take("text", executed.name, as_text(parse_arguments(executed.arguments)))
            or self._open.take("name", executed.name)
        )

    def answer(self, call: ToolCall | None, text: str, *, is_error: bool = False) -> None:
        step, agent = (call.step, call.agent) if call else (max(self._step, 1), self.agent)
        self._events.append(
            ToolResult(index=self.index, step=step, agent=agent, call=call, text=self._cut(text), is_error=is_error)
        )
        self.end_turn()

    def finish(self, format_name: str) -> Trace:
        events = self._events
        if not any(isinstance(e, ToolCall) or (isinstance(e, Message) and e.role == "assistant") for e in events):
            found = f"This {format_name} trace has no readable step by an agent, so nothing was checked."
            advice = "Save the run with the agent's messages and tool calls."
            raise InputError(" ".join([found, *self.warnings[:3], advice]))
        # Words in the middle of a step, and closing words that no agent answered, make no step of their own.
        following = self._step
        for position in reversed(range(len(events))):
            event = events[position]
            if isinstance(event, Message) and event.role != "assistant" and event.step > following:
                events[position] = replace(event, step=following)
            following = events[position].step
        return Trace(format_name, events, self.tools, tuple(self.warnings), self.entries)

    def _acting_step(self) -> int:
        if not self._numbered and not (self._in_turn and self._step and self._speaker == self.agent):
            self._step += 1
        self._in_turn, self._speaker = True, self.agent
        return self._step

    def _cut(self, text: str) -> str:
        if len(text) > MAX_TEXT:
            self.warn(f"has a text of {len(text):,} characters; only the first {MAX_TEXT:,} were read")
        return encodable(text[:MAX_TEXT])
