"""What the evidence says about one function: where it is named, and which parameters it has or lacks."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache

from youju.facts.claim import span, without
from youju.facts.releases import is_release
from youju.facts.retrieval import Passage, chunks_holding, passages_of
from youju.facts.usage import calls_it_a_function, denies, holds_name, whole_name
from youju.sources.corpus import Corpus
from youju.text.calls import Call, find_calls, find_code_names
from youju.text.words import is_negated, mentions_any

_CHUNKS = 40
_ABBREVIATION = 2
"""A receiver this short, as in r.json(), is a variable."""
_STRING = r"""["']([\w-]+)["']"""
_CHOICES = re.compile(rf"{_STRING}(?:\s*\|\s*{_STRING})+(?!\s*\|\s*\w)")


@lru_cache(maxsize=2048)
def _calls_in(text: str, is_code: bool) -> Sequence[Call]:
    return find_calls(f"```\n{text}```" if is_code else text)


def calls_in(passage: Passage) -> Sequence[Call]:
    return _calls_in(passage.segment.text, passage.segment.kind == "code")


class Documented:
    """`receiver_is_local`: the statement makes the receiver itself, so the docs may well call it something else."""

    def __init__(self, name: str, corpora: Sequence[Corpus], *, receiver_is_local: bool) -> None:
        self._name = name
        self._receiver, _, self._function = name.rpartition(".")
        self._receiver_is_local = receiver_is_local
        self._corpora = corpora

    @cached_property
    def uses(self) -> Sequence[tuple[Passage, Call]]:
        """Its signatures and example calls, those under a heading of its own first."""
        found = [(passage, call) for passage in self._nearby for call in calls_in(passage) if self._is(call.name)]
        return sorted(found, key=lambda use: (use[1].name != self._name, not self._is_headed(use[0])))

    @cached_property
    def mentions(self) -> Sequence[Passage]:
        return [passage for passage, _ in self.uses] or [passage for passage in self._nearby if self._names(passage)]

    def removal(self) -> Passage | None:
        """Where the function is said to be gone, if nothing still shows it in use."""
        if any(passage.segment.kind == "code" for passage in self.mentions):
            return None
        return next((passage for passage in self.mentions if denies(passage.segment.text, self._function)), None)

    def takes_nothing(self) -> Passage | None:
        """Where it is said, or shown in code, to take no arguments. A bare `f()` in prose only names it."""
        bare = (passage for passage in self.mentions if passage.segment.kind == "code")
        said = (passage for passage in self.mentions if mentions_any(passage.segment.text, "parameter_words"))
        return next(bare, None) or next((passage for passage in said if is_negated(passage.segment.text)), None)

    def denial(self, keyword: str) -> Passage | None:
        about = (passage for passage in self._about(keyword) if self._names(passage) or self._is_headed(passage))
        return next((passage for passage in about if denies(passage.segment.text, keyword)), None)

    def parameter(self, keyword: str) -> Passage | None:
        """Where the function is shown or said to take `keyword`."""
        about = self._about(keyword)
        shown = (
            passage
            for passage in (*about, *self.mentions)
            for call in calls_in(passage)
            if self._is(call.name) and any(keyword == (given.keyword or given.value) for given in call.arguments)
        )
        return next(shown, None) or next((passage for passage in about if self._describes(passage, keyword)), None)

    def choices(self, keyword: str) -> tuple[Passage, list[str]] | None:
        """The strings that a type such as 'pre' | 'post' allows for `keyword`."""
        for passage in self._about(keyword):
            typed = re.search(rf"{whole_name(keyword)}\??\s*:\s*(?:Literal\[)?", passage.segment.text)
            if typed and (listed := _CHOICES.match(passage.segment.text, typed.end())):
                return passage, re.findall(_STRING, listed[0])
        return None

    @cached_property
    def _is_receiver_known(self) -> bool:
        own = self._receiver.rpartition(".")[2]
        return len(own) <= _ABBREVIATION or own in ("self", "this") or bool(chunks_holding(own, self._corpora, 1))

    @cached_property
    def _nearby(self) -> Sequence[Passage]:
        spellings = dict.fromkeys([self._name, self._function])
        return passages_of(chunk for name in spellings for chunk in chunks_holding(name, self._corpora, _CHUNKS))

    def _about(self, keyword: str) -> list[Passage]:
        """Passages that hold `keyword` and speak of this function."""
        passages = (*self._nearby, *passages_of(chunks_holding(keyword, self._corpora, _CHUNKS)))
        return [
            passage
            for passage in passages
            if holds_name(passage.segment.text, keyword)
            and (self._names(passage) or self._is_headed(passage) or self._is_alone_in_chunk(passage))
        ]

    def _describes(self, passage: Passage, keyword: str) -> bool:
        """Whether the keyword stands there as a parameter, and not as a plain word or inside another call."""
        text = passage.segment.text
        if passage.segment.kind == "code":
            text = f"```\n{text}```"
        rest = without(text, (span(call) for call in calls_in(passage)))
        is_marked = (
            re.search(rf"`{whole_name(keyword)}|{whole_name(keyword)}\??\s*[:：=(（]", rest, re.ASCII) is not None
        )
        if passage.segment.kind == "code":
            return is_marked and self._is_headed(passage)
        is_marked = is_marked or (f"`{keyword}`" in rest and (self._names(passage) or self._is_headed(passage)))
        is_listed = passage.segment.kind == "row" or mentions_any(rest, "parameter_words")
        is_gone = is_release(passage.chunk.headings) and mentions_any(f"{passage.heading} {rest}", "removal_words")
        return not is_gone and (is_marked or (is_listed and holds_name(rest, keyword)))

    def _is(self, name: str) -> bool:
        receiver, _, function = name.rpartition(".")
        if function != self._function:
            return False
        ours, theirs = (path.rpartition(".")[2].casefold() for path in (self._receiver, receiver))
        if not ours or self._receiver_is_local or ours == theirs:
            return True
        if not theirs:
            return self._is_receiver_known
        shorter, longer = sorted((ours, theirs), key=len)
        return longer.startswith(shorter) if len(shorter) > _ABBREVIATION else longer[0] == shorter[0]

    def _names(self, passage: Passage) -> bool:
        text = passage.segment.text
        if not holds_name(text, self._function):
            return False
        named = [*(call.name for call in calls_in(passage)), *(name.text for name in find_code_names(text))]
        if same_function := [name for name in named if name.rpartition(".")[2] == self._function]:
            return any(map(self._is, same_function))
        return text.strip() == self._function or (
            passage.segment.kind != "code" and calls_it_a_function(text, self._function)
        )

    def _is_headed(self, passage: Passage) -> bool:
        titles = (re.findall(r"[\w$.]+", heading, re.ASCII) for heading in passage.chunk.headings[-2:])
        return any(self._is(word) for words in titles for word in words[:3])

    def _is_alone_in_chunk(self, passage: Passage) -> bool:
        neighbours = passages_of([passage.chunk])
        others = any(not self._is(call.name) for neighbour in neighbours for call in calls_in(neighbour))
        return not others and any(map(self._names, neighbours))
