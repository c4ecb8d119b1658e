"""Tool lists, in the forms that the model APIs and MCP give them."""

from youju.errors import InputError
from youju.events import Tools
from youju.traces.readers.parsing import Row, check_depth, decoded, first, label, row

_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema")


def read_tools(data: object) -> Tools:
    """Read a map of schemas by name, or a list in OpenAI's, Anthropic's or MCP's form, bare or under `tools`."""
    check_depth(data)
    entries = _entries(data)
    if not entries or not all(name for name, _ in entries):
        raise InputError(
            "This is not a list of tools. Give an object of JSON Schemas by tool name, "
            "or a list of named tools in OpenAI's, Anthropic's or MCP's form."
        )
    return {name: _schema(entry) for name, entry in entries}


def complete_tools(data: object) -> Tools | None:
    """A trace's own list, unless it leaves room for calls that it does not name."""
    entries = _entries(data)
    if not entries or not all(name and not _stands_for_others(entry) for name, entry in entries):
        return None
    return {name: _schema(entry) for name, entry in entries}


def _entries(data: object) -> list[tuple[str, Row]]:
    data = decoded(data)
    if isinstance(row(data).get("tools"), list):
        data = data["tools"]
    if isinstance(data, dict):
        return [(label(name) if isinstance(entry, dict) else "", row(entry)) for name, entry in data.items()]
    return [_entry(decoded(item)) for item in data] if isinstance(data, list) else []


def _entry(item: object) -> tuple[str, Row]:
    if isinstance(item, str):
        return label(item), {"parameters": {}}
    entry = row(item)
    entry = {"parameters": None, **entry, **row(first(entry, "function", "custom"))}
    return label(first(entry, "name", "type")), entry


def _schema(entry: Row) -> Row:
    if any(key in entry for key in _SCHEMA_KEYS):
        return row(decoded(first(entry, *_SCHEMA_KEYS)))
    return entry


def _stands_for_others(entry: Row) -> bool:
    """Hosted tools, MCP servers, namespaces and tool search are called under names that the list does not give."""
    kind = label(entry.get("type"))
    if "parameters" not in entry or kind in ("", "function", "custom", "object"):
        return kind == "function" and not entry.get("name")
    return not entry.get("name") or any(word in kind for word in ("namespace", "mcp", "tool_search", "code_execution"))
