"""A server written with the SDK, whose results are long."""

from typing import Annotated

from mcp.server import MCPServer
from pydantic import BaseModel, ConfigDict, Field

server = MCPServer("records")


class Case(BaseModel):
    model_config = ConfigDict(extra="forbid")
    id: int
    filed: str


class Docket(BaseModel):
    model_config = ConfigDict(extra="forbid")
    cases: Annotated[list[Case], Field(min_length=60)]


@server.tool()
def list_cases(page_size: int = 300) -> list[Case]:
    return [Case(id=number, filed=f"{2000 + number % 20}-03-01") for number in range(min(page_size, 300))]


@server.tool()
def list_docket() -> Docket:
    return Docket(cases=list_cases())


@server.tool()
def list_names() -> list[str]:
    return [f"Company {number}" for number in range(400)]


@server.tool()
def list_log() -> str:
    return "".join(f"Line {number} of the log\n" for number in range(400))


@server.tool()
def count_asked(page_size: int = 0) -> list[int]:
    return list(range(page_size))


if __name__ == "__main__":
    server.run()
