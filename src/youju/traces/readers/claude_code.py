"""A Claude Code session log, or the stream that it prints: Anthropic messages among bookkeeping records."""

from collections.abc import Iterator

from youju.traces.readers.content import split_tagged, spoken, text_of
from youju.traces.readers.messages import pieces_of
from youju.traces.readers.parsing import Row, first, label, listed, row, rows
from youju.traces.readers.pieces import Answered, Piece, Said
from youju.traces.readers.run import Run

_HARNESS_FLAGS = ("isMeta", "isCompactSummary", "isApiErrorMessage")
_NOT_WORDS = ("type", "base64", "data", "toolUseID")


def matches(data: object) -> bool:
    return any(
        (record.get("type") in ("user", "assistant") and isinstance(record.get("message"), dict))
        or "parentUuid" in record
        or "leafUuid" in record
        for record in rows(data)
    )


def read(data: object, run: Run) -> None:
    seen: dict[str, Row] = {}
    last_reply = directory = ""
    for record in run.each(data):
        message, uuid = row(record.get("message")), label(record.get("uuid"))
        # A resumed session writes its earlier records again.
        if uuid and message and seen.get(uuid) == message:
            continue
        seen[uuid] = message
        run.agent = _agent(record)
        if (cwd := label(record.get("cwd"))) and cwd != directory:
            # The agent is told this in a system prompt that the log leaves out.
            run.say("system", f"Working directory: {cwd}")
            directory = cwd
        if record.get("type") == "assistant":
            # Each block of one reply is a record of its own, and results may come between them.
            reply = label(message.get("id"))
            (run.resume_turn if reply and reply == last_reply else run.end_turn)()
            last_reply = reply
        if record.get("type") in ("user", "assistant") and message:
            run.add(_message(record, message))
        elif record.get("type") in ("user", "assistant", None) or "role" in message:
            run.warn("was skipped: it is not a user or assistant record with a message")
        else:
            run.add(_attachment(row(record.get("attachment"))))


def _agent(record: Row) -> str | None:
    if record.get("isSidechain") or record.get("parent_tool_use_id"):
        return label(first(record, "agentId", "parent_tool_use_id")) or "sidechain"
    return None


def _message(record: Row, message: Row) -> Iterator[Piece]:
    by_harness = any(record.get(flag) for flag in _HARNESS_FLAGS) or message.get("model") == "<synthetic>"
    for piece in pieces_of({**message, "role": record["type"]}):
        if isinstance(piece, Said) and by_harness:
            yield Said("system", piece.text)
        elif isinstance(piece, Answered) and piece.text.rstrip().endswith("</system-reminder>"):
            stretches = list(split_tagged(piece.text))
            yield piece._replace(text="\n".join(text for text, tagged in stretches if not tagged))
            yield from (Said("system", text) for text, tagged in stretches if tagged)
        else:
            yield piece


def _attachment(attachment: Row) -> Iterator[Piece]:
    """Files, memories and hook output that the agent was shown, or words that the user typed while it worked."""
    if attachment.get("type") == "queued_command":
        yield from spoken("user", text_of(attachment.get("prompt")))
    else:
        yield Said("system", "\n".join(_strings(attachment)))


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str) and value:
        yield value
    for part in listed(value) or [part for key, part in row(value).items() if key not in _NOT_WORDS]:
        yield from _strings(part)
