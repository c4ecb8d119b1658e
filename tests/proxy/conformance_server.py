"""The tools, resources and prompts that the official MCP conformance suite asks for by name.

Run: python conformance_server.py stdio | legacy-stdio | http

Over HTTP it prints its address on stderr. The suite itself speaks only the legacy protocol, but a proxy may speak the
modern one to this server, so each question for the client is put in the way of the era in use.
"""

import base64
import io
import json
import re
import socket
import sys
import warnings
import wave

import anyio
import uvicorn
from mcp import MCPDeprecationWarning, MCPError, types
from mcp.server import Server
from mcp.server.runner import serve_loop
from mcp.server.stdio import stdio_server
from mcp.shared.message import ServerMessageMetadata

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC"
IMAGE = {"type": "image", "data": PIXEL, "mimeType": "image/png"}
FIRST_MODERN_VERSION = "2026-07-28"


def text(words):
    return {"type": "text", "text": words}


def embedded(uri):
    return {"type": "resource", "resource": {"uri": uri, "mimeType": "text/plain", "text": "The tide turns at six."}}


def silence():
    sound = io.BytesIO()
    with wave.open(sound, "wb") as writer:
        writer.setparams((1, 2, 8000, 0, "NONE", ""))
        writer.writeframes(bytes(16))
    return {"type": "audio", "data": base64.b64encode(sound.getvalue()).decode(), "mimeType": "audio/wav"}


def strings(*names):
    return {"type": "object", "properties": {name: {"type": "string"} for name in names}, "required": list(names)}


def titled(*values):
    return [{"const": value, "title": value.title()} for value in values]


DEFAULTS = {
    "name": {"type": "string", "default": "John Doe"},
    "age": {"type": "integer", "default": 30},
    "score": {"type": "number", "default": 95.5},
    "status": {"type": "string", "enum": ["active", "inactive", "pending"], "default": "active"},
    "verified": {"type": "boolean", "default": True},
}
CHOICES = {
    "untitledSingle": {"type": "string", "enum": ["option1", "option2"]},
    "titledSingle": {"type": "string", "oneOf": titled("value1", "value2")},
    "legacyEnum": {"type": "string", "enum": ["opt1", "opt2"], "enumNames": ["One", "Two"]},
    "untitledMulti": {"type": "array", "items": {"type": "string", "enum": ["option1", "option2"]}},
    "titledMulti": {"type": "array", "items": {"anyOf": titled("value1", "value2")}},
}
SCHEMAS = {
    "test_sampling": strings("prompt"),
    "test_elicitation": strings("message"),
    "json_schema_2020_12_tool": {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "$defs": {"address": strings("street", "city")},
        "properties": {"name": {"type": "string"}, "address": {"$ref": "#/$defs/address"}},
        "additionalProperties": False,
    },
}


def answering(*content, **fields):
    async def tool(ctx, params):
        return types.CallToolResult.model_validate({"content": list(content), **fields})

    return tool


async def log_thrice(ctx, params):
    for stage in ("started", "halfway", "finished"):
        await ctx.session.send_log_message("info", stage, related_request_id=ctx.request_id)
    return types.CallToolResult(content=[text("Logged.")])


async def progress_thrice(ctx, params):
    for percent in (0, 50, 100):
        await ctx.session.report_progress(percent, 100)
        # The suite's client drops a notice that it reads in the same moment as the result.
        await anyio.sleep(0.05)
    return types.CallToolResult(content=[text("Done.")])


async def ask(ctx, params, request, answer_type):
    if ctx.protocol_version < FIRST_MODERN_VERSION:
        same_stream = ServerMessageMetadata(related_request_id=ctx.request_id)
        answer = await ctx.session.send_request(request, answer_type, metadata=same_stream)
    elif params.input_responses:
        answer = params.input_responses["question"]
    else:
        return types.InputRequiredResult(input_requests={"question": request}, request_state="asked")
    return types.CallToolResult(content=[text(answer.model_dump_json(by_alias=True, exclude_none=True))])


async def sample(ctx, params):
    messages = [{"role": "user", "content": text(params.arguments["prompt"])}]
    request = types.CreateMessageRequest(params={"messages": messages, "maxTokens": 100})
    return await ask(ctx, params, request, types.CreateMessageResult)


def eliciting(schema):
    async def tool(ctx, params):
        message = (params.arguments or {}).get("message", "Check these details.")
        form = types.ElicitRequestFormParams(message=message, requested_schema=schema)
        return await ask(ctx, params, types.ElicitRequest(params=form), types.ElicitResult)

    return tool


TOOLS = {
    "test_simple_text": answering(text("Plain words.")),
    "test_image_content": answering(IMAGE),
    "test_audio_content": answering(silence()),
    "test_embedded_resource": answering(embedded("test://embedded-resource")),
    "test_multiple_content_types": answering(text("Three kinds:"), IMAGE, embedded("test://mixed-content-resource")),
    "test_error_handling": answering(text("This tool always fails."), isError=True),
    "test_tool_with_logging": log_thrice,
    "test_tool_with_progress": progress_thrice,
    "test_sampling": sample,
    "test_elicitation": eliciting(strings("username", "email")),
    "test_elicitation_sep1034_defaults": eliciting({"type": "object", "properties": DEFAULTS}),
    "test_elicitation_sep1330_enums": eliciting({"type": "object", "properties": CHOICES}),
    "json_schema_2020_12_tool": answering(text("Noted.")),
}
RESOURCES = {
    "test://static-text": {"mimeType": "text/plain", "text": "The harbour opens at five."},
    "test://static-binary": {"mimeType": "image/png", "blob": PIXEL},
    "test://watched-resource": {"mimeType": "text/plain", "text": "Nothing has changed."},
}
# Each prompt's arguments, and the content that it makes of them.
PROMPTS = {
    "test_simple_prompt": ((), lambda: text("Describe the harbour.")),
    "test_prompt_with_arguments": (("arg1", "arg2"), lambda first, second: text(f"Compare {first} with {second}.")),
    "test_prompt_with_embedded_resource": (("resourceUri",), embedded),
    "test_prompt_with_image": ((), lambda: IMAGE),
}


def described(name):
    return {"name": name, "description": f"The conformance suite's {name}."}


def look_up(table, name):
    if name not in table:
        raise MCPError(types.INVALID_PARAMS, f"There is no {name}.")
    return table[name]


async def list_tools(ctx, params):
    tools = [{**described(name), "inputSchema": SCHEMAS.get(name, {"type": "object"})} for name in TOOLS]
    return types.ListToolsResult(tools=tools)


async def call_tool(ctx, params):
    return await look_up(TOOLS, params.name)(ctx, params)


async def list_resources(ctx, params):
    return types.ListResourcesResult(resources=[{**described(uri), "uri": uri} for uri in RESOURCES])


async def list_templates(ctx, params):
    template = {**described("template"), "uriTemplate": "test://template/{id}/data"}
    return types.ListResourceTemplatesResult(resource_templates=[template])


async def read_resource(ctx, params):
    if filled := re.fullmatch(r"test://template/([^/]+)/data", params.uri):
        body = {"mimeType": "application/json", "text": json.dumps({"id": filled[1]})}
    else:
        body = look_up(RESOURCES, params.uri)
    return types.ReadResourceResult(contents=[{"uri": params.uri, **body}])


async def list_prompts(ctx, params):
    prompts = [
        {**described(name), "arguments": [{"name": argument, "required": True} for argument in arguments]}
        for name, (arguments, _) in PROMPTS.items()
    ]
    return types.ListPromptsResult(prompts=prompts)


async def get_prompt(ctx, params):
    arguments, make = look_up(PROMPTS, params.name)
    content = make(*(params.arguments[argument] for argument in arguments))
    return types.GetPromptResult(messages=[{"role": "user", "content": content}])


async def complete(ctx, params):
    return types.CompleteResult(completion={"values": [f"{params.argument.value}ing"]})


async def agree(ctx, params):
    return types.EmptyResult()


def build_server():
    return Server(
        "conformance",
        version="1",
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resources=list_resources,
        on_list_resource_templates=list_templates,
        on_read_resource=read_resource,
        on_subscribe_resource=agree,
        on_unsubscribe_resource=agree,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
        on_completion=complete,
        on_set_logging_level=agree,
    )


async def serve(transport):
    server = build_server()
    if transport == "http":
        with socket.create_server(("127.0.0.1", 0)) as listener:
            print(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", file=sys.stderr, flush=True)
            await uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_config=None)).serve([listener])
        return
    async with stdio_server() as streams:
        if transport == "legacy-stdio":
            await serve_loop(server, *streams, lifespan_state={})
        else:
            await server.run(*streams, server.create_initialization_options())


if __name__ == "__main__":
    warnings.simplefilter("ignore", MCPDeprecationWarning)
    anyio.run(serve, sys.argv[1])
