"""Markdown's inline marks. The parser's own inline pass is not used: it keeps no offsets, which quotes need."""

import re
from collections.abc import Collection, Iterable, Iterator
from html import unescape

from markdown_it.common.html_blocks import block_names

from youju.sources.readers.prose import Paragraph
from youju.sources.readers.wrapping import line_ends

_MARK = re.compile(
    r"""(?=[`\\<\[\]!*_~&{h])(?:
      (?P<code>(?<!`)(?P<ticks>`{1,4})(?!`)[\s\S]{1,400}?(?<!`)(?P=ticks)(?!`))
    | (?P<url>https?://[^\s<>()\[\]*`\u2e80-\uffff]+)
    | \\(?P<escaped>[!-/:-@\[-`{-~]|(?=\n))
    | (?P<hidden><!--[\s\S]*?(?:-->|\Z)|<(?P<unseen>script|style)\b[^<>]*>[^`]*?(?:</(?P=unseen)>|(?=`)|\Z)
        |\{:?\ ?[\#.][\w-][^{}\n]{0,100}\}|\{/\*[^{}]*\*/\}|\[\^[\w-]{1,30}\]:?|\[![A-Z]{3,9}\]|~~[^~\n]{1,300}~~)
    | <(?P<autolink>[a-z]{2,10}:[^\s<>]+|[\w.+-]{1,64}@[\w.-]+)>
    | (?P<tag></?(?P<name>[A-Za-z][\w.-]{0,40})(?P<attributes>\s(?:[^<>"]|"[^"]{0,2000}"){0,600}+)?/?>)
    | (?P<open>!?\[)
    | (?P<close>\](?P<target>\((?:[^()]|\([^()]{0,200}\)){0,8000}+\)|\[[^\[\]]{0,100}\])?)
    | (?P<dunder>__[a-z]{2,20}__)
    | (?P<emphasis>\*+|_+)
    | (?P<entity>&\#?\w{2,10};))""",
    re.VERBOSE,
)
_SHOWN_ATTRIBUTE = re.compile(r"""\s(?:data-text|text|alt|label)=(["'])(.{1,200}?)\1""")
_BREAKING_TAGS = frozenset({*block_names, "br"})
_INLINE_TAGS = frozenset(
    "a abbr b big cite del em font i img ins kbd mark picture s samp small span strong sub sup u".split()  # noqa: SIM905
)
_CLOSING_TAG = re.compile(r"</([\w.-]+)>")

Edit = tuple[int, int, str, bool]
"""Start, end, what is read instead, and whether the mark opens something."""


def read_inline(
    source: str, line: int | None = None, references: Collection[str] = (), *, always_wraps: bool = True
) -> Paragraph:
    """Markdown text whose first line is `line`; `references` are the file's link labels, in capitals."""
    return apply_edits(source, _edits(source, references), line, always_wraps=always_wraps)


def apply_edits(source: str, edits: Iterable[Edit], line: int | None, *, always_wraps: bool = True) -> Paragraph:
    """Marked-up text as a paragraph that reads with the edits made, and quotes without."""
    paragraph = Paragraph()
    lines = source.split("\n")
    ends = line_ends([text.strip(" \t*_") for text in lines], always_wraps=always_wraps)
    first, crossed, position = line or 0, 0, 0
    for start, end, text, opens in (*sorted(edits), (len(source), len(source), "", False)):
        if start > position:
            for index, words in enumerate(source[position:start].split("\n")):
                if index:
                    is_break = lines[crossed].endswith("\\")
                    indent = len(words) - len(words := words.lstrip())
                    paragraph.add("\n" if is_break else ends[crossed], line and first + crossed, "\n" + " " * indent)
                    crossed += 1
                if words:
                    paragraph.add(words, line and first + crossed)
        mark = source[start:end]
        paragraph.add(text, line and first + crossed, "" if _is_unseen(mark) else mark, opens=opens)
        crossed += mark.count("\n")
        position = end
    return paragraph


def _is_unseen(mark: str) -> bool:
    return mark.startswith(("<!--", "<script", "<style"))


def _edits(source: str, references: Collection[str]) -> Iterator[Edit]:
    brackets: list[re.Match[str]] = []
    emphases: dict[str, re.Match[str]] = {}
    closed_tags = set(_CLOSING_TAG.findall(source))
    for mark in _MARK.finditer(source):
        kind = mark.lastgroup
        opener = None
        if kind == "open":
            brackets.append(mark)
        elif kind == "close" and brackets:
            bracket = brackets.pop()
            opener = bracket if _is_link(bracket, mark, references) else None
        elif kind == "emphasis":
            opener = _pair_emphasis(mark, emphases)
        elif (text := _reading(mark, closed_tags)) is not None:
            yield mark.start(), mark.end(), text, kind == "tag" and not mark[0].startswith("</")
        if opener:
            yield opener.start(), opener.end(), "", True
            yield mark.start(), mark.end(), "", False


def _is_link(bracket: re.Match[str], close: re.Match[str], references: Collection[str]) -> bool:
    target = close["target"] or ""
    if target.startswith("("):
        return True
    label = target[1:-1] or close.string[bracket.end() : min(close.start(), bracket.end() + 200)]
    return " ".join(label.upper().split()) in references


def _pair_emphasis(mark: re.Match[str], waiting: dict[str, re.Match[str]]) -> re.Match[str] | None:
    """The mark that this one closes. Those inside a word or a sum (snake_case, 2*3, a * b) are no emphasis."""
    before = mark.string[mark.start() - 1 : mark.start()] or " "
    after = mark.string[mark.end() : mark.end() + 1] or " "
    is_double_star = mark[0].startswith("**")
    if mark[0] in waiting and not before.isspace() and (is_double_star or not _in_word(after)):
        return waiting.pop(mark[0])
    if not after.isspace() and not _in_word(before):
        waiting[mark[0]] = mark
    return None


def _in_word(character: str) -> bool:
    return character.isascii() and character.isalnum()


def _reading(mark: re.Match[str], closed_tags: set[str]) -> str | None:
    """What is read in place of a mark that needs no partner; None to leave it as it is."""
    match mark.lastgroup:
        case "escaped" | "autolink":
            return mark[mark.lastgroup]
        case "hidden":
            return ""
        case "entity":
            return unescape(mark[0])
        case "tag":
            return _tag_reading(mark, closed_tags)
    return None


def _tag_reading(tag: re.Match[str], closed_tags: set[str]) -> str | None:
    name, attributes = tag["name"], tag["attributes"] or ""
    if shown := _SHOWN_ATTRIBUTE.search(attributes):
        return f" {unescape(shown[2])} "
    if name in _BREAKING_TAGS:
        return "\n"
    if name == "code":
        return "`"
    if name == "sup" and tag.string[tag.start() - 1 : tag.start()].isdigit() and not tag[0].startswith("</"):
        return "^"
    is_markup = name in _INLINE_TAGS or name in closed_tags or "=" in attributes or tag[0].endswith("/>")
    # Anything else, such as List<String> or <your-token>, is the author's words.
    return "" if is_markup or tag[0] == tag.string.strip() else None
