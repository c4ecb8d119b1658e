"""OpenAI Responses items: bare, in a request or a response, or in both."""

from collections.abc import Iterator

from youju.traces.readers.content import spoken, text_of
from youju.traces.readers.messages import exchange, pieces_of, role_of
from youju.traces.readers.parsing import Row, first, label, listed, row, rows
from youju.traces.readers.pieces import Answered, Asked, Piece, Said
from youju.traces.readers.run import Run
from youju.traces.readers.tools import complete_tools

_ARGUMENT_KEYS = ("arguments", "input", "action", "actions", "operation", "queries", "code")


def _items(data: object) -> list[object]:
    request, response = exchange(data)
    asked = request.get("input")
    opening = [{"role": "user", "content": asked}] if isinstance(asked, str) else listed(asked)
    return listed(data) or opening + listed(response.get("output"))


def matches(data: object) -> bool:
    if isinstance(data, dict):
        request, response = exchange(data)
        items = rows(request.get("input")) + rows(response.get("output"))
        return "messages" not in request and any("role" in item or _is_item(item) for item in items)
    return any(_is_item(item) for item in rows(data))


def _is_item(item: Row) -> bool:
    kind = label(item.get("type"))
    if kind.endswith(("_call", "_call_output")):
        return "call_id" in item or "status" in item or "arguments" in item
    return (kind == "reasoning" and "summary" in item) or any(
        part.get("type") in ("input_text", "output_text") for part in rows(item.get("content")) if kind == "message"
    )


def read(data: object, run: Run) -> None:
    request, response = exchange(data)
    # A stored prompt brings tools of its own.
    run.tools = None if request.get("prompt") else complete_tools(request.get("tools") or response.get("tools"))
    if request.get("previous_response_id"):
        run.warnings.append("This request continues an earlier response, whose messages are not in the trace.")
    run.say("system", text_of(request.get("instructions") or ""))
    for item in run.each(_items(data)):
        if not role_of(item) and item.get("type") in (None, "message"):
            run.warn("was skipped: it has no known role or type")
        run.add(item_pieces(item))


def item_pieces(item: Row) -> Iterator[Piece]:
    kind = label(item.get("type"))
    call_id = label(first(item, "call_id", "id"))
    if item.get("phase") == "final_answer":
        yield from spoken("assistant", text_of(item.get("content")), "final")
    elif role_of(item):
        yield from pieces_of(item)
    elif kind == "reasoning":
        yield Said("assistant", text_of(item.get("content") or item.get("summary") or ""), "thought")
    elif kind.endswith("_output"):
        yield Answered(text_of(first(item, "output", "tools")), call_id, is_error=_failed(item))
    elif kind.endswith("_call"):
        built_in = "" if kind in ("function_call", "custom_tool_call") else kind.removesuffix("_call")
        yield Asked(label(item.get("name")) or built_in, first(item, *_ARGUMENT_KEYS), call_id)
        # A hosted tool's outcome is written into its call.
        outcome = "[image]" if kind == "image_generation_call" else first(item, "error", "output", "outputs", "results")
        if outcome is not None or _failed(item):
            yield Answered(text_of(outcome), call_id, is_error=_failed(item))


def _failed(item: Row) -> bool:
    outcomes = [row(part.get("outcome")) for part in rows(item.get("output"))]
    return (
        item.get("status") == "failed"
        or bool(item.get("error"))
        or any(outcome.get("exit_code") or outcome.get("type") == "timeout" for outcome in outcomes)
    )
