import json
import random

import pytest
from mcp import types

from youju.descriptions import duplicates
from youju.descriptions.lint import lint_tools
from youju.errors import InputError


def rules(**described):
    return [f.rule for f in lint_tools([{"name": n, "description": d} for n, d in described.items()]).findings]


@pytest.mark.parametrize(
    ("text", "rule", "words"),
    [
        ("Returns all lawsuits of a company.", "promises_all", "Returns all"),
        ("Gives the complete list of shareholders.", "promises_all", "complete list"),
        ("Use this to get all lawsuits.", "promises_all", "get all"),
        ("Court cases. All records are returned.", "promises_all", "All records are returned"),
        ("Do not approve loans on a hit.", "business_decision", "Do not approve loans"),
        ("返回企业的全量诉讼记录。", "promises_all", "全量"),
        ("查詢企業的所有股東。", "promises_all", "查詢企業的所有"),
        ("命中则建议拒绝开户。", "business_decision", "建议拒绝"),
        ("严重违法记录，属一票否决项。", "business_decision", "一票否决"),
        ("Defaults. If any is found, reject the application.", "business_decision", ", reject the application"),
        ("On a hit the loan should be declined.", "business_decision", "loan should be declined"),
        ("With no hit it is SAFE TO LEND.", "business_decision", "SAFE TO LEND"),
    ],
)
def test_the_words_at_fault_are_marked(text, rule, words):
    [finding] = lint_tools([{"name": "lookup", "description": text}]).findings
    assert (finding.rule, text[finding.start : finding.end]) == (rule, words)


@pytest.mark.parametrize(
    "text",
    [
        "Searches across all repositories.",
        "Does not return all records.",
        "Returns all lawsuits, 30 per page.",
        "If the year is omitted, returns all years.",
        "Returns all fields of one order.",
        "查询房屋的所有权人。",
        "查询律师事务所有关信息。",
        "不保证全量。",
        "One order. To get all orders, use list_orders.",
        "All prices are returned in euros.",
        "返回全部记录，每页最多 30 条。",
        "安全量化指标。",
        "Reject the application with the given id.",
        "It does not recommend rejecting anyone.",
        "Says whether the loan should be approved by a second officer.",
        "查询有履行能力而拒绝执行的记录。",
        "只陈述事实，不作一票否决的判断。",
    ],
)
def test_look_alikes_pass(text):
    assert rules(lookup=text) == []


def test_a_write_may_cover_everything():
    assert rules(clear_cart="Finds all items and removes them.") == []


@pytest.mark.parametrize(
    "names",
    [("get_defaults", "get_default_history"), ("getCurrentOwners", "listFormerOwners"), ("查询失信", "查询历史失信")],
)
def test_twins_need_a_routing_rule(names):
    current, history = names
    assert rules(**{current: "On the list.", history: "Taken off."}) == ["unrouted_twins"]
    for rule in (f"See {current}.", "Only when the user asks about the past.", "仅当用户提到曾经时才调用。"):
        assert rules(**{current: "On the list.", history: rule}) == []


def test_what_is_no_twin():
    assert rules(get_orders="Open orders.", get_login_history="Sign-ins.", clear_order_history="Wipes it.") == []


@pytest.mark.parametrize(
    ("one", "other", "is_duplicate"),
    [
        ("Get the shareholders of a company.", "Retrieves a company's shareholder information", True),
        ("查询企业的股东信息。", "获取指定公司股东数据", True),
        (
            "Search the registry by name for matching firms",
            "Quickly search the registry by name for matching firms",
            True,
        ),
        ("Get the shareholders of a company.", "Get the directors of a company.", False),
        ("查询企业的商标信息。", "查询企业的专利信息。", False),
        ("Convert JSON to YAML.", "Convert YAML to JSON.", False),
        ("List the invoices that a customer has paid.", "List the invoices that a customer has not paid.", False),
    ],
)
def test_near_duplicates(one, other, is_duplicate):
    assert rules(first=one, second=other) == ["near_duplicate"] * is_duplicate


def test_saying_when_to_call_is_advice_unless_nothing_is_said():
    said = {"a": "Owners. Use when asked who owns it.", "b": "当用户询问股东时调用。", "c": "Patents.", "d": None}
    report = lint_tools([{"name": name, "description": text} for name, text in said.items()])
    assert ([f.tool for f in report.advice], [f.tool for f in report.findings]) == (["c"], ["d"])


def test_comparisons_grow_with_the_list(monkeypatch):
    chance, compared, repeats = random.Random(1), [], duplicates._repeats
    monkeypatch.setattr(duplicates, "_repeats", lambda *pair: compared.append(1) or repeats(*pair))
    words = [f"w{number}x" for number in range(60)]
    tools = [{"name": f"t{number}", "description": " ".join(chance.sample(words, 10))} for number in range(2000)]
    [finding] = lint_tools([*tools, tools[-1] | {"name": "copy"}]).findings
    assert (finding.tool, finding.other) == ("copy", "t1999")
    assert len(compared) < 60 * len(tools)


TOOLS = [{"name": "a", "description": "返回全量记录", "inputSchema": {"type": "object"}}, {"name": "b"}]


@pytest.mark.parametrize(
    "form",
    [
        {"jsonrpc": "2.0", "id": 1, "result": {"tools": TOOLS}},
        json.dumps({"tools": TOOLS}, indent=2),
        "\n\n".join(map(json.dumps, TOOLS)),
        "\n".join(json.dumps({"result": {"tools": [tool]}}) for tool in TOOLS),
        [*({"type": "function", "function": tool} for tool in TOOLS), {"type": "web_search"}],
        types.ListToolsResult(tools=[types.Tool.model_validate({"inputSchema": {}} | tool) for tool in TOOLS]),
    ],
)
def test_every_form_gives_the_same_report(form):
    assert lint_tools(form) == lint_tools(TOOLS)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (" ", "blank"),
        ('{"name": "a"}\n{"name"', "Line 2"),
        ("[" * 100_000, "nested"),
        ([{"name": "a"}, {"description": "b"}], "Entry 2"),
        ({"id": 1, "error": {"code": -1}}, "error reply"),
        ({"type": "message", "role": "user"}, "not a tool"),
        ([{"name": "a", "description": 3}], "not text"),
        ([{"name": "a", "description": "x" * 100_001}], "100,000"),
    ],
    ids=range(8),
)
def test_bad_input_is_named(given, cause):
    with pytest.raises(InputError, match=cause):
        lint_tools(given)
