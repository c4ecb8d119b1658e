"""The servers behind the proxy, written as in a client's mcpServers."""

import re
from pathlib import Path
from typing import Any, Self

from pydantic import Field, TypeAdapter, ValidationError, field_validator, model_validator

from youju.config.enforcement import Pin
from youju.config.section import Section

_TYPES = {"stdio": "stdio", "local": "stdio", "http": "http", "streamablehttp": "http", "sse": "sse"}
_SPELLINGS = {"serverUrl": "url", "baseUrl": "url", "httpUrl": "url", "transport": "type", "transportType": "type"}
# These tell the client what to show or to ask. None of them loosens or tightens the policy.
_FOR_THE_CLIENT = ("autoApprove", "alwaysAllow", "description", "name", "trust", "gallery", "version")
_MOST_SECONDS = 3600


class UpstreamConfig(Section):
    command: str | None = None
    args: tuple[str, ...] = ()
    env: dict[str, str] = Field(default_factory=dict, repr=False)
    cwd: Path | None = None
    url: str | None = None
    type: str | None = None
    """stdio, http or sse. Absent, for a URL: both of the last two are tried."""
    headers: dict[str, str] = Field(default_factory=dict, repr=False)
    pin: Pin | None = None
    timeout: float = Field(default=300, gt=0)
    """Seconds of silence after which a request is given up. Above 3600, milliseconds, as some clients write it."""
    max_message_mb: float = Field(default=32, gt=0)
    disabled: bool = False

    @model_validator(mode="before")
    @classmethod
    def _read_as_clients_write_it(cls, values: object) -> object:
        if not isinstance(values, dict):
            return values
        entry: dict[Any, Any] = {
            _SPELLINGS.get(key, key): value
            for key, value in values.items()
            if key not in _FOR_THE_CLIENT and value is not None
        }
        for key in ("enabled", "isActive"):
            if not _is_on(key, entry.pop(key, True)):
                entry["disabled"] = True
        return entry

    @field_validator("args", "env", "headers", mode="before")
    @classmethod
    def _take_numbers_as_text(cls, value: object) -> object:
        if isinstance(value, dict):
            return {key: _as_text(item) for key, item in value.items()}
        return [_as_text(item) for item in value] if isinstance(value, list) else value

    @field_validator("type")
    @classmethod
    def _settle_the_spelling(cls, value: str) -> str:
        if (kind := _TYPES.get(re.sub(r"[-_ ]", "", value.lower()))) is None:
            raise ValueError("should be stdio, http or sse")
        return kind

    @field_validator("timeout")
    @classmethod
    def _read_milliseconds(cls, value: float) -> float:
        return value / 1000 if value > _MOST_SECONDS else value

    @model_validator(mode="after")
    def _require_one_way_in(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("needs either a command or a url")
        if self.url and not self.url.lower().startswith(("http://", "https://")):
            raise ValueError("has a url that should start with http:// or https://")
        if self.type and (self.type == "stdio") != bool(self.command):
            raise ValueError(f"has type {self.type}, which does not go with a {'command' if self.command else 'url'}")
        return self


def _as_text(value: object) -> object:
    return str(value).lower() if isinstance(value, int | float) else value


def _is_on(key: str, value: object) -> bool:
    """The config's loader gives `false` as text."""
    try:
        return value is True or TypeAdapter(bool).validate_python(value)
    except ValidationError:
        raise ValueError(f"has `{key}`, which should be true or false") from None
