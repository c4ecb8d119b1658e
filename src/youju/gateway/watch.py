"""The three moments of one conversation, for an agent written in Python."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, Field
from pydantic_core import to_jsonable_python

from youju.gateway.admitting import Admission
from youju.gateway.arguments import require_text
from youju.gateway.guards.base import Reply
from youju.gateway.outcomes import status_of, text_of

if TYPE_CHECKING:
    from youju.gateway.checkpoint import Checkpoint


class Observation(BaseModel):
    """What became of a call, and what the model is to read of it."""

    text: str = Field(description="Hand this to the model.")
    value: Any = None
    status: str
    receipt: str
    warnings: list[str] = []


class Watch:
    def __init__(self, checkpoint: "Checkpoint") -> None:
        self._checkpoint = checkpoint

    def user_said(self, text: str) -> None:
        require_text(text, "The user's words")
        self._checkpoint.told(text)

    def before_call(
        self, tool: str, params: Mapping[str, Any] | None = None, *, schema: Mapping[str, Any] | None = None
    ) -> Admission:
        return self._checkpoint.before(tool, params, definition={"inputSchema": schema} if schema else None)

    def after_call(self, admission: Admission, result: object = None, *, is_error: bool = False) -> Observation:
        if isinstance(result, str):
            given = Reply(texts=(result,), is_error=is_error)
        else:
            given = Reply(structured=to_jsonable_python(result, fallback=str), is_error=is_error)
        reply = self._checkpoint.after(admission, given)
        text = reply.withheld or text_of(reply)
        return Observation(
            text="\n\n".join([text, *reply.notes]),
            value=None if reply.withheld else text if reply.texts else reply.structured,
            status=status_of(admission._call, given),
            receipt=admission.receipt,
            warnings=list(reply.notes),
        )

    def call_lost(self, admission: Admission, cause: object, *, was_sent: bool = True) -> Observation:
        text = self._checkpoint.lost(admission, str(cause), was_sent=was_sent)
        is_unknown = was_sent and not admission._call.only_reads
        return Observation(text=text, status="unknown" if is_unknown else "failed", receipt=admission.receipt)
