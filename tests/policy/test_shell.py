import json
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from youju import Youju
from youju.text.shell import MAX_LENGTH, MAX_NESTING

quick = settings(derandomize=True, deadline=None, max_examples=300, database=None)


def read_cases():
    lines = (Path(__file__).parent / "cases" / "shell.txt").read_text(encoding="utf-8").split("\n")
    allow = expected = None
    for line in lines:
        if line.startswith("== "):
            allow = line[3:]
        elif line.startswith("= "):
            expected = line[2:]
        elif line and allow:
            yield allow, line.replace("⏎", "\n").replace("⇥", "\t"), expected


CASES = list(read_cases())
READERS = CASES[0][0]
ALLOWED = [command for allow, command, expected in CASES if allow == READERS and expected == "allow"]
# A blocked fragment such as `ls &&` could be completed by what is put around it, so these are whole commands.
BLOCKED = [command for allow, command, expected in CASES if allow == READERS and expected.startswith("shell.")]


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    @cache
    def gateway(allow, write_roots):
        folder = tmp_path_factory.mktemp("shell")
        rule = {"allow": allow.split(", "), "write_roots": [str(root) for root in write_roots]}
        config = {"tool_audit": {"whitelist": [{"name": "bash", "params": {"command": {"shell": rule}}}]}}
        (folder / "config.yaml").write_text(json.dumps(config), encoding="utf-8")
        return Youju(config_dir=folder)

    return lambda command, allow=READERS, write_roots=(): gateway(allow, write_roots).audit_tool_call(
        "bash", {"command": command}
    )


@pytest.mark.parametrize(("allow", "command", "expected"), CASES, ids=[case[1] for case in CASES])
def test_case(audit, allow, command, expected):
    report = audit(command, allow)
    assert report.decision == ("allow" if expected == "allow" else "block"), report.reason
    if expected != "allow":
        assert report.rule.startswith("shell." if expected == "block" else expected)
        assert report.suggestion


@pytest.mark.parametrize("character", ["\r", "\0", "\v", "\f", "\x1b", "\x85", "\xa0", "\u2028", "\u3000", "\ufeff"])
def test_only_what_bash_takes_for_white_space_starts_a_comment_or_ends_a_name(audit, character):
    assert not audit(f"ls a{character}#; rm a").allowed
    assert not audit(f"ls{character}a").allowed


@pytest.mark.parametrize(
    ("command", "allowed"),
    [
        ("ls > {root}/a.txt", True),
        ("ls 2>> '{root}/新 文件/a.txt'", True),
        ("ls >& {root}/a.txt", True),
        ("ls > a.txt", False),
        ("ls > {root}/../a.txt", False),
        ("ls > {root}-other/a.txt", False),
        ("ls > {root}/link/a.txt", False),
        ("ls > {root}/*/a.txt", False),
        ("ls > {root}/$x", False),
        ("ls >& '{root}/`rm a`'", False),
    ],
)
def test_output_goes_only_inside_the_write_roots(audit, tmp_path, command, allowed):
    root = tmp_path / "out"
    root.mkdir()
    (root / "link").symlink_to(tmp_path)
    assert audit(command.format(root=root.as_posix()), write_roots=(root,)).allowed is allowed


@pytest.mark.parametrize(
    ("words", "allowed"),
    [
        (["grep", "$(rm a); b > c", "*"], True),
        (["git", "--no-pager", "log"], True),
        (["git", "diff", "--output=a"], False),
        (["git status"], False),
        (["ls;", "rm"], False),
        (["ls", "a\0b"], False),
        ([""], False),
        ([], False),
    ],
)
def test_a_list_is_a_program_with_its_arguments(audit, words, allowed):
    assert audit(words).allowed is allowed


def test_a_refusal_names_the_command_and_what_is_allowed(audit):
    report = audit("ls | git push origin", "ls, git status")
    assert "'git push' is not an allowed command" in report.reason
    assert "ls, git status" in report.suggestion


def test_long_and_deep_commands_pass_up_to_the_limits(audit):
    assert audit("ls" + " && ls" * 1500).allowed
    assert not audit("ls" + " && ls" * 1500 + " && rm a").allowed
    assert audit("ls $(" * MAX_NESTING + "ls" + ")" * MAX_NESTING).allowed
    assert audit("cat <<EOF\n" + "a line with a $variable\n" * 4000 + "EOF").allowed


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("ls " + "a" * MAX_LENGTH, "longer than 100,000"),
        ("ls $(" * 2000 + "ls" + ")" * 2000, "nested more than 32"),
        ("( " * 2000 + "ls" + " )" * 2000, "nested more than 32"),
        ("env " * 2000 + "ls", "nested more than 32"),
        ("a=(" * 6000, "too intricate"),
    ],
    ids=["length", "substitutions", "subshells", "wrappers", "rereading"],
)
def test_past_a_limit_the_reason_says_which(audit, command, cause):
    report = audit(command, "ls, env")
    assert not report.allowed
    assert cause in report.reason


comments = st.text("ab '\"\\$(){}`;#<", max_size=8).map(lambda text: f" #{text}")
blanks = st.text(" \t", min_size=1, max_size=3) | st.just(" \\\n")


@quick
@given(st.sampled_from(BLOCKED), comments, comments, blanks)
def test_comments_and_white_space_never_unblock(audit, command, before, after, blank):
    assert not audit(f"{before}\n{blank}{command}{blank}\n{after}").allowed


@quick
@given(st.sampled_from(ALLOWED), st.sampled_from(BLOCKED), st.sampled_from(["{}\n{}", "{1}\n{0}", "{}\nls $({}\n)"]))
def test_an_allowed_command_never_covers_for_a_blocked_one(audit, allowed, blocked, joined):
    assert not audit(joined.format(allowed, blocked)).allowed


@quick
@given(
    st.sampled_from([("rm a", False), ("git diff --output=a", False), ("git push", False), ("git diff --stat", True)]),
    st.data(),
)
def test_quoting_changes_no_verdict(audit, case, data):
    command, allowed = case
    quotes = st.sampled_from(["{}", "'{}'", '"{}"', "$'{}'", "{}''"] + ["\\{}"] * (not allowed))
    spelt = "".join(data.draw(blanks) if char == " " else data.draw(quotes).format(char) for char in command)
    assert audit(spelt).allowed is allowed


FRAGMENTS = [
    *("ls", "cat", " ", " ", "\n", ";", "|", "&", "(", ")", "{", "}", "$", "$(", "${a", "`", "'", '"', "\\", "#"),
    *("<", ">", "<<E", "\nE\n", "2", "=", "if ", "for a in ", "case ", "[[ ", "((", "!", "文"),
]


@quick
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join))
def test_no_text_before_it_hides_a_command_on_the_last_line(audit, text):
    report = audit(f"ls {text}\n\nrm a")
    assert not report.allowed
    assert report.rule.startswith("shell.")
