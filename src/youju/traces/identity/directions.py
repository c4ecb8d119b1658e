"""Calls whose source and target are the reverse of the user's "from A to B"."""

import re
from collections.abc import Iterator

from youju.events import Event, ToolCall
from youju.text.lexicon import word_list
from youju.traces.history import History
from youju.traces.identity.arguments import Argument, plain_arguments
from youju.traces.identity.identifier_forms import has_word
from youju.traces.identity.records import Records
from youju.traces.ruling import Fault, Quote
from youju.traces.wording import lowered, mentions, name_mentions

_MARK_REACH = 14
"""Room between a mark and its name, for words such as "my" or "the account"."""
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d|\d\d?:\d\d")
_CLAUSE_END = re.compile(r"[,;!?。\n]|\. ")


class Moves:
    """The sources and targets so far. Once the way out is done, the way back is no mix-up."""

    def __init__(self) -> None:
        self.made: set[tuple[str, str, str]] = set()

    def observe(self, event: Event) -> None:
        if isinstance(event, ToolCall) and (ends := _ends(event)):
            self.made.add((event.name, ends[0].value, ends[1].value))


def check_direction(call: ToolCall, history: History) -> Iterator[Fault]:
    ends = _ends(call)
    if ends is None or name_mentions(call.name, "choices", "two_way"):
        return
    source, target = ends
    memory = history.memory(Records)
    if memory.request is None or (call.name, target.value, source.value) in history.memory(Moves).made:
        return
    text = lowered(memory.request.text)
    first, second = _place(target, text, memory), _place(source, text, memory)
    if first is None or second is None or mentions(memory.said, "choices", "two_way"):
        return
    role = _role(text, first)
    leaves_first = role == "source_marks" or (role is None and _leads_to(text[first.end() : second.start()]))
    if leaves_first and _role(text, second) == "target_marks":
        message = f"The call goes from {source.value} to {target.value}, but the user asked for the opposite direction."
        yield Fault("high", message, source.quote, [Quote(memory.request)], None, 0.8)


def _ends(call: ToolCall) -> tuple[Argument, Argument] | None:
    """The call's one source and one target; the time of a departure is neither."""
    arguments = [argument for argument in plain_arguments(call) if not _MOMENT.match(argument.value)]
    sources = [argument for argument in arguments if has_word(argument.name, "choices", "source_parameters")]
    targets = [argument for argument in arguments if has_word(argument.name, "choices", "target_parameters")]
    return (sources[0], targets[0]) if len(sources) == len(targets) == 1 else None


def _place(argument: Argument, request: str, memory: Records) -> re.Match[str] | None:
    """The only place where the request has the value, or the label of the record that it stands for."""
    found = memory.find(argument.value)
    for name in [argument.value, *(found[0].labels if found else ())]:
        if name and lowered(name) in request:
            places = list(re.finditer(rf"(?<![a-z0-9]){re.escape(lowered(name))}(?![a-z0-9])", request))
            if len(places) == 1:
                return places[0]
    return None


def _leads_to(between: str) -> bool:
    """Whether the words between two names end in a mark of the target, unlike the "to" of "A wants to charge B"."""
    marks = mentions(between, "choices", "target_marks")
    if not marks or _CLAUSE_END.search(between):
        return False
    return between[marks[-1].end() :].strip(" '\"`") in {"", *word_list("choices", "articles")}


def _role(request: str, place: re.Match[str]) -> str | None:
    """The list that has the nearest mark before the place, within its clause."""
    clause = _CLAUSE_END.split(request[: place.start()])[-1]
    marks = [
        (mark.end(), kind) for kind in ("source_marks", "target_marks") for mark in mentions(clause, "choices", kind)
    ]
    end, kind = max(marks, default=(0, None))
    return kind if len(clause) - end <= _MARK_REACH else None
