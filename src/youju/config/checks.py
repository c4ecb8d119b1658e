"""The settings under checks and hooks."""

from typing import Literal

from pydantic import Field, field_validator

from youju.config.policy import PolicyConfig
from youju.config.section import Section


class NamedCheck(Section):
    name: str = Field(min_length=1)
    command: str | None = None
    kind: Literal["tests", "lint", "types", "build"] | None = None
    ignore: tuple[str, ...] | None = None
    ttl: float | None = Field(default=None, gt=0)


class ChecksConfig(Section):
    required: tuple[NamedCheck, ...] = ()
    ignore: tuple[str, ...] | None = None
    """Paths whose edits leave the evidence valid. Absent: the docs."""
    ttl: float = Field(default=86400, gt=0)
    """Seconds for which a run counts as evidence."""
    release: Literal["permission"] | None = None

    @field_validator("required", mode="before")
    @classmethod
    def _read_a_bare_name(cls, value: object) -> object:
        return (
            [{"name": each} if isinstance(each, str) else each for each in value] if isinstance(value, list) else value
        )


class HooksConfig(Section):
    resident: bool = True
    tool_audit: PolicyConfig = PolicyConfig()
