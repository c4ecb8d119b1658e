"""A call's arguments one value at a time, with what each parameter's name says about it."""

from collections.abc import Iterator
from typing import NamedTuple

from youju.events import ToolCall
from youju.text.json_values import leaves
from youju.text.lexicon import word_list
from youju.traces.identifier_forms import has_word, is_identifier_field, name_words
from youju.traces.ruling import Quote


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
        return is_identifier_field(self.name)

    @property
    def is_new(self) -> bool:
        """Whether it names something that this call makes, so that the agent is free to choose it."""
        own = name_words(self.name)[:-1]
        makes_it = has_word(self.call.name, "arguments", "creating_tools") and set(own) <= set(
            name_words(self.call.name)[-1:]
        )
        is_id = name_words(self.name)[-1:] in (["id"], ["code"], ["name"])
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


def quote_in(call: ToolCall, words: str) -> Quote:
    start = call.text.find(words)
    return Quote(call, start, start + len(words)) if start >= 0 else Quote(call)
