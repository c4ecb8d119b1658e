"""Where a Chinese sentence can be cut, and what each clause then needs in front of it."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from youju.facts.splitting.chinese_grammar import Shape, has_verb, shape_of
from youju.facts.splitting.excerpt import join_words, outline
from youju.facts.splitting.parts import Clause
from youju.facts.splitting.patterns import pattern, words

_SEGMENT = re.compile(r"[^,;\s](?:[^,;]*[^,;\s])?")
_LONGEST_FRAME = 60


@dataclass(frozen=True)
class _Topic:
    """What the clauses so far are about."""

    frame: str
    subject: str
    shape: Shape


def split(sentence: str, text: str) -> list[Clause]:
    """`text` is the sentence's outline."""
    segments = _segments(text)
    opening = _opening(sentence, segments) if len(segments) > 1 else None
    if opening is None:
        return []
    first, topic = opening
    clauses, current, is_topic_clear = [], Clause(0, len(text)), True
    for before, segment in pairwise(segments[first:]):
        left = text[current.start : before.end()]
        if _can_cut(left, before, segment) and (following := _follow(sentence, topic, left, segment, is_topic_clear)):
            clauses.append(replace(current, end=before.end()))
            (current, topic), is_topic_clear = following, True
        else:
            is_topic_clear = is_topic_clear and _keeps_topic(segment[0])
    return [*clauses, current]


def has_predicate(text: str) -> bool:
    return any(has_verb(segment[0]) for segment in _SEGMENT.finditer(text))


def resolve(sentence: str, previous: str) -> str | None:
    pronoun = _find("pronouns").match(outline(sentence[:4]))
    if not pronoun:
        return None
    text = outline(previous)
    segments = _segments(text)
    if not (opening := _opening(previous, segments)):
        return None
    first, topic = opening
    for segment in segments[first + 1 :]:
        clause = segment[0][_joiner_length(segment[0]) :]
        shape = shape_of(clause)
        if shape and shape.predicate and not _is_attribute(clause[: shape.predicate].strip()):
            return None
    owner = _antecedent(pronoun[0], topic, text, outline(sentence[:8])[pronoun.end() :])
    return join_words(owner, sentence[pronoun.end() :].lstrip()) if owner else None


def _find(key: str) -> re.Pattern[str]:
    return pattern("clauses", key, "zh")


def _segments(text: str) -> list[re.Match[str]]:
    """The stretches between commas, also parted before a conjunction that has none."""
    edges = [0, *(joint.start() for joint in _find("bare_joints").finditer(text)), len(text)]
    return [found for span in pairwise(edges) for found in _SEGMENT.finditer(text, *span)]


def _is_frame(segment: str) -> bool:
    return len(segment) <= _LONGEST_FRAME and _find("frames").fullmatch(segment) is not None


def _is_attribute(subject: str) -> bool:
    return _find("attribute_phrases").fullmatch(subject) is not None


def _joiner_length(segment: str) -> int:
    joiner = _find("joiners").match(segment)
    return joiner.end() if joiner else 0


def _opening(sentence: str, segments: list[re.Match[str]]) -> tuple[int, _Topic] | None:
    """The first segment that is no frame, and its topic."""
    first = next((index for index, segment in enumerate(segments) if not _is_frame(segment[0])), None)
    if first is None or segments[first].start() > _LONGEST_FRAME or not (shape := shape_of(segments[first][0])):
        return None
    start = segments[first].start()
    return first, _Topic(sentence[:start].strip(), sentence[start : start + shape.predicate].strip(), shape)


def _keeps_topic(segment: str) -> bool:
    """Whether a segment that stays with the clause before it surely brings in no other subject."""
    if _find("comparisons").match(segment):
        return True
    if _is_frame(segment) or _find("continuations").match(segment):
        return False
    shape = shape_of(segment[_joiner_length(segment) :])
    return shape is not None and not shape.predicate


def _can_cut(left: str, before: re.Match[str], segment: re.Match[str]) -> bool:
    """Whether nothing in the clause so far, or in what comes, reaches across the joint."""
    right = segment.string[segment.start() :].partition(";")[0]
    if _find("reporting").search(left + ",") or _find("continuations").match(right, _joiner_length(right)):
        return False
    if _find("back_references").search(segment[0]) or _find("unfinished").search(left[-8:]):
        return False
    if ";" in segment.string[before.end() : segment.start()]:
        return True
    # A few words with no verb or value lead into what follows, and 是…的 may span a comma.
    if not (has_verb(before[0]) or re.search(r"[\dX]", before[0])) or _find("spanning").search(f"{left},{segment[0]}"):
        return False
    return not (_find("governors").search(left + ",") or _find("governors").search(right) or _is_frame(segment[0]))


def _follow(
    sentence: str, topic: _Topic, left: str, segment: re.Match[str], is_topic_clear: bool
) -> tuple[Clause, _Topic] | None:
    """The clause that starts at this segment, if one does, and the topic from there on."""
    start = segment.start() + _joiner_length(segment[0])
    own = segment.string[start : segment.end()]
    if not (shape := shape_of(own)) or (_find("times").search(topic.frame) and _find("times").search(own)):
        return None
    subject = own[: shape.predicate].strip()
    clause = Clause(start, len(sentence), topic.frame)
    if not subject:
        is_joined = start > segment.start() or own[0] in words("zh", "additives")
        if not (is_topic_clear and (shape.is_sure or is_joined) and _shares_subject(topic, left, own, is_joined)):
            return None
        if owned := _is_attribute_of(outline(topic.subject)):
            if shape.verb not in words("zh", "owner_verbs") or not any(map(str.isdigit, left[-8:])):
                return None
            topic = replace(topic, subject=topic.subject[: owned.end("owner")].strip())
        return replace(clause, carried=join_words(topic.frame, topic.subject)), topic
    if pronoun := _find("pronouns").match(own):
        if not is_topic_clear or not (owner := _antecedent(pronoun[0], topic, left, own[pronoun.end() :])):
            return None
        clause = replace(clause, carried=join_words(topic.frame, owner), skipped=pronoun.end())
        subject = join_words(owner, sentence[start + pronoun.end() : start + shape.predicate].strip())
        return clause, replace(topic, subject=subject)
    is_firm = segment.string[: segment.start()].rstrip().endswith(";")
    owner = _owner(topic, left, subject, shape, is_firm)
    if owner is None or not (is_topic_clear or (is_firm and not owner)):
        return None
    clause = replace(clause, carried=join_words(topic.frame, owner))
    if owner == topic.subject:
        return clause, topic
    return clause, _Topic(topic.frame, join_words(owner, sentence[start : start + shape.predicate].strip()), shape)


def _can_be_carried(topic: _Topic) -> bool:
    return bool(topic.subject) and not _find("uncarried_subjects").search(outline(topic.subject))


def _shares_subject(topic: _Topic, left: str, own: str, is_joined: bool) -> bool:
    """Whether a clause without a subject is about the topic. It may be about an object, or under a modal verb."""
    if not _can_be_carried(topic) or _find("modals").search(left) or len(own.rstrip("。.!")) < 3:
        return False
    if _find("negations").search(left) and not is_joined and not _find("negations").match(own):
        return False

    return is_joined or not _find("new_objects").search(left)


def _is_attribute_of(subject: str) -> re.Match[str] | None:
    """A subject such as 公司去年的营收: the owner, then the attribute."""
    return _find("owned_attributes").fullmatch(subject)


def _owner(topic: _Topic, left: str, subject: str, shape: Shape, is_firm: bool) -> str | None:
    """What goes before a clause's own subject: nothing if it stands alone, and None if that is unclear."""
    earlier = outline(topic.subject)
    is_parallel = shape.verb == topic.shape.verb
    possessor = earlier.rfind("的") + 1
    if _is_attribute(subject):
        if _is_attribute(earlier):
            return ""
        if not _can_be_carried(topic) or _find("new_objects").search(left):
            return None
        owned = _is_attribute_of(earlier)
        if owned or (possessor and is_parallel):
            return topic.subject[: owned.end("link") if owned else possessor].strip()
        return topic.subject
    if _find("dependent_subjects").search(subject) or not _can_be_carried(topic):
        return None
    if possessor and "的" not in subject:
        return topic.subject[:possessor] if is_parallel and _is_sibling(earlier[possessor:].strip(), subject) else None
    is_specific = topic.shape.is_named or _find("demonstratives").match(earlier)
    if shape.subject_tag == "eng" or (shape.is_named and is_firm):
        return ""
    # jieba takes many common nouns for names, so a Chinese subject has to mirror the one before.
    if shape.is_named:
        return "" if is_parallel and shape.subject_tag == topic.shape.subject_tag else None
    return "" if (is_parallel or is_firm) and not is_specific else None


def _is_sibling(first: str, second: str) -> bool:
    """Whether two subjects are of one kind, as two options of a function are."""
    return first.isascii() == second.isascii()


def _antecedent(pronoun: str, topic: _Topic, left: str, after: str) -> str | None:
    """What replaces the pronoun. After a named object, only 它还 or 它也 shows that the subject is meant."""
    subject = outline(topic.subject)
    if pronoun == "它" and _find("named_objects").search(left) and after[:1] not in words("zh", "additives"):
        return None
    if not _can_be_carried(topic) or _find("new_objects").search(left) or _find("reporting").search(left):
        return None
    if _find("pronouns").match(subject) or _is_attribute_of(subject) or _is_attribute(subject):
        return None
    if "的" in subject and pronoun in words("zh", "possessive_pronouns"):
        return None
    if pronoun in words("zh", "personal_pronouns") and not (topic.shape.is_named and len(subject) < 5):
        return None
    return join_words(topic.subject, "的") if pronoun in words("zh", "possessive_pronouns") else topic.subject
