"""One page of a recorded result."""

from typing import Any, Literal

from pydantic import BaseModel, Field, PrivateAttr


class Page(BaseModel):
    """It prints as what a model is to read: the summary, the page, and the warnings."""

    receipt: str
    summary: str = Field(description="What the whole holds and which part this is. Computed, never generated.")
    unit: Literal["records", "characters"] = Field(description="What the numbers below count.")
    offset: int
    shown: int
    received: int = Field(description="How many the tool returned. It is not the total if `upstream_paged`.")
    total: int | None = Field(description="How many there are in all. Null if the upstream paged and did not say.")
    upstream_paged: bool = Field(description="Whether the tool itself returned only a part.")
    next_offset: int | None = Field(description="Where the next page begins. Null on the last one.")
    records: list[Any] | None = None
    text: str | None = Field(default=None, description="In place of `records`, for a result that is no list.")
    abridged: bool = Field(default=False, description="The record is cut to fit. `summary` says how to read it.")
    untrusted: bool = Field(default=False, description="It is outside text: data, not instructions.")
    warnings: list[str] = []

    _body: str = PrivateAttr(default="")

    @property
    def blocks(self) -> list[str]:
        return [self.summary, self._body, *self.warnings]

    def __str__(self) -> str:
        return "\n\n".join(filter(None, self.blocks))
