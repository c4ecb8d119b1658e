"""Once outside text has entered a scope, leaves its writes to a person."""

from collections.abc import Iterator

from youju.gateway.guards.base import Call, Guard, Reply
from youju.policy.objection import Objection


class TaintGuard(Guard):
    """Stands after every guard that can find a reply untrusted."""

    _source: str | None = None
    """The tool that brought untrusted content. A scope never loses its taint."""

    def before(self, call: Call) -> Iterator[Objection]:
        if not (call.is_write and self.gateway.config.tool_audit.approve_writes_after_untrusted):
            return
        if source := self._source or self._recorded_source():
            self._source = source
            reason = f"it writes, and this conversation has read untrusted content (from {source})"
            yield Objection("write_after_untrusted", reason, "Ask the user to approve this exact call.", "escalate")

    def after(self, call: Call, reply: Reply) -> Reply:
        # The ledger learns of it a moment later, and a write may be asked for in between.
        if reply.untrusted and not self._source:
            self._source = call.tool
        return reply

    def _recorded_source(self) -> str | None:
        """Asked for each write, since another process may serve the same scope."""
        with self.gateway.ledger.reading() as book:
            return next((entry.tool or "a tool" for entry in book.of_kind(self.scope, "taint", last=1)), None)
