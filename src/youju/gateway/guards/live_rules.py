"""Runs the trace rules as the calls are made."""

from typing import TYPE_CHECKING

from youju.entries import Scope
from youju.events import Event
from youju.gateway.guards.base import Call, Guard, Reply
from youju.traces.live.window import Window

if TYPE_CHECKING:
    from youju.gateway.core import Gateway


class LiveRulesGuard(Guard):
    def __init__(self, gateway: "Gateway", scope: Scope) -> None:
        super().__init__(gateway, scope)
        self._window = Window()

    def events(self) -> list[Event]:
        """The scope's latest events, oldest first, with each result paired to its call."""
        return list(self._window.history.events)

    @property
    def is_complete(self) -> bool:
        """Whether `events` has all that this guard was shown, at full length."""
        return self._window.is_complete

    def told(self, text: str) -> None:
        self._window.add_message(text)

    def sent(self, call: Call) -> None:
        self._window.add_call(call.receipt, self._window.next_call(call.tool, call.arguments))

    def after(self, call: Call, reply: Reply) -> Reply:
        from youju.gateway.outcomes import text_of

        self._window.add_result(call.receipt, text_of(reply), is_error=reply.is_error)
        return reply
