"""Tells an agent what was wrong with its call."""

from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError
from mcp.types import CallToolResult, InputRequiredResult

from youju.errors import YoujuError


class PlainSpokenServer(MCPServer):
    """Left to itself, the SDK hides an exception's text, and drops an unknown argument without a word."""

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := [key for key in arguments if key not in known]):
                raise ToolError(f"{name} has no argument {unknown[0]!r}. It takes {', '.join(known) or 'none'}.")
        try:
            return await super().call_tool(name, arguments, context)
        except UnexpectedToolError as error:
            if isinstance(error.__cause__, YoujuError):
                raise ToolError(str(error.__cause__)) from None
            raise
