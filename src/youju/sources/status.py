"""What a source says about itself."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

_NAMES_SHOWN = 3


@dataclass(frozen=True, slots=True)
class Progress:
    source: str
    stage: Literal["waiting", "reading", "embedding"]
    """`waiting`: another process is indexing this source. `reading` counts `unit`, and `embedding` chunks."""
    done: int
    total: int
    path: str = ""
    """The file about to be read."""
    unit: Literal["files", "rows"] = "files"


class Skipped(BaseModel):
    path: str
    reason: str


class VectorStatus(BaseModel):
    model: str
    state: Literal["building", "ready", "unavailable"]
    done: int
    total: int
    error: str | None = None

    def gaps(self) -> list[str]:
        if self.error:
            return [f"searched by word alone. {self.error}"]
        if self.state == "building":
            done = f"only {self.done} of {self.total} chunks can be found by meaning so far."
            return [f"{done} `youju index` finishes the rest."]
        return []


class SourceStatus(BaseModel):
    name: str
    type: str
    path: str
    files: int = Field(default=0, description="Files that were read and hold text.")
    rows: int | None = Field(default=None, description="Of a database. They were read at `indexed_at`.")
    chunks: int = 0
    version: str | None = None
    indexed_at: datetime | None = None
    skipped: list[Skipped] = []
    warnings: list[str] = Field(default=[], description="Parts of the files read that could not be used.")
    vectors: VectorStatus | None = Field(default=None, description="Null: word search alone.")
    error: str | None = Field(default=None, description="Why the source cannot be consulted at all.")


def some_of(names: list[str]) -> str:
    """The first few of `names`, and a count of the rest."""
    shown = ", ".join(names[:_NAMES_SHOWN])
    return shown if len(names) <= _NAMES_SHOWN else f"{shown} and {len(names) - _NAMES_SHOWN} more"
