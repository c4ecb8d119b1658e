"""One upstream's traffic: requests to it, each with a deadline, and its own notices and questions back."""

import itertools
import math
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import anyio
from anyio.abc import TaskGroup
from mcp import types
from mcp.shared.exceptions import MCPError

from youju.config.upstreams import UpstreamConfig
from youju.mcp.proxy.clients import Caller, Client
from youju.mcp.proxy.eras import Json, Profile, meta_of, with_meta
from youju.mcp.proxy.errors import UpstreamLost
from youju.mcp.proxy.link import Link
from youju.mcp.proxy.subscriptions import Subscriptions
from youju.mcp.proxy.supervisor import Supervisor

ASKABLE = ("tools/call", "prompts/get", "resources/read")
_QUESTIONS = ("elicitation/create", "sampling/createMessage", "roots/list")
_ATTRIBUTION_SECONDS = 20


@dataclass
class _Flight:
    method: str
    caller: Caller | None
    deadline: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    open_questions: int = 0


class Upstream:
    def __init__(
        self,
        name: str,
        config: UpstreamConfig,
        profile: Profile,
        tasks: TaskGroup,
        clients: list[Client],
        on_news: Callable[["Upstream", str, Json], Awaitable[None]],
    ) -> None:
        self.name, self.config = name, config
        self.supervisor = Supervisor(name, config, profile)
        self.subscriptions = Subscriptions()
        self.profile, self._tasks, self._clients, self._on_news = profile, tasks, clients, on_news
        self._flights: dict[int, _Flight] = {}
        self._tokens = itertools.count(1)
        self._traffic: anyio.Event | None = None
        self._is_awaited = False
        self._log_level: str | None = None

    @property
    def is_busy(self) -> bool:
        return bool(self._flights)

    async def run(self) -> None:
        await self.supervisor.run(self._on_question, self._on_notice, self._on_connect)

    async def ready(self) -> Link:
        try:
            return await self.supervisor.ready()
        except UpstreamLost as lost:
            raise UpstreamLost(f"the server {self.name} is down ({lost})", was_sent=False) from None

    def announce_when_up(self) -> None:
        """A client was answered without this upstream, and must be told to list again."""
        self._is_awaited = True

    async def request(
        self, method: str, params: Json, caller: Caller | None = None, *, schema: Json | None = None
    ) -> Json:
        """Sends it once, whatever happens."""
        link = await self.ready()
        token, flight = next(self._tokens), _Flight(method, caller)
        if "progressToken" in (meta := meta_of(params)):
            params = with_meta(params, {**meta, "progressToken": token})  # two clients may choose the same one
        log_level = caller.log_level if caller else None
        self._flights[token] = flight
        self._wind(flight)
        self._stir()
        try:
            with flight.deadline:
                result = await link.request(method, params, log_level=log_level, schema=schema)
        except UpstreamLost as lost:
            raise UpstreamLost(f"the server {self.name} gave no answer ({lost})", lost.was_sent) from None
        finally:
            del self._flights[token]
            self._stir()
            if caller:
                await caller.all_told()
        if flight.deadline.cancelled_caught:
            self._tasks.start_soon(self.supervisor.probe, link)
            cause = f"the server {self.name} timed out, with no answer in {self.config.timeout:g} s"
            raise UpstreamLost(cause, was_sent=True)
        if method in ASKABLE:
            self.supervisor.served()
        return result

    async def set_log_level(self, level: str) -> None:
        self._log_level = level
        if link := self.supervisor.link:
            await self._send_log_level(link)

    async def _send_log_level(self, link: Link) -> None:
        if self._log_level and not link.is_modern and link.offers("logging"):
            with suppress(MCPError, UpstreamLost):
                await link.request("logging/setLevel", {"level": self._log_level})

    async def roots_changed(self) -> None:
        if (link := self.supervisor.link) and not link.is_modern:
            await link.notify("notifications/roots/list_changed")

    def client_arrived(self) -> None:
        self._stir()

    def _wind(self, flight: _Flight) -> None:
        """The clock stands still while the upstream waits for a person."""
        flight.deadline.deadline = math.inf if flight.open_questions else anyio.current_time() + self.config.timeout

    def _stir(self) -> None:
        if self._traffic:
            self._traffic.set()
            self._traffic = None

    async def _on_connect(self, link: Link, restored: anyio.Event) -> None:
        await self._send_log_level(link)
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self.subscriptions.keep, link)
            await self.subscriptions.restore(link)
            restored.set()
            await self.supervisor.ready()
            for kind in filter(link.offers, ("tools", "prompts", "resources") if self._is_awaited else ()):
                await self._on_news(self, f"notifications/{kind}/list_changed", {})
            self._is_awaited = True

    async def _on_notice(self, _: object, method: str, given: Mapping[str, Any] | None) -> None:
        params = dict(given or {})
        if method == "notifications/progress":
            if (flight := self._flights.get(params.get("progressToken", 0))) and flight.caller:
                self._wind(flight)
                await flight.caller.tell(method, params)
        elif method == "notifications/subscriptions/acknowledged":
            self.subscriptions.acknowledged()
        elif method == "notifications/message" and (callers := self._callers()):
            if len({caller.who for caller in callers}) == 1:
                await callers[-1].tell(method, params)
        elif method != "notifications/cancelled":
            await self._on_news(self, method, params)

    async def _on_question(self, _: object, method: str, params: Mapping[str, Any] | None) -> Json:
        if method == "ping":
            return {}
        if method not in _QUESTIONS:
            raise MCPError(types.METHOD_NOT_FOUND, "Method not found", method)
        asked = await self._whom_to_ask(method)
        flights = list(self._flights.values())  # any of them may be the one that waits
        self._count_questions(flights, +1)
        try:
            return await asked.ask(method, dict(params or {}))
        finally:
            self._count_questions(flights, -1)

    def _count_questions(self, flights: list[_Flight], change: int) -> None:
        for flight in flights:
            flight.open_questions += change
            self._wind(flight)

    async def _whom_to_ask(self, method: str) -> Caller | Client:
        """A legacy server does not say which request a question belongs to, and the wrong client must not get it."""
        with anyio.move_on_after(math.inf if method == "roots/list" else _ATTRIBUTION_SECONDS):
            while True:
                callers = self._callers()
                if len({caller.who for caller in callers}) == 1:
                    return callers[-1]
                if not callers and len(self._clients) == 1:
                    return self._clients[0]
                self._traffic = self._traffic or anyio.Event()
                await self._traffic.wait()
        raise MCPError(types.INTERNAL_ERROR, "The proxy cannot tell which client this is for. Try the call again.")

    def _callers(self) -> list[Caller]:
        return [flight.caller for flight in self._flights.values() if flight.caller and flight.method in ASKABLE]
