"""The Agent Trajectory Interchange Format, which Harbor and its agents write."""

from youju.traces.readers.content import spoken, text_of
from youju.traces.readers.parsing import Row, as_text, label, row, rows
from youju.traces.readers.pieces import Answered
from youju.traces.readers.run import Run
from youju.traces.readers.tools import complete_tools


def matches(data: object) -> bool:
    header = row(data)
    return label(header.get("schema_version")).startswith("ATIF") or any(
        "step_id" in step and "source" in step for step in rows(header.get("steps"))
    )


def read(data: object, run: Run) -> None:
    header = row(data)
    if not header.get("subagent_trajectories"):
        run.tools = complete_tools(row(header.get("agent")).get("tool_definitions"))
    subagents = _subagents(header)
    for step in run.each(header.get("steps")):
        _read_step(step, header, subagents, run)


def _subagents(header: Row) -> dict[str, Row]:
    return {label(child.get("trajectory_id")): child for child in rows(header.get("subagent_trajectories"))}


def _read_step(step: Row, header: Row, subagents: dict[str, Row], run: Run) -> None:
    agent = run.agent = label(row(header.get("agent")).get("name")) or None
    source, text = step.get("source"), text_of(step.get("message") or "")
    calls = rows(step.get("tool_calls"))
    if source == "agent":
        run.end_turn()
        run.say("assistant", as_text(step.get("reasoning_content")), "thought")
        run.add(spoken("assistant", text))
        for call in calls:
            run.call(label(call.get("function_name")), call.get("arguments"), label(call.get("tool_call_id")))
    elif source in ("user", "system"):
        run.add(spoken("user" if source == "user" else "system", text))
    else:
        run.warn("was skipped: its source is not system, user or agent")
        return
    for result in rows(row(step.get("observation")).get("results")):
        _read_subagents(result, subagents, run)
        run.agent = agent
        if result.get("content") is not None:
            answer = Answered(text_of(result["content"]), label(result.get("source_call_id")))
            run.answer(run.take_call(answer) if calls or answer.call_id else None, answer.text)


def _read_subagents(result: Row, subagents: dict[str, Row], run: Run) -> None:
    """An embedded run is read where it is first referred to, and takes that step's index."""
    for reference in rows(result.get("subagent_trajectory_ref")):
        child = subagents.pop(label(reference.get("trajectory_id")), {})
        grandchildren = _subagents(child)
        for step in rows(child.get("steps")):
            _read_step(step, child, grandchildren, run)
