"""What `youju log --export` writes: a scope's entries, with those of other scopes that its rules need."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, ValidationError

from youju.entries import Entry, Kind, Scope
from youju.errors import InputError
from youju.events import ToolCall
from youju.traces.readers.parsing import as_text, row
from youju.traces.readers.pieces import Answered
from youju.traces.readers.run import Run

VERSION = 1
_MARK = "youju_ledger"
_SUCCEEDED = {"ok": True, "committed": True, "failed": False, "not_committed": False}


class Export(NamedTuple):
    scope: Scope
    entries: list[Entry]
    """Oldest first, those of other scopes among them."""


class _Scoped(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False)

    scope: str
    principal: str


class _Record(_Scoped):
    seq: int
    receipt: str
    at: float
    kind: Kind
    status: str
    tool: str | None = None
    ref: str | None = None
    hash: str
    action: str | None = None
    key: str | None = None
    data: dict[str, Any]


class _File(_Scoped):
    entries: list[_Record]


def export_header(scope: Scope) -> dict[str, Any]:
    return {_MARK: VERSION, "scope": scope.name, "principal": scope.principal}


def record_of(entry: Entry) -> dict[str, Any]:
    fields = {name: getattr(entry, name, None) for name in _Record.model_fields}
    fields |= {"scope": entry.scope.name, "principal": entry.scope.principal}
    return {name: value for name, value in fields.items() if value is not None}


def read_export(data: object) -> Export:
    """Parsed JSON as the entries that were exported, for the rules of admission/."""
    version = row(data).get(_MARK)
    if version is None:
        raise InputError("This is not an exported ledger. Make one with `youju log --export`.")
    if version != VERSION:
        raise InputError(f"This export is of format {version!r}, and this Youju reads {VERSION}. Upgrade Youju.")
    try:
        file = _File.model_validate(data)
    except ValidationError as error:
        problem = error.errors()[0]
        raise _damaged(".".join(map(str, problem["loc"])), problem["msg"]) from None
    for index, record in enumerate(file.entries):
        expires = record.data.get("expires")
        if record.kind == "approval" and record.status != "used" and not isinstance(expires, int | float):
            raise _damaged(f"entries.{index}.data.expires", "Input should be a number")
    return Export(Scope(file.scope, file.principal), [_entry(record) for record in file.entries])


def matches(data: object) -> bool:
    return _MARK in row(data)


def read(data: object, run: Run) -> None:
    scope, entries = read_export(data)
    run.entries = entries
    last_sent = {each.hash: each.seq for each in entries if (each.scope, each.status) == (scope, "sent")}
    answers = _answers(entries)
    shown: dict[str | None, ToolCall | None] = {}
    held: set[str | None] = set()
    for run.index, entry in enumerate(entries):
        if entry.scope != scope:
            continue
        if entry.kind == "message":
            run.say("assistant" if entry.status == "assistant" else "user", as_text(entry.data.get("text")))
        elif entry.kind == "call" and entry.data.get("pruned"):
            run.warn("was skipped: retention has removed its arguments and its result")
        # A call that waited for a person and then ran is one call.
        elif entry.kind == "call" and not (entry.status == "held" and last_sent.get(entry.hash, 0) > entry.seq):
            run.call(entry.tool or "", entry.data.get("arguments"), entry.receipt)
            shown[entry.receipt] = run.take_call(Answered("", entry.receipt))
            if entry.status == "held":
                held.add(entry.receipt)
        elif entry.kind == "decision" and entry.ref in held:
            run.answer(shown[entry.ref], _refusal(entry), is_error=True)
        elif entry.ref in shown and answers.get(entry.ref) is entry:
            is_error = not _SUCCEEDED[entry.status] or bool(entry.data.get("withheld"))
            run.answer(shown[entry.ref], _answer(entry), is_error=is_error)
        elif entry.kind == "result":
            run.end_turn()


def _answers(entries: Sequence[Entry]) -> dict[str | None, Entry]:
    """For each call, the entry that first gave its final outcome. An unknown outcome is no answer of any kind."""
    found: dict[str | None, Entry] = {}
    for entry in entries:
        if entry.kind in ("result", "reconciliation") and entry.status in _SUCCEEDED:
            known = found.get(entry.ref)
            if not known or entry.kind == "result" or _SUCCEEDED[known.status] != _SUCCEEDED[entry.status]:
                found[entry.ref] = entry
    return found


def _answer(entry: Entry) -> str:
    if entry.kind == "reconciliation":
        return "The call took effect." if entry.status == "committed" else "The call failed: it did not take effect."
    parts = (as_text(entry.data.get(name)) for name in ("withheld", "text", "structured"))
    return "\n".join(filter(None, parts))


def _refusal(decision: Entry) -> str:
    verb = "is holding this call for a person's approval" if decision.status == "escalate" else "blocked this call"
    return f"Youju {verb}: {as_text(decision.data.get('reason'))}. {as_text(decision.data.get('suggestion'))}".strip()


def _entry(record: _Record) -> Entry:
    fields = dict(record)
    return Entry(scope=Scope(fields.pop("scope"), fields.pop("principal")), **fields)


def _damaged(place: str, problem: str) -> InputError:
    return InputError(f"This export is damaged at {place}: {problem}. Export the scope again.")
