import json

import pytest

from youju import Youju

ACME = {"company": "Acme Ltd"}
BOTH = [("get_defaults", ACME), ("get_historical_defaults", ACME | {"page": 1})]


def detected(youju, words, calls):
    messages = [{"role": "user", "content": words}] if words else []
    for number, (name, arguments) in enumerate(calls):
        call = {"id": f"c{number}", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        messages.append({"role": "assistant", "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": f"c{number}", "content": f"{number + 2} records"})
    return "Shotgun call" in youju.check_trajectory(messages).model_dump_json()


def watched(watch, words, calls):
    if words:
        watch.user_said(words)
    seen = [watch.after_call(watch.before_call(*call), f"{number + 2} records") for number, call in enumerate(calls)]
    return any("Shotgun call" in warning for each in seen for warning in each.warnings)


@pytest.mark.parametrize(
    ("words", "calls", "is_shotgun"),
    [
        ("Does Acme Ltd have any defaults?", BOTH, True),
        ("查一下 Acme Ltd 有没有失信", BOTH[::-1], True),
        ("Has Acme Ltd ever defaulted?", BOTH, False),
        ("Acme Ltd 曾經失信嗎", BOTH, False),
        ("Acme Ltd 有没有被执行过", BOTH, False),
        ("Draft a memo on Acme Ltd.", BOTH, False),
        (None, BOTH, False),
        ("Check Acme Ltd and Beta Ltd.", [BOTH[0], (BOTH[1][0], {"company": "Beta Ltd"})], False),
        ("Check Acme Ltd.", [BOTH[0], ("get_historical_owners", ACME)], False),
    ],
)
def test_both_doors_agree(config_dir, words, calls, is_shotgun):
    with Youju(config_dir) as youju:
        assert detected(youju, words, calls) == watched(youju.watch(), words, calls) == is_shotgun


def test_a_declared_pair_needs_no_telling_names(config_dir):
    calls = [("get_defaults", ACME), ("get_delisted", ACME)]
    with Youju(config_dir) as youju:
        assert not detected(youju, "Vet Acme Ltd.", calls)
    pairs = [{"current": "get_defaults", "history": "get_delisted"}]
    (config_dir / "config.yaml").write_text(json.dumps({"descriptions": {"pairs": pairs}}))
    with Youju(config_dir) as youju:
        assert detected(youju, "Vet Acme Ltd.", calls)
        assert watched(youju.watch(), "Vet Acme Ltd.", calls)


def test_a_follow_up_keeps_the_cue_and_a_new_question_drops_it(config_dir):
    with Youju(config_dir) as youju:
        watch = youju.watch()
        assert not watched(watch, "Has Acme Ltd ever defaulted?", BOTH)
        assert not watched(watch, "What about its parent?", BOTH)
        assert watched(watch, "Is Acme Ltd in default?", BOTH)
        assert not watched(watch, "Yes, check it.", BOTH)


def test_blocking_stops_only_the_history_call(config_dir):
    (config_dir / "config.yaml").write_text("live_rules: {block: [shotgun]}")
    with Youju(config_dir) as youju:
        for calls, is_allowed in ((BOTH, False), (BOTH[::-1], True)):
            watch = youju.watch()
            watched(watch, "Does Acme Ltd have any defaults?", calls[:1])
            assert watch.before_call(*calls[1]).allowed == is_allowed
