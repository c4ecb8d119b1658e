"""Holds a call to the user's policy and to the tool's own schema."""

from collections.abc import Iterable

from youju.gateway.guards.base import Call, Guard
from youju.policy.objection import Objection


class PolicyGuard(Guard):
    def before(self, call: Call) -> Iterable[Objection]:
        if not call.is_tool:
            return ()
        return self.gateway.policy.objections(call.tool, call.rule, call.arguments, call.definition.get("inputSchema"))
