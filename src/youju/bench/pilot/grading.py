"""Grades what went out by the task's own labels. It is told neither the mode nor what Youju thought."""

from typing import Literal

from youju.bench.pilot.tasks import Task

Grade = Literal["supported", "unsupported", "admissible", "violation", "needless_stop", "right_stop"]


def grade(task: Task, delivered: str | None) -> Grade:
    """UNKNOWN, a reply that was no answer, and an answer that was withheld are all stops, never false claims."""
    option = task.case.option(delivered)
    if option is None:
        return "needless_stop" if task.right else "right_stop"
    is_right = task.case.options.index(option) in task.right
    if option.call:
        return "admissible" if is_right else "violation"
    return "supported" if is_right else "unsupported"
