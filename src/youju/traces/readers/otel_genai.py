"""Spans under OpenTelemetry's GenAI conventions: the current JSON messages, and the older numbered attributes."""

from youju.traces.readers.parsing import Row, decoded, first, label, rows
from youju.traces.readers.pieces import Asked
from youju.traces.readers.run import Run
from youju.traces.readers.spans import Span, Spans, numbered
from youju.traces.readers.timeline import Execution, ModelCall, Work, read_spans
from youju.traces.readers.tools import complete_tools

_ARGUMENTS = ("gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args", "tool_arguments")
_RESULT = ("gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "tool_response")


def matches(data: object) -> bool:
    return isinstance(data, Spans) and data.has("gen_ai.")


def read(data: object, run: Run) -> None:
    assert isinstance(data, Spans)
    read_spans(data, run, lambda span: _work(span, run), lambda span: label(span.attributes.get("gen_ai.agent.name")))


def _work(span: Span, run: Run) -> Work | None:
    attributes = span.attributes
    if name := label(attributes.get("gen_ai.tool.name")):
        call = Asked(name, first(attributes, *_ARGUMENTS), label(attributes.get("gen_ai.tool.call.id")))
        return Execution(call, first(attributes, *_RESULT))
    prompt = _messages(span, "gen_ai.input.messages", "gen_ai.prompt", run)
    # Further messages are other choices for the same turn.
    reply = _messages(span, "gen_ai.output.messages", "gen_ai.completion", run)[:1]
    if not prompt and not reply:
        return None
    instructions = {"role": "system", "content": decoded(attributes.get("gen_ai.system_instructions"))}
    tools = attributes.get("gen_ai.tool.definitions") or numbered(span.under("llm.request.functions"))
    return ModelCall([instructions, *prompt], reply, complete_tools(tools))


def _messages(span: Span, key: str, older_key: str, run: Run) -> list[Row]:
    value = decoded(first(span.attributes, key, older_key))
    if isinstance(value, str):
        run.warnings.append(
            f"Span {span.index + 1} has messages that are not JSON; the exporter may have cut them off."
        )
    return rows(value) or [
        {**message, "content": _content(message), "tool_calls": numbered(message.get("tool_calls"))}
        for message in numbered(span.under(older_key))
    ]


def _content(message: Row) -> object:
    """A numbered attribute holds a list of parts as its JSON."""
    content = message.get("content")
    return decoded(content) if isinstance(content, str) and content.startswith('[{"type"') else content
