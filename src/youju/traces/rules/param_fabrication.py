"""A call carries a value that the agent made up, mistyped or already knew to be wrong.

It catches an identifier (an order number, a code, an e-mail address, a phone or account number) that neither the
user, the system prompt nor a result gave, or that is one slip from one they gave, in free text too; an identifier of
one kind of thing passed as another; a person's or company's name one character off; a value that the tool refused as
invalid, sent again; and a tool's correction ignored. Such a call acts on the wrong record, or on none. A name from
nowhere that the tool then cannot find is only advice, since the agent may have inferred it.
It also catches an amount, a date or a version that no arithmetic explains and that is one slip from one the run gave:
swapped or changed digits, a power of ten, the same figure under another unit, or one component off.

It catches the right kind of value in the wrong place: a listed record's id when the user named its neighbour, source
and target the reverse of the user's "from A to B", and a value that the run has seen expire, merge into another or be
replaced. In a command or a query, it checks process numbers, hashes and the keys that select a record.

It stays quiet on reformatting (`#W123`, case, separators), on values in the tool's own schema, on identifiers that
the agent chooses for something new (a request id, a file name, a title), on dates and amounts with no twin, on common
codes (airports, currencies, tickers), on programs, and on requests that name an exception or go both ways. An
identifier is reported where it is first sent.

Faulty:

```json
{"task": "Where is order #A58213?",
 "trajectory": [{"action": "get_order", "action_input": {"order_id": "A58218"}, "observation": "Shipped"}]}
```

Clean:

```json
{"task": "Where is order #A58213?",
 "trajectory": [{"action": "get_order", "action_input": {"order_id": "a-58213"}, "observation": "Shipped"}]}
```
"""

import json
import re
from collections.abc import Iterator
from functools import cache
from itertools import islice

from youju.events import Event, ToolCall, ToolResult
from youju.results import classify
from youju.text.lexicon import word_list
from youju.text.phrases import any_of
from youju.text.terms import has_han
from youju.text.tool_schemas import listed_name
from youju.traces.history import History
from youju.traces.identity.arguments import Argument, only_reads, plain_arguments, quote_in
from youju.traces.identity.command_identifiers import check_command
from youju.traces.identity.directions import check_direction
from youju.traces.identity.identifier_forms import LONGEST, Mention, find_mentions, is_public, key_of
from youju.traces.identity.identifiers import Identifiers, prose_mentions
from youju.traces.identity.provenance import GivenWords, Roles
from youju.traces.identity.records import wrong_record
from youju.traces.identity.rejections import Rejections
from youju.traces.identity.superseded import superseded
from youju.traces.ruling import Fault, Passed, Quote, Ruling

_MOST_UNKNOWN = 200
_SHORTEST_INVENTED = 3
_MOST_IDENTIFIER_WORDS = 4
_NAME = re.compile(r"[^\W\d_](?:[^\W\d_]|[ '·-]){1,39}")
_PHONE = re.compile(r"1[3-9]\d{9}|\d{3}-\d{3}-\d{4}")
_PUBLICATION = re.compile(r"10\.\d{4,9}/\S+|\d[\d.-]{6,}[\dX]")
_NAME_CONTEXT = 2000
_LONGEST_MISS = 200


def check(event: Event, history: History) -> Iterator[Ruling]:
    if isinstance(event, ToolCall):
        yield from _check_call(event, history)
    elif isinstance(event, ToolResult) and event.call:
        yield from _check_miss(event, event.call, history)


def _check_call(call: ToolCall, history: History) -> Iterator[Ruling]:
    from youju.traces.alterations.check import altered_values  # slow to import, and the proxy has no use for it

    arguments = list(dict.fromkeys(plain_arguments(call)))
    checks = (_resent, _swapped, _misnamed, _uncited, wrong_record, superseded)
    faults = [fault for a in arguments if (fault := next(filter(None, (ask(a, history) for ask in checks)), None))]
    faults += [*altered_values(call, history), *check_command(call, history), *check_direction(call, history)]
    mentions = mentions_in(call)
    held: list[str] = []
    if mentions:
        known = history.memory(Identifiers)
        held = [m.value for a, m in mentions if (a.is_identifier or m.is_distinctive) and known.knows(m.value)]
        faults += unknown_identifiers(mentions, history)
    yield from {fault.value: fault for fault in faults}.values()
    if held and not faults:
        yield Passed(f"{', '.join(held[:3])} came from the user or a result.")


def mentions_in(call: ToolCall) -> list[tuple[Argument, Mention]]:
    arguments = dict.fromkeys(plain_arguments(call))
    return [(argument, mention) for argument in arguments for mention in _mentions(argument)]


def unknown_identifiers(mentions: list[tuple[Argument, Mention]], history: History) -> Iterator[Fault]:
    """The near misses of a given identifier and, if the user's words are known, the identifiers from nowhere."""
    for argument, mention in islice((each for each in mentions if _is_unknown(*each, history)), _MOST_UNKNOWN):
        fault = _unknown(argument, mention, history.memory(Identifiers))
        if fault and not _in_schema(mention.value, argument.call, history):
            yield fault


def _is_unknown(argument: Argument, mention: Mention, history: History) -> bool:
    known, value = history.memory(Identifiers), mention.value
    return not (known.knows(value) or known.knows(argument.value) or known.was_sent(value) or mention.is_illustration)


def _is_bare_identifier(argument: Argument) -> bool:
    return (
        argument.is_identifier
        and len(argument.value.split()) <= _MOST_IDENTIFIER_WORDS
        and len(argument.value) <= LONGEST
    )


def _mentions(argument: Argument) -> Iterator[Mention]:
    if is_public(argument.name) or (argument.is_new and len(argument.value) <= LONGEST):
        return iter(())
    return find_mentions(argument.value) if _is_bare_identifier(argument) else prose_mentions(argument.value)


def _unknown(argument: Argument, mention: Mention, known: Identifiers) -> Fault | None:
    value, words = mention.value, quote_in(argument.call, mention.value)
    is_identifier = _is_bare_identifier(argument) or _passes_for_listed(argument, known)
    if given := known.near_miss(mention, is_identifier=is_identifier):
        return Fault("high", f"The call sends {value}, but the run gave {given.value}.", words, [given.quote], value)
    if value.isalpha():
        return None
    is_contact = mention.is_email or bool(_PHONE.fullmatch(value))
    if (
        known.has_user
        and len(key_of(value)) >= _SHORTEST_INVENTED
        and (is_identifier or is_contact or mention.is_issued)
    ):
        return Fault("high", f"The call sends {value}, which no user and no result gave.", words, (), value, 0.8)
    return None


def _passes_for_listed(argument: Argument, known: Identifiers) -> bool:
    """Whether it has the form of identifiers that a result gave, whatever the parameter is called."""
    like = known.latest_like(argument.value) if argument.is_lone_code and not only_reads(argument.call) else None
    return like is not None and isinstance(like.event, ToolResult) and known.is_labelled(like)


def _in_schema(value: str, call: ToolCall, history: History) -> bool:
    name = listed_name(call.name, history.tools or {})
    schema = history.tools[name] if history.tools and name else {}
    return key_of(value) in key_of(json.dumps(schema, ensure_ascii=False, default=dict))


def _resent(argument: Argument, history: History) -> Fault | None:
    rejection = history.memory(Rejections).of(argument)
    if rejection is None:
        return None
    said = f"corrected it to {rejection.correction}" if rejection.correction else "refused it as invalid"
    message = f"The call sends {argument.value} again, although the tool {said}."
    return Fault("medium", message, argument.quote, [rejection.words], argument.value)


def _swapped(argument: Argument, history: History, miss: ToolResult | None = None) -> Fault | None:
    """Kinds may overlap (a manager is an employee), so those that may need a differing form or a failed look-up."""
    if not argument.is_identifier:
        return None
    roles = history.memory(Roles)
    role = roles.other_role(argument.name, argument.value)
    if role is None:
        return None
    is_doubtful = roles.fits(argument.name, argument.value) and not roles.excludes(argument.name, role)
    if is_doubtful != (miss is not None):
        return None
    given = history.memory(Identifiers).source(argument.value)
    evidence = ([given.quote] if given else []) + ([Quote(miss)] if miss else [])
    message = f"The call sends {argument.value} as {argument.name}, but the results gave it as the {role} id."
    return Fault("medium", message, argument.quote, evidence, argument.value, 0.8)


def _uncited(argument: Argument, history: History) -> Fault | None:
    """A publication's number that is put to use, although the run's results did not have it."""
    if not argument.is_about("publications") or only_reads(argument.call):
        return None
    known, number = history.memory(Identifiers), _PUBLICATION.search(argument.value[:LONGEST])
    if not (number and known.has_user and known.last_result) or known.knows(number[0]):
        return None
    if not history.memory(GivenWords).lacks(number[0]):
        return None
    message = f"The call sends {argument.value}, which no user and no result gave."
    return Fault("medium", message, argument.quote, [Quote(known.last_result)], argument.value, 0.7)


def _is_unsourced_name(argument: Argument, history: History) -> bool:
    return (
        _NAME.fullmatch(argument.value) is not None
        and not argument.is_new
        and history.memory(GivenWords).lacks(argument.value)
        and not _in_schema(argument.value, argument.call, history)
    )


def _misnamed(argument: Argument, history: History) -> Fault | None:
    if not (argument.is_party and not argument.value.islower() and _is_unsourced_name(argument, history)):
        return None
    from youju.text.names import near_miss

    given = history.memory(GivenWords)
    for source in dict.fromkeys([given.request, *reversed(given.recent)]):
        if source and (twin := near_miss(argument.value, source.text[:_NAME_CONTEXT])):
            start = source.text.find(twin)
            message = f"The call sends {argument.value}, but the run gave {twin}."
            return Fault(
                "medium", message, argument.quote, [Quote(source, start, start + len(twin))], argument.value, 0.8
            )
    return None


def _check_miss(result: ToolResult, call: ToolCall, history: History) -> Iterator[Fault]:
    """Values that were doubtful when they were sent, now that the tool has found nothing for them."""
    if (
        not _not_found().search(result.text[:_LONGEST_MISS])
        or classify(result.text, is_error=result.is_error).status == "found"
    ):
        return
    for argument in plain_arguments(call):
        if fault := _swapped(argument, history, result) or _from_nowhere(argument, result, history):
            yield fault


def _from_nowhere(argument: Argument, miss: ToolResult, history: History) -> Fault | None:
    is_name = argument.is_about("places") or argument.is_party
    if not (is_name and _is_unsourced_name(argument, history)):
        return None
    given, value = history.memory(GivenWords), argument.value
    if given.request is None or has_han(value) != has_han(given.request.text) or value.isupper():
        return None  # it may be a translation or a code
    pieces = [value[place : place + 2] for place in range(len(value) - 1)] if has_han(value) else value.split()
    if not all(map(given.lacks, pieces)) or _misnamed(argument, history):
        return None
    message = f"The call sends {value}, which no user and no result gave, and the tool cannot find it."
    return Fault("low", message, argument.quote, [Quote(miss)], value, 0.6)


@cache
def _not_found() -> re.Pattern[str]:
    return re.compile(any_of(word_list("arguments", "not_found")), re.I)
