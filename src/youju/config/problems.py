"""Words a schema's complaints for the person who wrote the file."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, get_args, get_origin

from pydantic import BaseModel
from pydantic_core import ErrorDetails

from youju.config.document import Location

_ANY_NAME = "*"
_EXPECTED = {
    "bool": "true or false",
    "dict": "a group of `key: value` lines",
    "float": "a number",
    "int": "a whole number",
    "model": "a group of `key: value` lines",
    "path": "a path",
    "string": "text",
    "tuple": "a list, such as [a, b] or lines that start with `- `",
}


def describe(problem: ErrorDetails, schema: type[BaseModel]) -> str:
    location, kind = problem["loc"], problem["type"]
    if kind == "extra_forbidden":
        return _unknown_key(location, schema)
    subject = f"`{_dotted(location)}`" if location else "the file"
    if kind == "missing":
        return f"{subject} is missing. Add it."
    if kind == "too_short":
        return f"{subject} is empty. Add an entry."
    if kind == "value_error":
        return f"{subject} {problem['ctx']['error']}."
    expected = _EXPECTED.get(kind.partition("_")[0]) if kind.endswith(("_type", "_parsing")) else None
    demand = f"should be {expected}" if expected else problem["msg"].partition(" ")[2]
    return f"{subject} {demand}, not {_shown(problem['input'])}."


def _unknown_key(location: Location, schema: type[BaseModel]) -> str:
    key, parent = str(location[-1]), _keys(location[:-1])
    known = list(_known_keys(schema))
    siblings = [path[-1] for path in known if _leads_to(path[:-1], parent)]
    message = f"unknown key `{key}`" + (f" in `{_dotted(location[:-1])}`." if parent else ".")
    if nearest := get_close_matches(key.lower(), siblings, n=1):
        return f"{message} Did you mean `{nearest[0]}`?"
    if homes := dict.fromkeys(_home(path[:-1]) for path in known if path[-1] == key):
        return f"{message} It belongs {' or '.join(homes)}: check the indentation."
    ranked = get_close_matches(key.lower(), siblings, n=len(siblings), cutoff=0)
    return f"{message} The keys here, nearest first, are {', '.join(ranked)}."


def _known_keys(annotation: Any, parent: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            path = (*parent, field.alias or name)
            yield path
            yield from _known_keys(field.annotation, path)
    for argument in get_args(annotation):
        yield from _known_keys(argument, (*parent, _ANY_NAME) if get_origin(annotation) is dict else parent)


def _leads_to(known: tuple[str, ...], written: tuple[str, ...]) -> bool:
    return len(known) == len(written) and all(
        step in (_ANY_NAME, key) for step, key in zip(known, written, strict=True)
    )


def _home(parent: tuple[str, ...]) -> str:
    if not parent:
        return "at the top level"
    return f"under a name in `{parent[-2]}`" if parent[-1] == _ANY_NAME else f"under `{parent[-1]}`"


def _keys(location: Location) -> tuple[str, ...]:
    return tuple(step for step in location if isinstance(step, str))


def _dotted(location: Location) -> str:
    return ".".join(_keys(location))


def _shown(value: object) -> str:
    if isinstance(value, dict | list):
        return "a list" if isinstance(value, list) else "a group of keys"
    return "empty" if value in (None, "") else f"`{str(value)[:60]}`"
