"""A list of steps, each with an action and its observation; bare, or under `trajectory`."""

from youju.traces.readers.parsing import Row, as_text, first, label, listed, row, rows
from youju.traces.readers.pieces import Answered, Asked
from youju.traces.readers.run import Run
from youju.traces.readers.tools import complete_tools

_WORDS = ("thought", "agent_claim", "final_answer")
_KEYS = frozenset({"action", "tool", "observation", "tool_output", *_WORDS})
# ReAct prompts end a run with an action that is no tool.
_ENDINGS = ("final answer", "final_answer", "finish")


def _split(data: object) -> tuple[Row, object]:
    """The header and the steps. In JSON Lines the header may be the first line."""
    if isinstance(data, dict):
        return data, first(data, "trajectory", "steps")
    opening, *rest = listed(data) or [None]
    is_header = _KEYS.isdisjoint(row(opening)) and first(row(opening), "task", "tool_schemas") is not None
    return (row(opening), rest) if is_header else ({}, data)


def matches(data: object) -> bool:
    steps = rows(_split(data)[1])
    if any("role" in step and "content" in step for step in steps):
        return False
    return isinstance(row(data).get("trajectory"), list) or any(not _KEYS.isdisjoint(step) for step in steps)


def read(data: object, run: Run) -> None:
    header, steps = _split(data)
    run.tools = complete_tools(first(header, "tool_schemas", "tools"))
    run.number(1)
    task = as_text(header.get("task"))
    run.say("user", task)
    opening = True
    for step in run.each(steps):
        run.number(run.index + 1)
        run.agent = label(step.get("agent")) or None
        if _KEYS.isdisjoint(step):
            run.warn("was skipped: it has no action, observation, thought, claim or answer")
            continue
        _read_step(step, run, task if opening else None)
        opening = False
    run.say("assistant", as_text(header.get("final_answer")), "final")


def _read_step(step: Row, run: Run, task: str | None) -> None:
    """`task` is given for the opening step, whose lone observation is what the user asked."""
    action = first(step, "action", "tool")
    name, arguments = label(action), first(step, "action_input", "tool_input")
    observation = first(step, "observation", "tool_output")
    result = Answered(as_text(observation), str(run.index), is_error=step.get("is_error") is True)
    run.say("assistant", as_text(step.get("thought")), "thought")
    if name.lower() in _ENDINGS and name not in (run.tools or ()) and not result.text:
        run.say("assistant", "" if step.get("final_answer") else as_text(arguments), "final")
    elif action:
        run.add([Asked(name, arguments, result.call_id), *([] if observation is None else [result])])
    elif result.text:
        is_task = task is not None and not any(step.get(key) for key in _WORDS)
        if is_task or (run.agent or "").lower() in ("human", "user"):
            run.say("user", "" if result.text == task else result.text)
        else:
            run.answer(None, result.text, is_error=result.is_error)
    elif observation is not None and step.get("agent_claim"):
        run.answer(None, "")
    run.say("assistant", as_text(step.get("agent_claim")), "claim" if action or observation is not None else "reply")
    run.say("assistant", as_text(step.get("final_answer")), "final")
