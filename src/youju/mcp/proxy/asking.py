"""Puts an escalated call before a person, and records the answer."""

import json
import logging
from typing import Any

import anyio
from anyio.to_thread import run_sync
from mcp import MCPError
from mcp.server import ServerRequestContext
from mcp.types import ElicitRequest, ElicitRequestFormParams, ElicitResult, InputRequiredResult
from pydantic import ValidationError

from youju.errors import YoujuError
from youju.gateway.core import Gateway
from youju.mcp.proxy.eras import is_modern
from youju.text.visible import visible

logger = logging.getLogger(__name__)

ANSWER_KEY = "youju_approval"

_POLL_SECONDS = 0.1
_LONGEST_QUESTION = 20_000
_FORM = {
    "type": "object",
    "properties": {"approve": {"type": "boolean", "title": "Run this call once"}},
    "required": ["approve"],
}


def question_about(tool: str, arguments: dict[str, Any], reason: str | None) -> str:
    shown = json.dumps(arguments, ensure_ascii=False, indent=2)
    lines = ["Youju holds this call for your approval.", f"Tool: {tool}", f"Reason: {reason}", "Arguments:"]
    return "\n".join(map(visible, [*lines, *shown.split("\n")]))


def input_required(question: str, state: str) -> InputRequiredResult:
    request = ElicitRequest(params=ElicitRequestFormParams(message=question, requested_schema=_FORM))
    return InputRequiredResult(input_requests={ANSWER_KEY: request}, request_state=state)


class Asking:
    """Nothing here lets a call through: it is admitted afresh, on what the ledger then holds."""

    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._config = gateway.config.approvals

    def can_elicit(self, ctx: ServerRequestContext[Any, Any], question: str) -> bool:
        """A question is never shortened, for a person would approve what they had not seen."""
        offered = ctx.session.client_capabilities and ctx.session.client_capabilities.elicitation
        if not (self._config.elicit and offered and len(question) <= _LONGEST_QUESTION):
            return False
        return (offered.form is not None or offered.url is None) and (
            is_modern(ctx.protocol_version) or ctx.session.can_send_request
        )

    async def elicit(self, ctx: ServerRequestContext[Any, Any], request: str, question: str) -> bool:
        """Asks a legacy client, until it answers or the request is settled elsewhere. Says whether it was settled."""
        is_asked = True

        async def ask() -> None:
            nonlocal is_asked
            try:
                await self.record(request, await ctx.session.elicit_form(question, _FORM, ctx.request_id))
            except (MCPError, ValidationError) as error:
                logger.warning("The client could not ask for approval: %s", error)
                is_asked = False
            group.cancel_scope.cancel()

        async with anyio.create_task_group() as group:
            group.start_soon(ask)
            await self._until_settled(request)
            group.cancel_scope.cancel()
        return await (self._is_settled(request) if is_asked else self.hold(request))

    async def hold(self, request: str) -> bool:
        """Waits a while for `youju approvals`, and says whether the request was settled."""
        with anyio.move_on_after(self._config.wait):
            await self._until_settled(request)
            return True
        return False

    async def record(self, request: str, answer: object) -> None:
        """Only an explicit yes approves, and never over a refusal given meanwhile."""
        if not isinstance(answer, ElicitResult) or answer.action == "cancel":
            return
        approve = (answer.content or {}).get("approve") if answer.action == "accept" else False
        if isinstance(approve, bool):
            await run_sync(self._decide, request, approve)

    def _decide(self, request: str, approve: bool) -> None:
        reviews = self._gateway.reviews
        try:
            if not approve or reviews.approval(request).state == "pending":
                reviews.decide(request, approve=approve, by="elicitation")
        except YoujuError as error:
            logger.warning("%s", error)

    async def _until_settled(self, request: str) -> None:
        while not await self._is_settled(request):
            await anyio.sleep(_POLL_SECONDS)

    async def _is_settled(self, request: str) -> bool:
        try:
            return (await run_sync(self._gateway.reviews.approval, request)).state != "pending"
        except YoujuError:
            return True  # the next admission meets the same failure, and tells the agent
