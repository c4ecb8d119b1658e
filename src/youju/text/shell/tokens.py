"""Turns tree-sitter's tree into words and operators, and refuses it where bash would cut the text differently.

The tree's own grouping is not bash's: it hangs a redirection on a whole list, takes later arguments for its
targets, and joins lines that start with a backslash. So only its tokens are used, and every gap is accounted for.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Literal

from youju.text.shell.commands import UnreadableCommandError

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_CHUNK = 256
_SPARE_READS = 5000

_WORD_NODES = frozenset(
    {"string", "translated_string", "concatenation", "brace_expression", "simple_expansion", "expansion"}
    | {"command_substitution", "process_substitution", "arithmetic_expansion", "variable_assignment", "number"}
)
_OPERATOR = re.compile(r";;&|;;|;&|&&|\|\||\|&|&>>|&>|<<<|<<-|<<|<&|<>|>>|>&|>\||[<>(]\(|[;&|<>()]")
_GAP_PART = re.compile(r"(?P<blank>[ \t]+)|(?P<continuation>\\\n)|(?P<newline>\n)|(?P<escaped>\\[ \t])")
_DELIMITER = re.compile(r"""([\w.-]+)|\\([\w.-]+)|'([\w. -]+)'|"([\w. -]+)\"""")


@dataclass
class Token:
    kind: Literal["word", "operator", "comment", "evaluation", "document", "quoted document"]
    start: int
    end: int
    nodes: list["Node"] = field(default_factory=list)


@cache
def _bash() -> "Language":
    import tree_sitter
    import tree_sitter_bash

    return tree_sitter.Language(tree_sitter_bash.language())


def parse(text: str) -> "Node":
    from tree_sitter import Parser

    # To bash, all that is not ASCII is part of a word. A stand-in makes byte offsets equal character offsets.
    source = re.sub(r"[^\x00-\x7f]", "x", text).encode("ascii")
    reads_left = _SPARE_READS + len(source) // 2

    def read(offset: int, _point: object) -> bytes:
        """On some text the parser rereads without bound; counting its reads keeps the time linear."""
        nonlocal reads_left
        reads_left -= 1
        return source[offset : offset + _CHUNK] if reads_left >= 0 else b""

    root = Parser(_bash()).parse(read).root_node
    if reads_left < 0:
        raise UnreadableCommandError("it is too intricate to parse in reasonable time")
    if root.has_error:
        raise UnreadableCommandError("it is not complete bash, or uses syntax that the parser lacks")
    return root


def unclear(text: str, position: int) -> UnreadableCommandError:
    return UnreadableCommandError(f"shells may read {text[position : position + 30]!r} in more than one way")


def tokens(text: str, nodes: list["Node"], start: int, end: int) -> list[Token]:
    """The tokens of `nodes`, which must account for all of text[start:end]. A new line is an operator."""
    found: list[Token] = []
    position = start
    for token in _leaves(text, nodes):
        if not position <= token.start <= token.end <= end:
            raise unclear(text, position)
        for part in (*_gap(text, position, token.start), token):
            _append(text, found, part)
        position = token.end
    for part in _gap(text, position, end):
        _append(text, found, part)
    return [token for token in found if token.kind != "comment"]


def _append(text: str, found: list[Token], token: Token) -> None:
    last = found[-1] if found else None
    if last and "document" not in token.kind and text[token.start] != "\n":
        between = text[last.end : token.start]
        if last.kind == "comment":
            raise unclear(text, last.start)
        if between and not between.replace("\\\n", ""):
            # Bash joins what stands on both sides of a continuation.
            if last.kind != "operator" or (token.kind == "operator" and text[last.start] != "\n"):
                raise unclear(text, last.start)
        elif not between and last.kind != "operator" and token.kind != "operator":
            if (last.kind, token.kind) != ("word", "word"):
                raise unclear(text, last.start)
            last.end = token.end
            last.nodes += token.nodes
            return
    found.append(token)


def _gap(text: str, position: int, end: int) -> Iterator[Token]:
    while position < end:
        part = _GAP_PART.match(text, position, end)
        if not part:
            raise unclear(text, position)
        if part.lastgroup in ("newline", "escaped"):
            yield Token("operator" if part.lastgroup == "newline" else "word", position, part.end())
        position = part.end()


def _leaves(text: str, nodes: list["Node"]) -> Iterator[Token]:
    pending: list[Node | Token] = list(reversed(nodes))
    while pending:
        node = pending.pop()
        if isinstance(node, Token):
            yield node
        elif _is_evaluation(node):
            yield Token("evaluation", node.start_byte, node.end_byte)
        elif node.type == "heredoc_redirect":
            head = [child for child in node.children if child.type not in ("heredoc_body", "heredoc_end")]
            pending += [_document(text, node, head), *reversed(head)]
        elif node.child_count and node.type not in _WORD_NODES:
            pending += reversed(node.children)
        else:
            yield from _leaf(text, node)


def _is_evaluation(node: "Node") -> bool:
    if node.type in ("compound_statement", "test_command"):
        return node.children[0].type == "(("
    if node.type == "variable_assignment":
        return any(child.type in ("array", "subscript") for child in node.children)
    return node.type == "c_style_for_statement"


def _leaf(text: str, node: "Node") -> Iterator[Token]:
    end = node.end_byte
    start = end - len(text[node.start_byte : end].lstrip(" \t\n"))
    if start == end:
        return
    if node.type == "comment":
        yield Token("comment", start, end)
    elif not node.is_named and (operator := _OPERATOR.match(text, start)):
        if text[start:end] not in (operator[0], f"{operator[0]}-"):
            raise unclear(text, start)
        yield Token("operator", start, operator.end())
        if operator.end() < end:
            yield Token("word", operator.end(), end)
    else:
        yield Token("word", start, end, [node])


def _document(text: str, node: "Node", head: list["Node"]) -> Token:
    """A here-document's lines with the closing one, which must be where bash would find it."""
    opening = next(child for child in head if child.type == "heredoc_start")
    delimiter = _DELIMITER.fullmatch(text[opening.start_byte : opening.end_byte].lstrip(" \t"))
    start = text.find("\n", opening.start_byte) + 1
    if not delimiter or start <= head[-1].end_byte or text[opening.end_byte] not in " \t\n":
        raise unclear(text, node.start_byte)
    name, quoted = delimiter[delimiter.lastindex or 0], delimiter[1] is None
    indent = "\t" if any(child.type == "<<-" for child in head) else ""
    *lines, closing = (line.lstrip(indent) for line in text[start : node.end_byte].split("\n"))
    # Bash also ends it at `EOF)` inside `$( )`, and at an indented `EOF` inside an outer `<<-`.
    ends_early = any(line.lstrip("\t") == name or (line.startswith(name) and ")" in line) for line in lines)
    joins_lines = text[start - 2] == "\\" or (not quoted and any(line.endswith("\\") for line in lines))
    if closing != name or text[node.end_byte : node.end_byte + 1] not in "\n" or ends_early or joins_lines:
        raise unclear(text, node.start_byte)
    body = [child for child in node.children if child.type == "heredoc_body"]
    return Token("quoted document" if quoted else "document", start, node.end_byte, body)
