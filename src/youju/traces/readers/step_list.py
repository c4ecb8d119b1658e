"""A list of steps, each with an action and its observation; bare, or under `trajectory`."""

from youju.traces.readers.parsing import Row, as_text, first, label, row, rows
from youju.traces.readers.run import Run
from youju.traces.readers.tools import complete_tools

_KEYS = frozenset({"action", "tool", "observation", "tool_output", "thought", "agent_claim", "final_answer"})


def _steps(data: object) -> object:
    return first(data, "trajectory", "steps") if isinstance(data, dict) else data


def matches(data: object) -> bool:
    return any("role" not in step and not _KEYS.isdisjoint(step) for step in rows(_steps(data)))


def read(data: object, run: Run) -> None:
    header = row(data)
    run.tools = complete_tools(first(header, "tool_schemas", "tools"))
    run.number(1)
    task = as_text(header.get("task"))
    run.say("user", task)
    opening = True
    for step in run.each(_steps(data)):
        run.number(run.index + 1)
        run.agent = label(step.get("agent")) or None
        if _KEYS.isdisjoint(step):
            run.skip("it has no action, observation, thought, claim or answer")
            continue
        _read_step(step, run, task if opening else None)
        opening = False
    run.say("assistant", as_text(header.get("final_answer")), "final")


def _read_step(step: Row, run: Run, task: str | None) -> None:
    """`task` is given for the opening step, whose lone observation is what the user asked."""
    action = first(step, "action", "tool")
    observation = first(step, "observation", "tool_output")
    text = as_text(observation)
    is_error = step.get("is_error") is True
    run.say("assistant", as_text(step.get("thought")), "thought")
    if action:
        run.call(action, first(step, "action_input", "tool_input"), run.index)
        if observation is not None:
            run.result(text, run.index, is_error=is_error)
    elif observation is not None:
        alone = not any(step.get(key) for key in ("thought", "agent_claim", "final_answer"))
        if (task is not None and alone) or (run.agent or "").lower() in ("human", "user"):
            run.say("user", "" if text == task else text)
        elif text:
            run.observation(text, is_error=is_error)
    run.say("assistant", as_text(step.get("agent_claim")), "claim" if action or text else "reply")
    run.say("assistant", as_text(step.get("final_answer")), "final")
