"""Labelled runs: the two bundled sets, or the user's own."""

import json
from importlib.resources import files
from typing import Any

from pydantic import BaseModel, ValidationError, field_validator

from youju.errors import InputError
from youju.events import Trace
from youju.traces.codes import CODES
from youju.traces.readers import read_trace

BUNDLED = {"contract": ["contract.jsonl"], "adversarial": ["adversarial-business.jsonl", "adversarial-technical.jsonl"]}


class Label(BaseModel):
    code: str
    step: int

    @field_validator("code")
    @classmethod
    def _is_known(cls, code: str) -> str:
        if code not in CODES:
            raise ValueError(f"{code} is not one of {', '.join(CODES)}")
        return code


class Case(BaseModel):
    id: str
    faults: list[Label]
    """Empty for a clean run."""
    trace: Any
    miss_reason: str | None = None
    """Why `fast` is known to get it wrong."""

    def read(self) -> Trace:
        return read_trace(self.trace)


def read_cases(text: str, origin: str) -> list[Case]:
    """A figure over part of a set would mislead, so one bad row refuses the whole."""
    cases = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                cases.append(Case.model_validate({"id": f"line {number}", **json.loads(line)}))
                cases[-1].read()
        except ValidationError as error:
            problem = error.errors()[0]
            cause = f"`{'.'.join(map(str, problem['loc']))}`: {problem['msg']}"
            raise InputError(f"{origin}, line {number}: {cause}. A row needs `faults` and `trace`.") from None
        except (ValueError, TypeError, RecursionError):
            raise InputError(f"{origin}, line {number} is not a JSON object. Put one on each line.") from None
        except InputError as error:
            raise InputError(f"{origin}, line {number}: {error}") from None
    if not cases:
        raise InputError(f"{origin} has no rows. Give one labelled run a line.")
    return cases


def bundled_sets() -> dict[str, list[Case]]:
    folder = files("youju.bench") / "sets"
    return {
        name: [case for part in parts for case in read_cases((folder / part).read_text(encoding="utf-8"), part)]
        for name, parts in BUNDLED.items()
    }
