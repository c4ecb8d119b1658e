"""`POST /v1/TOOL` for each tool that the MCP server defines, with the same arguments, checks and report."""

from collections.abc import Awaitable, Callable
from typing import Any

from fastapi import FastAPI, HTTPException, Request
from pydantic_core import from_json
from starlette.responses import Response

from youju.errors import InputError
from youju.mcp.errors import PlainSpokenServer
from youju.mcp.proxy.scopes import HEADER, named_scope
from youju.mcp.scope import current_scope
from youju.text.decoding import decode
from youju.web.errors import documented

_SCOPE_HEADER = {"name": HEADER, "in": "header", "description": "The conversation.", "schema": {"type": "string"}}


def add_tool_routes(app: FastAPI, server: PlainSpokenServer, *, has_scopes: bool) -> None:
    for tool in server.definitions():
        schema = tool.parameters | {"additionalProperties": False}
        body = {"required": "required" in schema, "content": {"application/json": {"schema": schema}}}
        app.add_api_route(
            f"/v1/{tool.name}",
            _endpoint(server, tool.name, has_scopes),
            methods=["POST"],
            operation_id=tool.name,
            summary=tool.title,
            description=tool.description,
            tags=["tools"],
            response_model=tool.fn_metadata.output_model,
            responses=documented((400, 401, 413, 422, 429, 503)),
            openapi_extra={"requestBody": body, "parameters": [_SCOPE_HEADER] if has_scopes else []},
        )


def _endpoint(server: PlainSpokenServer, name: str, has_scopes: bool) -> Callable[[Request], Awaitable[Response]]:
    async def call(request: Request) -> Response:
        arguments = await json_object(request)
        before = current_scope.set(named_scope(request.headers.get(HEADER)) if has_scopes else None)
        try:
            return Response(await server.report(name, arguments), media_type="application/json")
        finally:
            current_scope.reset(before)

    return call


async def json_object(request: Request) -> dict[str, Any]:
    """Whatever the Content-Type says, since `curl -d` calls everything a form. No body is no arguments."""
    try:
        value = from_json(decode(await request.body()).strip() or "{}", allow_inf_nan=False)
    except (ValueError, InputError) as error:
        raise HTTPException(400, f"The body is not JSON ({error}). Send the arguments as one JSON object.") from None
    if not isinstance(value, dict):
        raise HTTPException(400, 'The body should be one JSON object, in the form {"argument": "value"}.')
    return value
