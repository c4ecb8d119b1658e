"""Asks the user's chat model for a typed reply."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, ValidationError

from youju.config import LlmConfig
from youju.errors import UnavailableError
from youju.models.endpoint import Endpoint

if TYPE_CHECKING:
    from openai import OpenAI

M = TypeVar("M", bound=BaseModel)

_MAX_REPLY_CHARACTERS = 20_000  # After any thinking.


class Llm:
    def __init__(self, config: LlmConfig) -> None:
        self._model = config.model
        self._endpoint = Endpoint(config)
        self._takes_schema = True

    @property
    def identity(self) -> str:
        return f"{self._model} at {self._endpoint.address}"

    def ask(self, system: str, user: str, schema: type[M]) -> M:
        """The model's answer at temperature 0, or UnavailableError."""
        if not self._model:
            raise UnavailableError("the llm endpoint has no chat model; set llm.model in config.yaml")
        shape = schema.model_json_schema()
        # The prompt holds the schema too, since some servers accept a response format and then ignore it.
        system = (
            f"{system}\n\nReply with one JSON object that fits this schema:\n{json.dumps(shape, ensure_ascii=False)}"
        )
        request = {
            "model": self._model,
            "temperature": 0,
            "messages": [{"role": "system", "content": system}, {"role": "user", "content": user}],
        }
        with self._endpoint.use() as client:
            reply = self._complete(client, request, shape)
        if (answer := _parse(reply, schema)) is None:
            raise UnavailableError(
                f"{self.identity} did not give the one JSON answer that was asked for (it said {reply[:80]!r}); "
                "set llm.model to a stronger model"
            )
        return answer

    def _complete(self, client: OpenAI, request: dict[str, Any], shape: dict[str, Any]) -> str:
        from openai import APIStatusError

        if self._takes_schema:
            response_format = {"type": "json_schema", "json_schema": {"name": "reply", "schema": shape}}
            try:
                return _content(client, request | {"response_format": response_format})
            except APIStatusError as error:
                if error.status_code not in (400, 422, 500, 501):
                    raise
        reply = _content(client, request)
        self._takes_schema = False
        return reply


def _content(client: OpenAI, request: dict[str, Any]) -> str:
    return str(client.chat.completions.create(**request).choices[0].message.content or "")


def _parse(reply: str, schema: type[M]) -> M | None:
    """The answer among any thinking, fences and prose. Two different answers are no answer."""
    with suppress(ValidationError):
        return schema.model_validate_json(reply)
    # Some chat templates open the <think> block themselves; one that is never closed holds only drafts.
    text = reply.rpartition("</think>")[2].partition("<think>")[0]
    if len(text) > _MAX_REPLY_CHARACTERS:
        return None
    answers = []
    end = 0
    while (start := text.find("{", end)) >= 0:
        end = start + 1
        with suppress(ValueError, RecursionError):
            _, end = json.JSONDecoder().raw_decode(text, start)
            answers.append(schema.model_validate_json(text[start:end]))
    return answers[0] if answers and all(answer == answers[0] for answer in answers) else None
