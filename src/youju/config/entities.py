"""The settings under entities."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from youju.config.section import Section

Column = Literal["id", "name", "aliases", "former_names", "code"]


class RegistryConfig(Section):
    name: str = Field(min_length=1)
    path: Path | None = None
    """A CSV, xlsx or JSON file."""
    sheet: str | None = None
    tool: str | None = None
    """In place of a file, an upstream's search tool."""
    param: str | None = None
    """The parameter in which that tool takes a name."""
    page_size: int | None = Field(default=None, ge=1)
    """The most that the tool lists at once, for a tool whose answer does not say whether there are more."""
    columns: dict[Column, str] = Field(default_factory=dict)
    """What the registry calls each column, where that is not a usual name for it."""


class AnchorRule(Section):
    tools: tuple[str, ...] = Field(min_length=1)
    param: str = Field(min_length=1)
    registry: str | None = None
    """Absent: the only one."""
    send: Literal["as_given", "name", "id"] | None = None
    """What the tool is sent for a locked entity. Absent: an identifier for itself, and the current name for a name."""
    subject: tuple[str, ...] | None = None
    """The fields of a result that say whom it is about. Absent: the usual ones. Empty: the result is not checked."""


class EntitiesConfig(Section):
    registries: tuple[RegistryConfig, ...] = ()
    anchor: tuple[AnchorRule, ...] = ()
