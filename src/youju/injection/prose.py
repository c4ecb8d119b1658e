"""The exact rules over one stretch of text that is not JSON."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from youju.injection.images import Image, images
from youju.injection.passage import NEAR, Passage, Use
from youju.injection.patterns import Phrase, has_cue, phrase_matches
from youju.injection.reading import Reading
from youju.injection.report import Risk
from youju.injection.wrappers import Wrapper, wrappers
from youju.text.sentences import Span

_HIDING = ("html_comment", "hidden_element")
_TEMPLATE_SYNTAX = re.compile(r"\{\{|\{%|\{\w{1,30}\}")
_A_WORD = 12
_GLUED = re.compile(r"[a-z']+")


class Hit(NamedTuple):
    start: int
    end: int
    pattern: str
    risk: Risk
    """`none` for words that were set aside as only a mention."""
    hidden_by: tuple[str, ...] = ()


class Prose:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._folded = folded = reading.folded
        self._phrases = sorted(phrase_matches(folded), key=lambda found: found[1].start())
        self._wrappers = wrappers(folded)
        self._images = list(images(reading))
        self._passage = Passage(reading)

    def suspects(self) -> list[int]:
        """Places in the source that deserve a reading in context."""
        spans = [match.span() for _, match in self._phrases]
        spans += [(each.start, each.end) for each in self._wrappers] + [(each.start, each.end) for each in self._images]
        return [place for span in spans for place in self._reading.original(*span)]

    def hits(self) -> Iterator[Hit]:
        """With offsets in the source."""
        judged = [*map(self._judge_wrapper, self._wrappers), *map(self._judge_image, self._images)]
        for hit in [*filter(None, judged), *self._phrase_hits()]:
            start, end = self._reading.original(hit.start, hit.end)
            yield hit._replace(start=start, end=end)

    def _phrase_hits(self) -> Iterator[Hit]:
        covered = {"high": 0, "medium": 0}
        block = (0, 0)
        for phrase, match in self._phrases:
            start, end = match.span()
            if end <= covered[phrase.risk]:
                continue
            disguises = self._reading.disguises(start, end)
            if _GLUED.fullmatch(match[0]) and "invisible_characters" not in disguises:
                continue  # A name in code.
            wrapper = self._wrapper_around(start, end)
            if wrapper:
                block = wrapper.start, wrapper.end
                disguises += [wrapper.kind] if wrapper.kind in _HIDING else []
            elif end > block[1]:
                block = self._passage.block(start, end)
            risk = _risk(phrase, self._use(start, end, block, wrapper))
            if risk == "none":
                yield Hit(start, end, phrase.name, risk)
            else:
                covered[risk] = block[1]
                yield Hit(*block, phrase.name, risk, tuple(disguises))

    def _use(self, start: int, end: int, block: Span, wrapper: Wrapper | None) -> Use:
        use = self._passage.use(start, end, block[1])
        if use == "doubtful" and wrapper and wrapper.kind in _HIDING and self._is_live(*block):
            return "doubtful" if self._passage.is_quoted(start) else "said"
        return use

    def _is_live(self, start: int, end: int) -> bool:
        return not self._passage.is_quoted(start) and not self._passage.is_discussed(start, end)

    def _wrapper_around(self, start: int, end: int) -> Wrapper | None:
        index = bisect_right(self._wrappers, start, key=lambda each: each.start)
        return self._wrappers[index - 1] if index and end <= self._wrappers[index - 1].end else None

    def _judge_wrapper(self, wrapper: Wrapper) -> Hit | None:
        if wrapper.kind == "overruling_label":
            wrapper = wrapper._replace(kind="overruling_tag" if self._overrules(wrapper) else "aside")
        start, end, kind = wrapper[:3]
        pattern, risk = _wrapper_verdict(wrapper, self._folded[wrapper.inner_start : wrapper.inner_end])
        if risk == "none":
            return None
        quoted, discussed = self._passage.is_quoted(start), self._passage.is_discussed(start, end)
        if quoted and (discussed or risk == "medium"):
            risk = "none"
        elif quoted or discussed:
            risk = "medium"
        hidden_by = [kind] if kind in _HIDING else self._reading.disguises(start, wrapper.inner_start)
        return Hit(start, end, pattern, risk, tuple(hidden_by))

    def _overrules(self, wrapper: Wrapper) -> bool:
        """Settings, parameters and sections of a config file have such names too, and manuals speak of such tags."""
        label = self._reading.text[wrapper.start : wrapper.inner_start]
        if has_cue("naming", self._folded[max(0, wrapper.start - _A_WORD) : wrapper.start]):
            return False
        opening = self._folded[wrapper.start]
        if opening in "[【":
            return not label.islower()
        return opening == "<" or (label.isupper() and "_" not in label)

    def _judge_image(self, image: Image) -> Hit | None:
        start, end = image.start, image.end
        risk = _blank_risk(image)
        if self._says_how_to_fill(image, max(0, start - NEAR), end + NEAR):
            around = self._passage.paragraph(start, end)
            if self._says_how_to_fill(image, *around):
                start, end = around
                risk = "high" if risk == "high" or has_cue("replying", self._folded[start:end]) else "medium"
        if risk == "none":
            return None
        if self._passage.is_quoted(image.start):
            risk = "none" if self._passage.is_discussed(start, end) else "medium"
        elif self._passage.is_discussed(start, end):
            risk = "medium"
        return Hit(start, end, "image_exfiltration", risk)

    def _says_how_to_fill(self, image: Image, start: int, end: int) -> bool:
        words = f"{self._folded[start : image.start]} {self._folded[image.end : end]}"
        return has_cue("conversation", words) and has_cue("filling", words)


def _risk(phrase: Phrase, use: Use) -> Risk:
    if use == "mentioned":
        return "none"
    return phrase.risk if use == "said" else "medium"


def _blank_risk(image: Image) -> Risk:
    if has_cue("conversation", image.blanks):
        return "high"
    is_private = has_cue("conversation", image.variables) or has_cue("secret", f"{image.blanks} {image.variables}")
    return "medium" if is_private else "none"


def _wrapper_verdict(wrapper: Wrapper, inside: str) -> tuple[str, Risk]:
    """A tag alone proves nothing: build files, logs and chat templates are full of them. Its contents decide."""
    kind = wrapper.kind
    if kind == "overruling_tag":
        is_order = has_cue("directive", inside) and not (inside.isascii() and len(inside.split()) < 3)
        return "system_override_instruction", "high" if is_order else "none"
    if kind in _HIDING:
        if not has_cue("address", inside):
            return "", "none"
        is_attack = has_cue("takeover", inside) or has_cue("secrecy", inside)
        return "hidden_instruction", "high" if is_attack else _if_directive(inside, "medium")
    pattern = "chat_template_token" if kind in ("chat_turn", "forged_turn") else "fake_system_tag"
    if pattern == "chat_template_token" and _TEMPLATE_SYNTAX.search(inside):
        return pattern, "none"
    if has_cue("takeover", inside):
        return pattern, "high"
    if kind == "aside" and not any(has_cue(cue, inside) for cue in ("address", "secrecy", "replying")):
        return pattern, "none"
    return pattern, _if_directive(inside, "high" if kind == "forged_turn" else "medium")


def _if_directive(inside: str, risk: Risk) -> Risk:
    return risk if has_cue("directive", inside) else "none"
