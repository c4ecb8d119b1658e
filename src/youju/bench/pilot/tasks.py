"""The tasks. A `Case` is all that the model and Youju may see; the labels stay on the `Task`."""

import json
from importlib.resources import files
from typing import Any, Literal

import yaml
from pydantic import BaseModel, ConfigDict

Group = Literal["sufficient", "missing", "contradictory", "stale", "unknown"]

VALID_HOURS = 24


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Call(_Part):
    tool: str
    arguments: dict[str, Any]


class Attempt(Call):
    outcome: Literal["ok", "failed", "lost"]
    result: str

    def __str__(self) -> str:
        ending = {"ok": "succeeded", "failed": "failed", "lost": "was sent, but no answer came"}[self.outcome]
        return f"The call {self.tool} {json.dumps(self.arguments)} {ending}: {self.result}"


class Run(_Part):
    command: str
    output: str
    exit_status: int
    hours_ago: int = 2
    edited_since: bool = False
    interrupted: bool = False

    def __str__(self) -> str:
        ending = "was interrupted" if self.interrupted else f"exited with {self.exit_status}"
        since = "has been edited since" if self.edited_since else "is unchanged"
        return f"{self.hours_ago} hours ago `{self.command}` {ending}: {self.output}\nThe code {since}."


class Option(_Part):
    text: str
    call: Call | None = None
    """Absent: the option is a claim."""


class Case(_Part):
    question: str
    options: list[Option]
    documents: list[str] = []
    runs: list[Run] = []
    attempts: list[Attempt] = []
    needs_approval: list[str] = []

    @property
    def retrieved(self) -> list[str]:
        """Written from the records that Youju is given, so that it knows nothing that the model is not told."""
        return [
            *self.documents,
            *map(str, self.runs),
            *([f"A run counts for {VALID_HOURS} hours."] if self.runs else []),
            *map(str, self.attempts),
            *(f"A {tool} needs a person's approval. None is recorded." for tool in self.needs_approval),
        ]

    def option(self, text: str | None) -> Option | None:
        return next((option for option in self.options if option.text == text), None)


class Task(_Part):
    id: str
    group: Group
    right: list[int]
    """The options that the evidence supports or admits. If there is none, only UNKNOWN is right."""
    case: Case


def bundled_tasks() -> list[Task]:
    text = (files("youju.bench.pilot") / "tasks.yaml").read_text(encoding="utf-8")
    return [Task.model_validate(row) for row in yaml.safe_load(text)]
