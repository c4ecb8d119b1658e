"""Anthropic Messages: bare, in a request, or in a request with its response."""

from youju.traces.readers.content import text_of
from youju.traces.readers.messages import exchange, read_messages
from youju.traces.readers.parsing import label, listed, rows
from youju.traces.readers.run import Run
from youju.traces.readers.tools import complete_tools


def _messages(data: object) -> list[object]:
    request, response = exchange(data)
    replies = [response] if "role" in response and response is not request else []
    return listed(data) or listed(request.get("messages")) + replies


def matches(data: object) -> bool:
    request, response = exchange(data)
    if isinstance(request.get("messages"), list) and (
        "system" in request or "role" in response or any("input_schema" in tool for tool in rows(request.get("tools")))
    ):
        return True
    blocks = (block for message in rows(_messages(data)) if "role" in message for block in rows(message.get("content")))
    return any(label(block.get("type")).endswith(("tool_use", "tool_result", "thinking")) for block in blocks)


def read(data: object, run: Run) -> None:
    request, _ = exchange(data)
    run.tools = None if request.get("mcp_servers") else complete_tools(request.get("tools"))
    run.say("system", text_of(request.get("system") or ""))
    read_messages(_messages(data), run)
