"""Finds the settings under checks that are well-formed and yet would do nothing, or not what was meant."""

from collections.abc import Iterator, Sequence

from youju.config.checks import ChecksConfig
from youju.config.document import Location

Mistakes = Iterator[tuple[Location, str]]

_EVERYTHING = ("*", "**", "/*", "/**", "**/*")


def checks_mistakes(checks: ChecksConfig) -> Mistakes:
    yield from _pattern_mistakes(checks.ignore or (), ("checks", "ignore"))
    for index, check in enumerate(checks.required):
        place: Location = ("checks", "required", index)
        if any(check.name == other.name for other in checks.required[:index]):
            yield (*place, "name"), f"two checks are named `{check.name}`. Rename one."
        if check.command is not None and not check.command.strip():
            yield (*place, "command"), "the command is empty. Write it, or leave the key out."
        yield from _pattern_mistakes(check.ignore or (), (*place, "ignore"))


def _pattern_mistakes(patterns: Sequence[str], place: Location) -> Mistakes:
    for index, pattern in enumerate(patterns):
        if not pattern.strip() or "\n" in pattern:
            yield (*place, index), "a pattern is one line that is not empty. Give each its own item."
        elif pattern.lstrip("!").startswith(("./", "../")):
            yield (*place, index), f"`{pattern}` would match nothing. Start it with `/` for the repository's root."
        elif pattern in _EVERYTHING and not any(later.startswith("!") for later in patterns[index:]):
            yield (*place, index), f"`{pattern}` covers every file, so no edit would void a run. Narrow it."
