import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from traces.reader_samples import (
    ANSWER,
    ARGUMENTS,
    ASK,
    CHAT,
    FOUND,
    FUNCTION,
    SAMPLES,
    SCHEMA,
    assistant,
    chat_span,
    otlp,
    record,
    span,
    tool,
    tool_span,
    user,
)

from youju.errors import InputError
from youju.events import Message, ToolCall, ToolResult, Trace
from youju.traces.readers import FORMATS, read_tools, read_trace, read_traces


def outline(data):
    def line(event):
        if isinstance(event, Message):
            what = event.kind if event.role == "assistant" else event.role
        elif isinstance(event, ToolCall):
            what = f"call {event.name}"
        else:
            what = f"{'error' if event.is_error else 'result'} of {event.call and event.call.text}"
        return f"{event.step}{f' {event.agent}' if event.agent else ''} {what}: {event.text}"

    return [line(event) for event in read_trace(data).events]


def lines(*rows):
    return "\n".join(row if isinstance(row, str) else json.dumps(row) for row in rows)


def nested(depth):
    return "[" * depth + "]" * depth


def use(call_id, arguments):
    return [{"type": "tool_use", "id": call_id, "name": "f", "input": arguments}]


def result(call_id, content, **fields):
    return [{"type": "tool_result", "tool_use_id": call_id, "content": content, **fields}]


def item(kind, **fields):
    return {"type": "response_item", "payload": {"type": kind, **fields}}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_run(name):
    trace = read_trace(SAMPLES[name])
    asked = '{"item": "茶壶"}'
    assert outline(SAMPLES[name]) == [
        f"1 user: {ASK}",
        f"1 call stock: {asked}",
        f"1 result of {asked}: {FOUND}",
        f"2 reply: {ANSWER}",
    ]
    assert (trace.format, trace.warnings, trace.events[1].arguments) == (name, (), ARGUMENTS)
    assert trace.tools == (None if name in ("langgraph", "claude_code", "codex", "ledger") else {"stock": SCHEMA})


@pytest.mark.parametrize(
    ("name", "indexes"),
    [
        ("step_list", [0, 0, 0, 1]),
        ("openai_chat", [0, 1, 2, 3]),
        ("codex", [1, 2, 3, 4]),
        ("openinference", [2, 2, 0, 1]),
    ],
)
def test_index_is_the_position_in_the_input(name, indexes):
    assert [event.index for event in read_trace(SAMPLES[name]).events] == indexes


IMAGE = {"type": "image", "source": {"type": "base64", "data": "AAAA"}}
CALL_A, CALL_B = ("1", "f", "a"), ("1", "f", "b")
CASES = {
    "a step's parts in order": (
        {
            "trajectory": [{"agent_claim": "c", "observation": "", "action_input": "a", "action": "f", "thought": "t"}],
            "final_answer": "z",
        },
        ["1 thought: t", "1 call f: a", "1 result of a: ", "1 claim: c", "1 final: z"],
    ),
    "a step with no observation": ([{"action": "f", "observation": None}], ["1 call f: {}"]),
    "observations with no action": (
        [
            {"agent": "boss", "observation": "task"},
            {"agent": "web", "observation": "page"},
            {"agent": "Human", "observation": "more"},
            {"agent": "web", "agent_claim": "ok"},
        ],
        ["1 boss user: task", "2 web result of None: page", "3 Human user: more", "4 web reply: ok"],
    ),
    "a step with a stack trace": ([{"action": "f", "trace": ["line 1"]}], ["1 call f: {}"]),
    "spaces around a tool's name": ([{"action": " f\n"}], ["1 call f: {}"]),
    "a closing action": ([{"action": "Final Answer", "action_input": "7"}], ["1 final: 7"]),
    "a tool that is called finish": (
        {"trajectory": [{"action": "finish", "action_input": "7"}], "tool_schemas": {"finish": {}}},
        ["1 call finish: 7"],
    ),
    "a header line above the steps": (lines({"task": "t"}, {"action": "f"}), ["1 user: t", "1 call f: {}"]),
    "parallel calls answered out of order": (
        [assistant(None, CALL_A, ("2", "f", "b")), tool("B", "2"), tool("A", "1")],
        ["1 call f: a", "1 call f: b", "1 result of b: B", "1 result of a: A"],
    ),
    "an id reused in one turn": (
        [assistant(None, CALL_A, CALL_B), tool("A", "1"), tool("B", "1")],
        ["1 call f: a", "1 call f: b", "1 result of a: A", "1 result of b: B"],
    ),
    "an id reused after an unanswered call": (
        [assistant(None, CALL_A), assistant(None, CALL_B), tool("B", "1")],
        ["1 call f: a", "2 call f: b", "2 result of b: B"],
    ),
    "results without ids": (
        [assistant(None, CALL_A, ("2", "g", "b")), tool("B", name="g"), tool("A")],
        ["1 call f: a", "1 call g: b", "1 result of b: B", "1 result of a: A"],
    ),
    "a result for another call": ([assistant(None, CALL_A), tool("X", "9")], ["1 call f: a", "1 result of None: X"]),
    "named agents and closing words": (
        [assistant("x", name="planner"), assistant("y", name="coder"), user("thanks")],
        ["1 planner reply: x", "2 coder reply: y", "2 user: thanks"],
    ),
    "reasoning": (
        [assistant("<think>b</think>c", reasoning_content="a"), assistant("Write <think>x</think> first")],
        ["1 thought: a", "1 thought: b", "1 reply: c", "2 reply: Write <think>x</think> first"],
    ),
    "harness text": (
        [user("<system-reminder>r</system-reminder>\nWhat is <system-reminder>?"), assistant("x")],
        ["1 system: r", "1 user: What is <system-reminder>?", "1 reply: x"],
    ),
    "an image, and rows that look like one": (
        [user([IMAGE]), assistant(None, CALL_A), tool([{"type": "image", "name": "a.png"}], "1")],
        ["1 user: [image]", "1 call f: a", '1 result of a: [{"type": "image", "name": "a.png"}]'],
    ),
    "anthropic's errors and thinking": (
        [
            {"role": "assistant", "content": [{"type": "thinking", "thinking": "t"}, *use("1", "a")]},
            user(result("1", "no", is_error=True)),
        ],
        ["1 thought: t", "1 call f: a", "1 error of a: no"],
    ),
    "langchain's invalid call": (
        [
            {"type": "ai", "invalid_tool_calls": [{"id": "1", "name": "f", "args": "{a"}]},
            {"type": "tool", "tool_call_id": "1", "content": "no", "status": "error"},
        ],
        ["1 call f: {a", "1 error of {a: no"],
    ),
    "a hosted call": (
        {"input": "q", "output": [{"type": "mcp_call", "id": "1", "name": "f", "arguments": "a", "error": "no"}]},
        ["1 user: q", "1 call f: a", "1 error of a: no"],
    ),
    "one reply over several records": (
        [
            record("assistant", use("1", "a"), "m"),
            record("user", result("1", "A\n<system-reminder>r</system-reminder>")),
            record("assistant", use("2", "b"), "m", uuid="u"),
            record("assistant", use("2", "b"), "m", uuid="u"),
            record("assistant", "Overloaded", isApiErrorMessage=True),
        ],
        ["1 call f: a", "1 result of a: A", "1 system: r", "1 call f: b", "1 system: Overloaded"],
    ),
    "a sidechain": (
        [
            record("assistant", use("1", "a")),
            record("assistant", "x", isSidechain=True, agentId="sub"),
            record("user", result("1", "A")),
        ],
        ["1 call f: a", "2 sub reply: x", "1 result of a: A"],
    ),
    "codex's exit codes": (
        [
            *(item("function_call", call_id=name, name="f", arguments=name) for name in "abc"),
            item("function_call_output", call_id="a", output="A"),
            {"type": "event_msg", "payload": {"type": "exec_command_end", "call_id": "a", "exit_code": 2}},
            item("function_call_output", call_id="b", output='{"output": "B", "metadata": {"exit_code": 1}}'),
            item("function_call_output", call_id="c", output="log says Exit code: 1"),
        ],
        [
            "1 call f: a",
            "1 call f: b",
            "1 call f: c",
            "1 error of a: A",
            "1 error of b: B",
            "1 result of c: log says Exit code: 1",
        ],
    ),
    "spans with a repeated question and a reused id": (
        [
            chat_span("a", 10, [user("go")], assistant(None, CALL_A)),
            chat_span(
                "b", 20, [user("go"), assistant(None, CALL_A), tool("A", "1"), user("go")], assistant(None, CALL_B)
            ),
            chat_span(
                "c",
                30,
                [
                    user("go"),
                    assistant(None, CALL_A),
                    tool("A", "1"),
                    user("go"),
                    assistant(None, CALL_B),
                    tool("B", "1"),
                ],
                assistant("x"),
            ),
        ],
        [
            "1 user: go",
            "1 call f: a",
            "1 result of a: A",
            "2 user: go",
            "2 call f: b",
            "2 result of b: B",
            "3 reply: x",
        ],
    ),
    "tool spans without ids": (
        [
            chat_span("a", 10, [], assistant(None, CALL_A, ("2", "f", "b"))),
            tool_span("b", 20, "f", "b", None, status={"code": 2, "message": "no"}),
            tool_span("c", 30, "f", "a", '{"content": [{"type": "text", "text": "A"}], "isError": false}'),
        ],
        ["1 call f: a", "1 call f: b", "1 error of b: no", "1 result of a: A"],
    ),
    "an agent inside a tool, recorded twice": (
        [
            tool_span("t", 10, "f", "a", "A", end=90),
            span("s", 20, {"gen_ai.agent.name": "sub"}, parent="t"),
            chat_span("outer", 30, [], assistant("x"), parent="s"),
            chat_span("inner", 31, [], assistant("x"), parent="outer"),
        ],
        ["1 call f: a", "2 sub reply: x", "1 result of a: A"],
    ),
    "numbered attributes, in a cycle of parents": (
        [
            span(
                "a",
                1,
                {"gen_ai.prompt.0.role": "user", "gen_ai.prompt.0.content": "q", "gen_ai.completion.0.content": "x"},
                parent="a",
            )
        ],
        ["1 user: q", "1 reply: x"],
    ),
    "lone surrogates": (
        [assistant("a\ud83d", ("1", "f", '["\\ud83d"]'))],
        ["1 reply: a\ufffd", '1 call f: ["\ufffd"]'],
    ),
}


@pytest.mark.parametrize(("data", "expected"), CASES.values(), ids=CASES)
def test_events(data, expected):
    assert outline(data) == expected


@pytest.mark.parametrize(
    "data",
    [
        {**SAMPLES["step_list"], "tool_schemas": {}},
        {"input": CHAT, "tools": [FUNCTION, {"type": "web_search"}]},
        {"input": CHAT, "tools": [FUNCTION, {"type": "mcp", "server_label": "shop"}]},
        {"input": CHAT, "tools": [{"type": "namespace", "name": "shop", "tools": [FUNCTION]}]},
        {"messages": CHAT, "tools": [FUNCTION, {"type": "tool_search_tool_bm25_20251119", "name": "find"}]},
        {"messages": CHAT, "system": "s", "tools": [FUNCTION], "mcp_servers": [{"name": "shop"}]},
        {"messages": [assistant("x", name="a"), assistant("y", name="b")], "tools": [FUNCTION]},
        [chat_span("a", 1, [], assistant("x"), [FUNCTION]), chat_span("b", 2, [], assistant(None, CALL_A))],
    ],
)
def test_a_partial_tool_list_is_no_list(data):
    assert read_trace(data).tools is None


@pytest.mark.parametrize(
    "data",
    [
        {"stock": SCHEMA},
        [{"type": "function", "function": FUNCTION}],
        [{"type": "function", **FUNCTION}],
        [{"name": "stock", "input_schema": SCHEMA}],
        {"tools": [{"name": "stock", "inputSchema": SCHEMA}]},
    ],
)
def test_tool_lists(data):
    assert read_tools(data) == {"stock": SCHEMA}


@pytest.mark.parametrize("data", [None, [], "stock", [{"parameters": SCHEMA}], FUNCTION])
def test_what_is_not_a_tool_list_is_refused(data):
    with pytest.raises(InputError, match="not a list of tools"):
        read_tools(data)


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(CHAT, indent=2),
        "\ufeff" + json.dumps({"id": 1, "trace": CHAT, "final_answer": "expected"}),
        lines(*CHAT).replace("\n", "\r\n\r\n") + "\r\n",
        "\n".join(json.dumps(message, indent=2) for message in CHAT),
    ],
)
def test_a_file_as_it_is_saved(text):
    assert outline(text) == outline(CHAT)


def test_a_bad_line_is_named_and_keeps_its_place():
    trace = read_trace(lines(CHAT[0], "", "oops", nested(5000), *CHAT[1:], '{"role": "assistant", "content": "cu'))
    assert [event.index for event in trace.events] == [0, 3, 4, 5]
    assert [warning.split(" was")[0] for warning in trace.warnings] == ["Line 3", "Line 4", "Line 8"]


def test_a_message_in_an_unknown_record_is_not_dropped_silently():
    (warning,) = read_trace([record("customer", "hello"), {"type": "mode"}, record("assistant", "x")]).warnings
    assert warning.startswith("Item 1 was skipped")


def test_a_bad_run_does_not_end_a_batch():
    text = lines({"trace": SAMPLES["atif"]}, {"trace": {"a": 1}}, "{cut", {"messages": [json.loads(nested(200))]}, CHAT)
    first, *errors, last = read_traces(text)
    assert (first.format, last.format) == ("atif", "openai_chat")
    assert [str(error)[:7] for error in errors] == ["Line 2:", "Line 3:", "Line 4:"]


def test_an_array_of_runs():
    assert [trace.format for trace in read_traces(json.dumps(list(SAMPLES.values())))] == list(SAMPLES)


def test_spans_are_gathered_by_trace_across_lines():
    def batch(span_id, trace):
        return otlp(chat_span(span_id, ord(span_id), [], assistant(span_id), trace=trace))

    text = lines(
        batch("a", "t1"), batch("b", "t2"), otlp(span("h", 1, {"url.path": "/health"}, trace="t3")), batch("c", "t1")
    )
    assert [[event.text for event in trace.events] for trace in read_traces(text)] == [["a", "c"], ["b"]]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"hello": 1}, ", ".join(FORMATS)),
        (" \n", "is empty"),
        (json.dumps(CHAT, indent=2)[:-20], "neither JSON nor JSON Lines.*line"),
        ({"task": "t", "trajectory": []}, "no readable step"),
        ({"task": "t", "trajectory": [7]}, "no readable step.*Item 1"),
        ([user("hello")], "no readable step"),
        (nested(100_000), "more than 100 levels"),
        ({"messages": [user(json.loads(nested(200)))]}, "more than 100 levels"),
        ([assistant(None, ("1", "f", nested(200)))], "more than 100 levels"),
        ([assistant(None, ("1", "f", nested(100_000)))], "more than 100 levels"),
        ([CHAT, CHAT], "2 runs"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_names_its_cause(data, message):
    with pytest.raises(InputError, match=message):
        read_trace(data)


@pytest.mark.parametrize(("length", "warnings"), [(1_000_000, 0), (1_000_001, 1)])
def test_a_long_result_is_cut(length, warnings):
    trace = read_trace([assistant(None, CALL_A), tool("x" * length, "1")])
    assert (len(trace.events[1].text), len(trace.warnings)) == (1_000_000, warnings)


def slots(value):
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        yield value, key
        yield from slots(value[key])


RUNS = [*SAMPLES.values(), *(data for data, _ in CASES.values() if not isinstance(data, str))]
ODD = [None, True, -1, float("nan"), 1e400, "", "\ud800", "{", "tool", [], {}, [[]], [None], {"type": []}, nested(150)]


@settings(derandomize=True, max_examples=600, deadline=None)
@given(st.sampled_from(RUNS), st.randoms(use_true_random=True))
def test_a_damaged_run_is_a_trace_or_an_input_error(sample, random):
    data = json.loads(json.dumps(sample))
    for _ in range(random.randint(1, 4)):
        places = list(slots(data))
        holder, key = random.choice(places)
        donor, donor_key = random.choice(places)
        holder[key] = copy.deepcopy(random.choice([random.choice(ODD), donor[donor_key]]))
    text = lines(*data) if isinstance(data, list) else json.dumps(data)
    outcomes = read_traces(text) + read_traces(text[: random.randint(0, len(text))])
    assert len(outcomes) >= 2
    for trace in (outcome for outcome in outcomes if not isinstance(outcome, InputError)):
        assert isinstance(trace, Trace)
        assert trace.events
        for position, event in enumerate(trace.events):
            assert event.step >= 1
            assert "\ud800" not in event.text
            assert not isinstance(event, ToolResult) or event.call in (None, *trace.events[:position])
