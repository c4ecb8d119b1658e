"""Groups the tokens of a command line into simple commands."""

import re
from collections import deque

from youju.text.shell.commands import Assignment, Command, Enclosure, Redirection, UnreadableCommandError, Word
from youju.text.shell.tokens import Token, parse, tokens, unclear
from youju.text.shell.words import WordReader

MAX_LENGTH = 100_000
MAX_NESTING = 32

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_ASSIGNMENT = re.compile(r"([A-Za-z_][A-Za-z0-9_]*+)(\+?)=")
_DESCRIPTOR = re.compile(r"[0-9]+")
_OPENERS = ("{", "if", "while", "until", "for", "select", "case")
_CLOSERS = ("}", "fi", "done", "esac")
_DIVIDERS = ("then", "elif", "else", "do")
_CASE_ENDS = (";;", ";&", ";;&")


def read_commands(text: str) -> list[Command]:
    """Every simple command, in written order, except that a substitution comes before the command that holds it.

    Raises:
        UnreadableCommandError: with the cause, worded to follow "The command cannot be read: ".
    """
    if len(text) > MAX_LENGTH:
        raise UnreadableCommandError(f"it is longer than {MAX_LENGTH:,} characters")
    if control := _CONTROL.search(text):
        raise UnreadableCommandError(f"it holds the control character {control[0]!r}")
    return _Reader(text, tokens(text, parse(text).children, 0, len(text)), ()).read()


class _Reader:
    """Reads the top level or one substitution."""

    def __init__(self, text: str, found: list[Token], within: tuple[Enclosure, ...]) -> None:
        self._text, self._tokens = text, deque(found)
        self._within, self._floor = within, len(within)
        self._commands: list[Command] = []
        self._last: Command | None = None
        """The command that the next joiner belongs to."""
        self._negated = False

    def read(self) -> list[Command]:
        while self._tokens:
            if len(self._within) > MAX_NESTING:
                raise UnreadableCommandError(f"it is nested more than {MAX_NESTING} deep")
            self._step()
        if len(self._within) != self._floor:
            raise UnreadableCommandError("a block is not closed")
        return self._commands

    def _step(self) -> None:
        token, source = self._tokens[0], self._peek()
        if "document" in token.kind:
            self._document()
        elif token.kind == "evaluation":
            self._tokens.popleft()
            self._add(self._evaluation(source))
        elif source in (*_OPENERS, "("):
            self._open()
        elif source in (*_CLOSERS, ")"):
            self._close()
        elif self._text.startswith("!(", token.start):  # With extglob on, a pattern for the program's name.
            raise unclear(self._text, token.start)
        elif source in (*_DIVIDERS, "!"):
            self._negated = self._source(self._tokens.popleft()) == "!"
        elif token.kind == "operator" and not _redirects(source):
            self._join()
        else:
            self._add(self._test() if source == "[[" else self._simple())

    def _add(self, command: Command) -> None:
        command.negated, self._negated = self._negated, False
        self._commands.append(command)
        self._last = command

    def _join(self) -> None:
        joiner = self._source(self._tokens.popleft())
        if self._last:
            self._last.joiner = self._last.joiner or (";" if joiner in ("\n", *_CASE_ENDS) else joiner)
        if joiner in _CASE_ENDS:
            self._patterns()

    def _open(self) -> None:
        opener = self._source(self._tokens.popleft())
        self._within += ("subshell" if opener == "(" else "block",)
        if opener in ("for", "select"):
            name = self._word().source
            if self._peek() == "in":
                while self._at_word():
                    self._word()
            self._add(Command(assignments=[Assignment(name, None)], within=self._within))
        elif opener == "case":
            self._word()
            self._skip_lines()
            self._expect("in")
            self._patterns()

    def _close(self) -> None:
        token = self._tokens.popleft()
        if len(self._within) == self._floor or (self._within[-1] == "subshell") != (self._source(token) == ")"):
            raise unclear(self._text, token.start)
        self._within = self._within[:-1]
        if self._last is None:
            self._add(Command(within=self._within))
        if last := self._last:
            last.joiner = None
            while self._redirection(last):
                pass

    def _patterns(self) -> None:
        """The `a | b)` of a case."""
        self._skip_lines()
        if self._peek() == "esac":
            return
        if self._peek() == "(":
            self._tokens.popleft()
        self._word()
        while self._peek() == "|":
            self._tokens.popleft()
            self._word()
        self._expect(")")

    def _test(self) -> Command:
        command = Command(within=self._within)
        while self._peek() != "]]":
            if self._peek() in ("&&", "||", "(", ")", "<", ">"):
                operator = self._source(self._tokens.popleft())
                command.words.append(Word(operator, operator))
            else:
                command.words.append(self._word())
        command.words.append(self._word())
        return command

    def _simple(self) -> Command:
        command = Command(within=self._within)
        while True:
            if self._redirection(command):
                continue
            if not self._at_word():
                break
            # To a POSIX shell, `&>` ends the command, and a later word starts another.
            if command.redirections and command.redirections[-1].operator.startswith("&"):
                raise unclear(self._text, self._tokens[0].start)
            word = self._word()
            if not command.words and (assigned := _ASSIGNMENT.match(word.source)):
                value = word.text[assigned.end() :] if word.text and not assigned[2] else None
                command.assignments.append(Assignment(assigned[1], value))
            else:
                command.words.append(word)
            if len(command.words) == 2 and command.words[0].source == "function":
                command.kind = "function"
                break
        if self._peek() == "(":
            self._expect("(")
            self._expect(")")
            command.kind = "function"
        return command

    def _redirection(self, command: Command) -> bool:
        """Takes a redirection if one comes next."""
        descriptor = ""
        if self._at_word() and len(self._tokens) > 1:
            word, following = self._tokens[0], self._tokens[1]
            if word.end == following.start and following.kind == "operator" and self._text[word.end] in "<>":
                if self._peek().startswith("{"):  # `{name}>file` assigns to a variable.
                    raise unclear(self._text, word.start)
                if _DESCRIPTOR.fullmatch(self._peek()):
                    descriptor = self._source(self._tokens.popleft())
        if not (self._tokens and self._tokens[0].kind == "operator" and _redirects(self._peek())):
            return False
        operator = self._tokens.popleft()
        # Bash takes the `-` of `>&-word` for a word of its own.
        closes = self._source(operator).endswith("&") and self._peek().startswith("-") and self._peek() != "-"
        opens_document = self._source(operator) in ("<<", "<<-")
        if closes or (opens_document and not self._at_delimiter()):
            raise unclear(self._text, operator.start)
        command.redirections.append(Redirection(self._source(operator), self._word(), descriptor))
        return True

    def _at_delimiter(self) -> bool:
        return self._at_word() and [node.type for node in self._tokens[0].nodes] == ["heredoc_start"]

    def _word(self) -> Word:
        if not self._at_word():
            raise self._unexpected()
        reader = WordReader(self._text, self._tokens.popleft())
        word = reader.word()
        self._read_inside(reader)
        return word

    def _document(self) -> None:
        token = self._tokens.popleft()
        if token.kind == "document":
            reader = WordReader(self._text, token)
            reader.document()
            self._read_inside(reader)

    def _read_inside(self, reader: WordReader) -> None:
        for inner in reader.substitutions:
            found = tokens(self._text, inner.nodes, inner.start, inner.end)
            self._commands += _Reader(self._text, found, (*self._within, "substitution")).read()
        self._commands += map(self._evaluation, reader.evaluations)

    def _evaluation(self, source: str) -> Command:
        return Command([Word(source, "", "value")], within=self._within, kind="evaluation")

    def _skip_lines(self) -> None:
        while self._peek() == "\n":
            self._tokens.popleft()

    def _expect(self, source: str) -> None:
        if self._peek() != source:
            raise self._unexpected()
        self._tokens.popleft()

    def _unexpected(self) -> UnreadableCommandError:
        return unclear(self._text, self._tokens[0].start) if self._tokens else UnreadableCommandError("it ends early")

    def _at_word(self) -> bool:
        return bool(self._tokens) and self._tokens[0].kind == "word"

    def _peek(self) -> str:
        return self._source(self._tokens[0]) if self._tokens else ""

    def _source(self, token: Token) -> str:
        source = self._text[token.start : token.end]
        # A continuation inside `fi` or `x=1` would hide from this reader what the word is.
        return source.replace("\\\n", "") if token.kind == "word" else source


def _redirects(operator: str) -> bool:
    return "<" in operator or ">" in operator
