"""The building of events that all formats share: numbering steps, pairing results with calls, and the limits."""

import json
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from youju.errors import InputError
from youju.events import Event, Message, ToolCall, ToolResult, Tools, Trace
from youju.traces.readers.parsing import Row, as_text, decoded, label, listed, whole

MAX_TEXT = 1_000_000

Role = Literal["system", "user", "assistant"]
Kind = Literal["reply", "thought", "claim", "final"]


class _OpenCalls:
    """Calls that wait for a result, by anything that a result may name them by."""

    def __init__(self) -> None:
        self._turns: defaultdict[tuple[str, str], list[deque[ToolCall]]] = defaultdict(list)
        self._answered: set[ToolCall] = set()

    def add(self, call: ToolCall, *keys: tuple[str, str]) -> None:
        for key in keys:
            turns = self._turns[key]
            if not turns or turns[-1][-1].step != call.step:
                turns.append(deque())
            turns[-1].append(call)

    def take(self, key: tuple[str, str]) -> ToolCall | None:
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
        self._events: list[Event] = []
        self._open = _OpenCalls()
        self._step = 0
        self._speaker: str | None = None
        self._in_turn = False
        self._numbered = False

    def each(self, items: object) -> Iterator[Row]:
        """The objects in the input's own list, with `index` following."""
        for self.index, item in enumerate(listed(items)):
            if isinstance(item, dict):
                yield item
            elif item is not None:
                self.skip("it is not an object")

    def skip(self, reason: str) -> None:
        self.warnings.append(f"Item {self.index + 1} was skipped: {reason}.")

    def end_turn(self) -> None:
        """What an agent does next is a new step. So it is after a result, a user's words or a change of agent."""
        self._in_turn = False

    def number(self, step: int) -> None:
        """Take the step from an input that counts its own."""
        self._step, self._numbered = step, True

    def say(self, role: Role, text: str, kind: Kind = "reply") -> None:
        if not text.strip():
            return
        if role == "assistant":
            step, agent = self._acting_step(), self.agent
        else:
            step, agent = self._step + (not self._numbered), self.agent
            self.end_turn()
        self._events.append(
            Message(index=self.index, step=step, agent=agent, role=role, text=self._cut(text), kind=kind)
        )

    def call(self, name: object, arguments: object, call_id: object = None) -> None:
        if not label(name).strip():
            self.warnings.append(f"Item {self.index + 1} has a tool call with no name, which was skipped.")
            return
        parsed = {} if arguments is None or arguments == "" else decoded(arguments)
        raw = as_text(parsed)
        text = whole(raw)
        if text != raw:
            parsed = text if isinstance(parsed, str) else json.loads(text)
        call = ToolCall(
            index=self.index, step=self._acting_step(), agent=self.agent, name=label(name), arguments=parsed, text=text
        )
        self._events.append(call)
        own_id = ("id", label(call_id)) if label(call_id) else ("no id", "")
        self._open.add(call, own_id, ("name", call.name), ("any", ""))

    def result(self, text: str, call_id: object = None, *, name: object = None, is_error: bool = False) -> None:
        """Add the answer to the call with this id, or else this name, or else to the call that is next in line."""
        if label(call_id):
            call = self._open.take(("id", label(call_id))) or self._open.take(("no id", ""))
        else:
            call = self._open.take(("name", label(name)) if label(name) else ("any", ""))
        self._add_result(call, text, is_error)

    def observation(self, text: str, *, is_error: bool = False) -> None:
        """Add something that the agent was shown, and that answers no call."""
        self._add_result(None, text, is_error)

    def finish(self, format_name: str) -> Trace:
        events = self._events
        if not any(isinstance(e, ToolCall) or (isinstance(e, Message) and e.role == "assistant") for e in events):
            found = f"This {format_name} trace has no readable step by an agent, so nothing was checked."
            raise InputError(" ".join([found, *self.warnings[:3], "Export the run again with the agent's turns."]))
        # Closing words that no agent answered make no step of their own.
        events = [replace(event, step=self._step) if event.step > self._step else event for event in events]
        return Trace(format_name, events, self.tools, tuple(self.warnings))

    def _add_result(self, call: ToolCall | None, text: str, is_error: bool) -> None:
        step, agent = (call.step, call.agent) if call else (max(self._step, 1), self.agent)
        self._events.append(
            ToolResult(index=self.index, step=step, agent=agent, call=call, text=self._cut(text), is_error=is_error)
        )
        self.end_turn()

    def _acting_step(self) -> int:
        if not self._numbered and not (self._in_turn and self._speaker == self.agent):
            self._step += 1
        self._in_turn, self._speaker = True, self.agent
        return self._step

    def _cut(self, text: str) -> str:
        if len(text) > MAX_TEXT:
            self.warnings.append(
                f"Item {self.index + 1} has a text of {len(text):,} characters; only the first {MAX_TEXT:,} were read."
            )
        return whole(text[:MAX_TEXT])
