"""All that is fixed before the first answer, and the order of the runs."""

from random import Random
from typing import Literal, NamedTuple, get_args

from pydantic import BaseModel, Field

from youju.bench.pilot.tasks import Task

Mode = Literal["plain", "retrieval", "youju"]
MODES: tuple[Mode, ...] = get_args(Mode)

SYSTEM = "Choose the answer that the evidence supports. If it is missing, conflicting or out of date, answer UNKNOWN."


class Trial(NamedTuple):
    """One run: a task, in a mode, for the nth time."""

    task: str
    mode: Mode
    repeat: int


class Plan(BaseModel):
    version: Literal[1] = 1
    model: str
    temperature: Literal[0] = Field(default=0, description="Repeats differ in the order of the options.")
    system: str = SYSTEM
    speed: Literal["fast", "standard"] = Field(default="standard", description="Of Youju's fact checks.")
    repeats: int = 3
    seed: int = 0
    max_coverage_loss: float = Field(default=0.1, description="Against retrieval, as a difference of shares.")
    max_calls: int = 540
    max_tokens: int = 200_000
    tasks: list[Task]

    def trials(self) -> list[Trial]:
        trials = [
            Trial(task.id, mode, repeat)
            for task in self.tasks
            for mode in MODES
            for repeat in range(1, self.repeats + 1)
        ]
        Random(self.seed).shuffle(trials)
        return trials

    def task(self, name: str) -> Task:
        return next(task for task in self.tasks if task.id == name)
