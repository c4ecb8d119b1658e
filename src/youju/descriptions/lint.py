"""The five rules, over a list of tools."""

from collections.abc import Iterator, Sequence

from youju.descriptions.duplicates import near_duplicates
from youju.descriptions.listing import Tool, tools_in
from youju.descriptions.report import LintFinding, LintReport, Rule
from youju.descriptions.twins import is_routed, is_write, twins_among
from youju.descriptions.wording import sayings, says

_HELP: dict[Rule, str] = {
    "promises_all": "A model takes a page for the whole. Say what is returned, and give the count in the result.",
    "business_decision": "Say what the records are. What follows from them is the caller's decision.",
    "unrouted_twins": "Say which is the default and when to call the other, or declare them in descriptions.pairs.",
    "near_duplicate": "Say what sets each apart, or remove one.",
    "no_when_to_call": 'Say which requests it serves: "Use when the user asks ...".',
}


def lint_tools(definitions: object) -> LintReport:
    """Find what would mislead a model in tools' descriptions, in Chinese or English.

    `definitions` is a reply to tools/list, its result, or a list of tools in MCP's, OpenAI's or Anthropic's form:
    parsed, as JSON text, or as the MCP SDK's objects.
    """
    tools = tools_in(definitions)
    findings = [*(finding for tool in tools for finding in _of_one(tool)), *_of_pairs(tools)]
    places = {tool.name: place for place, tool in enumerate(tools)}
    findings.sort(key=lambda finding: places[finding.tool])
    advice = [
        _finding("no_when_to_call", tool, "does not say when to call it.")
        for tool in tools
        if tool.description.strip() and not says(tool.description, "when_to_call")
    ]
    return LintReport(status="findings" if findings else "clean", tools=len(tools), findings=findings, advice=advice)


def _of_one(tool: Tool) -> Iterator[LintFinding]:
    text = tool.description
    if not text.strip():
        yield _finding("no_when_to_call", tool, "has no description.")
    if (found := next(sayings(text, "promises"), None)) and not is_write(tool.name) and not says(text, "limits"):
        yield _finding("promises_all", tool, "promises every record, and states no limit.", found.span())
    if found := next(sayings(text, "decisions"), None):
        yield _finding("business_decision", tool, "makes a business decision for its caller.", found.span())


def _of_pairs(tools: Sequence[Tool]) -> Iterator[LintFinding]:
    twins = list(twins_among(tools))
    for current, history in twins:
        if not is_routed(current, history):
            message = f"is the history twin of `{current.name}`, and neither says which to call."
            yield _finding("unrouted_twins", history, message, other=current)
    paired = set(map(frozenset, twins))
    for original, copy in near_duplicates(tools):
        if frozenset((original, copy)) not in paired:
            yield _finding("near_duplicate", copy, f"is described much as `{original.name}` is.", other=original)


def _finding(
    rule: Rule, tool: Tool, predicate: str, span: tuple[int, int] | None = None, other: Tool | None = None
) -> LintFinding:
    start, end = span or (0, len(tool.description))
    return LintFinding(
        rule=rule,
        tool=tool.name,
        other=other.name if other else None,
        message=f"`{tool.name}` {predicate}",
        help=_HELP[rule],
        text=tool.description,
        start=start,
        end=end,
    )
