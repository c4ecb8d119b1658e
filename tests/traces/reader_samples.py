"""One small run, a stock look-up and its answer, as each format saves it."""

import json

ASK, ARGUMENTS, FOUND, ANSWER = "茶壶还有货吗？", {"item": "茶壶"}, "库存 7 件", "还有 7 件。"
ESCAPED = json.dumps(ARGUMENTS)
SCHEMA = {"type": "object", "properties": {"item": {"type": "string"}}, "required": ["item"]}
FUNCTION = {"name": "stock", "parameters": SCHEMA}


def user(text):
    return {"role": "user", "content": text}


def assistant(text=None, *calls, **fields):
    tool_calls = [{"id": id_, "function": {"name": name, "arguments": arguments}} for id_, name, arguments in calls]
    return {"role": "assistant", "content": text, "tool_calls": tool_calls, **fields}


def tool(text, call_id=None, **fields):
    return {"role": "tool", "content": text, "tool_call_id": call_id, **fields}


def record(kind, content, reply=None, **fields):
    return {"type": kind, "message": {"role": kind, "id": reply, "content": content}, **fields}


def span(span_id, start, attributes, parent=None, trace="t1", end=None, **fields):
    times = {"start_time": start, "end_time": end or start + 1}
    return {
        "trace_id": trace,
        "span_id": span_id,
        "parent_span_id": parent,
        "attributes": attributes,
        **times,
        **fields,
    }


def chat_span(span_id, start, prompt, reply, tools=None, **fields):
    attributes = {"gen_ai.input.messages": json.dumps(prompt), "gen_ai.output.messages": json.dumps([reply])}
    return span(span_id, start, {**attributes, "gen_ai.tool.definitions": json.dumps(tools)}, **fields)


def tool_span(span_id, start, name, arguments, result, **fields):
    attributes = {"gen_ai.tool.name": name, "gen_ai.tool.call.arguments": arguments, "gen_ai.tool.call.result": result}
    return span(span_id, start, attributes, **fields)


def otlp(*spans):
    def wrapped(flat):
        attributes = [{"key": key, "value": {"stringValue": value}} for key, value in flat["attributes"].items()]
        times = {"startTimeUnixNano": str(flat["start_time"]), "endTimeUnixNano": str(flat["end_time"])}
        return {"traceId": flat["trace_id"], "spanId": flat["span_id"], "attributes": attributes, **times}

    return {"resourceSpans": [{"scopeSpans": [{"spans": [wrapped(flat) for flat in spans]}]}]}


def _flat(prefix, fields):
    return {f"{prefix}.{key}": value for key, value in fields.items()}


CHAT = [user(ASK), assistant(None, ("c1", "stock", ESCAPED)), tool(FOUND, "c1"), assistant(ANSWER)]
_USE = [{"type": "tool_use", "id": "c1", "name": "stock", "input": ARGUMENTS}]
_RESULT = [{"type": "tool_result", "tool_use_id": "c1", "content": [{"type": "text", "text": FOUND}]}]
_ITEMS = [
    {"type": "message", "role": "user", "content": [{"type": "input_text", "text": ASK}]},
    {"type": "function_call", "call_id": "c1", "name": "stock", "arguments": ESCAPED},
    {"type": "function_call_output", "call_id": "c1", "output": FOUND},
    {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": ANSWER}]},
]
_PARTS = [
    {"role": "user", "parts": [{"type": "text", "content": ASK}]},
    {"role": "assistant", "parts": [{"type": "tool_call", "id": "c1", "name": "stock", "arguments": ARGUMENTS}]},
    {"role": "tool", "parts": [{"type": "tool_call_response", "id": "c1", "response": FOUND}]},
    {"role": "assistant", "parts": [{"type": "text", "content": ANSWER}]},
]
_LLM = {
    "openinference.span.kind": "LLM",
    "llm.tools.0.tool.json_schema": json.dumps(FUNCTION),
    **_flat("llm.input_messages.0.message", user(ASK)),
}
_FLAT_CALL = {
    "role": "assistant",
    **_flat("tool_calls.0.tool_call", {"id": "c1", "function.name": "stock", "function.arguments": ESCAPED}),
}
_SECOND_LLM = {
    **_LLM,
    **_flat("llm.input_messages.1.message", _FLAT_CALL),
    **_flat("llm.input_messages.2.message", tool(FOUND, "c1")),
    **_flat("llm.output_messages.0.message.contents.0.message_content", {"type": "text", "text": ANSWER}),
}
_TOOL = {"openinference.span.kind": "TOOL", "tool.name": "stock", "input.value": ESCAPED, "output.value": FOUND}

SAMPLES = {
    "step_list": {
        "task": ASK,
        "trajectory": [{"tool": "stock", "tool_input": ESCAPED, "tool_output": FOUND}, {"agent_claim": ANSWER}],
        "tool_schemas": {"stock": SCHEMA},
    },
    "openai_chat": {"messages": CHAT, "tools": [{"type": "function", "function": FUNCTION}]},
    "openai_responses": {
        "request": {"input": _ITEMS[:3], "tools": [{"type": "function", **FUNCTION}]},
        "response": {"output": _ITEMS[3:]},
    },
    "anthropic": {
        "request": {
            "messages": [user(ASK), {"role": "assistant", "content": _USE}, user(_RESULT)],
            "tools": [{"name": "stock", "input_schema": SCHEMA}],
        },
        "response": {"role": "assistant", "content": [{"type": "text", "text": ANSWER}]},
    },
    "langgraph": {
        "values": {
            "messages": [
                {"type": "human", "content": ASK},
                {"type": "ai", "content": _USE, "tool_calls": [{"id": "c1", "name": "stock", "args": ARGUMENTS}]},
                {"type": "tool", "data": {"content": FOUND, "tool_call_id": "c1", "status": "success"}},
                {"lc": 1, "type": "constructor", "id": ["messages", "AIMessage"], "kwargs": {"content": ANSWER}},
            ]
        }
    },
    "claude_code": [
        {"type": "summary", "summary": "Stock", "leafUuid": "u4"},
        record("user", ASK),
        record("assistant", _USE, "m1"),
        record("user", _RESULT),
        record("assistant", [{"type": "text", "text": ANSWER}], "m2"),
    ],
    "codex": [
        {"type": "session_meta", "payload": {"id": "s1"}},
        *({"type": "response_item", "payload": item} for item in _ITEMS),
        {"type": "event_msg", "payload": {"type": "agent_message", "message": ANSWER}},
    ],
    "atif": {
        "schema_version": "ATIF-v1.6",
        "agent": {"tool_definitions": [{"type": "function", "function": FUNCTION}]},
        "steps": [
            {"step_id": 1, "source": "user", "message": ASK},
            {
                "step_id": 2,
                "source": "agent",
                "tool_calls": [{"tool_call_id": "c1", "function_name": "stock", "arguments": ARGUMENTS}],
                "observation": {"results": [{"source_call_id": "c1", "content": FOUND}]},
            },
            {"step_id": 3, "source": "agent", "message": ANSWER},
        ],
    },
    "ledger": {
        "youju_ledger": 1,
        "scope": "s",
        "principal": "local",
        "entries": [
            {"scope": "s", "principal": "local", "seq": seq, "receipt": f"r{seq}", "at": seq, "hash": "", **entry}
            for seq, entry in enumerate(
                [
                    {"kind": "message", "status": "user", "data": {"text": ASK}},
                    {"kind": "call", "status": "sent", "tool": "stock", "data": {"arguments": ARGUMENTS}},
                    {"kind": "result", "status": "ok", "ref": "r1", "data": {"text": FOUND}},
                    {"kind": "message", "status": "assistant", "data": {"text": ANSWER}},
                ]
            )
        ],
    },
    "openinference": [
        span("b", 20, _TOOL),
        span("c", 30, _SECOND_LLM),
        span("a", 10, {**_LLM, **_flat("llm.output_messages.0.message", _FLAT_CALL)}),
    ],
    "otel_genai": otlp(
        chat_span("a", 10, _PARTS[:1], _PARTS[1], [FUNCTION]), chat_span("b", 20, _PARTS[:3], _PARTS[3], [FUNCTION])
    ),
}
