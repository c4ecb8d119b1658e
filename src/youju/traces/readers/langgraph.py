"""LangChain messages: a LangGraph thread or state, or a list in any of LangChain's three serialisations."""

from youju.traces.readers.messages import read_messages
from youju.traces.readers.parsing import Row, first, label, listed, row, rows
from youju.traces.readers.run import Run
from youju.traces.readers.tools import complete_tools

_TYPES = ("human", "ai", "tool", "system", "function")


def _messages(data: object) -> list[object]:
    state = row(first(row(data), "values", "channel_values")) or row(data)
    return listed(data) or listed(state.get("messages"))


def _type(message: Row) -> str:
    name = listed(message.get("id"))[-1:] if "lc" in message else []
    return label(name[0] if name else message.get("type")).lower().removesuffix("chunk").removesuffix("message")


def matches(data: object) -> bool:
    return any(_type(message) in ("human", "ai") for message in rows(_messages(data)))


def read(data: object, run: Run) -> None:
    run.tools = complete_tools(row(data).get("tools"))
    read_messages([_as_chat(item) if isinstance(item, dict) else item for item in _messages(data)], run)


def _as_chat(message: Row) -> Row:
    fields = row(first(message, "kwargs", "data")) or message
    extra = row(fields.get("additional_kwargs"))
    calls = rows(fields.get("tool_calls")) + rows(fields.get("invalid_tool_calls"))
    role = _type(message) if _type(message) in _TYPES else fields.get("role")
    return {**extra, **fields, "role": role, "tool_calls": calls or extra.get("tool_calls")}
