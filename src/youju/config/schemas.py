"""Reads a JSON Schema out of a policy. A validator passes over a keyword that it does not know, so slips are sought."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.validators import validator_for
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012, specification_with

from youju.config.document import Document, Location

# Keywords that no validator has a function for, since they say nothing or only serve another.
_PASSIVE = {
    *("$schema", "$id", "$defs", "$anchor", "$dynamicAnchor", "$comment", "definitions", "title", "description"),
    *("default", "examples", "example", "deprecated", "readOnly", "writeOnly", "contentEncoding", "contentMediaType"),
    *("then", "else", "minContains", "maxContains", "exclusiveMinimum", "exclusiveMaximum", "required"),
}
_BY_NAME = {"properties", "patternProperties", "dependentSchemas", "$defs", "definitions"}
_HOLDERS = {
    *("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "allOf", "anyOf", "oneOf", "not"),
    *("if", "then", "else", "additionalProperties", "unevaluatedProperties", "propertyNames"),
}


def read_schema(document: Document, place: Location) -> dict[str, Any]:
    schema: dict[str, Any] = document.typed(place)
    draft = str(schema.get("$schema", ""))
    validator = validator_for({"$schema": draft}, default=Draft202012Validator)
    try:
        validator.check_schema(schema)
    except SchemaError as error:
        raise document.error((*place, *error.absolute_path), f"this is not a JSON Schema: {error.message}.") from None
    resolver = Registry().resolver_with_root(specification_with(draft, default=DRAFT202012).create_resource(schema))
    known = sorted({*validator.VALIDATORS, *_PASSIVE})
    for location, keyword, value in _keywords(schema, place):
        if keyword not in known and not keyword.startswith("x-"):
            nearest = get_close_matches(keyword, known, n=1)
            advice = f"Did you mean `{nearest[0]}`?" if nearest else "Remove it, or check its indentation."
            raise document.error(
                location, f"`{keyword}` is not a JSON Schema keyword, so it would do nothing. {advice}"
            )
        if keyword in ("$ref", "$dynamicRef"):
            if not str(value).startswith("#"):
                raise document.error(location, f"{value} is never fetched. Copy that schema in here, under $defs.")
            try:
                resolver.lookup(value)
            except (Unresolvable, ValueError, TypeError):
                raise document.error(location, f"{value} is not in this schema. Check its spelling.") from None
    return schema


def _keywords(schema: object, place: Location) -> Iterator[tuple[Location, str, Any]]:
    if isinstance(schema, list):
        for index, part in enumerate(schema):
            yield from _keywords(part, (*place, index))
    elif isinstance(schema, dict):
        for keyword, value in schema.items():
            yield (*place, keyword), keyword, value
            if keyword in _HOLDERS:
                yield from _keywords(value, (*place, keyword))
            elif keyword in _BY_NAME and isinstance(value, dict):
                for name, part in value.items():
                    yield from _keywords(part, (*place, keyword, name))
