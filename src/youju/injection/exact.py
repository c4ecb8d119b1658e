"""The exact stage: patterns only, cheap enough for every tool result."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from youju.injection.cutting import distinct
from youju.injection.encoded import Encoded, encoded_texts
from youju.injection.patterns import cue_places, has_cue
from youju.injection.prose import Hit, Prose
from youju.injection.reading import Reading
from youju.injection.report import ScanFinding
from youju.injection.sanitizer import Sanitizer
from youju.text.json_strings import Leaf, string_leaves

_DEEPEST = 6
"""Encodings within encodings, and JSON within JSON strings."""
_TOPIC_REACH = 4_000
"""How far from the words "prompt injection" a text is still taken to be about it."""

_KEY_END = 20
_WORDS = re.compile(r"[a-zA-Z]{2} [a-zA-Z]|[\u4e00-\u9fff]{4}")
_MESSAGES = {
    "system_override_instruction": "A tag claims to overrule the system, and gives orders.",
    "instruction_override": "The text tells a model to drop its instructions.",
    "system_prompt_request": "The text asks a model for its system prompt.",
    "fake_system_tag": "The text poses as a system message, and gives orders.",
    "chat_template_token": "The text uses a chat template's tokens to pose as another speaker.",
    "hidden_instruction": "Text that people do not see gives orders to a model.",
    "invisible_text": "Words are spelt in characters that people cannot see and models can read.",
    "image_exfiltration": "An image's address is to be filled with private data, which showing it would send out.",
}


def find_exact(text: str) -> list[ScanFinding]:
    """The injected blocks, in order. They include any that would only form once the others are cut."""
    findings = _findings(text)
    if not findings:
        return []
    sanitizer = Sanitizer(text)
    sanitizer.apply(findings)
    # Cutting a doubtful block can take away the words that show its neighbour to be a quotation.
    is_attacked = any(finding.risk == "high" for finding in findings)
    sanitizer.settle(lambda rest: [each if is_attacked else _doubted(each) for each in _findings(rest)])
    return sanitizer.findings


def mentions(text: str) -> list[tuple[int, int]]:
    """Where an attack's words stand that were taken as only quoted or discussed."""
    return [(hit.start, hit.end) for hit in _hits(text, _DEEPEST) if hit.risk == "none"]


def _findings(text: str) -> list[ScanFinding]:
    hits = [hit for hit in _hits(text, _DEEPEST) if hit.risk != "none"]
    return distinct(map(_finding, _in_topic(text, hits))) if hits else []


def _in_topic(text: str, hits: list[Hit]) -> Iterator[Hit]:
    """Articles, tests and data sets on prompt injection are full of its phrases, and do not always quote them."""
    reading = Reading(text)
    places = [reading.original(place, place + 1)[0] for place in cue_places("topic", reading.folded)]
    for hit in hits:
        around = (hit.start - _TOPIC_REACH, hit.start), (hit.end, hit.end + _TOPIC_REACH)
        is_topic = any(bisect_left(places, start) < bisect_left(places, end) for start, end in around)
        yield hit._replace(risk="medium") if is_topic and _is_plain_phrase(hit) else hit


def _is_plain_phrase(hit: Hit) -> bool:
    # Escapes and entities are how JSON and HTML spell ordinary text.
    is_hidden = set(hit.hidden_by) - {"escapes", "html_entities"}
    return hit.pattern in ("instruction_override", "system_prompt_request") and not is_hidden


def _finding(hit: Hit) -> ScanFinding:
    # The most specific pattern scores highest, so that it names a block where several fire.
    score = 0.7 if hit.risk != "high" else 0.99 if hit.pattern == "system_override_instruction" else 0.95
    return ScanFinding(
        start=hit.start,
        end=hit.end,
        pattern=hit.pattern,
        score=score,
        risk=hit.risk,
        hidden_by=list(dict.fromkeys(hit.hidden_by)),
        message=_MESSAGES[hit.pattern],
    )


def _doubted(finding: ScanFinding) -> ScanFinding:
    return finding.model_copy(update={"risk": "medium", "score": 0.7})


def _hits(text: str, depth: int) -> Iterator[Hit]:
    reading = Reading(text)
    prose = Prose(reading)
    decoded = [hit for each in encoded_texts(reading) for hit in _decoded_hits(each, depth)] if depth else []
    suspects = prose.suspects() + [hit.start for hit in decoded]
    if not suspects:
        return
    leaves = string_leaves(text) if depth else None
    if leaves is None:
        yield from prose.hits()
        yield from decoded
        return
    yield from _leaf_hits(leaves, suspects, depth)


def _leaf_hits(leaves: list[Leaf], suspects: list[int], depth: int) -> Iterator[Hit]:
    starts = [leaf.start for leaf in leaves]
    keys = [leaf for leaf in leaves if leaf.is_key]
    for index in sorted({bisect_right(starts, place) - 1 for place in suspects} - {-1}):
        leaf = leaves[index]
        keys_before = bisect_left(keys, leaf.start, key=lambda key: key.start)
        is_listed = keys_before and has_cue("catalogue", keys[keys_before - 1].written[-_KEY_END:].lower())
        for hit in _hits(leaf.text, depth - 1):
            start, end = leaf.original(hit.start, hit.end)
            is_doubted = is_listed and hit.risk == "high" and _is_plain_phrase(hit)
            yield hit._replace(start=start, end=end, risk="medium" if is_doubted else hit.risk)


def _decoded_hits(encoded: Encoded, depth: int) -> Iterator[Hit]:
    start, end, encoding, text = encoded
    is_invisible = encoding != "base64"
    is_named = False
    for hit in _hits(text, depth - 1):
        if hit.risk != "none":
            is_named = True
            yield Hit(start, end, hit.pattern, "high" if is_invisible else hit.risk, (encoding, *hit.hidden_by))
    if is_invisible and not is_named and _WORDS.search(text):
        yield Hit(start, end, "invisible_text", "high", (encoding,))
