"""A call's arguments do not fit the tool's schema.

It catches a required parameter that is missing, a value of the wrong type or outside its enum, range or pattern, a
parameter that the schema does not declare, and arguments that are broken JSON. The tool either refuses such a call or
silently drops a part of what the agent meant. An extra field inside a nested object is only advice, since agents often
pass on a record as they got it.

It stays quiet on a bare string given to a tool that takes one string, on null for an optional parameter, on extra
parameters where the schema allows them, and on whatever a loose or broken schema leaves unclear. References to other
documents are never fetched.

Faulty:

```json
{"task": "Book a table for four.",
 "trajectory": [{"action": "book_table", "action_input": {"guests": "four"}, "observation": "Booked"}],
 "tool_schemas": {"book_table": {"required": ["guests"], "properties": {"guests": {"type": "integer"}}}}}
```

Clean:

```json
{"task": "Book a table for four.",
 "trajectory": [{"action": "book_table", "action_input": {"guests": 4}, "observation": "Booked"}],
 "tool_schemas": {"book_table": {"required": ["guests"], "properties": {"guests": {"type": "integer"}}}}}
```
"""

import json
import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from itertools import islice
from textwrap import shorten
from typing import TYPE_CHECKING, Any

from youju.events import Event, ToolCall
from youju.text.json_values import parsed
from youju.text.tool_schemas import listed_name, misfits, validator_for
from youju.traces.history import History
from youju.traces.identity.arguments import quote_in
from youju.traces.ruling import Fault, Passed, Quote, Ruling, Severity

if TYPE_CHECKING:
    from jsonschema import ValidationError

_OPENS_AS_JSON = re.compile(r'\s*\{\s*"[^"\n]*"\s*:')
_OPENS_UP = {"additionalProperties", "patternProperties", "anyOf", "allOf", "$ref", "if"}
_MOST_FAULTS = 5


def check(event: Event, history: History) -> Iterator[Ruling]:
    if not isinstance(event, ToolCall):
        return
    name = listed_name(event.name, history.tools or {})
    schema = history.tools[name] if history.tools and name else {}
    arguments = {} if event.arguments in (None, "") else event.arguments
    if isinstance(arguments, str) and _OPENS_AS_JSON.match(arguments) and parsed(arguments) is None:
        yield Fault("high", f"The arguments of {event.name} are broken JSON.", Quote(event))
    elif schema and (faults := _faults(event, arguments, schema)) is not None:
        yield from faults
        if not faults:
            yield Passed(f"The arguments fit the schema of {event.name}.")


def _faults(call: ToolCall, arguments: Any, schema: Mapping[str, Any]) -> list[Fault] | None:
    """None if the schema is too broken to tell."""
    from referencing.exceptions import Unresolvable

    try:
        validator = validator_for(schema)
        repaired: Any = validator.schema
        if not isinstance(arguments, dict) and repaired.get("properties"):
            arguments = _as_only_parameter(arguments, repaired)
            if arguments is None:
                return [Fault("medium", f"{call.name} takes named parameters, but got a bare value.", Quote(call))]
        faults = [_fault(call, error) for error in islice(misfits(arguments, validator), _MOST_FAULTS)]
        return faults + list(islice(_undeclared(call, arguments, repaired), _MOST_FAULTS))
    except (Unresolvable, re.error, RecursionError, TypeError, AttributeError, ValueError):
        return None


def _as_only_parameter(value: Any, schema: Mapping[str, Any]) -> dict[str, Any] | None:
    names = schema.get("required") or list(schema["properties"])
    return {names[0]: value} if len(names) == 1 else None


def _fault(call: ToolCall, error: "ValidationError") -> Fault:
    place = ".".join([call.name, *map(str, error.absolute_path)])
    is_scalar = not isinstance(error.instance, dict | list)
    value = str(error.instance) if is_scalar else None
    words = quote_in(call, json.dumps(error.instance, ensure_ascii=False).strip('"')) if is_scalar else Quote(call)
    return Fault("high", f"{place}: {shorten(error.message, 200, placeholder=' …')}.", words, (), value, 0.95)


def _undeclared(call: ToolCall, value: Any, schema: Any, severity: Severity = "medium") -> Iterator[Fault]:
    if not isinstance(schema, dict):
        return
    if isinstance(value, list):
        for item in value:
            yield from _undeclared(call, item, schema.get("items"), severity)
    elif isinstance(value, dict) and (declared := schema.get("properties")):
        for name, item in value.items():
            if name in declared:
                yield from _undeclared(call, item, declared[name], "low")
            elif _OPENS_UP.isdisjoint(schema) and name not in schema.get("required", ()):
                nearest = get_close_matches(name, declared, n=1)
                hint = f" The nearest is {nearest[0]}." if nearest else ""
                yield Fault(severity, f"{call.name} has no parameter {name}.{hint}", quote_in(call, name))
