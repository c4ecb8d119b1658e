"""The servers behind the proxy, written as in a client's mcpServers."""

from pathlib import Path

from pydantic import Field

from youju.config.enforcement import Pin
from youju.config.section import Section


class UpstreamConfig(Section):
    command: str | None = None
    args: tuple[str, ...] = ()
    env: dict[str, str] = Field(default_factory=dict, repr=False)
    cwd: Path | None = None
    url: str | None = None
    type: str | None = None
    headers: dict[str, str] = Field(default_factory=dict, repr=False)
    pin: Pin | None = None
