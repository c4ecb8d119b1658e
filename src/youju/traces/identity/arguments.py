"""A call's arguments one value at a time, with what each parameter's name says about it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from youju.events import ToolCall
from youju.text.json_values import leaves
from youju.text.lexicon import word_list
from youju.traces.identity.identifier_forms import LONGEST, has_word, is_identifier_field, name_words
from youju.traces.ruling import Quote
from youju.traces.wording import name_mentions

_CODE = re.compile(r"(?=(?:\D*\d){3})[A-Za-z]{1,8}[-_]?\d[\d_-]*|(?=.*\d)[0-9a-f]{7,40}|\d{5,20}")
_PREFIXED = re.compile(r"[A-Za-z]{1,8}[-_]?\d{3}[\d-]{0,20}")
_SERIAL = re.compile(r"[A-Z]{1,5}[-_]?\d{5,20}")


class Argument(NamedTuple):
    call: ToolCall
    name: str
    """The innermost key; empty for a bare value."""
    value: str

    @property
    def quote(self) -> Quote:
        return quote_in(self.call, self.value)

    @property
    def is_identifier(self) -> bool:
        """Whether the parameter's name says so, or the value is a serial number and nothing else."""
        if is_identifier_field(self.name):
            return True
        if len(self.value) <= LONGEST and has_word("".join(name_words(self.name)[-1:]), "arguments", "records"):
            return _CODE.fullmatch(self.value) is not None
        return self.is_lone_code and _SERIAL.fullmatch(self.value) is not None and not only_reads(self.call)

    @property
    def is_lone_code(self) -> bool:
        """Whether it is letters and a number, in a parameter that is not for free words."""
        return bool(self.name and _PREFIXED.fullmatch(self.value)) and not self.is_about("free_text")

    @property
    def is_new(self) -> bool:
        """Whether it names something that this call makes, so that the agent is free to choose it."""
        own = name_words(self.name)[:-1]
        makes_it = has_word(self.call.name, "arguments", "creating_tools") and set(own) <= set(
            name_words(self.call.name)[-1:]
        )
        is_id = name_words(self.name)[-1:] in (["id"], ["code"], ["name"], name_words(self.call.name)[-1:])
        return (makes_it and is_id) or self.is_about("coined")

    @property
    def is_party(self) -> bool:
        """Whether it is the name of a person or an organisation."""
        return self.is_about("parties") or " ".join(name_words(self.name)) in word_list("arguments", "own_names")

    def is_about(self, kind: str) -> bool:
        """Whether the parameter's name has a word of that list."""
        return has_word(self.name, "arguments", kind)


def plain_arguments(call: ToolCall) -> Iterator[Argument]:
    """The strings and whole numbers of a call, other than code, commands and paths."""
    if has_word(call.name, "arguments", "code_tools"):
        return
    for path, value in leaves(call.arguments):
        name = next((key for key in reversed(path) if isinstance(key, str)), "")
        if isinstance(value, str | int) and not isinstance(value, bool) and value != "":
            is_program = name == "code" and any(mark in str(value) for mark in "\n(=")
            if not is_program and not has_word(name, "arguments", "code_parameters"):
                yield Argument(call, name, str(value))


def only_reads(call: ToolCall) -> bool:
    return _is_reading(call.name)


def is_for_use(call: ToolCall) -> bool:
    """Whether the call puts its values to use, rather than looking them up or clearing them away."""
    return not (only_reads(call) or has_word(call.name, "arguments", "clearing_tools"))


@lru_cache(maxsize=1024)
def _is_reading(tool: str) -> bool:
    return name_mentions(tool, "attempts", "reading")


def quote_in(call: ToolCall, words: str) -> Quote:
    start = call.text.find(words)
    return Quote(call, start, start + len(words)) if start >= 0 else Quote(call)
