"""Youju's own tools, offered beside the upstreams'. They change nothing, so they pass no guard."""

import logging

from mcp import types
from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError

from youju.gateway.core import Gateway
from youju.mcp.proxy.calls import as_json
from youju.mcp.proxy.clients import Context
from youju.mcp.proxy.eras import Json
from youju.mcp.proxy.read_result import offer_read_result
from youju.mcp.proxy.scopes import scope_of
from youju.mcp.scope import current_scope
from youju.mcp.server import build_server

logger = logging.getLogger(__name__)


class OwnTools:
    def __init__(self, gateway: Gateway) -> None:
        self._server = build_server(gateway, has_searched=gateway.has_search_tool)
        offer_read_result(self._server, gateway)
        # They speak of the user's documents, and would mislead an agent whose user has none.
        self.instructions = self._server.instructions if gateway.config.knowledge_sources else None
        self.definitions: dict[str, Json] = {}

    async def load(self) -> None:
        self.definitions = {tool.name: as_json(tool) for tool in await self._server.list_tools()}

    async def call(self, ctx: Context, given: Json) -> Json:
        params = types.CallToolRequestParams.model_validate(given, by_name=False)
        token = current_scope.set(scope_of(ctx))
        try:
            return as_json(await self._server.call_tool(params.name, params.arguments or {}))
        except ToolError as error:
            if isinstance(error, UnexpectedToolError):
                logger.exception("%s failed", params.name)
            return {"content": [{"type": "text", "text": str(error)}], "isError": True}
        finally:
            current_scope.reset(token)
