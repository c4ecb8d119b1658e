"""The checks that a clause names, and what narrows them."""

import re
from typing import NamedTuple

from youju.claims.assertion import Topic
from youju.claims.reading.wording import blanked, has, is_filler, pattern

_TOPICS: tuple[Topic, ...] = ("types", "lint", "tests", "build", "checks")


class Subject(NamedTuple):
    topic: Topic
    start: int
    end: int
    about: str | None
    is_worked_on: bool
    """Whether it is what was written or changed, as in "added tests"."""


def subjects_in(words: str) -> list[Subject]:
    subjects: list[Subject] = []
    for match in pattern("subject").finditer(words):
        topic = next((topic for topic in _TOPICS if _names(topic, match)), None)
        if topic is None:  # Code: a command or a test's path, or else no check at all.
            topic = next((topic for topic in _TOPICS if has(f"{topic}_command", match[0])), None)
        if topic is None or (topic == "checks" and subjects and not has("pipeline", match[0])):
            continue
        before = words[: match.start()]
        about = _narrowing(topic, before[-60:], match[0], words[match.end() :])
        subjects.append(Subject(topic, match.start(), match.end(), about, has("worked_on", before[-60:])))
    return subjects


def _names(topic: Topic, subject: re.Match[str]) -> bool:
    """Matched in place too, since a name may depend on the words after it: "type errors"."""
    in_place = pattern(topic).match(subject.string, subject.start())
    return bool(pattern(topic).fullmatch(subject[0]) or (in_place and in_place.end() == subject.end()))


def _narrowing(topic: Topic, before: str, name: str, after: str) -> str | None:
    if topic != "tests":
        tool = pattern("tool").search(name)
        return tool[0].lower() if tool and topic != "checks" else None
    if chosen := pattern("chosen_tests").search(before + name + after):
        return chosen[0].strip("` ")
    if has("whole_suite", before + name) or has("tests_command", name):
        return None
    if scope := pattern("scope_after").match(after):
        return scope[0].strip()
    kind = pattern("scope_before").search(blanked("no_fault", before + name + after)[: len(before)])
    return (kind[0] + name).strip() if kind and not is_filler(blanked("tests_command", kind[0])) else None
