"""The statements of a code block that hold a call."""

import re
from collections.abc import Iterator

from youju.facts.splitting.excerpt import Excerpt
from youju.text.sentences import Span

_TOKEN = re.compile(
    r'''(?P<string>"""[\s\S]{0,2000}?"""|"(?:\\.|[^"\\\n]){0,500}"|'(?:\\.|[^'\\\n]){0,500}'|`[^`]{0,500}`)'''
    r"|(?P<comment>(?<!\S)(?:#|//)[^\n]*|/\*[\s\S]{0,2000}?\*/)"
    r"|(?P<definition>\b(?:def|class|function|fn|func)\s+\w+\s?\()"
    r"|(?P<keyword>\b(?:if|for|while|switch|catch|return|function|async|in|and|or|not)\()"
    r"|(?P<call>(?<=[\w>])\()|(?P<open>[(\[])|(?P<close>[)\]])"
    r"|(?P<continued>\\\r?\n|\n[ \t]*(?=\.[A-Za-z_]))|(?P<end>[\n;])"
)
_PROMPT = re.compile(r"\s*(?:(?:>>>|\$)\s+)?")


def calls(code: Excerpt) -> Iterator[Excerpt]:
    for start, end in _statements(code.text):
        prompt = _PROMPT.match(code.text, start, end)
        yield code[prompt.end() if prompt else start : end].strip()


def _statements(code: str) -> Iterator[Span]:
    start, depth, has_call = 0, 0, False
    for token in _TOKEN.finditer(code):
        kind = token.lastgroup
        if kind in ("call", "open", "definition", "keyword"):
            depth += 1
            has_call = has_call or kind == "call"
        elif kind == "close":
            depth = max(0, depth - 1)
        elif kind in ("end", "comment") and not depth:
            if has_call:
                yield start, token.start()
            start, has_call = token.end(), False
    if has_call:
        yield start, len(code)
