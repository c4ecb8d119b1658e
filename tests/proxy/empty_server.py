"""A data vendor's server, with the ways in which it says nothing."""

from typing import Literal

import anyio
from mcp.server import MCPServer
from mcp.types import CallToolResult, ImageContent
from pydantic import BaseModel, ConfigDict

server = MCPServer("vendor")


class Screening(BaseModel):
    model_config = ConfigDict(extra="forbid")
    company: str
    records: list[str]
    verdict: Literal["safe", "risky"]


@server.tool()
def get_list(company: str) -> list[str]:
    return []


@server.tool()
def get_nothing(company: str) -> CallToolResult:
    return CallToolResult(content=[])


@server.tool()
def get_logo(company: str) -> CallToolResult:
    return CallToolResult(content=[ImageContent(data="AAAA", mime_type="image/png")])


@server.tool()
def get_screening(company: str) -> Screening:
    return Screening(company=company, records=[], verdict="safe")


@server.tool()
def get_error(company: str) -> dict[str, object]:
    return {"code": 504, "msg": "gateway timeout", "data": []}


@server.tool()
async def get_late(company: str) -> list[str]:
    await anyio.sleep_forever()


server.run()
