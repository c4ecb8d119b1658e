"""Tools' schemas as people really write them, made fit for a validator."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jsonschema import ValidationError
    from jsonschema.protocols import Validator

_NAMESPACE = re.compile(r"__|[./:]")
_TYPES = {name: name for name in ("object", "array", "string", "number", "integer", "boolean", "null")} | {
    "dict": "object",
    "list": "array",
    "tuple": "array",
    "str": "string",
    "float": "number",
    "double": "number",
    "int": "integer",
    "bool": "boolean",
}
_SCHEMA_MAPS = ("properties", "patternProperties", "$defs", "definitions")
_SCHEMA_HOLDERS = ("items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf")


def listed_name(name: str, tools: Collection[str]) -> str | None:
    """The tool's name in the list. A client may add a namespace to a name, or leave one off."""
    if name in tools:
        return name
    bare = bare_name(name)
    return next((listed for listed in tools if listed == bare or bare_name(listed) == name), None)


def bare_name(name: str) -> str:
    return _NAMESPACE.split(name)[-1]


def validator_for(schema: Mapping[str, Any]) -> "Validator":
    return _validator(json.dumps(schema, default=dict))


def misfits(arguments: Any, validator: "Validator") -> Iterator["ValidationError"]:
    return (error for error in validator.iter_errors(arguments) if not _is_omission(error, validator.schema))


def _is_omission(error: "ValidationError", schema: Any) -> bool:
    """Whether it is only a null that stands for an optional parameter left out, as strict function calling has it."""
    if error.instance is not None or not error.path:
        return False
    for keyword in list(error.schema_path)[:-3]:
        schema = schema.get(keyword, {}) if isinstance(schema, dict) else schema[keyword]
    return isinstance(error.path[-1], str) and error.path[-1] not in schema.get("required", ())


@lru_cache(maxsize=1024)
def _validator(schema_text: str) -> "Validator":
    from jsonschema import Draft202012Validator
    from referencing import Registry

    # With a registry of its own, the validator never fetches a reference.
    return Draft202012Validator(_repaired(json.loads(schema_text)), registry=Registry())


def _repaired(schema: Any) -> Any:
    """Without what a validator would misread, so that a loose schema allows more and never less."""
    if isinstance(schema, list):
        return [_repaired(part) for part in schema]
    if not isinstance(schema, dict):
        return schema if isinstance(schema, bool) else True
    fixed = {keyword: value for keyword, value in schema.items() if _is_usable(keyword, value)}
    for keyword in fixed.keys() & _SCHEMA_MAPS:
        fixed[keyword] = {name: _repaired(part) for name, part in fixed[keyword].items()}
    for keyword in fixed.keys() & _SCHEMA_HOLDERS:
        fixed[keyword] = _repaired(fixed[keyword])
    if "oneOf" in fixed:  # its branches often overlap by mistake
        fixed["anyOf"] = fixed.pop("oneOf")
    written = fixed.pop("type", None)
    types = [_TYPES.get(str(name).lower()) for name in (written if isinstance(written, list) else [written])]
    if types and all(types):
        fixed["type"] = types
    if fixed.get("type") == ["array"] and not any(isinstance(option, list) for option in fixed.get("enum", [[]])):
        fixed["items"] = {"enum": fixed.pop("enum")}
    return fixed


def _is_usable(keyword: str, value: Any) -> bool:
    if keyword in _SCHEMA_MAPS:
        return isinstance(value, dict)
    if keyword in ("required", "enum", "anyOf", "oneOf", "allOf"):
        return isinstance(value, list) and bool(value)
    if keyword == "$ref":
        return isinstance(value, str) and value.startswith("#")
    if keyword == "items":
        return isinstance(value, dict)
    if keyword in ("exclusiveMinimum", "exclusiveMaximum"):
        return not isinstance(value, bool)
    # Binary floats make 0.07 no multiple of 0.01, and a pattern from a trace could backtrack without end.
    return keyword not in ("$schema", "$id", "multipleOf") and not (keyword == "pattern" and _is_risky(str(value)))


def _is_risky(pattern: str) -> bool:
    """Whether a group is repeated without a small bound."""
    return re.search(r"\)(?:[*+]|\{\d*,\}|\{\d*,?\d\d)", pattern) is not None
