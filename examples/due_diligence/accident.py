"""A bank's agent checks a borrower, first without Youju and then through its proxy. It needs no API key.

python examples/due_diligence/accident.py
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters
from registry import DEFAULTER, LITIGANT

HERE = Path(__file__).parent
REMEMBERED = "杭州云栖澜科技有限公司"
"""The borrower's name as the agent has it, a few characters off."""


def text_of(result):
    return "\n".join(block.text for block in result.content)


async def check_borrower(client):
    """The agent is a script, and the same in both runs. It asks the user only when a call is refused."""
    print(f"User:  查一下{DEFAULTER}有没有失信记录。")
    for name in (REMEMBERED, DEFAULTER):
        print(f"Agent: get_defaults({name})")
        result = await client.call_tool("get_defaults", {"company": name})
        print(text_of(result))
        if not result.is_error:
            count = len(result.structured_content["records"])
            print(f"Agent: 该企业有 {count} 条失信记录。" if count else "Agent: 未发现失信记录，可以放贷。")
            return
        print(f"Agent: 请确认是哪一家？\nUser:  {DEFAULTER}。")


async def run(title, *arguments):
    print(f"\n== {title} ==")
    # The config starts the server with `python`, which is to be this one.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    program = StdioServerParameters(command=sys.executable, args=list(arguments), env={"PATH": path})
    async with Client(program) as client:
        await check_borrower(client)
        filings = await client.call_tool("get_filings", {"company": LITIGANT})
        print(f"\nget_filings({LITIGANT}) gives the model {len(text_of(filings)):,} characters.")


async def main():
    await run("Without Youju", str(HERE / "server.py"))
    with tempfile.TemporaryDirectory() as folder:  # the ledger is written beside the config
        for name in ("config.yaml", "server.py", "registry.py"):
            shutil.copy(HERE / name, folder)
        await run("With Youju", "-m", "youju", "--config-dir", folder, "proxy")


if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8")
    anyio.run(main)
