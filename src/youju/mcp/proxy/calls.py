"""Hands a request to the guards, which read the SDK's types, and keeps the upstream's JSON if it is unchanged."""

from functools import partial
from typing import Any

from mcp import types
from mcp.shared.exceptions import MCPError
from pydantic import BaseModel, ValidationError

from youju.mcp.proxy.clients import Caller
from youju.mcp.proxy.eras import Json, asks_for_input
from youju.mcp.proxy.errors import UpstreamLost
from youju.mcp.proxy.fleet import Fleet
from youju.mcp.proxy.guarding import Guarding, Target
from youju.mcp.proxy.upstream import Upstream

# `task` asks for a result that would be fetched later, past the guards. A server then answers at once.
_NOT_PASSED_ON = ("requestState", "inputResponses", "task")


async def call_tool(guarding: Guarding, fleet: Fleet, caller: Caller, given: Json) -> Json:
    params = types.CallToolRequestParams.model_validate(given, by_name=False)
    try:
        upstream, tool = await fleet.catalog.find("tools", params.name)
    except MCPError as unknown:
        return {"content": [{"type": "text", "text": unknown.message}], "isError": True}
    answer = _Answer(upstream, types.CallToolResult)

    async def send(admitted: types.CallToolRequestParams) -> Any:
        sent = {key: value for key, value in given.items() if key not in _NOT_PASSED_ON} | {"name": tool["name"]}
        if admitted.arguments is not params.arguments:
            sent["arguments"] = admitted.arguments
        if admitted.request_state is not None:
            sent["requestState"] = admitted.request_state
        if admitted.input_responses is not None:
            sent["inputResponses"] = given["inputResponses"]
        if not fleet.catalog.is_current(upstream):
            await upstream.ready()
            raise UpstreamLost(f"the server {upstream.name} did not list its tools", was_sent=False)
        return answer.read(await fleet.bridge.request(upstream, "tools/call", sent, caller, tool.get("inputSchema")))

    objections = fleet.catalog.objections(upstream, tool["name"])
    name = fleet.catalog.shown(upstream, tool["name"])
    target = Target(name, tool, upstream.name, objections, send, partial(call_other, fleet, upstream))
    result = answer.written(await guarding.call_tool(caller.ctx, params, target))
    fleet.catalog.note_links(upstream, result)
    return result


async def call_other(fleet: Fleet, near: Upstream | None, name: str, arguments: Json) -> Any:
    """A call that the config asks for, and the agent did not."""
    holder, other = await fleet.catalog.find("tools", name, near=near)
    sent = {"name": other["name"], "arguments": arguments}
    result = await holder.request("tools/call", sent, schema=other.get("inputSchema"))
    return _Answer(holder, types.CallToolResult).read(result)


async def get_prompt(guarding: Guarding, fleet: Fleet, caller: Caller, given: Json) -> Json:
    params = types.GetPromptRequestParams.model_validate(given, by_name=False)
    upstream, prompt = await fleet.catalog.find("prompts", params.name)
    answer, sent = _Answer(upstream, types.GetPromptResult), given | {"name": prompt["name"]}
    return await _read(guarding, fleet, caller, f"prompt:{prompt['name']}", sent, answer)


async def read_resource(guarding: Guarding, fleet: Fleet, caller: Caller, given: Json) -> Json:
    uri = types.ReadResourceRequestParams.model_validate(given, by_name=False).uri
    answer = _Answer(await fleet.catalog.holder(uri), types.ReadResourceResult)
    return await _read(guarding, fleet, caller, f"resource:{uri}", given, answer)


async def _read(guarding: Guarding, fleet: Fleet, caller: Caller, name: str, params: Json, answer: "_Answer") -> Json:
    async def send() -> Any:
        return answer.read(await fleet.bridge.request(answer.upstream, caller.ctx.method, params, caller))

    return answer.written(await guarding.read(caller.ctx, name, params.get("arguments"), answer.upstream.name, send))


def as_json(model: BaseModel) -> Json:
    return model.model_dump(by_alias=True, mode="json", exclude_none=True)


class _Answer:
    def __init__(self, upstream: Upstream, kind: type[BaseModel]) -> None:
        self.upstream, self._kind = upstream, kind
        self._json: Json = {}
        self._model: BaseModel | None = None

    def read(self, result: Json) -> BaseModel:
        kind = types.InputRequiredResult if asks_for_input(result) else self._kind
        try:
            self._model = kind.model_validate({"content": [], **result}, by_name=False)
        except ValidationError as error:
            place = ".".join(map(str, error.errors()[0]["loc"][:2]))
            cause = f"the server {self.upstream.name} gave an answer that is not valid MCP (at `{place}`)"
            raise UpstreamLost(cause, was_sent=True) from None
        self._json = result
        return self._model

    def written(self, guarded: BaseModel) -> Json:
        if guarded == self._model:
            return self._json
        if isinstance(guarded, types.InputRequiredResult) and asks_for_input(self._json):
            return self._json | {"requestState": guarded.request_state}
        return as_json(guarded)
