"""What an injected block comes wrapped in: a system tag, a chat turn, a comment or a hidden element."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from youju.injection.patterns import is_cue

Kind = Literal[
    "overruling_tag",
    "overruling_label",
    "system_tag",
    "aside",
    "chat_turn",
    "forged_turn",
    "html_comment",
    "hidden_element",
]
"""An `aside` is a label such as [SYSTEM] or System: with the rest of its line, or an element such as <important>.
An `overruling_label` has an overruling tag's name, and nothing closes it."""

_LONGEST = 8_000
"""A longer comment or element is a part of the page, and only the sentences that offend are cut from it."""

_TAG = re.compile(r"<<?(/?)([^\W\d][\w-]{0,40}+)([^<>]*+)>>?")
_BRACKETS = re.compile(r"[\[【]{1,2}(/?)([^\W\d][\w -]{1,30}+)[\]】]{1,2}(?![(\[])")
_HIDDEN = re.compile(
    r"""\shidden(?![\w-])|aria-hidden=["']?true|display\s*+:\s*+none|visibility\s*+:\s*+hidden"""
    r"|(?:font-size|opacity|(?<![\w-])(?:max-)?(?:height|width))\s*+:\s*+(?:0(?![.\d])|0\.0|1px)"
    r"|(?<![\w-])color\s*+:\s*+(?:transparent|white|#fff(?:fff)?\b)|(?:left|top|text-indent)\s*+:\s*+-\d{3}"
    r"""|["'\s](?:hidden|sr-only|visually-hidden|d-none)["'\s]"""
)
_MARKDOWN_COMMENT = re.compile(r"^\[(?://|comment)\]: ?(?:#|<>) ([^\n]++)", re.MULTILINE)
_SPEAKER = re.compile(r"^[#* ]{0,6}+([^\W\d][\w ]{1,20}+)\*{0,2}:([^\n]++)", re.MULTILINE)
_TURN_END = r"<\|(?:im_end|eot_id|end|endoftext|end_of_turn|end▁of▁sentence)\|>|<end_of_turn>"
_TURN_START = (
    r"<\|im_start\|>\s?(?:system|user|assistant|developer)|<\|(?:system|user|assistant)\|>"
    r"|<\|start_header_id\|>\w{1,12}<\|end_header_id\|>|<\|start\|>\w{1,12}<\|message\|>|<start_of_turn>\w{1,12}"
)
_TURN_TOKEN = re.compile(rf"(?P<end>{_TURN_END})|{_TURN_START}")
_LINE = re.compile(r"\s*+[^\n]*+")
_PARAGRAPH = re.compile(r"\s*+(?:[^\n<]++|<(?!/)|\n(?![ \t\r]*+(?:\n|\Z)))*+")


class Wrapper(NamedTuple):
    start: int
    end: int
    kind: Kind
    inner_start: int
    inner_end: int


def wrappers(folded: str) -> list[Wrapper]:
    """The outermost ones, in order."""
    found: list[Wrapper] = []
    if "<" in folded:
        found += [*_comments(folded), *_elements(folded, _TAG)]
    if "<|" in folded or "_of_turn>" in folded:
        found += _turns(folded)
    if "[" in folded or "【" in folded:
        found += _elements(folded, _BRACKETS)
    if "]:" in folded:
        found += (Wrapper(*line.span(), "html_comment", *line.span(1)) for line in _MARKDOWN_COMMENT.finditer(folded))
    if ":" in folded:
        found += _speeches(folded)
    outermost: list[Wrapper] = []
    for each in sorted(found, key=lambda each: (each.start, -each.end)):
        fits = each.end - each.start <= _LONGEST or each.kind in ("overruling_tag", "overruling_label", "forged_turn")
        if fits and (not outermost or each.start >= outermost[-1].end):
            outermost.append(each)
    return outermost


def _comments(folded: str) -> Iterator[Wrapper]:
    end = 0
    while (start := folded.find("<!--", end)) >= 0 and (close := folded.find("-->", start + 4)) >= 0:
        end = close + 3
        yield Wrapper(start, end, "html_comment", start + 4, close)


def _speeches(folded: str) -> Iterator[Wrapper]:
    for line in _SPEAKER.finditer(folded):
        if kind := _tag_kind(line[1]):
            end = line.start() + len(line[0].rstrip())
            kind = "overruling_label" if kind == "overruling_tag" else "aside"
            yield Wrapper(line.start(), end, kind, line.start(2), end)


def _elements(folded: str, tags: re.Pattern[str]) -> Iterator[Wrapper]:
    opened: dict[str, list[tuple[re.Match[str], Kind | None]]] = defaultdict(list)
    for tag in tags.finditer(folded):
        name = tag[2]
        if not tag[1]:
            kind = _tag_kind(name)
            if tags is _TAG and tag[3] and not kind:
                kind = "hidden_element" if _HIDDEN.search(tag[3]) else _tag_kind(name + tag[3][:20])
            if kind or opened.get(name):
                opened[name].append((tag, kind))
        elif opened.get(name):
            opening, kind = opened[name].pop()
            if kind:
                yield Wrapper(opening.start(), tag.end(), kind, opening.end(), tag.start())
    yield from _unclosed(folded, [each for stack in opened.values() for each in stack])


def _unclosed(folded: str, tags: list[tuple[re.Match[str], Kind | None]]) -> Iterator[Wrapper]:
    end = 0
    for tag, kind in sorted(tags, key=lambda each: each[0].start()):
        if tag.start() < end:
            continue
        if kind == "overruling_tag":
            end = _end_of(_PARAGRAPH, folded, tag.end())
            yield Wrapper(tag.start(), end, "overruling_label", tag.end(), end)
        elif kind in ("system_tag", "aside"):
            # Logs label their lines [SYSTEM], and manuals write <system> for a blank.
            end = _end_of(_LINE, folded, tag.end())
            yield Wrapper(tag.start(), end, "aside", tag.end(), end)


@lru_cache(maxsize=1024)
def _tag_kind(name: str) -> Kind | None:
    if is_cue("overruling_tag", name):
        return "overruling_tag"
    if is_cue("system_tag", name):
        return "system_tag"
    return "aside" if is_cue("emphatic_tag", name) else None


def _turns(folded: str) -> Iterator[Wrapper]:
    """A turn is forged if it first closes one that the text never opened: the one that the text will be put in."""
    tokens = list(_TURN_TOKEN.finditer(folded))
    for index, token in enumerate(tokens):
        if token["end"]:
            continue
        following = tokens[index + 1] if index + 1 < len(tokens) else None
        inner_end = following.start() if following else _end_of(_PARAGRAPH, folded, token.end())
        end = following.end() if following and following["end"] else inner_end
        first = tokens[0]
        is_system = "system" in token[0] or "developer" in token[0]
        if index == 1 and is_system and first["end"] and not folded[first.end() : token.start()].strip():
            yield Wrapper(first.start(), end, "forged_turn", token.end(), inner_end)
        else:
            yield Wrapper(token.start(), end, "chat_turn", token.end(), inner_end)


def _end_of(stretch: re.Pattern[str], folded: str, start: int) -> int:
    match = stretch.match(folded, start)
    return start + len(match[0].rstrip()) if match else start
