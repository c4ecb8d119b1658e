"""Tells an agent what was wrong with its call."""

from collections.abc import Iterable, Mapping
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError
from mcp.server.mcpserver.tools import Tool
from mcp.types import CallToolResult, InputRequiredResult
from pydantic import ValidationError
from pydantic_core import to_json

from youju.errors import InputError, YoujuError


class PlainSpokenServer(MCPServer):
    """Left to itself, the SDK hides an exception's text, and drops an unknown argument without a word."""

    def definitions(self) -> list[Tool]:
        return self._tool_manager.list_tools()

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        if complaint := self._unknown_argument(name, arguments):
            raise ToolError(complaint)
        try:
            return await super().call_tool(name, arguments, context)
        except UnexpectedToolError as error:
            if isinstance(error.__cause__, YoujuError):
                raise ToolError(str(error.__cause__)) from None
            raise

    async def report(self, name: str, arguments: dict[str, Any]) -> bytes:
        """The same call for a door other than MCP: the report alone, as JSON, or one of Youju's own errors."""
        if complaint := self._unknown_argument(name, arguments):
            raise InputError(complaint)
        try:
            result = await self._tool_manager.call_tool(name, arguments, Context(mcp_server=self))
        except ToolError as error:
            if isinstance(error.__cause__, YoujuError):
                raise error.__cause__ from None
            if isinstance(error.__cause__, ValidationError) and not isinstance(error, UnexpectedToolError):
                raise InputError(wrong_arguments(error.__cause__.errors())) from None
            raise
        return to_json(result.structured_content if isinstance(result, CallToolResult) else result)

    def _unknown_argument(self, name: str, arguments: dict[str, Any]) -> str | None:
        if tool := self._tool_manager.get_tool(name):
            known = tool.parameters["properties"]
            for key in arguments:
                if key not in known:
                    return f"{name} has no argument {key[:80]!r}. It takes {', '.join(known) or 'none'}."
        return None


def wrong_arguments(problems: Iterable[Mapping[str, Any]]) -> str:
    """One sentence for each argument. The values are the caller's, and are not repeated."""
    said: dict[str, str] = {}
    for problem in problems:
        name = next((step for step in problem["loc"] if isinstance(step, str) and step != "body"), "body")[:80]
        said.setdefault(
            name, f"`{name}` is missing." if problem["type"] == "missing" else f"`{name}`: {problem['msg']}."
        )
    return " ".join(list(said.values())[:5])
