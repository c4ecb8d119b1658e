"""The values that the run itself has replaced in a record, such as a delivery address before it was changed."""

from collections import deque
from typing import NamedTuple

from youju.events import Event, ToolCall, ToolResult
from youju.results import classify
from youju.text.json_values import parsed
from youju.traces.history import History
from youju.traces.identity.arguments import Argument, is_for_use, plain_arguments
from youju.traces.identity.identifier_forms import could_identify, name_words
from youju.traces.identity.records import Records
from youju.traces.ruling import Fault, Quote
from youju.traces.wording import mentions, name_mentions

_RESULTS_KEPT = 10
_LONGEST_RECORD = 5000


class Change(NamedTuple):
    new: Argument
    record: str


class Changes:
    def __init__(self) -> None:
        self.by_old_value: dict[str, Change] = {}
        self._earlier: deque[ToolResult] = deque(maxlen=_RESULTS_KEPT)

    def observe(self, event: Event) -> None:
        if isinstance(event, ToolResult):
            if event.call and _is_update(event.call):
                self._read_update(event, event.call)
            elif len(event.text) <= _LONGEST_RECORD:
                self._earlier.append(event)
        elif not isinstance(event, ToolCall) and event.role == "user":
            self.by_old_value.clear()

    def _read_update(self, result: ToolResult, call: ToolCall) -> None:
        arguments = list(plain_arguments(call))
        changed = [argument for argument in arguments if argument.is_about("contact_details")]
        keys = [argument.value for argument in arguments if argument not in changed and could_identify(argument.value)]
        if not (len(changed) == 1 and keys) or classify(result.text, is_error=result.is_error).status == "failed":
            return
        new = changed[0]
        self.by_old_value.pop(new.value, None)
        field = "_".join(word for word in name_words(new.name) if word != "new")
        for earlier in self._earlier:
            record = parsed(earlier.text)
            if isinstance(record, dict) and keys[0] in earlier.text + (earlier.call.text if earlier.call else ""):
                old = record.get(new.name) or record.get(field)
                if isinstance(old, str) and old != new.value:
                    self.by_old_value[old] = Change(new, keys[0])


def _is_update(call: ToolCall) -> bool:
    return name_mentions(call.name, "arguments", "updating_tools")


def superseded(argument: Argument, history: History) -> Fault | None:
    change = history.memory(Changes).by_old_value.get(argument.value)
    call = argument.call
    if change is None or change.new.value in call.text or _is_update(call) or not is_for_use(call):
        return None
    if argument.is_about("former") or mentions(history.memory(Records).said, "arguments", "former"):
        return None
    message = f"The call sends {argument.value}, although the run changed it to {change.new.value} for {change.record}."
    return Fault("medium", message, argument.quote, [Quote(change.new.call)], argument.value, 0.75)
