"""The agent's closing words, for a Claude Code that does not send them with the event."""

import json
import os
from pathlib import Path
from typing import Any

from youju.errors import InputError
from youju.text.decoding import decode

_TAIL = 512 * 1024


def closing_words(path: Path, *, of_subagent: bool) -> str:
    """The text after the last tool call or user's message. Only the file's tail is read."""
    try:
        with path.open("rb") as file:
            start = file.seek(max(file.seek(0, os.SEEK_END) - _TAIL, 0))
            lines = file.read(_TAIL).split(b"\n")[1 if start else 0 :]
    except OSError:
        return ""
    texts: list[str] = []
    for line in reversed(lines):
        record = _record(line)
        if record.get("type") not in ("user", "assistant") or (record.get("isSidechain") and not of_subagent):
            continue
        content = record["message"].get("content")
        blocks = content if isinstance(content, list) else [{"type": "text", "text": content}]
        for block in reversed([block for block in blocks if isinstance(block, dict)]):
            if record["type"] == "user" or block.get("type") == "tool_use":
                return "\n\n".join(reversed(texts))
            if isinstance(block.get("text"), str):
                texts.append(block["text"])
    return "\n\n".join(reversed(texts))


def _record(line: bytes) -> dict[str, Any]:
    try:
        record = json.loads(decode(line))
    except (ValueError, RecursionError, InputError):  # The last line may be half written.
        return {}
    return record if isinstance(record, dict) and isinstance(record.get("message"), dict) else {}
