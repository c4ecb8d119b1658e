"""Holds an anchored call, and its result, to the entity that it names."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from youju.entries import Scope
from youju.gateway.guards.base import Call, Guard, Reply
from youju.policy.objection import Objection

if TYPE_CHECKING:
    from youju.gateway.anchoring.anchor import Anchor
    from youju.gateway.core import Gateway


class AnchorGuard(Guard):
    """A config with no anchor loads none of the matching."""

    def __init__(self, gateway: "Gateway", scope: Scope) -> None:
        super().__init__(gateway, scope)
        self._anchor: Anchor | None = None
        if gateway.config.entities.anchor:
            from youju.gateway.anchoring import anchor

            self._anchor = anchor.Anchor(gateway, scope)

    def told(self, text: str) -> None:
        if self._anchor:
            self._anchor.told(text)

    def prepare(self, call: Call) -> Call:
        return self._anchor.prepare(call) if self._anchor and call.anchor_rule else call

    def before(self, call: Call) -> Iterable[Objection]:
        return call.unlocked

    def after(self, call: Call, reply: Reply) -> Reply:
        return self._anchor.after(call, reply) if self._anchor and call.locks else reply

    def present(self, call: Call, reply: Reply) -> Reply:
        return self._anchor.present(call, reply) if self._anchor and call.locks else reply
