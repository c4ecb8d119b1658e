"""A Codex rollout: Responses items, among the events that its interface shows."""

import re

from youju.traces.readers.content import text_of
from youju.traces.readers.openai_responses import item_pieces
from youju.traces.readers.parsing import Row, as_text, label, peek, row, rows
from youju.traces.readers.pieces import Answered, Piece, Role, Said
from youju.traces.readers.run import Run

_RECORDS = ("session_meta", "response_item", "event_msg", "turn_context")
_SPEAKERS: dict[str, Role] = {"user_message": "user", "agent_message": "assistant"}
# Codex puts a header of its own above a command's output.
_EXIT_HEADER = re.compile(r"(?:(?:Chunk ID|Wall time): .{0,80}\n){0,2}(?:Process exited with code|Exit code:) -?[1-9]")
_PROJECT_NOTES = "# AGENTS.md instructions"


def matches(data: object) -> bool:
    return any(record.get("type") in _RECORDS and "payload" in record for record in rows(data))


def read(data: object, run: Run) -> None:
    payloads = [row(record.get("payload")) for record in rows(data)]
    # An exit code may be logged after the output that it belongs to.
    failed = {label(p.get("call_id")) for p in payloads if p.get("exit_code") or p.get("success") is False} - {""}
    in_items = {
        text_of(part).strip() for payload in payloads if "role" in payload for part in _parts(payload.get("content"))
    }
    for record in run.each(data):
        payload, kind = row(record.get("payload")), record.get("type")
        if kind == "response_item":
            run.add(_unwrapped(piece, failed) for piece in item_pieces(payload))
        elif kind == "event_msg":
            _read_event(payload, in_items, run)
        elif kind == "session_meta":
            instructions = row(payload.get("base_instructions")).get("text") or payload.get("instructions")
            run.say("system", as_text(instructions))
        elif kind == "compacted":
            run.say("system", as_text(payload.get("message")))
        elif kind is None:
            run.warn("was skipped: it has no type")


def _parts(content: object) -> list[object]:
    return [content, *rows(content)]


def _read_event(event: Row, in_items: set[str], run: Run) -> None:
    role, text = _SPEAKERS.get(label(event.get("type"))), as_text(event.get("message"))
    if role and text.strip() not in in_items:
        run.say(role, text)


def _unwrapped(piece: Piece, failed: set[str]) -> Piece:
    if isinstance(piece, Said) and piece.role == "user" and piece.text.startswith(_PROJECT_NOTES):
        return Said("system", piece.text)
    if not isinstance(piece, Answered):
        return piece
    envelope = peek(piece.text)
    metadata = row(envelope.get("metadata"))
    text = as_text(envelope["output"]) if "output" in envelope and "exit_code" in metadata else piece.text
    is_error = piece.is_error or piece.call_id in failed or metadata.get("exit_code") or _EXIT_HEADER.match(text)
    return piece._replace(text=text, is_error=bool(is_error))
