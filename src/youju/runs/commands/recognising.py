"""Tells whether one simple command is a check, and of what."""

import re
import shlex
from dataclasses import dataclass, replace

from youju.runs.commands.arguments import Arguments, is_idle, read_arguments, subset
from youju.runs.commands.catalogue import Tool, kinds_in, listed, runners, tools
from youju.runs.commands.wrappers import Unwrapped
from youju.runs.record import Kind

_KINDS: tuple[Kind, ...] = ("tests", "lint", "types", "build")
_OPTIONS_FROM = {"pytest": "PYTEST_ADDOPTS", "go test": "GOFLAGS"}
# What a script passes on to a test runner that cannot be seen from here.
_UNSEEN_RUNNER = Tool(
    "script",
    ("tests",),
    idle=frozenset({"--listTests", "--collect-only", "--co"}),
    valued=frozenset({"--reporter", "--maxWorkers", "--config", "-n"}),
    choosing=frozenset({"-t", "-k", "-m", "-g", "--grep", "--testNamePattern", "--testPathPattern", "--shard"})
    | {"--testPathPatterns", "--project", "--ignore", "--deselect"},
    narrowing=frozenset({"--lf", "--onlyChanged", "--changed", "-o", "--onlyFailures"}),
    whole=frozenset({"run"}),
)


@dataclass(frozen=True)
class Check:
    name: str
    kinds: tuple[Kind, ...]
    tool: str | None = None
    """Whose output to expect. None for a script, which may run any tools."""
    subset: str | None = None
    hidden_by: str | None = None
    """An option such as `--exit-zero`."""
    folder: str = "."


def recognise(command: Unwrapped) -> Check | None:
    argv = command.argv
    if check := _known_tool(argv, command.environment):
        return check
    if not argv or any(tuple(argv[:size]) in tools() for size in (1, 2, 3)):
        return None
    if runner := runners().get(argv[0]):
        return (_package_script if runner.name == "npm" else _targets)(runner, argv)
    return _script_file(command)


def _known_tool(argv: list[str], environment: dict[str, str]) -> Check | None:
    size = next((size for size in (3, 2, 1) if tuple(argv[:size]) in tools()), 0)
    if not size:
        return None
    tool = tools()[tuple(argv[:size])]
    arguments = read_arguments(tool, [*environment.get(_OPTIONS_FROM.get(tool.name, ""), "").split(), *argv[size:]])
    if is_idle(tool, arguments):
        return None
    kinds = tool.kinds[:1] if tool.skipping & arguments.options else tool.kinds
    if tool.name == "tox" and arguments.chosen:
        environments = [_script(name) for name in re.split("[,=]", arguments.chosen[-1])]
        if all(environments):
            kinds = tuple(dict.fromkeys(kind for each in environments if each for kind in each.kinds))
            arguments.chosen = [each.subset for each in environments if each and each.subset]
    expected = None if tool.script else tool.name
    return Check(" ".join(argv[:size]), kinds, expected, subset(tool, arguments), _hiding(tool, arguments))


def _hiding(tool: Tool, arguments: Arguments) -> str | None:
    return min(tool.hiding & arguments.options, default=None)


def _script(name: str) -> Check | None:
    """What a name such as `test`, `test:unit`, `run_tests` or `type-check` stands for."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "-", name).lower().replace("runtests", "tests"))
    if listed("scripts", "idle") & set(words):
        return None
    words = words[words[:1] == ["run"] :]
    # `unit-tests` is a check, but `generate-types` is not.
    if words[1:] and words[0] in ("unit", "integration", "smoke") and words[-1] in ("test", "tests"):
        return Check(name, ("tests",), subset=name)
    for size in (2, 1):
        head, rest = "-".join(words[:size]), set(words[size:]) - listed("scripts", "whole")
        if head in listed("scripts", "tests") and (inner := _script("-".join(words[size:]))) and inner.kinds:
            return replace(inner, name=name, subset=name if "tests" in inner.kinds and rest else None)
        for kind in _KINDS:
            if head in listed("scripts", kind):
                return Check(name, (kind,), subset=name if rest or head == "e2e" else None)
    return Check(name, ()) if "-".join(words) in listed("scripts", "any") else None


def _with_arguments(check: Check, words: list[str]) -> Check | None:
    tool = replace(_UNSEEN_RUNNER, kinds=check.kinds)
    arguments = read_arguments(tool, words)
    return None if is_idle(tool, arguments) else replace(check, subset=subset(tool, arguments) or check.subset)


def _package_script(runner: Tool, argv: list[str]) -> Check | None:
    own = argv[1 : argv.index("--")] if "--" in argv else argv[1:]
    arguments = read_arguments(runner, own)
    operands = arguments.operands
    if operands[:1] == ["workspace"]:
        arguments.chosen, operands = operands[:2], operands[2:]
    explicit = operands[:1] in (["run"], ["run-script"], ["exec"])
    if not (name := next(iter(operands[explicit:]), None)) or is_idle(runner, arguments):
        return None
    if not explicit and (name == "ci" or (argv[0] == "npm" and name not in ("test", "t"))):
        return None
    rest = argv[argv.index(name, 1) + 1 :]
    if argv[0] != "npm" and any(start[0] == name for start in tools()):
        check = _known_tool([name, *rest], {})
    else:
        script = _script(name)
        passed_on = [word for word in rest if word != arguments.folder and word not in arguments.chosen]
        check = script and _with_arguments(replace(script, name=f"{argv[0]} {name}"), passed_on)
    return check and replace(
        check, subset=check.subset or shlex.join(arguments.chosen) or None, folder=arguments.folder
    )


def _targets(runner: Tool, argv: list[str]) -> Check | None:
    arguments = read_arguments(runner, argv[1:])
    if is_idle(runner, arguments):
        return None
    targets = [word for word in arguments.operands if "=" not in word and not word.isdigit()]
    found = [check for target in targets if (check := _target(runner, target))]
    if argv[0] in ("make", "gmake") and targets in ([], ["all"]):
        found = [Check("", ("build",))]
    kinds = tuple(dict.fromkeys(kind for check in found for kind in check.kinds))
    if runner.skipping & arguments.options:
        kinds = tuple(kind for kind in kinds if kind != "tests")
        found = found if kinds else []
    if not found:
        return None
    variables = [word for word in arguments.operands if re.match(r"(?i)\w*(?:args|tests?|files?|filter|pkg|k)=.", word)]
    chosen = shlex.join([*(check.subset for check in found if check.subset), *arguments.chosen, *variables])
    name = " ".join([argv[0], *(check.name for check in found)]).strip()
    return Check(name, kinds, None, chosen or None, _hiding(runner, arguments), arguments.folder)


def _target(runner: Tool, target: str) -> Check | None:
    project, _, goal = target.rpartition(":") if runner.name == "gradle" else ("", "", target)
    check = Check(target, kinds_in(runner.goals[goal])) if goal in runner.goals else _script(goal)
    return replace(check, name=target, subset=target) if check and project else check


def _script_file(command: Unwrapped) -> Check | None:
    """`./scripts/test.sh` or `python run_tests.py`; but not the shell's own `test`, nor a file of tests."""
    stem, dot, ending = command.argv[0].partition(".")
    if dot:
        if ending not in ("sh", "py", "ps1") or (ending == "py" and not stem.startswith("run")):
            return None
    elif "/" not in command.path or command.path.startswith(("/usr/", "/bin/")):
        return None
    script = _script(stem)
    return script and _with_arguments(replace(script, name=command.argv[0]), command.argv[1:])
