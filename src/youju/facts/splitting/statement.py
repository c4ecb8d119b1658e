"""From a whole answer to its sentences and their parts."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field

from youju.facts.splitting.clauses import has_predicate, split_clauses, with_pronoun_resolved
from youju.facts.splitting.code import calls
from youju.facts.splitting.excerpt import Excerpt, join_words, outline, sealed_spans
from youju.facts.splitting.markdown import Block, Kind, cells, read_blocks
from youju.facts.splitting.parts import Clause, Part, Sentence
from youju.facts.splitting.patterns import pattern
from youju.facts.splitting.small_talk import claim_in
from youju.text.sentences import sentence_spans
from youju.text.terms import has_han

# Lead-ins and column names are copied into every item and row.
_LONGEST_CARRIED = 300
_STOPS = " .。!！;；"
_VALUE = re.compile(r"[:：=]\s*\S|https?://")


def split_statement(statement: str) -> list[Sentence]:
    """The claims of a statement, in order. It may be a whole answer in Markdown. Small talk gives an empty list."""
    blocks = list(read_blocks(statement))
    reader = _Reader(statement)
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        reader.read(block, following)
    return reader.sentences


@dataclass
class _Reader:
    statement: str
    sentences: list[Sentence] = field(default_factory=list)
    lead_ins: list[tuple[int, str]] = field(default_factory=list)
    """The open lists, outermost first: the indent that their items exceed, and the words that go before each."""
    previous: str = ""
    """The sentence that a leading pronoun would refer to."""
    heading: str = ""
    """The heading right above a list: it says what items such as "3 seats" are about."""

    def read(self, block: Block, following: Block | None) -> None:
        depth = block.indent if block.kind is Kind.ITEM or block.indent else -1
        while self.lead_ins and self.lead_ins[-1][0] >= depth:
            self.lead_ins.pop()
        if block.kind is not Kind.ITEM:
            self.heading = ""
        if block.kind is not Kind.PARAGRAPH:
            self.previous = ""
        if block.kind is Kind.CODE:
            self._read_code(block)
        elif block.kind is Kind.ROW:
            self._read_row(block)
        else:
            has_items = following is not None and following.kind is Kind.ITEM and following.indent > depth
            self._read_prose(block, depth if has_items else None, is_last=following is None)

    def _read_code(self, block: Block) -> None:
        if lines := [line for line in block.lines if line.text]:
            start, end = lines[0].span[0], lines[-1].span[1]
            for call in calls(Excerpt(self.statement[start:end], range(start, end))):
                self.sentences.append(Sentence(call.text, *call.span, (Part(call.text, *call.span),), is_code=True))

    def _read_row(self, block: Block) -> None:
        row = block.lines[0]
        names = (name[:_LONGEST_CARRIED] for name in block.header)
        named = [(next(names, ""), cell) for cell in cells(row)]
        if text := "; ".join(f"{name}: {cell}" if name else cell for name, cell in named if cell):
            self.sentences.append(Sentence(text, *row.span, (Part(text, *row.span),)))

    def _read_prose(self, block: Block, list_depth: int | None, is_last: bool) -> None:
        """`list_depth` is set if a list follows that this block may lead into."""
        prose = block.prose()
        lead_in = self.lead_ins[-1][1] if self.lead_ins else ""
        for sentence in _sentences(prose):
            # "No" and "OK" are answers, not small talk, under a lead-in.
            is_value = bool(lead_in) and len(sentence.text) == len(prose.text) < 12 and sentence.text[-1].isalnum()
            claim = sentence if is_value else claim_in(sentence)
            if claim is None:
                continue
            is_closing = sentence.span[1] == prose.span[1]
            has_colon = is_closing and claim.text[-1] in ":："
            is_parent = block.kind is Kind.ITEM and is_closing and claim.text[-1] not in _STOPS
            if list_depth is not None and (has_colon or is_parent) and len(lead_in + claim.text) <= _LONGEST_CARRIED:
                self.lead_ins.append((list_depth, join_words(lead_in, self._as_lead_in(claim.text))))
            elif not (has_colon or block.kind is Kind.HEADING) or _asserts(claim.text, is_last and has_colon):
                needs_heading = self.heading and not lead_in and not has_predicate(claim.text)
                self._add(claim, self.heading if needs_heading else lead_in)
            elif block.kind is Kind.HEADING:
                self.heading = self._as_lead_in(claim.text)

    def _as_lead_in(self, words: str) -> str:
        words = with_pronoun_resolved(_without_presenter(words), self.previous)
        if not words or pattern("clauses", "open_lead_ins").search(outline(words)[-20:]):
            return words
        return words + ("：" if has_han(words) else ":")

    def _add(self, claim: Excerpt, lead_in: str) -> None:
        resolved = with_pronoun_resolved(claim.text, self.previous)
        self.previous = resolved
        # The words that replace a pronoun all stand where it stood.
        growth = len(resolved) - len(claim.text)
        offsets = [claim.offsets[0]] * max(1, growth + 1) + list(claim.offsets[max(1, 1 - growth) :])
        claim = Excerpt(resolved, offsets)
        text = join_words(lead_in, resolved)
        clauses = split_clauses(resolved)
        parts = [_part(claim, clause, lead_in) for clause in clauses] if len(clauses) > 1 else [Part(text, *claim.span)]
        self.sentences.append(Sentence(text, *claim.span, tuple(parts)))


def _part(sentence: Excerpt, clause: Clause, lead_in: str) -> Part:
    own = sentence[clause.start : clause.end]
    own = own[: len(own.text.rstrip(_STOPS))]
    text = clause.text or join_words(clause.carried, own.text[clause.skipped :].lstrip())
    return Part(join_words(lead_in, text), *own.span)


def _sentences(prose: Excerpt) -> Iterator[Excerpt]:
    """The sentences of a block. A stop inside a quotation or brackets ends none."""
    sealed = sealed_spans(prose.text)
    start = None
    for begin, end in sentence_spans(prose.text):
        start = begin if start is None else start
        index = bisect_left(sealed, (end, 0))
        if not index or sealed[index - 1][1] <= end:
            yield prose[start:end]
            start = None


def _without_presenter(lead_in: str) -> str:
    """What a lead-in says besides announcing a list: nothing, for "Here are the details:"."""
    words = lead_in.rstrip(":： ")
    if presenter := pattern("small_talk", "presenters").match(outline(words)):
        words = words[presenter.end() :].lstrip()
    return "" if pattern("small_talk", "empty_titles").fullmatch(outline(words[:_LONGEST_CARRIED])) else words


def _asserts(title: str, is_cut_short: bool) -> bool:
    """Whether a heading, or a lead-in that no list follows, is a claim itself."""
    words = _without_presenter(title)
    text = outline(words[:_LONGEST_CARRIED])
    if _VALUE.search(words) or len(words) > _LONGEST_CARRIED:
        return True
    if not words or pattern("small_talk", "topic_titles").match(text):
        return False
    if title[-1] in ":：":
        return (
            is_cut_short or "X" in text or any(map(str.isdigit, text)) or len(text.split()) > 5 or has_predicate(text)
        )
    return (has_predicate(text) or has_predicate(text.capitalize())) and len(text) > 4
