"""Every refusal has one shape: a code for programs, and a sentence that ends with the next move."""

from collections.abc import Iterable, Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.responses import Response

from youju.errors import BusyError, InputError, YoujuError
from youju.mcp.errors import wrong_arguments

_KINDS = {
    400: ("bad_request", "The body is not a JSON object."),
    401: ("unauthorized", "The token is missing or unknown."),
    403: ("forbidden", "The token's role or the Origin is not allowed."),
    404: ("not_found", "There is no such route or receipt."),
    405: ("method_not_allowed", "The route takes another method."),
    409: ("conflict", "The request is used or has expired."),
    413: ("too_large", "The body is over `server.max_body_bytes`."),
    421: ("unknown_host", "The Host is not one of this server's names."),
    422: ("invalid_arguments", "An argument is missing, unknown or unusable."),
    429: ("too_many_requests", "The token is over its rate, or the models' queue is full. See Retry-After."),
    500: ("internal_error", "A fault in Youju."),
    503: ("unavailable", "Something that the call needs is down. Nothing was checked."),
}


class Refusal(BaseModel):
    error: str = Field(description="A stable code, such as `invalid_arguments`.")
    detail: str = Field(description="The cause and the next move.")


def refusal(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    code = _KINDS[status][0] if status in _KINDS else HTTPStatus(status).name.lower()
    body = Refusal(error=code, detail=detail.encode(errors="replace").decode()).model_dump_json()
    return Response(body, status, headers, "application/json")


def documented(statuses: Iterable[int]) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Refusal, "description": _KINDS[status][1]} for status in statuses}


def explain_errors(app: FastAPI) -> None:
    for kind in (HTTPException, RequestValidationError, YoujuError, Exception):
        app.add_exception_handler(kind, _explain)


async def _explain(request: Request, error: Exception) -> Response:
    match error:
        case HTTPException(status_code=404, detail="Not Found"):
            return refusal(404, "There is no such route or tool. GET /openapi.json lists them.")
        case HTTPException(status_code=405):
            allowed = (error.headers or {}).get("Allow", "another method")
            return refusal(405, f"This route does not take {request.method}. Use {allowed}.", error.headers)
        case HTTPException():
            return refusal(error.status_code, error.detail, error.headers)
        case RequestValidationError():
            return refusal(422, wrong_arguments(error.errors()))
        case BusyError():
            return refusal(429, str(error), {"Retry-After": str(error.retry_after)})
        case YoujuError():
            return refusal(422 if isinstance(error, InputError) else 503, str(error))
    return refusal(500, "Youju failed, and nothing was checked. The server's log has the cause.")
