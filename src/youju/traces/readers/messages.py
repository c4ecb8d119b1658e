"""One chat message as pieces. Frameworks mix the providers' spellings freely, so all are read in one place."""

from collections.abc import Iterator
from itertools import groupby

from youju.traces.readers.content import part_text, spoken, text_of
from youju.traces.readers.parsing import Row, as_text, first, label, row, rows
from youju.traces.readers.pieces import Answered, Asked, Piece, Role, Said
from youju.traces.readers.run import Run

_ROLES: dict[str, Role] = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "agent"), "assistant"),
}
_RESULT_ROLES = ("tool", "function", "observation")


def role_of(message: Row) -> str:
    role = label(message.get("role")).lower()
    return _ROLES.get(role) or ("tool" if role in _RESULT_ROLES else "")


def read_messages(messages: object, run: Run) -> None:
    agents = set()
    for message in run.each(messages):
        role = role_of(message)
        if not role:
            run.warn("was skipped: its role is not system, user, assistant or tool")
            continue
        if role == "assistant":
            run.end_turn()
        run.agent = (label(message.get("name")) or None) if role == "assistant" else None
        agents.add(run.agent)
        run.add(pieces_of(message))
    if len(agents - {None}) > 1:
        # A request lists the tools of the agent that speaks next, not those of the others.
        run.tools = None


def pieces_of(message: Row) -> Iterator[Piece]:
    content = first(message, "content", "parts", "refusal")
    role = role_of(message)
    if role == "tool" and not any(_is_result(part) for part in rows(content)):
        yield _answered(message, content)
        return
    speaker = _ROLES.get(role, "system")
    thought = first(message, "reasoning_content", "reasoning", "thinking")
    if speaker == "assistant" and isinstance(thought, str):
        yield Said(speaker, thought, "thought")
    calls = [_asked(call) for call in rows(message.get("tool_calls")) or rows([message.get("function_call")])]
    # LangChain keeps a provider's own blocks beside its list of the same calls.
    yield from (piece for piece in _content(speaker, content) if not (calls and isinstance(piece, Asked)))
    yield from calls


def _content(role: Role, content: object) -> Iterator[Piece]:
    parts = content if isinstance(content, list) else [content]
    for is_block, group in groupby(parts, _is_block):
        if is_block:
            yield from (piece for part in group for piece in _block(role, row(part)))
        else:
            texts = [as_text(part) if (text := part_text(part)) is None else text for part in group]
            yield from spoken(role, "\n".join(texts))


def _is_block(part: object) -> bool:
    return bool(row(part).get("type")) and part_text(part) is None


def _block(role: Role, part: Row) -> Iterator[Piece]:
    kind = label(part.get("type"))
    if kind in ("thinking", "reasoning"):
        thought = first(part, "thinking", "reasoning", "text", "content", "summary")
        yield Said("assistant", text_of(thought or ""), "thought")
    elif kind.endswith(("tool_use", "tool_call", "function_call")):
        yield _asked(part)
    elif _is_result(part):
        yield _answered(part, first(part, "content", "response", "result", "output"))
    elif role != "assistant":
        # What the agent was given is evidence, whatever its shape. Its own unknown blocks are bookkeeping.
        yield Said(role, as_text(part))


def _is_result(part: Row) -> bool:
    return label(part.get("type")).endswith(("tool_result", "tool_call_response"))


def _asked(call: Row) -> Asked:
    function = row(first(call, "function", "custom")) or call
    arguments = first(function, "arguments", "args", "input")
    return Asked(label(function.get("name")), arguments, label(first(call, "call_id", "id")))


def _answered(holder: Row, content: object) -> Answered:
    # A message's `id` is its own; a part's is its call's.
    call_id = first(holder, "tool_call_id", "tool_use_id", "call_id" if "role" in holder else "id")
    outcome = row(content) if "tool_use_id" in holder else {}
    failed = (
        holder.get("is_error") is True
        or holder.get("status") == "error"
        or label(outcome.get("type")).endswith("_error")
        or bool(outcome.get("return_code"))
    )
    return Answered(text_of(_without_ciphertext(content)), label(call_id), label(holder.get("name")), failed)


def _without_ciphertext(content: object) -> object:
    """A hosted search returns its pages encrypted, beside their titles and addresses."""
    if not any("encrypted_content" in part for part in rows(content)):
        return content
    return [{key: value for key, value in part.items() if key != "encrypted_content"} for part in rows(content)]


def exchange(data: object) -> tuple[Row, Row]:
    """The request and the response of a recorded API call. Any other object stands for both."""
    whole = row(data)
    return row(whole.get("request")) or whole, row(whole.get("response")) or whole
