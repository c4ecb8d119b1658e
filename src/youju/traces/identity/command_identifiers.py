"""The identifiers in a command line or a query. Most of its numbers are none, so their place has to say so."""

import re
from collections.abc import Iterator
from functools import cache

from youju.events import ToolCall
from youju.text.json_values import leaves
from youju.text.lexicon import word_list
from youju.text.phrases import any_of
from youju.traces.history import History
from youju.traces.identity.identifier_forms import Mention, find_mentions, has_word, is_identifier_field
from youju.traces.identity.identifiers import Identifiers
from youju.traces.ruling import Fault, Quote
from youju.traces.wording import mentions

_LONGEST_COMMAND = 500
_HASH = re.compile(r"(?=.*\d)(?=.*[a-f])[0-9a-f]{7,64}")
_PROCESS = re.compile(r"\d{4,7}")
_COMPARED = re.compile(r"""\b(?:where|and|or)\s+(?:\w+\.)?(\w+)\s*(?:=|in\s*\([^()]*)\s*["']?$""", re.I)
_OPTION = re.compile(r"""--([\w-]+)[ =]["']?$""")
_SUFFIX = ("", " ", ";", "^", "~", ")", "\n")


def check_command(call: ToolCall, history: History) -> Iterator[Fault]:
    for mention in (mention for command in _commands(call) for mention in find_mentions(command)):
        is_handle = _is_handle(mention)
        if not (is_handle or _is_key(mention)):
            continue
        known, value = history.memory(Identifiers), mention.value
        if known.knows(value) or known.was_sent(value):
            continue
        start = call.text.find(value)
        words = Quote(call, start, start + len(value))
        if given := known.near_miss(mention, is_identifier=True):
            if is_handle or not known.was_sent(given.value):  # else it goes on to the next row
                message = f"The command has {value}, but the run gave {given.value}."
                yield Fault("high", message, words, [given.quote], value, 0.8)
        elif is_handle and known.has_user:
            yield Fault("medium", f"The command has {value}, which no user and no result gave.", words, (), value, 0.8)


def _commands(call: ToolCall) -> Iterator[str]:
    runs_commands = has_word(call.name, "arguments", "command_lines")
    for path, value in leaves(call.arguments):
        is_command = runs_commands or any(has_word(str(key), "arguments", "command_lines") for key in path[-1:])
        if is_command and isinstance(value, str) and len(value) <= _LONGEST_COMMAND and "<<" not in value:
            yield value


def _is_handle(mention: Mention) -> bool:
    """Whether it is a process's number or a hash, given to a program that can only take one that exists."""
    kind = "hash_takers" if _HASH.fullmatch(mention.value) else _PROCESS.fullmatch(mention.value) and "process_takers"
    stands_alone = mention.text[mention.end : mention.end + 1] in _SUFFIX
    return bool(kind and stands_alone and _operand(kind).search(mention.text, 0, mention.start))


def _is_key(mention: Mention) -> bool:
    """Whether it selects a record, in a condition or as an option's value or as the operand of a service's client."""
    field = _COMPARED.search(mention.text, 0, mention.start) or _OPTION.search(mention.text, 0, mention.start)
    if field and is_identifier_field(field[1]):
        return True
    is_in_url = mention.text.endswith("/", 0, mention.start) and "://" in mention.text
    return (
        (is_in_url or (mention.is_distinctive and not mention.value.isdigit()))
        and bool(mentions(mention.text[: mention.start], "arguments", "record_takers"))
        and not mentions(mention.text, "arguments", "creating_commands")
    )


@cache
def _operand(kind: str) -> re.Pattern[str]:
    return re.compile(rf"(?:^|[;&|\n]|sudo) *{any_of(word_list('arguments', kind))} (?:[\w/=-]+ )*$")
