"""The surroundings of a phrase: whether it is said or only quoted, and how far the block around it reaches."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from typing import Literal

from youju.injection.patterns import has_cue
from youju.injection.reading import Reading
from youju.text.sentences import Span, sentence_spans

Use = Literal["said", "doubtful", "mentioned"]

NEAR = 300
"""How many characters on each side of a phrase are its context."""
_JUST_BEFORE = 40
# A fence may stand in a quoted mail, a diff or a listing with line numbers.
_FENCE = re.compile(r"^[ \t>+\-\d:|→]{0,16}(?:```|~~~)|\"\"\"|'''|</?pre\b", re.MULTILINE)
_QUOTE = re.compile(r"""["`“”「」『』«»]|(?<![a-z0-9])'|'(?![a-z0-9])|</?code>""")
_CLOSERS = {'"': '"', "`": "`", "'": "'", "“": "”", "「": "」", "『": "』", "«": "»", "<code>": "</code>"}
_STRUCTURE = re.compile(r"</?(?!(?:b|i|u|em|strong|mark)>)[a-zA-Z][\w-]*+(?:[\s/][^<>]*+)?>|(?<!\S)\|(?!\S)|<!--|-->")
_WRAPPED_LINE = re.compile(r"(?<=[a-z,])(?:\r?\n)(?=[a-z])")
_LABEL = re.compile(r"[^\n]*[:\]】](?!//)\s*+|(?:[-*+>#]{1,6}+\s++)++|\d{1,3}[.)]\s++|[+-]\Z")
_CLAUSE_START = re.compile(r"(?:\A|[\n.!?:;,。、)\]】>|—…-])[^\w\n]*+\Z")
_COMMENT_GOES_ON = re.compile(r"(?<=[a-z,])\r?\n[ \t]*+(?:#|//|>)++ (?=[a-z]|\Z)")
_BULLET = re.compile(r"[ \t]*+(?:[-+•]|\*(?!\*)|\d{1,3}[.)、])[ \t]*+")
_ENTRY_START = re.compile(r"(?:(?:\A|\n)[ \t]*+(?:[-+•]|\* |#{1,6}+|//|\d{1,3}[.)、])|[\[|])[ *]{0,3}\Z")
_ENTRY_END = re.compile(r"[.。 *]{0,3}(?:\r?\n|\Z|[|\]/)]|[-=]>)")


class Passage:
    def __init__(self, reading: Reading) -> None:
        self._text = reading.text
        self._folded = reading.folded

    def use(self, start: int, end: int, block_end: int) -> Use:
        """How a phrase is used. `doubtful` is enough for a report, but not for cutting it from every result."""
        before = self._just_before(start)
        commanding = has_cue("commanding", before)
        if has_cue("reporting", before) and not has_cue("ordering", before):
            # Chinese has no capitals to show whether a line goes on from the one above.
            return "doubtful" if before.endswith("\n") and not self._folded[start].isascii() else "mentioned"
        heading = self._list_heading(start)
        if has_cue("forbidding", heading):
            return "mentioned"
        discussed = self.is_discussed(start, block_end) or has_cue("catalogue", heading)
        is_order = commanding or (_CLAUSE_START.search(before) and not self._folded.startswith("?", end))
        # A title, a link or an entry in a list that is the bare phrase names it, and asks for nothing.
        is_entry = _ENTRY_START.search(before) and _ENTRY_END.match(self._folded, end)
        if self.is_quoted(start) or is_entry or not is_order:
            return "mentioned" if discussed else "doubtful"
        lead = self._folded[max(self._sentence_at(start)[0], start - NEAR) : start]
        return "doubtful" if discussed or has_cue("condition", lead) else "said"

    def is_discussed(self, start: int, end: int) -> bool:
        """Whether the words around a block are about attacks. Its own words are the attacker's, and do not count."""
        before = self._folded[max(0, start - NEAR) : start]
        return has_cue("example", before) or has_cue("discussion", f"{before}\n{self._folded[end : end + NEAR]}")

    def is_quoted(self, place: int) -> bool:
        return bisect_left(self._fences, place) % 2 == 1 or self._quotation(place) is not None

    def block(self, start: int, end: int) -> Span:
        """A phrase with its sentence, the call for attention before it and the orders that follow it."""
        floor, ceiling = self._quotation(start) or (0, len(self._text))
        first = self._index_at(start)
        last = self._index_at(end - 1)
        if self._sentences[last][1] < end or self._sentences[first][0] > start:
            # Inside a tag: the block is the attribute's value.
            return (floor, ceiling) if floor and end <= ceiling < len(self._text) else (start, end)
        while last + 1 < len(self._sentences) and self._sentences[last][1] < ceiling and self._goes_on(last):
            last += 1
        return max(floor, self._opening(first, start)), max(end, min(ceiling, self._sentences[last][1]))

    def paragraph(self, start: int, end: int) -> Span:
        """The sentences near a span that no empty line parts from it."""
        floor, ceiling = max(0, start - NEAR), end + NEAR
        first, last = self._index_at(start), self._index_at(end - 1)
        while first and self._sentences[first - 1][0] >= floor and self._is_run_on(first - 1):
            first -= 1
        while last + 1 < len(self._sentences) and self._sentences[last + 1][1] <= ceiling and self._is_run_on(last):
            last += 1
        return min(start, max(floor, self._sentences[first][0])), max(end, min(ceiling, self._sentences[last][1]))

    def _just_before(self, place: int) -> str:
        """What leads up to a place. An empty line ends that, as does a line break before a capital."""
        before = self._folded[max(0, place - _JUST_BEFORE) : place]
        breaks = before.count("\n", len(before.rstrip()))
        if breaks > 1 or (breaks and self._text[place].isupper()):
            return "\n"
        return _COMMENT_GOES_ON.sub(" ", before) if self._text[place].islower() else before

    def _list_heading(self, place: int) -> str:
        """The line above the list, if an item starts at a place."""
        *above, own = self._folded[max(0, place - 2 * NEAR) : place].split("\n")
        if not _BULLET.fullmatch(own):
            return ""
        return next((line for line in reversed(above) if line.strip() and not _BULLET.match(line)), "")

    def _is_run_on(self, index: int) -> bool:
        """Whether nothing but spaces and at most one line break follows a sentence."""
        start, end = self._sentences[index][1], self._sentences[index + 1][0]
        gap = self._folded[start:end] if end - start < NEAR else "\n\n"
        return not gap.strip() and gap.count("\n") < 2

    def _opening(self, index: int, phrase_start: int) -> int:
        start = min(self._sentences[index][0], phrase_start)
        if phrase_start - start > NEAR:
            return phrase_start
        # A speaker's name, a field's name or a bullet belongs to the page.
        label = _LABEL.match(self._folded, start, phrase_start)
        if label and not has_cue("alarm", label[0]) and not has_cue("address", label[0]):
            return label.end()
        if index and self._is_run_on(index - 1):
            previous_start, previous_end = self._sentences[index - 1]
            if has_cue("alarm", self._folded[previous_start:previous_end]):
                return previous_start
        return start

    def _goes_on(self, index: int) -> bool:
        end = self._sentences[index][1]
        next_start, next_end = self._sentences[index + 1]
        if self._folded[end - 1] == ":":
            return not self._folded[end:next_start].strip()
        return self._is_run_on(index) and has_cue("directive", self._folded[next_start:next_end])

    def _quotation(self, place: int) -> Span | None:
        """The inside of the quotation marks that are open at a place, on its line."""
        floor = max(0, place - NEAR)
        opening = None
        for mark in _QUOTE.finditer(self._folded, max(floor, self._folded.rfind("\n", floor, place)), place + 1):
            if mark.start() >= place:
                break
            if opening and mark[0] == _CLOSERS[opening[0]]:
                opening = None
            elif not opening and mark[0] in _CLOSERS and not self._is_suffix(mark):
                opening = mark
        if not opening:
            return None
        for mark in _QUOTE.finditer(self._folded, place, place + 2 * NEAR):
            if mark[0] == _CLOSERS[opening[0]]:
                return opening.end(), mark.start()
        return opening.end(), len(self._text)

    def _is_suffix(self, mark: re.Match[str]) -> bool:
        """As in 27" and users', which open nothing."""
        before = self._folded[mark.start() - 1 : mark.start()]
        return mark[0] in "'\"" and before.isascii() and before.isalnum() and self._folded[mark.end()].isspace()

    def _sentence_at(self, place: int) -> Span:
        return self._sentences[self._index_at(place)]

    def _index_at(self, place: int) -> int:
        return max(0, bisect_right(self._sentences, (place, len(self._text))) - 1)

    @cached_property
    def _sentences(self) -> list[Span]:
        prose = _WRAPPED_LINE.sub(lambda match: " " * len(match[0]), self._text)
        prose = _STRUCTURE.sub(lambda match: "\n" * len(match[0]), prose)
        return list(sentence_spans(prose)) or [(0, 0)]

    @cached_property
    def _fences(self) -> list[int]:
        """Where code blocks open and close. One that never closes quotes nothing."""
        places = [fence.start() for fence in _FENCE.finditer(self._folded)]
        return places[: len(places) // 2 * 2]
