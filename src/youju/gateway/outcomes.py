"""What a reply says became of its call, as an entry of the ledger."""

import json
from typing import Any

from youju.entries import Entry, fingerprint
from youju.gateway.guards.base import Call, Reply
from youju.masking import mask, mask_json
from youju.results import classify
from youju.traces.wording import mentions

_LONGEST_ERROR = 2000


def text_of(reply: Reply) -> str:
    """The tool's answer as one text. Most tools repeat their structured content in their text."""
    text = "\n".join(reply.texts)
    return text if text.strip() or reply.structured is None else json.dumps(reply.structured, ensure_ascii=False)


def status_of(call: Call, reply: Reply) -> str:
    """A write has failed only if the tool says so, and does not itself speak of a timeout or a lost connection."""
    if not call.is_write:
        return "failed" if reply.is_error else "ok"
    text = text_of(reply)[:_LONGEST_ERROR]
    if classify(text, is_error=reply.is_error).reason != "error" and not reply.is_error:
        return "ok"
    return "unknown" if mentions(text, "outcomes", "indefinite") else "failed"


def result_entry(entry: Entry, call: Call, given: Reply, kept: Reply, guarded: Reply) -> Entry:
    """`given` is what the tool answered, `kept` what is to be stored, and `guarded` what the guards made of it."""
    text = text_of(kept)
    data: dict[str, Any] = {"text": mask(text)}
    if kept.structured is not None and not _repeats(text, kept.structured):
        data["structured"] = mask_json(kept.structured)
    remarks = {"is_error": given.is_error, "untrusted": guarded.untrusted, "withheld": guarded.withheld}
    data |= mask_json(
        {name: value for name, value in (remarks | {"findings": list(guarded.findings)}).items() if value}
    )
    return entry.follow("result", status_of(call, given), data, fingerprint(given.texts, given.structured))


def _repeats(text: str, structured: object) -> bool:
    if isinstance(structured, dict) and list(structured.values()) == [text]:
        return True
    try:
        return bool(json.loads(text) == structured)
    except (ValueError, RecursionError):
        return False
