"""Spans under OpenInference's conventions, as Phoenix and Arize record them."""

from youju.traces.readers.parsing import Row, first, label, row
from youju.traces.readers.pieces import Asked
from youju.traces.readers.run import Run
from youju.traces.readers.spans import Span, Spans, numbered
from youju.traces.readers.timeline import Execution, ModelCall, Work, read_spans
from youju.traces.readers.tools import complete_tools


def matches(data: object) -> bool:
    if not isinstance(data, Spans):
        return False
    return data.has("llm.input_messages", "llm.output_messages") or any(_kind(span) == "TOOL" for span in data.items)


def read(data: object, run: Run) -> None:
    assert isinstance(data, Spans)
    read_spans(data, run, _work, _agent)


def _kind(span: Span) -> str:
    return label(span.attributes.get("openinference.span.kind")).upper()


def _agent(span: Span) -> str:
    return (label(span.attributes.get("agent.name")) or span.name) if _kind(span) == "AGENT" else ""


def _work(span: Span) -> Work | None:
    attributes = span.attributes
    if _kind(span) == "TOOL":
        name, call_id = label(attributes.get("tool.name")), label(first(attributes, "tool.id", "tool_call.id"))
        return Execution(
            Asked(name or span.name, attributes.get("input.value"), call_id), attributes.get("output.value")
        )
    if _kind(span) == "RETRIEVER":
        documents = [item.get("content") for item in _list(span, "retrieval.documents", "document")]
        return Execution(Asked(span.name, attributes.get("input.value")), documents or attributes.get("output.value"))
    prompt, reply = (
        [_message(item) for item in _list(span, key, "message")]
        for key in ("llm.input_messages", "llm.output_messages")
    )
    tools = complete_tools([tool.get("json_schema") for tool in _list(span, "llm.tools", "tool")])
    return ModelCall(prompt, reply, tools) if prompt or reply else None


def _list(span: Span, key: str, wrapper: str) -> list[Row]:
    return _unwrapped(span.under(key) or span.attributes.get(key), wrapper)


def _unwrapped(items: object, wrapper: str) -> list[Row]:
    return [row(item.get(wrapper)) for item in numbered(items)]


def _message(message: Row) -> Row:
    return {
        **message,
        "content": _unwrapped(message.get("contents"), "message_content") or message.get("content"),
        "tool_calls": _unwrapped(message.get("tool_calls"), "tool_call"),
    }
