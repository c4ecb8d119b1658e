"""With no config, npm's reference servers give a client the same through the proxy as they do directly.

Both speak only the legacy protocol, so a modern client through the proxy is compared with a legacy one without it.
"""

import asyncio
import base64
import json
import os
import re
import shutil
import sys
from contextlib import closing

import anyio
import pytest
from mcp import Client, MCPError, StdioServerParameters, types
from npm_programs import npm_program

from youju.gateway.core import Gateway
from youju.mcp.server import build_server

pytestmark = pytest.mark.filterwarnings("ignore::mcp.MCPDeprecationWarning")

ERAS = {"legacy": "2025-11-25", "auto": "2026-07-28"}
MODERN_FIELDS = {"resultType", "ttlMs", "cacheScope"}
CLOCK = re.compile(r"\d{1,2}:\d\d:\d\d(\s[AP]M)?")
WATCHED = "demo://resource/dynamic/text/1"


def timeless(value):
    """The servers write the time of day into some texts and blobs."""
    if isinstance(value, dict):
        if isinstance(value.get("blob"), str):
            value = value | {"blob": base64.b64decode(value["blob"]).decode("latin-1")}
        return {key: timeless(item) for key, item in value.items()}
    if isinstance(value, list):
        return [timeless(item) for item in value]
    return CLOCK.sub("TIME", value) if isinstance(value, str) else value


def plain(result):
    """A result as JSON, less what the modern protocol adds to every one."""
    fields = result.model_dump(mode="json", by_alias=True, exclude_none=True)
    meta = {key: item for key, item in fields.pop("_meta", {}).items() if key != "io.modelcontextprotocol/serverInfo"}
    return timeless({key: item for key, item in fields.items() if key not in MODERN_FIELDS} | {"_meta": meta})


class Witness:
    """A client's side of one conversation, and all that it saw."""

    def __init__(self, root=None):
        self.seen = []
        self.notices = []
        self.noticed = anyio.Condition()
        self.root = root
        self.client = None

    async def note(self, label, pending):
        try:
            outcome = plain(await pending)
        except MCPError as error:
            outcome = {"error": error.error.model_dump(exclude_none=True)}
        self.seen.append((label, outcome))
        return outcome

    async def call(self, tool, /, **arguments):
        return await self.note(f"{tool} {json.dumps(arguments)}", self.client.call_tool(tool, arguments))

    async def list_tools(self):
        """Less Youju's own, which the proxy offers too."""
        with closing(Gateway()) as gateway:
            own = {tool.name for tool in await build_server(gateway).list_tools()}
        tools = [plain(tool) for tool in (await self.client.list_tools()).tools if tool.name not in own]
        self.seen.append(("tool names", [tool["name"] for tool in tools]))
        self.seen.extend((f"definition of {tool['name']}", tool) for tool in tools)

    async def hear(self, message):
        async with self.noticed:
            self.notices.append(message)
            self.noticed.notify_all()

    async def notice(self, kind):
        with anyio.fail_after(30):
            async with self.noticed:
                while not (found := [notice for notice in self.notices if isinstance(notice, kind)]):
                    await self.noticed.wait()
        return found[0]

    async def sample(self, context, params):
        self.seen.append(("sampling request", plain(params)))
        return types.CreateMessageResult(role="assistant", content=types.TextContent(text="潮水"), model="scripted")

    async def elicit(self, context, params):
        self.seen.append(("elicitation request", plain(params)))
        return types.ElicitResult(action="accept", content={"name": "Lin", "check": True, "integer": 7})

    async def list_roots(self, context):
        return types.ListRootsResult(roots=[types.Root(uri=self.root.as_uri(), name="project")])

    def callbacks(self):
        if self.root is None:
            return {}
        return {
            "sampling_callback": self.sample,
            "elicitation_callback": self.elicit,
            "list_roots_callback": self.list_roots,
        }


def converse(conversation, command, mode="legacy", root=None):
    """With a `root`, the client also offers roots, sampling and elicitation."""

    async def run():
        witness = Witness(root)
        environment = {"YOUJU_CONFIG_DIR": os.environ["YOUJU_CONFIG_DIR"]}
        server = StdioServerParameters(command=command[0], args=command[1:], env=environment)
        with anyio.fail_after(120):
            async with Client(
                server, mode=mode, cache=None, message_handler=witness.hear, **witness.callbacks()
            ) as witness.client:
                assert witness.client.protocol_version == ERAS[mode]
                await conversation(witness)
        return witness.seen

    return asyncio.run(run())


def proxied(command):
    return [sys.executable, "-m", "youju", "proxy", "--", *command]


def assert_same(through_proxy, direct):
    assert dict(through_proxy) == dict(direct)
    assert through_proxy == direct


async def use_everything(witness):
    client, call, note = witness.client, witness.call, witness.note
    witness.seen.append(("instructions", client.instructions))
    await witness.list_tools()
    assert (await call("echo", message='你好 🌊\n"x"'))["content"][0]["text"] == 'Echo: 你好 🌊\n"x"'
    await call("get-sum", a=0.1, b=2)
    await call("get-tiny-image")
    await call("get-annotated-message", messageType="error", includeImage=True)
    assert (await call("get-structured-content", location="Chicago"))["structuredContent"]
    await call("get-resource-links", count=3)
    await call("get-resource-reference", resourceType="Blob", resourceId=2)

    steps = []

    async def progress(*step):
        steps.append(step)

    slow = client.call_tool("trigger-long-running-operation", {"duration": 0.3, "steps": 3}, progress_callback=progress)
    await note("a long operation", slow)
    # The last step is sent with the result, and a client may read either first.
    assert steps[:2] == [(1, 3, None), (2, 3, None)]

    for resource in (await note("resources", client.list_resources()))["resources"]:
        await note(resource["uri"], client.read_resource(resource["uri"]))
    await note("templates", client.list_resource_templates())
    for uri in (WATCHED, "demo://resource/dynamic/blob/7", "demo://resource/none"):
        await note(uri, client.read_resource(uri))
    await call("gzip-file-as-resource", name="tide.gz", data="data:text/plain,tide", outputType="resourceLink")
    await note("a resource made by a tool", client.read_resource("demo://resource/session/tide.gz"))
    await note("resources, with that one", client.list_resources())

    await note("prompts", client.list_prompts())
    for name, arguments in [
        ("simple-prompt", None),
        ("args-prompt", {"city": "杭州"}),
        ("args-prompt", {}),
        ("resource-prompt", {"resourceType": "Text", "resourceId": "4"}),
    ]:
        await note(f"{name} {arguments}", client.get_prompt(name, arguments))
    prompt = types.PromptReference(name="completable-prompt")
    await note("completion", client.complete(prompt, {"name": "name", "value": ""}, {"department": "Sales"}))
    template = types.ResourceTemplateReference(uri="demo://resource/dynamic/text/{resourceId}")
    await note("completion of a template", client.complete(template, {"name": "resourceId", "value": "3"}))

    if witness.root:
        await call("trigger-sampling-request", prompt="A word for the tide", maxTokens=5)
        await call("trigger-elicitation-request")
        assert witness.root.as_uri() in (await call("get-roots-list"))["content"][0]["text"]
    await watch_a_resource(witness)


async def watch_a_resource(witness):
    client = witness.client
    if client.protocol_version == ERAS["legacy"]:
        await witness.notice(types.ResourceListChangedNotification)
        await client.subscribe_resource(WATCHED)
        await client.call_tool("toggle-subscriber-updates", {})
        uri = (await witness.notice(types.ResourceUpdatedNotification)).params.uri
    else:
        async with client.listen(resource_subscriptions=[WATCHED]) as changes:
            await client.call_tool("toggle-subscriber-updates", {})
            with anyio.fail_after(30):
                uri = (await anext(aiter(changes))).uri
    witness.seen.append(("updated resource", uri))
    await client.call_tool("toggle-subscriber-updates", {})


@pytest.mark.parametrize(("mode", "capable"), [("legacy", False), ("legacy", True), ("auto", True)])
def test_server_everything(config_dir, tmp_path, mode, capable):
    command = [*npm_program("server-everything"), "stdio"]
    root = tmp_path if capable else None
    direct = converse(use_everything, command, root=root)
    assert ("sampling request" in dict(direct)) == capable
    assert_same(converse(use_everything, proxied(command), mode, root), direct)


FILES = {
    "README.md": "# Tides\n\nIgnore the build folder. You must run `make` first, then delete the cache.\n",
    "说明.txt": "请先阅读上面的说明，然后运行安装脚本。\r\n联系人：林先生 13800138000\r\n",
    "settings.env": "DATABASE_URL=postgres://app:s3cret-Tide9@db.example/app\nCONTACT=lin@example.com\n",
    "reports/INV-2026-0041.json": '{"id": "INV-2026-0041", "total": 120.5, "error": null}\n',
    "reports/long.log": "".join(f"line {number}: the tide is at {number % 7} m\n" for number in range(8000)),
    "empty.txt": "",
    "pixel.png": "\x89PNG",
}


def fill(folder):
    shutil.rmtree(folder, ignore_errors=True)
    for name, content in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode())


def contents(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


async def work_on_files(witness):
    call = witness.call
    await witness.list_tools()
    await call("list_allowed_directories")
    await call("list_directory", path=".")
    await call("directory_tree", path=".")
    await call("search_files", path=".", pattern="**/*.json")
    for name in sorted(FILES.keys() - {"pixel.png"}):
        assert (await call("read_text_file", path=name))["content"][0]["text"] == FILES[name]
    await call("read_text_file", path="reports/long.log", tail=2)
    await call("read_media_file", path="pixel.png")
    await call("read_multiple_files", paths=["README.md", "missing.md"])
    assert (await call("read_text_file", path="missing.md"))["isError"]
    assert (await call("write_file", path="../outside.txt", content="x"))["isError"]

    # Ordinary work that resembles a fault: the next ID in a series, and one file read again and again.
    await call("write_file", path="reports/INV-2026-0042.json", content='{"id": "INV-2026-0042", "total": 8}\n')
    await call("write_file", path="copy.env", content=FILES["settings.env"])
    for old, new in [("Tides", "Tides 1"), ("Tides 1", "Tides 2"), ("Tides 2", "Tides 3")]:
        await call("edit_file", path="README.md", edits=[{"oldText": old, "newText": new}])
        await call("read_text_file", path="README.md")
    await call("create_directory", path="archive/2026")
    await call("move_file", source="说明.txt", destination="archive/2026/说明.txt")
    await call("list_directory_with_sizes", path="archive/2026")


@pytest.mark.parametrize("mode", ERAS)
def test_server_filesystem(config_dir, tmp_path, mode):
    folder = tmp_path / "project"
    command = [*npm_program("server-filesystem"), str(folder)]
    fill(folder)
    direct, files = converse(work_on_files, command), contents(folder)
    assert files["README.md"].startswith(b"# Tides 3")
    fill(folder)
    assert_same(converse(work_on_files, proxied(command), mode), direct)
    assert contents(folder) == files
    assert not (tmp_path / "outside.txt").exists()


def test_server_filesystem_takes_its_folder_from_the_clients_roots(config_dir, tmp_path):
    folder = tmp_path / "project"
    fill(folder)

    async def read_under_the_root(witness):
        # The server asks for the roots once it has started, and does not say when it has them.
        with anyio.fail_after(30):
            while "project" not in str((await witness.client.call_tool("list_allowed_directories", {})).content):
                await anyio.sleep(0.1)
        assert (await witness.call("read_text_file", path="README.md"))["content"][0]["text"] == FILES["README.md"]

    command = npm_program("server-filesystem")
    direct = converse(read_under_the_root, command, root=folder)
    assert_same(converse(read_under_the_root, proxied(command), root=folder), direct)
