"""Values that the run itself has overwritten, and that a later action must not go back to."""

from collections import defaultdict, deque
from typing import NamedTuple

from youju.events import Event, ToolCall
from youju.text.json_values import leaves, parsed
from youju.traces.course.attempts import Attempt, attempt_of, is_from_user, is_lookup
from youju.traces.course.statements import LONGEST_TEXT
from youju.traces.wording import name_mentions

_READS_KEPT = 3
_SHORTEST = 6  # a shorter value is a state or a quantity that many records share


class Overwrite(NamedTuple):
    old: str
    new: str
    subjects: frozenset[str]
    """The arguments that named the record, both when it was read and when it was written."""
    write: ToolCall


class Overwrites:
    def __init__(self) -> None:
        self._reads: defaultdict[str, deque[Attempt]] = defaultdict(lambda: deque(maxlen=_READS_KEPT))
        self._by_old: dict[str, Overwrite] = {}

    def observe(self, event: Event) -> None:
        if is_from_user(event):
            self._by_old.clear()
        attempt = attempt_of(event)
        if not attempt or len(attempt.answer) > LONGEST_TEXT or attempt.status == "failed":
            return
        if attempt.effect == "editing" or name_mentions(attempt.call.name, "statements", "altering"):
            self._add(attempt)
        elif attempt.effect in ("reading", "unknown") and attempt.fields:
            for value in attempt.arguments.values():
                self._reads[value].append(attempt)

    def _add(self, write: Attempt) -> None:
        sent = set(write.arguments.values())
        for value in sent:
            self._by_old.pop(value, None)
        for read in dict.fromkeys(read for value in sorted(sent) for read in self._reads.get(value, ())):
            subjects = frozenset(sent.intersection(read.arguments.values()))
            held = list(leaves(parsed(read.result.text)))
            for path, old in held:
                field = ".".join(map(str, path))
                new = write.arguments.get(field) or write.arguments.get(f"new_{field}")
                is_telling = isinstance(old, str) and len(old) >= _SHORTEST and not (old.isascii() and old.isalpha())
                if new and is_telling and old not in sent and sum(old == value for _, value in held) == 1:
                    self._by_old[str(old)] = Overwrite(str(old), new, subjects, write.call)

    def used_in(self, call: ToolCall) -> Overwrite | None:
        """The overwritten value that another action on the same record is given in place of its successor."""
        if not self._by_old or is_lookup(call) or name_mentions(call.name, "statements", "leaving"):
            return None
        arguments = [(" ".join(map(str, path)), str(value)) for path, value in leaves(call.arguments)]
        sent = {value for _, value in arguments}
        for name, value in arguments:
            found = self._by_old.get(value)
            if not found or found.write.name == call.name or name_mentions(name, "statements", "leaving"):
                continue
            if found.subjects & sent and found.new not in call.text:
                return found
        return None
