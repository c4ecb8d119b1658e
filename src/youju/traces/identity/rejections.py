"""The values that tools have refused as invalid, or have corrected."""

import re
from difflib import SequenceMatcher
from functools import cache
from typing import NamedTuple

from youju.events import Event, Message, ToolCall, ToolResult
from youju.results import classify
from youju.text.lexicon import word_list
from youju.text.phrases import any_of
from youju.traces.identity.arguments import Argument, is_for_use, only_reads, plain_arguments
from youju.traces.identity.identifier_forms import find_mentions, has_word, shape_of
from youju.traces.ruling import Quote
from youju.traces.wording import mentions

_LONGEST_ERROR = 600
_LONGEST_VALUE = 100
_ALIKE = 0.5


class Rejection(NamedTuple):
    argument: Argument
    words: Quote
    correction: str | None = None
    is_notice: bool = False
    """Whether the value is still good for looking up or clearing away what it names."""


class Rejections:
    def __init__(self) -> None:
        self._by_value: dict[str, Rejection] = {}

    def of(self, argument: Argument) -> Rejection | None:
        """A correction holds for every tool; a refusal only for the parameter that was refused, or for a coupon."""
        rejection = self._by_value.get(argument.value)
        if rejection is None:
            return None
        refused = rejection.argument
        is_same_place = (refused.call.name, refused.name) == (argument.call.name, argument.name)
        uses_it = is_for_use(argument.call)
        if rejection.is_notice:
            return rejection if uses_it and str(rejection.correction) not in argument.call.text else None
        is_spent = uses_it and _is_consumable(refused) and _is_consumable(argument)
        return rejection if is_same_place or is_spent or rejection.correction else None

    def observe(self, event: Event) -> None:
        if isinstance(event, Message) and event.role == "user":
            # The user may have put the cause right, or asked for another try.
            self._by_value.clear()
        elif isinstance(event, ToolCall) and self._by_value:
            # So may another tool that is given the value, by creating what it names.
            for argument in plain_arguments(event):
                if not (self.of(argument) or only_reads(event)):
                    self._by_value.pop(argument.value, None)
        elif isinstance(event, ToolResult) and event.call and len(event.text) <= _LONGEST_ERROR:
            self._read_notice(event, event.call)
            self._read(event, event.call)

    def _read_notice(self, result: ToolResult, call: ToolCall) -> None:
        """A result about one record that sends the caller on to a second of the same form."""
        notices = mentions(result.text, "arguments", "notices")
        if not notices:
            return
        place = notices[0].start()
        about = {mention.value for mention in find_mentions(f"{call.text} {result.text[:place]}")}
        sentence = re.split(r'["}]', result.text[place:], maxsplit=1)[0]
        for new in {mention.value for mention in find_mentions(sentence)} - about:
            alike = [old for old in about if shape_of(old) == shape_of(new)]
            if len(alike) == 1 and not new.isdigit():
                words = Quote(result, place, place + len(sentence))
                self._by_value[alike[0]] = Rejection(Argument(call, "", alike[0]), words, new, is_notice=True)

    def _read(self, result: ToolResult, call: ToolCall) -> None:
        correction, refusal = _correction().search(result.text), _refusal().search(result.text)
        is_spent = bool(mentions(result.text, "arguments", "spent")) and not _other_cause().search(result.text)
        if not (correction or refusal or is_spent):
            return
        arguments = [argument for argument in plain_arguments(call) if len(argument.value) <= _LONGEST_VALUE]
        if correction and arguments:
            meant = (correction["quoted"] or correction["bare"]).rstrip(".")
            likeness = {argument: SequenceMatcher(None, argument.value, meant).ratio() for argument in arguments}
            wrong = max(likeness, key=likeness.__getitem__)
            if likeness[wrong] >= _ALIKE and meant not in wrong.value:
                self._by_value[wrong.value] = Rejection(wrong, Quote(result, *correction.span()), meant)
                return
        if classify(result.text, is_error=result.is_error).status == "failed" and (
            wrong_one := _blamed(arguments, result.text)
        ):
            self._by_value[wrong_one.value] = Rejection(wrong_one, Quote(result))


def _is_consumable(argument: Argument) -> bool:
    return argument.is_about("consumables") or (
        argument.name == "code" and has_word(argument.call.name, "arguments", "consumables")
    )


def _blamed(arguments: list[Argument], error: str) -> Argument | None:
    """The one argument that an error names, by its value or else by its parameter."""
    by_value = [argument for argument in arguments if _names(error, argument.value)]
    by_name = [a for a in arguments if a.name and (_names(error, a.name) or _names(error, a.name.replace("_", " ")))]
    blamed = by_value or by_name
    if not blamed and mentions(error, "arguments", "consumables"):
        blamed = list(filter(_is_consumable, arguments))
    if not blamed and len(arguments) == 1 and not _other_cause().search(error):
        blamed = arguments
    return blamed[0] if len(blamed) == 1 else None


def _names(error: str, words: str) -> bool:
    return words.lower() in error.lower() and bool(re.search(rf"(?<!\w){re.escape(words)}(?!\w)", error, re.I | re.A))


@cache
def _refusal() -> re.Pattern[str]:
    return re.compile(any_of(word_list("arguments", "rejections")), re.I)


@cache
def _other_cause() -> re.Pattern[str]:
    return re.compile(any_of(word_list("arguments", "other_causes")), re.I)


@cache
def _correction() -> re.Pattern[str]:
    lead = any_of(word_list("arguments", "corrections"))
    return re.compile(
        rf"""{lead}[\s:：\\]*(?:["'`“‘「](?P<quoted>[^"'`”’」\\]+)|(?P<bare>[^\s"?？,，。;；)）]+))""", re.I
    )
