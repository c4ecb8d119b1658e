import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from youju.text.shell import Assignment, UnreadableCommandError, read_commands


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("pytest -q | tail", [(["pytest", "-q"], "|"), (["tail"], None)]),
        (
            "a && b || c; d & e\nf",
            [(["a"], "&&"), (["b"], "||"), (["c"], ";"), (["d"], "&"), (["e"], ";"), (["f"], None)],
        ),
        ("a |\n b", [(["a"], "|"), (["b"], None)]),
        ("{ a; b; } 2>&1 || true", [(["a"], ";"), (["b"], "||"), (["true"], None)]),
        ("a $(b c) 'd e' && f", [(["b", "c"], None), (["a", None, "d e"], "&&"), (["f"], None)]),
        ("a >log b 2>&1 c", [(["a", "b", "c"], None)]),
        ("a <<E | b\ntext\nE\nc", [(["a"], "|"), (["b"], ";"), (["c"], None)]),
        ('a "b\\"\\c" \\$d *.py', [(["a", 'b"\\c', "$d", None], None)]),
        ("# nothing", []),
    ],
)
def test_words_and_joiners(line, expected):
    assert [(command.argv, command.joiner) for command in read_commands(line)] == expected


def test_a_redirection_belongs_to_its_own_command():
    first, second = read_commands("CI=1 A=$b make && pytest 2>&1 >>'测试 log' <in")
    assert first.assignments == [Assignment("CI", "1"), Assignment("A", None)]
    assert first.redirections == []
    assert [(r.descriptor, r.operator, r.target.text, r.writes) for r in second.redirections] == [
        ("2", ">&", "1", False),
        ("", ">>", "测试 log", True),
        ("", "<", "in", False),
    ]


def test_each_command_knows_what_encloses_it():
    commands = read_commands("! a; if b; then (c $(d)); fi")
    assert [(command.argv[0], command.within, command.negated) for command in commands] == [
        ("a", (), True),
        ("b", ("block",), False),
        ("d", ("block", "subshell", "substitution"), False),
        ("c", ("block", "subshell"), False),
    ]


def test_an_unfinished_line_is_an_error():
    with pytest.raises(UnreadableCommandError, match="not complete bash"):
        read_commands("a 'b")


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.lists(st.text("ab 文\n\t'\"\\$`(){};|&<>#*~", max_size=6), max_size=5))
def test_quoted_words_come_back_as_they_were(words):
    [command] = read_commands(shlex.join(["echo", *words]))
    assert command.argv == ["echo", *words]
