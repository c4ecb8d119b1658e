"""Calls and signatures in Python and JavaScript style, and names that are clearly code."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from youju.text.lexicon import word_list
from youju.text.names import Name
from youju.text.phrases import phrases
from youju.text.plain import plain
from youju.text.sentences import Span
from youju.text.terms import has_han

MAX_CALL_LENGTH = 4000
MAX_NESTING = 20

_IDENTIFIER = r"[A-Za-z_$][A-Za-z0-9_$]{0,99}"
_STRING = r"""(?:(?<![A-Za-z0-9])[rbfu]{0,2})(?:"(?:\\.|[^"\\\n]){0,1000}"|'(?:\\.|[^'\\\n]){0,1000}')"""
_OPENING = re.compile(rf"(?<![A-Za-z0-9_$])({_IDENTIFIER}(?:\??\.{_IDENTIFIER}){{0,10}})(?:<[^()\n]{{1,80}}>)?\(")
_TOKEN = re.compile(
    rf"(?s:\"\"\".{{0,2000}}?\"\"\")|{_STRING}|`[^`\n]{{0,300}}`|(?P<comment>(?<=\s)(?:#|//) [^\n]*(?=\n))"
    r"|(?<=\w)<[\w ,.|\[\]<]{1,80}>+|(?P<mark>[()\[\]{},，])"
)
_LEADING_COMMENTS = re.compile(r"(?:\s|(?:#|//) [^\n]*\n)*")
_KEYWORD = re.compile(rf"({_IDENTIFIER})\s*(?:=(?![=>])|\??:)\s*")
_KEY = re.compile(rf"""['"]?({_IDENTIFIER}(?:-[A-Za-z0-9]+)*)['"]?\s*(?:\??:\s*|(?=\()|$)""")
_DEFAULT = re.compile(r"(?<![=!<>])=(?![=>])\s*")
_TICKS = re.compile(r"(?s:```[^\n`]{0,30}\n(.{0,20000}?)```)|`([^`\n]{1,300})`")
_ACRONYM_OR_NAME = re.compile(r"[A-Z][A-Za-z]*")
_CHAIN = re.compile(r"\.[a-z]")
_PROSE = re.compile(r"[A-Za-z]+ [A-Za-z]+")
_NOT_A_NAME = re.compile(
    rf"{_STRING}|[a-z]{{2,10}}://[!-~]+|<[a-z_-]{{1,40}}>|(?<![\w.-])[\w.+-]{{1,64}}@[\w.-]+|(?<![\w.~/-])[\w.~-]{{0,80}}/[\w./-]+",
    re.ASCII,
)
_WORD = re.compile(r"(?<![\w$.-])(?:--?|[.@:$])?[A-Za-z_][\w$]*(?:[.-][\w$]+)*", re.ASCII)
_CODE_LOOK = re.compile(
    r"^--[a-z]|[A-Za-z0-9]_+[A-Za-z0-9]|^__\w+__$|^[a-z]{2,}[A-Z]|^\w{2,}(?:\.[a-z_]\w+)+$|^[a-z]{2,}\.[A-Z]"
)


@dataclass(frozen=True)
class Argument:
    start: int
    end: int
    keyword: str | None
    value: str
    """Its source text. In a signature, the default, which is empty if there is none."""


@dataclass(frozen=True)
class Call:
    start: int
    end: int
    name: str
    arguments: tuple[Argument, ...]


def find_calls(text: str) -> list[Call]:
    """Every call and signature, outer ones before those nested in them."""
    source = plain(text)
    in_code = _code_mask(source)
    closings: dict[int, list[Span] | None] = {}
    strings_end = 0
    calls = []
    for match in _OPENING.finditer(source):
        opening = match.end() - 1
        if opening not in closings:
            if opening < strings_end:
                continue  # inside a string or a comment of the call around it
            strings_end = _scan(source, opening, closings)
        pieces = closings[opening]
        if pieces is None or match[1] in word_list("calls", "keywords"):
            continue
        definer = phrases("calls", "definers").before(source, match.start())
        is_signature = definer is not None and source[definer.start : definer.end] in ("def", "function")
        end = pieces[-1][1] + 1
        chained = source[match.start() - 1 : match.start()] in ("(", "=") or bool(_CHAIN.match(source, end))
        if in_code[opening] or _reads_as_code(match[1], text[opening:end], defined=bool(definer), chained=chained):
            arguments = tuple(_arguments(text, source, pieces, closings, is_signature))
            calls.append(Call(match.start(), end, match[1].replace("?.", "."), arguments))
    return calls


def find_code_names(text: str) -> list[Name]:
    """Identifiers, dotted paths, flags and environment variables, in order."""
    source = plain(text)
    in_code = _code_mask(source)
    # In prose, quotation marks are as likely to mention a name as to make a string.
    source = _NOT_A_NAME.sub(
        lambda match: " " * len(match[0]) if in_code[match.start()] or match[0][-1] not in "'\"" else match[0], source
    )
    blanked = {place for call in find_calls(text) for place in _string_places(source, call)}
    return [
        Name(*match.span(), text[match.start() : match.end()])
        for match in _WORD.finditer(source)
        if match.start() not in blanked and _is_code_name(match, bool(in_code[match.start()]))
    ]


def _string_places(source: str, call: Call) -> Iterator[int]:
    for string in re.compile(_STRING).finditer(source, call.start, call.end):
        yield from range(*string.span())


def _is_code_name(match: re.Match[str], in_code: bool) -> bool:
    word, source = match[0].lower(), match.string
    is_called = source.startswith("(", match.end())
    is_file = word.rpartition(".")[2] in word_list("calls", "file_endings") and "." in word[1:] and not is_called
    if is_file or word.startswith(tuple(word_list("calls", "placeholder_starts"))):
        return False
    if not in_code:
        return word not in word_list("calls", "ordinary_words") and _CODE_LOOK.search(match[0]) is not None
    is_alone = source[match.start() - 1] == "`" == source[match.end() : match.end() + 1]
    has_marks = re.search(r"[-._$@]|[a-z][A-Z]", match[0]) is not None
    return (is_alone or is_called or has_marks) and not re.fullmatch(r"v[\d.x]+|true|false|none|null", word)


def _code_mask(source: str) -> bytearray:
    mask = bytearray(len(source))
    for match in _TICKS.finditer(source):
        start, end = match.span(1 if match[1] is not None else 2)
        mask[start:end] = b"\1" * (end - start)
    return mask


def _scan(source: str, opening: int, closings: dict[int, list[Span] | None]) -> int:
    """Record the comma-separated pieces of this bracket and of those inside it, and return where it closes.

    A bracket that never closes is recorded as None, so that no stretch of text is scanned again and again.
    """
    stack: list[list[int]] = []  # for each open bracket, its place and those of its commas
    for token in _TOKEN.finditer(source, opening, opening + MAX_CALL_LENGTH):
        mark = token["mark"]
        if mark in ("(", "[", "{"):
            closings[token.start()] = None
            stack.append([token.start()])
            if len(stack) > MAX_NESTING:
                break
        elif mark:
            stack[-1].append(token.start())
            if mark not in ",，":
                places = stack.pop()
                closings[places[0]] = [(start + 1, end) for start, end in itertools.pairwise(places)]
                if not stack:
                    return token.end()
    return opening


def _reads_as_code(name: str, brackets: str, *, defined: bool, chained: bool) -> bool:
    """Whether a word and its brackets, outside backticks, are a call rather than an aside."""
    inside = brackets[1:-1].strip()
    if inside in word_list("calls", "word_endings"):
        return False
    if not inside or re.match(rf"{_IDENTIFIER} ?=|{_STRING}\s*(?:,|$)", inside):
        return True
    bare = re.sub(_STRING, "", inside)
    has_syntax = re.search(r"[={]|\w\(", bare) is not None
    if not has_syntax and (has_han(bare) or brackets[0] != "("):
        return False
    if defined or has_syntax:
        return True
    is_aside = name.isalpha() and name.islower() and inside.isalpha() and not chained  # cache(optional)
    return not (is_aside or _PROSE.search(bare) or _ACRONYM_OR_NAME.fullmatch(name))


def _arguments(
    text: str, source: str, pieces: list[Span], closings: dict[int, list[Span] | None], is_signature: bool
) -> Iterator[Argument]:
    for start, end in _trimmed(source, pieces):
        if source[start] == "{" and (entries := closings.get(start)) and entries[-1][1] + 1 == end:
            yield from _entries(text, source, entries)
        elif keyword := _KEYWORD.match(source, start, end):
            value = keyword.end()
            is_typed = keyword[0].rstrip()[-1] == ":"
            if is_typed and (default := _DEFAULT.search(source, value, end)):
                value = default.end()
            elif is_typed and (is_signature or source[value:end][:1].isalpha()):
                value = end
            yield Argument(start, end, keyword[1], text[value:end])
        elif is_signature and re.fullmatch(rf"{_IDENTIFIER}\??", source[start:end]):
            yield Argument(start, end, source[start:end].rstrip("?"), "")
        elif source[start:end] not in ("*", "/"):
            yield Argument(start, end, None, text[start:end])


def _entries(text: str, source: str, pieces: list[Span]) -> Iterator[Argument]:
    """The keys of an options object, as keyword arguments."""
    for start, end in _trimmed(source, pieces):
        if key := _KEY.match(source, start, end):
            yield Argument(start, end, key[1], text[key.end() : end] or key[1])
        else:
            yield Argument(start, end, None, text[start:end])


def _trimmed(source: str, pieces: list[Span]) -> Iterator[Span]:
    """The pieces that hold something, without the space and comments around it."""
    for start, end in pieces:
        lead = _LEADING_COMMENTS.match(source, start, end)
        start = lead.end() if lead else start
        for token in reversed(list(_TOKEN.finditer(source, start, end))):
            if not token["comment"] or source[token.end() : end].strip():
                break
            end = token.start()
        if length := len(source[start:end].rstrip()):
            yield start, start + length
