"""Puts one task to the model."""

from random import Random
from time import perf_counter
from typing import Any, Literal, cast

from pydantic import BaseModel, Field, create_model

from youju.bench.pilot.plan import Mode, Plan, Trial
from youju.errors import UnavailableError
from youju.models.llm import Llm, Usage

UNKNOWN = "UNKNOWN"


class Record(BaseModel):
    task: str
    mode: Mode
    repeat: int
    seconds: float

    @property
    def trial(self) -> Trial:
        return Trial(self.task, self.mode, self.repeat)


class Answer(Record):
    prompt: str
    choices: list[str] = Field(description="In the order shown.")
    answer: str | None = Field(description="Null if the reply was none of the choices.")
    calls: int
    tokens: int


def ask(llm: Llm, plan: Plan, trial: Trial) -> Answer:
    case = plan.task(trial.task).case
    choices = [*(option.text for option in case.options), UNKNOWN]
    # The same order in every mode, and each choice first in one repeat.
    Random(f"{plan.seed} {trial.task}").shuffle(choices)
    turn = trial.repeat % len(choices)
    choices = choices[turn:] + choices[:turn]
    evidence = [] if trial.mode == "plain" else ["Evidence:", *case.retrieved, ""]
    prompt = "\n".join([*evidence, f"Question: {case.question}"])
    schema = create_model("Reply", answer=(cast(Any, Literal)[tuple(choices)], ...))
    usage, started = Usage(), perf_counter()
    try:
        answer = llm.ask(plan.system, prompt, schema, usage).model_dump()["answer"]
    except UnavailableError:
        if not usage.completion_tokens:
            raise  # the endpoint failed, which says nothing of the model
        answer = None
    return Answer(
        **trial._asdict(),
        seconds=round(perf_counter() - started, 3),
        prompt=prompt,
        choices=choices,
        answer=answer,
        calls=usage.calls,
        tokens=usage.tokens,
    )
