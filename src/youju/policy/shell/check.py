"""Checks each simple command of a line against the allowed entries."""

import re
from collections.abc import Iterator, Sequence

from youju.config.policy import PathRule, ShellRule
from youju.policy.objection import Objection
from youju.policy.paths import check_path
from youju.policy.shell.options import argument_objections
from youju.policy.shell.programs import Program, program, shown
from youju.policy.shell.variables import assignment_objections
from youju.policy.shell.wrappers import unwrap
from youju.text.shell import MAX_LENGTH, MAX_NESTING, Command, Redirection, UnreadableCommandError, Word, read_commands

_NETWORK_DEVICES = ("/dev/tcp/", "/dev/udp/")


def check_shell(text: str, rule: ShellRule) -> Objection | None:
    try:
        commands = read_commands(text)
    except UnreadableCommandError as error:
        return _unreadable(str(error))
    if not commands:
        return _unreadable("it holds no command")
    return next((objection for command in commands for objection in _command_objections(command, rule)), None)


def check_argv(words: Sequence[str], rule: ShellRule) -> Objection | None:
    """For a program and its arguments that are passed on without a shell, so `;` and `$` are plain text."""
    if not words:
        return _unreadable("it holds no command")
    if sum(len(word) + 1 for word in words) > MAX_LENGTH:
        return _unreadable(f"it is longer than {MAX_LENGTH:,} characters")
    if any("\0" in word for word in words):
        return _unreadable("it holds a NUL character")
    return next(_program_objections([Word(word, word) for word in words], rule), None)


def _unreadable(cause: str) -> Objection:
    return Objection("shell.unreadable", f"The command cannot be read: {cause}.", "Write it as plain, simple commands.")


def _command_objections(command: Command, rule: ShellRule) -> Iterator[Objection]:
    if command.kind == "function":
        reason = "The command defines a function, which can stand in for an allowed program."
        yield Objection("shell.function", reason, "Run the commands directly.")
    elif command.kind == "evaluation":
        reason = f"In {shown(command.words)}, the shell can assign variables or run their values as code."
        yield Objection("shell.evaluation", reason, "Write the value out.")
    elif command.words:
        yield from _program_objections(command.words, rule)
    yield from assignment_objections(command.assignments, exported=bool(command.words))
    for redirection in command.redirections:
        if redirection.writes:
            yield from _write_objections(redirection, rule)
        elif redirection.operator in ("<", "<&") and _may_connect(redirection.target):
            reason = f"Input from {shown([redirection.target])} can open a network connection."
            yield Objection("shell.redirection", reason, "Name the file literally, or pass it as an argument.")


def _program_objections(words: Sequence[Word], rule: ShellRule, depth: int = 0) -> Iterator[Objection]:
    name = words[0].text
    if depth > MAX_NESTING:
        yield _unreadable(f"it is nested more than {MAX_NESTING} deep")
        return
    if name is None:
        reason = f"The program {shown(words[:1])} is not known until the command runs."
        yield Objection("shell.dynamic", reason, "Write the program's name out.")
        return
    known = program(name)
    entries = [entry for entry in map(str.split, rule.allow) if entry[:1] == [name]]
    matches = [(entry, rest) for entry in entries if (rest := _after(entry, words, known)) is not None]
    if not matches:
        reason = f"{shown(words[: max(map(len, entries), default=1)])} is not an allowed command."
        yield Objection("shell.program", reason, f"Use only: {', '.join(rule.allow) or 'no command is allowed'}.")
        return
    # The longest entry spells out most, and what it spells out is the user's own choice.
    entry, rest = max(matches, key=lambda match: len(match[0]))
    if known.wraps is None:
        yield from argument_objections(entry, rest)
    elif isinstance(inner := unwrap(words, known.wraps), Objection):
        yield inner
    else:
        yield from assignment_objections(inner.assignments, exported=True)
        spelt_out = len(entry) - inner.start  # `timeout 60 make` allows make there and nowhere else.
        if inner.words:
            own = ShellRule(allow=(" ".join(entry[-spelt_out:]),)) if spelt_out > 0 else rule
            yield from _program_objections(inner.words, own, depth + 1)


def _after(entry: list[str], words: Sequence[Word], known: Program) -> Sequence[Word] | None:
    """The words that follow the entry's, or None if the command does not start with them."""
    position = 1
    for expected in entry[1:]:
        while position < len(words) and words[position].text != expected and words[position].text in known.leading:
            position += 1
        if position == len(words) or words[position].text != expected:
            return None
        position += 1
    return words[position:]


def _write_objections(redirection: Redirection, rule: ShellRule) -> Iterator[Objection]:
    target = redirection.target
    # A process substitution's commands are checked like any others.
    if target.text == "/dev/null" or re.fullmatch(r">\([^()]*\)", target.source):
        return
    if rule.write_roots and _is_writable(redirection, PathRule(roots=rule.write_roots)):
        return
    roots = " or ".join(str(root) for root in rule.write_roots)
    yield Objection(
        "shell.redirection",
        f"The command writes to {shown([target])}.",
        f"Redirect to a literal, absolute path inside {roots}."
        if roots
        else "Drop the redirection and read the output.",
    )


def _is_writable(redirection: Redirection, rule: PathRule) -> bool:
    path = redirection.target.text
    # The shell's working folder is not known, so a relative path could be anywhere.
    if path is None or not re.match(r"/|[A-Za-z]:/", path) or path.startswith(_NETWORK_DEVICES):
        return False
    # Bash expands the target of `>&` a second time.
    if redirection.operator == ">&" and not re.fullmatch(r"[\w./:-]+", path):
        return False
    return check_path(path, rule) is None


def _may_connect(source: Word) -> bool:
    open_ended = source.kind not in ("literal", "pattern")
    return source.prefix.startswith(_NETWORK_DEVICES) or (
        open_ended and any(device.startswith(source.prefix) for device in _NETWORK_DEVICES)
    )
