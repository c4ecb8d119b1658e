"""Tool lists, in the forms that the model APIs and MCP give them."""

from collections.abc import Iterator
from typing import NamedTuple

from youju.errors import InputError
from youju.events import Tools
from youju.traces.readers.parsing import Row, check_depth, decoded, first, label, listed, row, whole_value

_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema")
# Tools of these types are called under names that the list does not give.
_OPEN_ENDED = ("namespace", "mcp", "tool_search", "code_execution")


class _Tool(NamedTuple):
    name: str
    schema: Row
    open_ended: bool = False


def read_tools(data: object) -> Tools:
    """Read a map of schemas by name, or a list in OpenAI's, Anthropic's or MCP's form, bare or under `tools`."""
    check_depth(data)
    tools = list(_tools(data))
    if not tools or not all(tool.name for tool in tools):
        raise InputError(
            "This is not a list of tools. Give an object of JSON Schemas by tool name, "
            "or a list of named tools in OpenAI's, Anthropic's or MCP's form."
        )
    return {tool.name: whole_value(tool.schema) for tool in tools}


def complete_tools(data: object) -> Tools | None:
    """A trace's own list, unless it leaves room for calls that it does not name."""
    tools = list(_tools(data))
    if not tools or any(tool.open_ended or not tool.name for tool in tools):
        return None
    return {tool.name: whole_value(tool.schema) for tool in tools}


def _tools(data: object) -> Iterator[_Tool]:
    data = decoded(data)
    for holder in row(data), row(row(data).get("result")):
        if isinstance(holder.get("tools"), list):
            data = holder["tools"]
    for name, entry in row(data).items():
        yield _Tool(label(name) if isinstance(entry, dict) else "", _schema(row(entry), bare=row(entry)))
    for item in listed(data):
        yield from _listed_tools(decoded(item))


def _listed_tools(item: object) -> Iterator[_Tool]:
    if isinstance(item, str):
        yield _Tool(label(item), {})
        return
    kind = label(row(item).get("type"))
    entry = row(first(row(item), "function", "custom")) or row(item)
    name = label(entry.get("name"))
    hosted = "" if name or kind in ("function", "custom") else kind
    yield _Tool(name or hosted, _schema(entry, bare={}), bool(hosted) or kind.startswith(_OPEN_ENDED))
    for member in listed(entry.get("tools")):
        yield from _listed_tools(member)


def _schema(entry: Row, bare: Row) -> Row:
    return row(decoded(first(entry, *_SCHEMA_KEYS))) if any(key in entry for key in _SCHEMA_KEYS) else bare
