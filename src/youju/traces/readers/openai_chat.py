"""OpenAI Chat Completions messages; bare, or as a request."""

from youju.traces.readers.content import text_of
from youju.traces.readers.parsing import first, label, row, rows
from youju.traces.readers.run import Run
from youju.traces.readers.tools import complete_tools


def _messages(data: object) -> object:
    return data.get("messages") if isinstance(data, dict) else data


def matches(data: object) -> bool:
    return any("role" in message for message in rows(_messages(data)))


def read(data: object, run: Run) -> None:
    run.tools = complete_tools(first(row(data), "tools", "functions"))
    for message in run.each(_messages(data)):
        role, text = label(message.get("role")), text_of(message.get("content"))
        if role == "assistant":
            run.end_turn()
            run.agent = label(message.get("name")) or None
            run.say("assistant", text)
            for call in rows(message.get("tool_calls")):
                function = row(call.get("function"))
                run.call(function.get("name"), function.get("arguments"), call.get("id"))
        elif role in ("tool", "function"):
            run.result(text, message.get("tool_call_id"), name=message.get("name"))
        else:
            run.say("user" if role == "user" else "system", text)
