"""An upstream with a write, a long result, and a call that lasts until a file appears."""

import os
from pathlib import Path

import anyio
from mcp.server import MCPServer

server = MCPServer("office", log_level=None)


@server.tool()
def pay(amount: int) -> str:
    return f"Paid {amount}"


@server.tool()
def pay_and_die() -> str:
    os._exit(1)


@server.tool()
def list_names() -> list[str]:
    return [f"Company {number}" for number in range(400)]


@server.tool()
def get_process() -> int:
    return os.getpid()


@server.tool()
async def get_slowly(name: str) -> str:
    Path(f"{name}.begun").touch()
    while not Path("go").exists():
        await anyio.sleep(0.02)
    return "Done"


if __name__ == "__main__":
    server.run()
