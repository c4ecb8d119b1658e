import base64
from dataclasses import replace

import pytest
from mcp import MCPError
from mcp.types import CallToolResult, GetPromptResult, ReadResourceResult

from youju.mcp.proxy.replies import error_with, reply_of, result_with


def blob(data, mime_type):
    return {"uri": "file:///b", "mimeType": mime_type, "blob": base64.b64encode(data).decode()}


IMAGE = {"type": "image", "data": "AAAA", "mimeType": "image/png"}
CALL = CallToolResult.model_validate(
    {
        "content": [
            {"type": "text", "text": "one", "annotations": {"priority": 1}},
            IMAGE,
            {"type": "resource", "resource": {"uri": "file:///a", "text": "two"}},
            {"type": "resource", "resource": blob(b"three", "application/ld+json")},
            {"type": "resource", "resource": blob(b"not for a model", "application/pdf")},
            {"type": "resource_link", "uri": "file:///c", "name": "c", "description": "four"},
            {"type": "text", "text": ""},
        ],
        "structuredContent": {"n": 1},
        "_meta": {"trace": "t"},
    }
)
READ = ReadResourceResult.model_validate(
    {"contents": [{"uri": "file:///a", "text": "one"}, blob(b"two", "Text/Plain; charset=utf-8")]}
)
PROMPT = GetPromptResult.model_validate(
    {
        "description": "one",
        "messages": [{"role": "user", "content": {"type": "text", "text": "two"}}, {"role": "user", "content": IMAGE}],
    }
)
each_result = pytest.mark.parametrize("result", [CALL, READ, PROMPT], ids=["call", "read", "prompt"])


def guarded(result, **changes):
    given = reply_of(result)
    return result_with(result, given, replace(given, **changes))


def test_every_text_that_a_model_reads_is_found():
    assert reply_of(CALL).texts == ("one", "two", "three", "c", "four", "")
    assert reply_of(CALL).structured == {"n": 1}
    assert reply_of(READ).texts == reply_of(PROMPT).texts == ("one", "two")


@each_result
def test_an_unchanged_reply_gives_the_very_same_result(result):
    assert guarded(result, untrusted=True) is result


@each_result
def test_each_text_goes_back_to_its_own_place(result):
    before, texts = result.model_dump(), reply_of(result).texts
    for index in range(len(texts)):
        changed = (*texts[:index], "换了", *texts[index + 1 :])
        assert reply_of(guarded(result, texts=changed)).texts == changed
    assert result.model_dump() == before


@each_result
def test_notes_follow_the_texts(result):
    assert reply_of(guarded(result, notes=("a", "b"))).texts == (*reply_of(result).texts, "a", "b")


def test_what_a_guard_leaves_alone_stays():
    result = guarded(CALL, texts=("1", "two", "three", "c", "four", ""), structured={"n": 2})
    assert (result.content[0].annotations.priority, result.meta) == (1, {"trace": "t"})
    assert result.content[1:] == CALL.content[1:]
    assert result.structured_content == {"n": 2}


def test_an_emptied_text_is_dropped_but_a_link_stays():
    content = guarded(CALL, texts=("", "", "", "c", "", "")).content
    assert [block.type for block in content] == ["image", "resource", "resource_link", "text"]
    assert content[2].description is None
    assert len(guarded(PROMPT, texts=("one", "")).messages) == 1
    assert len(guarded(READ, texts=("", "two")).contents) == 1


def test_a_rewritten_gbk_blob_says_that_it_is_now_utf8():
    result = ReadResourceResult.model_validate(
        {"contents": [blob("余额不足\r\n".encode("gbk"), "text/csv; charset=gbk")]}
    )
    assert reply_of(result).texts == ("余额不足\r\n",)
    [content] = guarded(result, texts=("余额",)).contents
    assert (base64.b64decode(content.blob).decode(), content.mime_type) == ("余额", "text/csv; charset=utf-8")


@pytest.mark.parametrize("data", ["A", "é", ""])
def test_a_blob_that_holds_no_text_passes(data):
    result = ReadResourceResult.model_validate({"contents": [{"uri": "a:b", "mimeType": "text/plain", "blob": data}]})
    assert guarded(result) is result


def test_zero_bytes_hide_no_words():
    result = ReadResourceResult.model_validate({"contents": [blob(b"one " + b"\0" * 99 + b"two", "text/plain")]})
    assert reply_of(result).texts == ("one two",)


def test_nothing_is_left_of_a_withheld_answer():
    result = guarded(CALL, withheld="It is too large. Ask for less.")
    assert (result.is_error, result.structured_content, result.meta) == (True, None, None)
    assert [block.text for block in result.content] == [
        "Youju withheld the answer to this call. It is too large. Ask for less."
    ]
    with pytest.raises(MCPError, match="too large"):
        guarded(READ, withheld="It is too large.")


def test_an_error_keeps_its_code():
    error = MCPError(-32602, "bad", {"hint": "raw"})
    given = reply_of(error)
    assert error_with(error, given) is error
    changed = error_with(error, replace(given, texts=("cut",), structured={"hint": "cut"}, notes=("note",)))
    assert (changed.code, changed.message, changed.data) == (-32602, "cut\nnote", {"hint": "cut"})
    assert error_with(error, replace(given, withheld="No.")).data is None
