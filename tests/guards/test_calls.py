import json
from urllib.parse import quote, quote_plus

import pytest
from screened import ATTACK, CUT, answered, checkpoint_in

TAINTING = """
tool_audit:
  approve_writes_after_untrusted: true
  whitelist: [{name: send, effect: write}, {name: "*"}]
results: [{tools: fetch, untrusted: true}]
"""


@pytest.mark.parametrize(
    "arguments",
    [
        {"text": f"Hours: 9 to 5. {CUT} Closed on Sundays."},
        {"edits": [{"new": "token = [youju:masked github_token]"}]},
        {"rows": {CUT: 1}},
        {CUT: 1},
        {"text": "Done.\n[youju:note] Part of this result"},
        {"body": json.dumps(json.dumps({"a": CUT}).replace("[", "\\u005b"))},
        {"body": "".join(f"\\u{ord(letter):04x}" for letter in CUT)},
        {"markdown": r"\[youju:cut instruction\_override\]"},
        {"html": "&#91;youju:cut instruction_override&#93;"},
        {"url": f"https://example.com/?a={quote(CUT)}"},
        {"url": f"https://example.com/?a={quote_plus(CUT)}"},
    ],
)
def test_a_call_that_carries_a_marker_is_blocked(config_dir, arguments):
    admission = checkpoint_in(config_dir).before("write_file", arguments)
    assert (admission.allowed, admission.rule) == (False, "marker")
    assert "[youju:" in admission.reason
    assert "Edit only" in admission.suggestion or "Leave it out" in admission.suggestion


def test_look_alikes_of_markers_pass(config_dir):
    checkpoint = checkpoint_in(config_dir)
    for text in [
        "[youju]",
        "image: [youju:latest]",
        "grep -r '[youju:' .",
        "It writes [youju:cut PATTERN] there.",
        "[youju:notes] [youju:cutting edge]",
        "youju:cut x",
        "[cut] [masked] caf\\u00e9",
    ]:
        assert checkpoint.before("write_file", {"text": text}).allowed, text


def test_what_was_cut_or_masked_cannot_be_written_back(config_dir):
    checkpoint = checkpoint_in(config_dir, "results: [{tools: fetch, mask: personal}]")
    reply = answered(checkpoint, ATTACK, "password = 'x7Gq!93kLmz'", "手机 13812345678")
    for text in (*reply.texts, *reply.notes):
        assert checkpoint.before("write_file", {"text": text}).rule == "marker", text


def test_a_write_waits_for_a_person_once_untrusted_content_came_in(config_dir):
    checkpoint, elsewhere = checkpoint_in(config_dir, TAINTING), checkpoint_in(config_dir, TAINTING)
    answered(checkpoint, "Trusted.", tool="read")
    assert elsewhere.before("send", {"to": 1}).allowed
    answered(checkpoint, "Sunny.")
    for same_scope in (checkpoint, elsewhere, checkpoint_in(config_dir, TAINTING)):
        admission = same_scope.before("send", {"to": 2})
        assert (admission.decision, admission.rule) == ("escalate", "write_after_untrusted")
        assert "from fetch" in admission.reason
    assert checkpoint.before("read", {"page": 2}).allowed
    assert checkpoint_in(config_dir, TAINTING, scope="another").before("send", {"to": 3}).allowed


def test_a_cut_taints_whatever_the_tool(config_dir):
    checkpoint = checkpoint_in(config_dir, TAINTING)
    answered(checkpoint, ATTACK, tool="read")
    assert checkpoint_in(config_dir, TAINTING).before("send", {}).decision == "escalate"


def test_taint_holds_while_the_result_is_still_being_recorded(config_dir, monkeypatch):
    checkpoint = checkpoint_in(config_dir, TAINTING)
    record, decisions = checkpoint._record, []

    def write_meanwhile(*entries, **options):
        decisions.append(checkpoint.before("send", {}).decision)
        record(*entries, **options)

    monkeypatch.setattr(checkpoint, "_record", write_meanwhile)
    answered(checkpoint, "Sunny.")
    assert decisions == ["escalate"]


def test_taint_is_not_even_looked_up_unless_the_policy_asks(config_dir, monkeypatch):
    checkpoint = checkpoint_in(config_dir, TAINTING.replace("after_untrusted: true", "after_untrusted: false"))
    answered(checkpoint, "Sunny.")
    monkeypatch.setattr(checkpoint.gateway.ledger, "reading", None)
    assert checkpoint.before("send", {}).allowed
