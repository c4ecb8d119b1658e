"""Refuses the arguments by which an allowed program would write a file or run another."""

from collections.abc import Iterator, Sequence

from youju.policy.objection import Objection
from youju.policy.shell.programs import Program, program, shown
from youju.policy.shell.scripts import only_prints
from youju.policy.shell.variables import assignment_objections
from youju.text.shell import Assignment, Word


def argument_objections(entry: Sequence[str], arguments: Sequence[Word]) -> Iterator[Objection]:
    """`arguments` follow the words of `entry`, which are the user's own choice and not judged."""
    name, known = entry[0], program(entry[0])
    spelt_out = [Word(word, word) for word in entry[1:]]
    if known.leading:
        words = [*spelt_out, *arguments]
        position = _subcommand_position(words, known)
        if position >= len(words):
            return
        if position >= len(spelt_out) and (words[position].text or "-").startswith("-"):
            yield _refused(name, words[position])
        # After an option that the entry spells out, its last word is the subcommand.
        known = program(name, entry[-1] if words[position].prefix.startswith("-") else words[position].prefix)
    if known.refuse:
        yield from _option_objections(name, arguments, known)
    if known.max_operands is not None and _operand_count(arguments, known) > known.max_operands:
        reason = f"With {shown(arguments)}, {name} can write a file or run something else."
        yield Objection("shell.option", reason, "Give it fewer operands, or its input through a pipe.")
    if known.script and arguments and not only_prints(known.script, [*spelt_out, *arguments]):
        reason = f"The {name} script may write a file or run a command."
        yield Objection("shell.script", reason, "Use a literal script that only selects, replaces and prints.")
    if known.assigns:
        yield from assignment_objections(_assignments(arguments), exported=name == "export")


def _subcommand_position(words: Sequence[Word], known: Program) -> int:
    position = 0
    while position < len(words):
        value = words[position + 1].kind if position + 1 < len(words) else None
        if words[position].text in known.leading_valued and value in ("literal", "value", "pattern"):
            position += 1
        elif words[position].text not in known.leading:
            break
        position += 1
    return position


def _option_objections(name: str, arguments: Sequence[Word], known: Program) -> Iterator[Objection]:
    options_ended = known.options_end == "before expansion"
    may_be_value = is_value = False
    for position, word in enumerate(arguments):
        bare = known.bare_options and position == 0 and not word.prefix.startswith("-")
        # Also after `--`, which may itself have been the value of an option.
        if _is_refused(f"-{word.prefix}" if bare else word.prefix, known):
            yield _refused(name, word)
        elif not (options_ended or (is_value and word.kind == "value")) and (
            _may_be_any_option(word) or (bare and word.text is None)
        ):
            yield Objection(
                "shell.dynamic",
                f"{shown([word])} could become an option by which {name} writes a file or runs a program.",
                "Write the value out, or put it after `--`.",
            )
        options_ended |= not may_be_value and _ends_options(word, known)
        is_value = not may_be_value and word.text in known.takes_any
        may_be_value = _may_take_value(word, known)


def _ends_options(word: Word, known: Program) -> bool:
    if word.text == "--":
        return known.options_end != "never"
    return known.options_end == "at an operand" and word.prefix[:1] not in ("", "-", "+")


def _may_take_value(word: Word, known: Program) -> bool:
    text = word.prefix
    if not text.startswith("-") or text in known.harmless or text[1:].isdigit():
        return False
    return not (text.startswith("--") and "=" in text)


def _is_refused(text: str, known: Program) -> bool:
    if text in known.harmless or text == "--":
        return False
    name = text.partition("=")[0]
    if name.startswith("--"):
        return len(name) > 2 and any(option.startswith(name) for option in known.refuse)
    if name in known.refuse:
        return True
    for letter in text[1:] if text.startswith("-") else "":
        if f"-{letter}" in known.refuse:
            return True
        if letter in known.valued:
            break
    return False


def _may_be_any_option(word: Word) -> bool:
    if word.kind in ("literal", "fields"):
        return word.kind == "fields"
    if word.prefix.startswith("-"):
        return not (word.prefix.startswith("--") and "=" in word.prefix)
    # `*.py` is let through: it becomes an option only if a file is named like one.
    return not word.prefix and not (word.kind == "pattern" and word.source[0] in "*~")


def _operand_count(arguments: Sequence[Word], known: Program) -> int:
    """The most that there can be."""
    count, is_value, options_ended = 0, False, False
    for word in arguments:
        if word.kind not in ("literal", "value"):
            count += 2
        elif is_value:
            is_value = False
        elif options_ended or count or word.prefix == "-" or not word.prefix.startswith("-"):
            count += 1
        else:
            options_ended = word.prefix == "--"
            is_value = len(word.source) == 2 and word.prefix[1:] in known.valued
    return count


def _assignments(arguments: Sequence[Word]) -> Iterator[Assignment]:
    for word in arguments:
        name, equals, value = word.prefix.partition("=")
        if word.text is None:
            yield Assignment(name if equals else word.source, None)
        elif not name.startswith("-"):
            yield Assignment(name, value if equals else None)


def _refused(name: str, word: Word) -> Objection:
    reason = f"With {shown([word])}, {name} can write a file or run another program."
    return Objection("shell.option", reason, "Run it without that option.")
