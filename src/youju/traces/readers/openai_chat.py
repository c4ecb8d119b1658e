"""OpenAI Chat Completions messages: bare, in a request, or in a request with its response."""

from youju.traces.readers.messages import exchange, read_messages
from youju.traces.readers.parsing import first, listed, rows
from youju.traces.readers.run import Run
from youju.traces.readers.tools import complete_tools


def _messages(data: object) -> list[object]:
    request, response = exchange(data)
    replies = [choice.get("message") for choice in rows(response.get("choices"))[:1]]
    return listed(data) or listed(first(request, "messages", "trajectory", "traj")) + replies


def matches(data: object) -> bool:
    return isinstance(exchange(data)[0].get("messages"), list) or any("role" in item for item in rows(_messages(data)))


def read(data: object, run: Run) -> None:
    request, _ = exchange(data)
    run.tools = complete_tools(first(request, "tools", "functions", "tool_schemas"))
    read_messages(_messages(data), run)
