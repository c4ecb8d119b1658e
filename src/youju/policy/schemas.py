"""Arguments against a JSON Schema. A reference to another document is never fetched."""

import math
import re
from collections.abc import Iterator, Mapping
from textwrap import shorten
from typing import TYPE_CHECKING, Any

from youju.policy.objection import Objection
from youju.text.json_values import leaves
from youju.text.tool_schemas import misfits, validator_for

if TYPE_CHECKING:
    from jsonschema import ValidationError

_MEND = "Correct the arguments to fit the schema, and call again."


def against_policy_schema(params: dict[str, Any], schema: Mapping[str, Any]) -> Iterator[Objection]:
    """The user wrote this schema as a guard, so every word of it holds."""
    from jsonschema import Draft202012Validator, validators
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    for path, leaf in leaves(params):
        if isinstance(leaf, float) and not math.isfinite(leaf):  # NaN is within every minimum and maximum
            param = ".".join(map(str, path))
            yield Objection("schema", f"{param}: {leaf} is not a JSON number", _MEND, param=param)
    validator = validators.validator_for(schema, default=Draft202012Validator)(schema, registry=Registry())
    try:
        yield from map(_objection, validator.iter_errors(params))
    except (Unresolvable, RecursionError) as error:
        cause = "they nest too deeply" if isinstance(error, RecursionError) else "a $ref in the policy leads nowhere"
        yield Objection("schema", f"the arguments cannot be checked: {cause}", "Tell the user.")


def against_tool_schema(params: dict[str, Any], schema: Mapping[str, Any]) -> Iterator[Objection]:
    """A tool's own schema is often loose or broken. What it leaves unclear is left to the tool."""
    from referencing.exceptions import Unresolvable

    try:
        yield from map(_objection, misfits(params, validator_for(schema)))
    except (Unresolvable, re.error, RecursionError, TypeError, AttributeError, ValueError):
        return


def _objection(error: "ValidationError") -> Objection:
    param = ".".join(map(str, error.absolute_path)) or None
    message = error.message
    if len(message) > 200:  # it opens with the whole value
        message = f"{message[:60]} … {shorten(message[-130:], 130)}"
    return Objection("schema", f"{param or 'the arguments'}: {message}", _MEND, param=param)
