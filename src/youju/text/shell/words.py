"""Reads one word as bash does: removes its quotes, and finds each place where it expands or runs something.

Tree-sitter leaves some substitutions as plain text (backticks in `${x:-…}` or in a here-document). Every one met
here must be a node of the tree, or the line is unreadable.
"""

import re
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING

from youju.text.shell.commands import Word, WordKind
from youju.text.shell.tokens import Token, unclear

if TYPE_CHECKING:
    from tree_sitter import Node

_EXPANSION_NODES = ("command_substitution", "process_substitution", "arithmetic_expansion", "expansion")
_PLAIN = re.compile(r"""[^ \t\n;&|<>()'"\\$`]+""")
_QUOTED_PLAIN = re.compile(r'[^"\\$`]+')
_SINGLE_QUOTED = re.compile(r"'([^']*+)'")
# `\'` is left out: a shell without ANSI-C quoting ends the string there.
_ANSI_C = re.compile(r"\$'((?:[^'\\]|\\[^'])*+)'")
_PARAMETER = r"(?:[A-Za-z_][A-Za-z0-9_]*+|[0-9]++|[@*#?$!-])"
_VARIABLE = re.compile(r"\$(?:[A-Za-z_][A-Za-z0-9_]*+|[0-9@*#?$!-])")
_BRACED = re.compile(
    rf"\$\{{(?!![^}}])#?{_PARAMETER}(?:\[(?:[@*]|[0-9]++)\])?(?:(?::[ -]*+[0-9]++){{0,2}}(?=\}})|:?[-+?]|[#%/^,])"
)
_OPERAND_PLAIN = re.compile(r"""(?:[^{}()'"\\$`\n]|\\[^\n])+""")
_CONSTANT_ARITHMETIC = re.compile(r"\$\(\(([0-9 +*/%()-]*)\)\)")
_BACKTICKS = re.compile(r"""`(?:[^`\\]|\\[^`\\$"\n])*+`""")
# Braces are expanded first, so their parts can join into a new expansion: `{$,}{x@P}`, or the backtick in `{Z..a}`.
_BUILDS_EXPANSION = re.compile(r"`|\$[,}(]|\{(?:[A-Z]\.\.[a-z]|[a-z]\.\.[A-Z])")
_MAX_BRACED_NESTING = 8


@dataclass(frozen=True)
class Substitution:
    """The commands inside `$( )`, backticks or `<( )`."""

    nodes: list["Node"]
    start: int
    end: int


class WordReader:
    def __init__(self, text: str, token: Token) -> None:
        self.substitutions: list[Substitution] = []
        self.evaluations: list[str] = []
        self._text, self._token = text, token
        self._position, self._end = token.start, token.end
        self._nodes: dict[int, Node] | None = None
        self._known: list[str] = []
        self._unquoted: list[str] = []
        """As long as `_known`, with quoted characters blanked."""
        self._first_unknown: int | None = None
        self._splits = False

    def word(self) -> Word:
        source = self._text[self._position : self._end]
        if source.startswith("#"):
            raise unclear(self._text, self._position)
        while self._position < self._end:
            self._unquoted_part()
        known, unquoted = "".join(self._known), "".join(self._unquoted)
        braces, pattern = _braces_start(unquoted), _pattern_start(unquoted)
        if braces is not None and _BUILDS_EXPANSION.search(source):
            raise unclear(self._text, self._token.start)
        starts: dict[WordKind, int | None] = {
            "fields": self._first_unknown if self._splits else None,
            "several": self._first_unknown if braces is None and pattern is not None else braces,
            "value": self._first_unknown,
            "pattern": pattern,
        }
        found = {kind: start for kind, start in starts.items() if start is not None}
        return Word(source, known[: min(found.values(), default=None)], next(iter(found), "literal"))

    def document(self) -> None:
        """Finds what runs in the body of a here-document."""
        while self._position < self._end:
            if not self._take('"'):
                self._quoted_part()

    def _unquoted_part(self) -> None:
        if plain := self._match(_PLAIN):
            self._known.append(plain[0])
            self._unquoted.append(plain[0])
        elif quoted := self._match(_SINGLE_QUOTED):
            self._add(quoted[1])
        elif ansi := self._match(_ANSI_C):
            known, escape, _ = ansi[1].partition("\\")
            self._add(known)
            if escape:
                self._unknown()
        elif self._take('$"'):
            self._unknown()
            self._double_quoted()
        elif self._take('"'):
            self._double_quoted()
        elif self._take("\\"):
            self._add(self._next().replace("\n", ""))
        elif self._at("<(", ">("):
            self._add("/dev/fd/")
            self._unknown()
            self._substitution(2)
        elif self._at("$'") or not self._at("$", "`"):
            raise unclear(self._text, self._token.start)
        else:
            self._expansion(quoted=False)

    def _double_quoted(self) -> None:
        while not self._take('"'):
            self._quoted_part()

    def _quoted_part(self) -> None:
        if plain := self._match(_QUOTED_PLAIN):
            self._add(plain[0])
        elif self._take("\\"):
            escaped = self._next()
            self._add(escaped.replace("\n", "") if escaped in '$`"\\\n' else f"\\{escaped}")
        else:
            self._expansion(quoted=True)

    def _expansion(self, *, quoted: bool, depth: int = 0) -> None:
        start = self._position
        # Shells disagree on which `$` of `$$(` the bracket belongs to.
        if self._at("$\\\n", "$$(", "$${", "$$[", "$$'") or not self._at("$", "`"):
            raise unclear(self._text, self._token.start)
        if self._at("$((", "$["):
            self._arithmetic()
        elif self._at("$(", "`"):
            self._substitution(1 if self._at("`") else 2)
        elif self._at("${"):
            self._braced(depth)
        elif not self._match(_VARIABLE):
            self._add(self._next())
            return
        self._unknown()
        source = self._text[start : self._position]
        self._splits |= not quoted or ("@" in source and not source.startswith(("$(", "`")))

    def _substitution(self, opening: int) -> None:
        start, node = self._position, self._node()
        # Bash ends backticks at the next one, even in quotes, and takes a level of backslashes off their content.
        backticks = opening == 2 or _BACKTICKS.fullmatch(self._text, start, node.end_byte)
        if not node.type.endswith("_substitution") or not backticks or node.children[-1].type not in (")", "`"):
            raise unclear(self._text, start)
        self.substitutions.append(Substitution(node.children[1:-1], start + opening, node.end_byte - 1))
        self._position = node.end_byte

    def _arithmetic(self) -> None:
        end = self._node().end_byte
        constant = _CONSTANT_ARITHMETIC.fullmatch(self._text, self._position, end)
        depths = [0, *accumulate((char == "(") - (char == ")") for char in (constant[1] if constant else ""))]
        if constant and min(depths) == depths[-1] == 0:
            self._position = end
        else:
            self._evaluation()

    def _braced(self, depth: int) -> None:
        if depth > _MAX_BRACED_NESTING or not self._match(_BRACED):
            self._evaluation()
            return
        while not self._take("}"):
            if not self._match(_OPERAND_PLAIN):
                if self._at("$'", '$"'):
                    raise unclear(self._text, self._position)
                self._expansion(quoted=True, depth=depth + 1)

    def _evaluation(self) -> None:
        end = self._node().end_byte
        self.evaluations.append(self._text[self._position : end])
        self._position = end

    def _node(self) -> "Node":
        """The tree's node for the expansion that starts here."""
        if self._nodes is None:
            self._nodes = {}
            pending = list(self._token.nodes)
            while pending:
                node = pending.pop()
                if node.type in _EXPANSION_NODES:
                    # The node may take in white space before its opening token.
                    self._nodes[node.children[0].end_byte - len(node.children[0].type)] = node
                if not node.type.endswith("_substitution"):
                    pending += node.children
        found = self._nodes.get(self._position)
        if found is None or found.end_byte > self._end:
            raise unclear(self._text, self._position)
        return found

    def _add(self, quoted: str) -> None:
        self._known.append(quoted)
        self._unquoted.append(" " * len(quoted))

    def _unknown(self) -> None:
        if self._first_unknown is None:
            self._first_unknown = sum(map(len, self._known))

    def _at(self, *openings: str) -> bool:
        return self._text.startswith(openings, self._position, self._end)

    def _take(self, opening: str) -> bool:
        found = self._at(opening)
        self._position += len(opening) * found
        return found

    def _next(self) -> str:
        if self._position >= self._end:
            raise unclear(self._text, self._token.start)
        self._position += 1
        return self._text[self._position - 1]

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self._text, self._position, self._end)
        if found:
            self._position = found.end()
        return found


def _braces_start(unquoted: str) -> int | None:
    start, end = unquoted.find("{"), unquoted.rfind("}")
    return start if 0 <= start < end and any(mark in unquoted[start:end] for mark in (",", "..")) else None


def _pattern_start(unquoted: str) -> int | None:
    found = re.search(r"^~|[*?\[]" if "]" in unquoted else r"^~|[*?]", unquoted)
    return found.start() if found else None
