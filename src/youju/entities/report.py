"""An entity, and what a name resolves to."""

from typing import Literal

from pydantic import BaseModel, Field

MatchedOn = Literal["id", "code", "name", "alias", "former_name"]


class Entity(BaseModel):
    id: str
    name: str = Field(description="The current name.")
    aliases: list[str] = []
    former_names: list[str] = []
    code: str | None = Field(default=None, description="A second identifier, such as the Unified Social Credit Code.")
    details: dict[str, str] = Field(default={}, description="The registry's other columns.")
    registry: str | None = None


class Candidate(Entity):
    score: float = Field(description="How alike the names are, from 0 to 1. It is no chance of being right.")
    matched_on: MatchedOn
    matched_name: str
    difference: str = Field(description="What tells it apart from the name asked for, and from the other candidates.")


class Resolution(BaseModel):
    query: str
    status: Literal["locked", "ambiguous", "not_found"] = Field(
        description="`ambiguous` is no match: the user must choose among the candidates, or none of them."
    )
    entity: Entity | None = None
    matched_on: MatchedOn | None = None
    candidates: list[Candidate] = []
    message: str = Field(description="The outcome in a sentence, in the language of the query.")
