"""Amounts, dates and versions in a call's arguments that are a slip away from one that the run gave.

An agent may choose a value or work it out, so being new proves nothing. Only a value with a twin is reported.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import islice

from youju.events import ToolCall
from youju.text.json_values import leaves
from youju.text.lexicon import word_list
from youju.text.tool_schemas import listed_name
from youju.text.values import Date, Quantity, Value, Version, find_values
from youju.traces.alterations.amounts import is_money, slipped_amount
from youju.traces.alterations.components import YEAR, slipped_date, slipped_version, slipped_year
from youju.traces.alterations.sent import TOPIC, Sent, follows
from youju.traces.alterations.units import other_unit, unit_beside, unit_in
from youju.traces.amounts.known_values import SHORT, KnownValues
from youju.traces.history import History
from youju.traces.identity.arguments import Argument
from youju.traces.identity.identifier_forms import has_word
from youju.traces.ruling import Fault

_MOST_LEAVES = 60
_MOST_VALUES = 20
_DIGIT = re.compile(r"[0-9]")
_BARE_NUMBER = re.compile(r"-?\d{1,12}(?:\.\d{1,12})?", re.ASCII)


def altered_values(call: ToolCall, history: History) -> Iterator[Fault]:
    if has_word(call.name, TOPIC, "working_tools") or not _DIGIT.search(call.text):
        return
    values = ((sent, value) for sent in _arguments(call, history.memory(KnownValues)) for value in _values(sent))
    faults = {value.text: fault for sent, value in islice(values, _MOST_VALUES) if (fault := _check(sent, value))}
    yield from (fault for written, fault in faults.items() if not _is_in_schema(written, call, history))


def _arguments(call: ToolCall, known: KnownValues) -> Iterator[Sent]:
    for path, leaf in islice(leaves(call.arguments), _MOST_LEAVES):
        name, text = next((key for key in reversed(path) if isinstance(key, str)), ""), str(leaf)
        sent = Sent(Argument(call, name, text), known)
        if len(text) <= SHORT and _DIGIT.search(text) and text not in known.dates and not sent.argument.is_identifier:
            is_setting = sent.is_named("settings") and not sent.is_named("quotas")
            yield from () if is_setting else (sent,)


def _values(sent: Sent) -> list[Value]:
    call, name, text = sent.argument
    if not _BARE_NUMBER.fullmatch(text):
        return [value for value in find_values(text) if not follows("setting_leads", text, value.start, within=1)]
    if sent.is_named("versions"):
        return [replace(version, text=text) for version in find_values(f"v{text}")]
    step = Fraction(1, 10 ** len(text.partition(".")[2].rstrip("0")))
    return [Quantity(0, len(text), text, Fraction(text), step, unit_in(name) or unit_beside(call.arguments))]


def _check(sent: Sent, value: Value) -> Fault | None:
    if isinstance(value, Version):
        return slipped_version(sent, value)
    if isinstance(value, Date) and value.possible:
        return slipped_date(sent, value) or slipped_year(sent, value)
    if not isinstance(value, Quantity) or value.weak or value.upper or value.dimension == "ordinal":
        return None
    if not value.unit and YEAR.fullmatch(value.text) and not is_money(sent.argument.name):
        return None if sent.is_for("commands") else slipped_year(sent, value)
    if sent.argument.name in word_list(TOPIC, "not_units"):  # a part of a date or a time
        return None
    return other_unit(sent, value) or slipped_amount(sent, value)


def _is_in_schema(written: str, call: ToolCall, history: History) -> bool:
    """Whether it is the tool's own default, bound or choice."""
    tools = history.tools or {}
    name = listed_name(call.name, tools)
    return name is not None and any(str(leaf) == written for _, leaf in leaves(dict(tools[name])))
