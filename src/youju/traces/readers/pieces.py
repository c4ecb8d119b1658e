"""What a message holds, before it has a place in a run."""

from typing import Literal, NamedTuple

Role = Literal["system", "user", "assistant"]
Kind = Literal["reply", "thought", "claim", "final"]


class Said(NamedTuple):
    role: Role
    text: str
    kind: Kind = "reply"


class Asked(NamedTuple):
    name: str
    arguments: object
    call_id: str = ""


class Answered(NamedTuple):
    text: str
    call_id: str = ""
    name: str = ""
    is_error: bool = False


Piece = Said | Asked | Answered
