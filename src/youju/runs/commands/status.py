"""What one exit status tells of each command in a line: every way the line could have run is followed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from youju.runs.commands.catalogue import listed
from youju.runs.commands.line import Step

Fate = Literal["passed", "failed", "not_run"]
_PIPES = ("|", "|&")


class _Way(NamedTuple):
    ok: bool = True
    fate: Fate = "not_run"
    seen: int = 0
    """How many of the commands that are known to have run it has met."""
    exited: bool = False


def fates(line: Step, target: Step, succeeded: bool | None, known: Mapping[Step, bool] | None = None) -> set[Fate]:
    """What may have become of `target`, given the line's status and whether some other commands passed."""
    others = {step: ok for step, ok in (known or {}).items() if step is not target}
    ways = _Walk(target, others).step(line, {_Way()})
    return {way.fate for way in ways if succeeded in (None, way.ok) and way.seen == len(others)}


def after(line: Step, target: Step) -> Iterator[tuple[str, Step]]:
    """The steps that follow `target`, nearest first, each with the operator before it."""
    for index, step in enumerate(line.steps):
        if target in step.commands():
            yield from after(step, target)
            for before, following in zip(line.steps[index:], [*line.steps[index + 1 :], Step(line.shell)], strict=True):
                if following.text or following.steps or before.joiner == "&":
                    yield before.joiner or ";", following


def in_background(line: Step, target: Step) -> bool:
    for index, step in enumerate(line.steps):
        if target in step.commands():
            ends = (each.joiner for each in line.steps[index:] if each.joiner not in ("&&", "||", *_PIPES))
            return next(ends, None) == "&" or in_background(step, target)
    return False


def hidden_by(line: Step, target: Step) -> str | None:
    """What would let the line succeed although `target` failed."""
    if "failed" not in fates(line, target, True):
        return target.check.hidden_by if target.check else None
    if target.negated:
        return "!"
    for joiner, step in after(line, target):
        if joiner != "&&" and not (joiner in _PIPES and target.shell.pipefail):
            return " ".join([joiner, *next(step.commands()).argv[:1]])
    return "a condition, loop or substitution"


def pipe_readers(line: Step, target: Step) -> set[str]:
    """The programs that its output may have gone through."""
    return {"".join(step.argv[:1]) for joiner, step in after(line, target) if joiner in _PIPES}


@dataclass
class _Walk:
    target: Step
    known: Mapping[Step, bool]

    def step(self, step: Step, ways: set[_Way]) -> set[_Way]:
        if step.opaque:
            found = self._opaque(step, ways)
        elif step.steps:
            found = {way._replace(exited=False) for way in self._list(step.steps, ways)}
        else:
            found = {each for way in ways for each in self._command(step, way)}
        return {way._replace(ok=not way.ok) for way in found} if step.negated else found

    def _opaque(self, step: Step, ways: set[_Way]) -> set[_Way]:
        inside = list(step.commands())
        seen = sum(each in self.known for each in inside)
        every: tuple[Fate, ...] = ("passed", "failed", "not_run")
        # `|| { echo failed; exit 1; }`
        gives_up = inside[-1].argv == ["exit", "1"] and all(each.argv[:1] == ["echo"] for each in inside[:-1])
        return {
            _Way(ok, fate, way.seen + seen, exited)
            for way in ways
            for fate in (every if self.target in inside else (way.fate,))
            for ok in ((False,) if gives_up else (True, False))
            for exited in {gives_up, any(each.argv[:1] == ["exit"] for each in inside)}
        }

    def _command(self, step: Step, way: _Way) -> Iterator[_Way]:
        program, *rest = step.argv or [""]
        results: tuple[bool, ...] = (True, False)
        if step is self.target:
            yield from (way._replace(ok=True, fate="passed"), way._replace(ok=False, fate="failed"))
            return
        if step in self.known:
            way, results = way._replace(seen=way.seen + 1), (self.known[step],)
        elif program == "exit":
            way = way._replace(exited=True)
            results = (way.ok,) if rest in ([], ["$?"]) else (rest[0] == "0",) if rest[0].isdigit() else results
        elif program == "false" or program in listed("succeeding"):
            results = (program != "false",)
        yield from (way._replace(ok=ok) for ok in results)

    def _list(self, steps: list[Step], ways: set[_Way]) -> set[_Way]:
        before: str | None = None
        pipeline: list[Step] = []
        for step in steps:
            pipeline.append(step)
            if step.joiner in _PIPES and step is not steps[-1]:
                continue
            running = {way for way in ways if not way.exited and before != ("||" if way.ok else "&&")}
            ended = self._pipeline(pipeline, running)
            if step.joiner == "&":
                ended = {way._replace(ok=True) for way in ended}
            elif step.shell.errexit and step.joiner not in ("&&", "||") and not pipeline[0].negated:
                ended = {way._replace(exited=way.exited or not way.ok) for way in ended}
            ways, before, pipeline = (ways - running) | ended, step.joiner, []
        return ways

    def _pipeline(self, steps: list[Step], ways: set[_Way]) -> set[_Way]:
        ways = self.step(steps[0], ways)
        for step in steps[1:]:
            failed = {way for way in ways if not way.ok and step.shell.pipefail}
            ways = self.step(step, ways - failed) | {way._replace(ok=False) for way in self.step(step, failed)}
        if len(steps) > 1 and steps[0].negated:  # `!` belongs to the whole pipeline.
            ways |= {way._replace(ok=not way.ok) for way in ways}
        return ways
