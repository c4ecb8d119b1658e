"""Carries an upstream's questions to a client of the other era.

A legacy server asks in mid-request and waits. A modern one answers `input_required`, and is sent the request again.
"""

import secrets
from dataclasses import dataclass, field

import anyio
from anyio.abc import TaskGroup
from mcp import types
from mcp.shared.exceptions import MCPError

from youju.mcp.proxy.clients import Caller
from youju.mcp.proxy.eras import Json, asks_for_input
from youju.mcp.proxy.errors import UpstreamLost
from youju.mcp.proxy.upstream import Upstream

_MOST_ROUNDS = 50
_HOLD_SECONDS = 600
_ROUND_KEYS = ("inputResponses", "requestState")


class Bridge:
    def __init__(self, tasks: TaskGroup) -> None:
        self._tasks = tasks
        self._held: dict[str, _Held] = {}

    async def request(
        self, upstream: Upstream, method: str, params: Json, caller: Caller, schema: Json | None = None
    ) -> Json:
        if held := self._held.pop(params.get("requestState", ""), None):
            held.resume(caller, params.get("inputResponses") or {})
            return await self._next_round(held)
        link = await upstream.ready()
        if link.is_modern == caller.is_modern:
            return await upstream.request(method, params, caller, schema=schema)
        if link.is_modern:
            return await _ask_between_rounds(upstream, method, params, caller, schema)
        if params.get("requestState"):
            raise UpstreamLost(f"the server {upstream.name} is no longer waiting for this answer", was_sent=True)
        held = _Held(caller)
        self._tasks.start_soon(self._hold, held, upstream, method, _first_round(params))
        return await self._next_round(held)

    async def _hold(self, held: "_Held", upstream: Upstream, method: str, params: Json) -> None:
        with held.life:
            try:
                held.outcome = await upstream.request(method, params, held)
            except Exception as error:
                held.outcome = error
            held.news.set()
            await anyio.sleep_forever()  # the outcome is kept until the client takes it, or its time is up
        self._held.pop(held.state, None)
        for question in held.questions.values():
            question.answered.set()

    async def _next_round(self, held: "_Held") -> Json:
        try:
            while held.outcome is None and not held.questions:
                held.news = anyio.Event()
                await held.news.wait()
        except anyio.get_cancelled_exc_class():
            held.life.cancel()
            raise
        if held.outcome is not None and not held.questions:  # a question may belong to a call beside this one
            held.life.cancel()
            if isinstance(held.outcome, Exception):
                raise held.outcome
            return held.outcome
        self._held[held.state] = held
        held.life.deadline = anyio.current_time() + _HOLD_SECONDS
        requests = {key: question.request for key, question in held.questions.items()}
        return {"resultType": "input_required", "inputRequests": requests, "requestState": held.state}


@dataclass
class _Question:
    request: Json
    answered: anyio.Event = field(default_factory=anyio.Event)
    answer: Json | None = None


class _Held(Caller):
    """A legacy server's request, kept open across a modern client's rounds."""

    def __init__(self, caller: Caller) -> None:
        super().__init__(caller.ctx, caller.who, None)
        self.state = secrets.token_urlsafe(16)
        self.life = anyio.CancelScope()
        self.news = anyio.Event()
        self.questions: dict[str, _Question] = {}
        self.outcome: Json | Exception | None = None

    async def ask(self, method: str, params: Json) -> Json:
        key = secrets.token_hex(4)
        question = self.questions[key] = _Question({"method": method, "params": params})
        self.news.set()
        try:
            await question.answered.wait()
        finally:
            self.questions.pop(key, None)
        if question.answer is None:
            raise MCPError(types.INTERNAL_ERROR, "The client did not answer.")
        return question.answer

    def resume(self, caller: Caller, answers: Json) -> None:
        self.ctx, self.life.deadline = caller.ctx, float("inf")
        for key in answers.keys() & self.questions.keys():
            question = self.questions.pop(key)
            question.answer = answers[key]
            question.answered.set()


async def _ask_between_rounds(
    upstream: Upstream, method: str, first: Json, caller: Caller, schema: Json | None
) -> Json:
    params = first = _first_round(first)
    for _ in range(_MOST_ROUNDS):
        result = await upstream.request(method, params, caller, schema=schema)
        if not asks_for_input(result):
            return result
        questions = (result.get("inputRequests") or {}).items()
        answers = {key: await caller.ask(each["method"], each.get("params") or {}) for key, each in questions}
        again = zip(_ROUND_KEYS, (answers, result.get("requestState")), strict=True)
        params = first | {key: value for key, value in again if value}
        await anyio.sleep(0 if answers else 0.25)
    raise MCPError(types.INTERNAL_ERROR, f"The server {upstream.name} still wanted input after {_MOST_ROUNDS} rounds.")


def _first_round(params: Json) -> Json:
    return {key: value for key, value in params.items() if key not in _ROUND_KEYS}
