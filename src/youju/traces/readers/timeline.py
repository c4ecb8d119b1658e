"""From spans to one conversation. Each model call repeats the history, and a tool's span repeats its call."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from youju.events import ToolCall, Tools
from youju.traces.readers.content import text_of
from youju.traces.readers.messages import pieces_of, role_of
from youju.traces.readers.parsing import Row, as_text, label, peek, row
from youju.traces.readers.pieces import Answered, Asked, Piece, Said
from youju.traces.readers.run import Run, parse_arguments
from youju.traces.readers.spans import Span, Spans

T = TypeVar("T")


class ModelCall(NamedTuple):
    prompt: Sequence[Row]
    reply: Sequence[Row]
    tools: Tools | None


class Execution(NamedTuple):
    call: Asked
    output: object


Work = ModelCall | Execution


def read_spans(spans: Spans, run: Run, work_of: Callable[[Span], Work | None], agent_of: Callable[[Span], str]) -> None:
    by_id = {span.id: span for span in spans.items}
    work = _without_wrappers({span: found for span in spans.items if (found := work_of(span))}, by_id)
    agents = _inherited(by_id, lambda span: agent_of(span) or None)
    # A tool is met twice, so that an agent that works inside it comes between its call and its result.
    moments = [(span.start, span.index, False, span) for span in work]
    moments += [(span.end, span.index, True, span) for span, found in work.items() if isinstance(found, Execution)]
    conversation = _Conversation(run)
    for _, _, ended, span in sorted(moments, key=lambda moment: (moment[0], moment[3].start, *moment[1:3])):
        run.index, run.agent, found = span.index, agents[span.id], work[span]
        if isinstance(found, ModelCall):
            conversation.model_call(span, found)
        elif ended:
            conversation.tool_ended(span, found)
        else:
            conversation.tool_started(span, found)
    run.tools = conversation.tools()


def _inherited(by_id: Mapping[str, Span], value_of: Callable[[Span], T | None]) -> dict[str, T | None]:
    """For each span, its own value or that of its nearest ancestor with one."""
    values: dict[str, T | None] = {}
    for span_id in by_id:
        path, value = [], None
        while value is None and span_id in by_id and span_id not in values:
            path.append(span_id)
            # Marked at once, which also ends a cycle of parents.
            value = values[span_id] = value_of(by_id[span_id])
            span_id = by_id[span_id].parent
        values.update(dict.fromkeys(path, values.get(span_id) if value is None else value))
    return values


def _without_wrappers(work: dict[Span, Work], by_id: Mapping[str, Span]) -> dict[Span, Work]:
    """A framework and the library below it may each record the same call. Keep the inner record."""
    nearest = _inherited(by_id, lambda span: span if span in work else None)
    wrappers = {
        outer
        for span, inner in work.items()
        if (outer := nearest.get(span.parent)) and outer is not span and _subject(work[outer]) == _subject(inner)
    }
    return {span: found for span, found in work.items() if span not in wrappers}


def _subject(work: Work) -> str | None:
    return work.call.name if isinstance(work, Execution) else None


def _identity(piece: Said | Asked) -> tuple[str, ...]:
    if isinstance(piece, Said):
        return piece.role, "".join(piece.text.split())
    return "call", piece.name, piece.call_id or as_text(parse_arguments(piece.arguments))


def _is_agents(piece: Piece) -> bool:
    return isinstance(piece, Asked) or (isinstance(piece, Said) and piece.role == "assistant")


class _Conversation:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._seen: Counter[tuple[str, ...]] = Counter()
        self._known_ids = {""}
        self._running: dict[Span, ToolCall | None] = {}
        self._tools: dict[str, Row] = {}
        self._tools_are_known = True
        self._called_unasked: set[str] = set()

    def model_call(self, span: Span, call: ModelCall) -> None:
        self._catch_up([piece for message in call.prompt if role_of(message) for piece in pieces_of(message)])
        self._run.end_turn()
        reply = [piece for message in call.reply for piece in pieces_of({**message, "role": "assistant"})]
        for piece in reply:
            self._add(piece)
        if any(isinstance(piece, Asked) for piece in reply) and (call.tools is None or span.truncated):
            self._tools_are_known = False
        for name, schema in (call.tools or {}).items():
            # Two agents may each have a tool of this name, with different arguments.
            self._tools[name] = schema if self._tools.get(name, schema) == schema else {}

    def tool_started(self, span: Span, execution: Execution) -> None:
        if execution.output is None and span.error is None:
            # The result was not recorded here, so the call keeps waiting for the next prompt to show it.
            if not self._seen["called", execution.call.name]:
                self._add_unasked(execution.call)
            return
        call = self._run.take_executed(execution.call)
        if call is None:
            self._add_unasked(execution.call)
            call = self._run.take_executed(execution.call)
        self._running[span] = call

    def tool_ended(self, span: Span, execution: Execution) -> None:
        if span in self._running:
            text, failed = _opened(execution.output)
            self._run.answer(self._running[span], text or span.error or "", is_error=failed or span.error is not None)

    def tools(self) -> Tools | None:
        known = self._tools_are_known and self._called_unasked <= self._tools.keys()
        return self._tools if known and self._tools else None

    def _catch_up(self, prompt: list[Piece]) -> None:
        """Add what is new in a prompt: whatever it holds more often than the run so far does."""
        counts: Counter[tuple[str, ...]] = Counter()
        fresh: list[Piece] = []
        results_from = 0
        for piece in prompt:
            if not isinstance(piece, Answered):
                identity = _identity(piece)
                counts[identity] += 1
                if counts[identity] <= self._seen[identity]:
                    # Results above a turn that is already known were read before it.
                    results_from = len(fresh) if _is_agents(piece) else results_from
                    continue
            fresh.append(piece)
        for position, piece in enumerate(fresh):
            if isinstance(piece, Asked):
                self._called_unasked.add(piece.name)
            if position >= results_from or not isinstance(piece, Answered):
                self._add(piece)

    def _add(self, piece: Piece) -> None:
        if isinstance(piece, Answered):
            call = self._run.take_call(piece)
            if call or piece.call_id not in self._known_ids:
                self._run.answer(call, piece.text, is_error=piece.is_error)
        else:
            self._seen[_identity(piece)] += 1
            self._run.add([piece])
        if isinstance(piece, Asked):
            self._seen["called", piece.name] += 1
        if not isinstance(piece, Said):
            self._known_ids.add(piece.call_id)

    def _add_unasked(self, call: Asked) -> None:
        """A call that no recorded model reply made, so that the tool list need not hold it."""
        self._called_unasked.add(call.name)
        self._seen[_identity(call)] += 1
        self._known_ids.add(call.call_id)
        self._run.add([call])


def _opened(output: object) -> tuple[str, bool]:
    """A tool span's output and whether it failed, out of the MCP result or LangChain message around it."""
    envelope = peek(output)
    envelope = row(envelope.get("kwargs")) or (
        row(envelope.get("data")) if envelope.get("type") == "tool" else envelope
    )
    is_mcp = isinstance(envelope.get("content"), list) and envelope.keys() <= {
        "content",
        "isError",
        "structuredContent",
        "_meta",
    }
    if is_mcp or ("content" in envelope and label(envelope.get("tool_call_id"))):
        return text_of(envelope["content"]), envelope.get("isError") is True or envelope.get("status") == "error"
    return text_of(output), False
