"""Finds the command that a wrapper such as `env`, `timeout` or `xargs` runs."""

from collections.abc import Sequence
from dataclasses import dataclass

from youju.policy.objection import Objection
from youju.policy.shell.programs import Wrapping, shown
from youju.text.shell import Assignment, Word

_INPUT = Word("(its input)", "", "fields")


@dataclass(frozen=True)
class Wrapped:
    start: int
    """Where the inner command starts among the wrapper's words."""
    words: list[Word]
    assignments: list[Assignment]


def unwrap(words: Sequence[Word], wrapping: Wrapping) -> Wrapped | Objection:
    start, values = _options(words, wrapping)
    unknown_option = start < len(words) and words[start].prefix.startswith("-")
    start += 1 if unknown_option else wrapping.operands
    assignments = []
    while wrapping.assigns and start < len(words) and "=" in words[start].prefix:
        name, _, value = words[start].prefix.partition("=")
        assignments.append(Assignment(name, value))
        start += 1
    if unknown_option or any(word.text is None for word in words[:start]):
        reason = f"What {shown(words[:start])} would run cannot be told."
        return Objection("shell.wrapper", reason, "Run the inner command directly.")
    inner = list(words[start:])
    if placeholder := values.get(wrapping.placeholder or ""):
        inner = [_filled(word, placeholder) for word in inner]
    # `xargs -I {} -n 2` drops the placeholder and appends again.
    if inner and wrapping.appends_input and (not placeholder or len(values) > 1):
        inner.append(_INPUT)
    return Wrapped(start, inner, assignments)


def _options(words: Sequence[Word], wrapping: Wrapping) -> tuple[int, dict[str, str]]:
    """Where the known options end, and their values."""
    position = 1
    values: dict[str, str] = {}
    while position < len(words):
        text = words[position].prefix
        name, _, value = text.partition("=") if text.startswith("--") else (text[:2], "", text[2:])
        if text == "--":
            return position + 1, values
        if name in wrapping.valued:
            if text == name and position + 1 < len(words):
                position += 1
                value = words[position].prefix
            values[name] = value
        elif text not in wrapping.switches:
            break
        position += 1
    return position, values


def _filled(word: Word, placeholder: str) -> Word:
    if word.text is None:
        return Word(word.source, "", "fields")
    known, found, _ = word.text.partition(placeholder)
    return Word(word.source, known, "value") if found else word
