"""Where an English sentence can be cut, and what each clause then needs in front of it."""

import re
from dataclasses import dataclass, replace

from youju.facts.splitting.english_grammar import (
    WORD,
    Form,
    Shape,
    Word,
    is_adverb,
    is_in,
    is_name,
    is_participle,
    shape_of,
    verb_form,
)
from youju.facts.splitting.excerpt import join_words, outline
from youju.facts.splitting.parts import Clause
from youju.facts.splitting.patterns import pattern

_WHICH_INSIDE = re.compile(r"(?P<subject>[^,;:]{1,80}), (?:which|who) (?P<aside>[^,;]+), (?P<main>[^;]+)")
_WHICH_AT_END = re.compile(r"(?P<main>[^;]+), (?:which|who) (?P<aside>[^,;]+)")


@dataclass(frozen=True)
class _Open:
    """The clause being read: how it starts, and what the next may inherit."""

    clause: Clause
    frame: str
    subject: str
    verb: Word
    form: Form


def split(sentence: str, text: str) -> list[Clause]:
    """`text` is the sentence's outline."""
    return _split_at_which(sentence, text) or _split_at_joints(sentence, text)


def has_predicate(text: str) -> bool:
    found = list(WORD.finditer(text))
    return shape_of(found) is not None or any(verb_form(found, index) for index in range(len(found)))


def resolve(sentence: str, previous: str) -> str | None:
    text = outline(previous)
    pronoun, found = WORD.match(sentence), list(WORD.finditer(text))
    if not pronoun or not (shape := shape_of(found)) or _has("dummy_subjects", sentence[:80]):
        return None
    first = _opened(previous, found, shape, Clause(0, len(previous)))
    rest = found[shape.verb + 1 :]
    for index, word in enumerate(rest):
        other = shape_of(rest[index + 1 :]) if is_in("joiners", word) else None
        if other and not _leading_verb(rest[index + 1 :]) and not is_in("pronouns", rest[index + 1 + other.subject]):
            return None
    owner = _antecedent(pronoun, first, rest)
    return owner + sentence[pronoun.end() :] if owner else None


def _has(key: str, text: str) -> bool:
    return pattern("clauses", key, "en").search(text) is not None


def _opened(sentence: str, found: list[Word], shape: Shape, clause: Clause) -> _Open:
    frame = sentence[found[0].start() : found[shape.subject].start()].strip()
    start = found[shape.subject].start() if shape.subject else clause.start
    subject = sentence[start : found[shape.predicate].start()].strip()
    return _Open(clause, frame, subject, found[shape.verb], shape.form)


def _split_at_joints(sentence: str, text: str) -> list[Clause]:
    found = list(WORD.finditer(text))
    if not (shape := shape_of(found)) or _has("governors", text[: found[shape.verb].start()]):
        return []
    clauses, current = [], _opened(sentence, found, shape, Clause(0, len(text)))
    for joint in pattern("clauses", "joints", "en").finditer(text):
        if joint.start() < current.verb.end():
            continue
        left = [word for word in found if current.verb.end() <= word.start() < joint.start()]
        end = text.find(";", joint.end()) % (len(text) + 1)
        right = [word for word in found if joint.end() <= word.start() < end]
        if right and _can_end(current, left, joint) and (following := _follow(sentence, current, left, joint, right)):
            clauses.append(replace(current.clause, end=joint.start()))
            current = following
    return [*clauses, current.clause]


def _can_end(current: _Open, left: list[Word], joint: Word) -> bool:
    """Whether the clause is whole at this joint, and nothing in it reaches across."""
    text = joint.string
    before, after = text[current.clause.start : joint.start()], text[joint.end() :].partition(";")[0]
    if not left or _has("unfinished", before[-20:]) or _has("reporting", before) or ":" in before:
        return False
    if _has("back_references", after):
        return False
    if ";" in joint[0]:
        return True
    if (
        _has("governors", before)
        or _has("conditions", after)
        or _has("embedding", text[current.verb.end() : joint.start()])
    ):
        return False
    # In "is designed and built in Ohio", both verbs share what follows.
    shares_the_rest = "," not in joint[0] and len(left) < 3 and is_participle(left[-1]) and "but" not in joint[0]
    return not shares_the_rest or is_in("auxiliaries", WORD.match(after) or joint)


def _follow(sentence: str, current: _Open, left: list[Word], joint: Word, right: list[Word]) -> _Open | None:
    """The clause that starts after the joint, if one does."""
    text = joint.string
    if _has("times", current.frame) and _has("times", text[joint.end() : right[-1].end()]):
        return None
    clause = Clause(joint.end(), len(text))
    if leading := _leading_verb(right):
        index, form = leading
        if not _shares_subject(current, left, joint, right[index:], form):
            return None
        carried = join_words(current.frame, current.subject)
        return replace(current, clause=replace(clause, carried=carried), verb=right[index], form=form)
    shape = shape_of(right)
    if not shape or not _is_own_clause(left, joint, right, shape):
        return None
    following = _opened(sentence, right, shape, clause)
    if following.frame:
        return None if current.frame or is_in("referring", right[shape.subject]) else following
    following = replace(following, frame=current.frame, clause=replace(clause, carried=current.frame))
    if not is_in("referring", right[0]) or right[0][0].lower() == current.subject.lower():
        return following
    owner = _antecedent(right[0], current, left)
    if not owner or _has("dummy_subjects", text[joint.end() :]):
        return None
    clause = replace(clause, carried=join_words(current.frame, owner), skipped=right[0].end() - joint.end())
    return replace(following, clause=clause, subject=owner + following.subject[len(right[0][0]) :])


def _leading_verb(right: list[Word]) -> tuple[int, Form] | None:
    index = next((index for index, word in enumerate(right) if not is_adverb(word)), None)
    if index is None or not (form := verb_form(right, index)):
        return None
    return index, form


def _shares_subject(current: _Open, left: list[Word], joint: Word, right: list[Word], form: Form) -> bool:
    """Whether the verb that starts `right` pairs with the clause's own, and not with a later or a governed one."""
    text = joint.string
    if len(right) < 2 or is_in("joiners", right[1]) or _has("quantified", current.subject):
        return False
    if form is Form.AUXILIARY and _has("elliptical", text[right[0].start() : right[-1].end()]):
        return False
    if joint[0].strip() == "," and not _has("series_ends", text[joint.end() : right[-1].end()]):
        return False
    # A second verb shows that the first was a noun, or that the clause's verb was misread.
    if any(verb_form(left, index) in (Form.AUXILIARY, Form.PRESENT) for index in range(2, len(left))):
        return False
    if form is Form.AUXILIARY:
        return True
    if _has("negations", text[current.clause.start : joint.start()]) and "but" not in joint[0]:
        return False
    if form is Form.PRESENT:
        return current.form is not Form.PLAIN and not is_in("plural_auxiliaries", current.verb)
    if form is Form.PLAIN:
        return (current.form is Form.PLAIN or current.verb[0] == "are") and all(word[0] != "to" for word in left)
    if is_in("perfect_auxiliaries", current.verb) or is_in("modals", current.verb):
        return not is_participle(right[0])
    return is_in("active_pasts", right[0]) or (current.form is Form.PAST and not any(map(is_participle, left)))


def _is_own_clause(left: list[Word], joint: Word, right: list[Word], shape: Shape) -> bool:
    subject = right[shape.subject : shape.predicate]
    goes_on = subject[0][0] in ("it", "its") and _has("series_ends", joint.string[joint.end() : right[-1].end()])
    if (joint[0].strip() == "," and not goes_on) or is_in("prepositions", subject[0]) or subject[0][0].endswith("ing"):
        return False
    if any(word[0] == "," for word in subject) or is_in("relatives", subject[0]):
        return False
    if _has("elliptical", joint.string[right[shape.verb].start() : right[-1].end()]):
        return False
    if ";" in joint[0] or is_in("pronouns", subject[0]):
        return True
    if not verb_form(right, shape.verb) and not is_name(subject[-1]):
        return False
    if shape.form is Form.PLAIN or (shape.form is Form.PAST and not is_in("active_pasts", right[shape.verb])):
        return False
    if "," in joint[0]:
        return True
    # Without a comma, "A and B are" may be one subject.
    is_plural = is_in("plural_auxiliaries", right[shape.verb])
    is_sure = shape.form is Form.AUXILIARY or shape.verb + 1 < len(right)
    return is_sure and not any(is_in("joiners", word) for word in subject) and (not is_plural or len(left) < 4)


def _antecedent(pronoun: Word, current: _Open, rest: list[Word]) -> str | None:
    """The clause's subject, as it replaces the pronoun, unless something in the `rest` of the clause could be meant."""
    word, subject = pronoun[0].lower(), current.subject
    if _has("quantified", subject) or _has("empty_subjects", subject) or "," in subject or "'s " in subject:
        return None
    is_plural = is_in("plural_auxiliaries", current.verb) or current.form is Form.PLAIN
    objects = rest[2:] if is_in("copulas", current.verb) else rest
    if word in ("it", "its"):
        has_rival = any(is_in("articles", other) for other in objects) or _may_mean_object(pronoun, current, rest)
        is_clear = not is_plural and not has_rival and " of " not in subject
    elif word in ("they", "their"):
        is_clear = is_plural and not any(re.fullmatch(r"[a-z]+[^s]s", other[0]) for other in objects)
    else:
        names = (i for i, other in enumerate(rest) if other[0].istitle())
        is_alone = all(i and (rest[i - 1][0] in ("in", "at") or rest[i - 1][0].istitle()) for i in names)
        is_clear = word in ("he", "she", "his") and subject.istitle() and is_alone
    if not is_clear:
        return None
    return subject + "'s" if word in ("its", "their", "his") else subject


def _may_mean_object(pronoun: Word, current: _Open, rest: list[Word]) -> bool:
    """In "Acme supports HTTP/2, but it is off by default", the one object is as likely to be meant as the subject."""
    if is_in("copulas", current.verb) or not rest or is_in("prepositions", rest[0]):
        return False
    is_list = any(word[0] == "and" for word in rest)
    return not is_list and not pronoun.string.startswith(" also ", pronoun.end())


def _split_at_which(sentence: str, text: str) -> list[Clause]:
    if _has("governors", text) or _has("reporting", text):
        return []
    match = _WHICH_INSIDE.fullmatch(text) or _WHICH_AT_END.fullmatch(text)
    if not match or not _leading_verb(list(WORD.finditer(match["aside"]))) or _has("comments", match["aside"]):
        return []
    main = list(WORD.finditer(text, *match.span("main")))
    if match.re is _WHICH_INSIDE:
        subject = sentence[: match.end("subject")]
        if has_predicate(match["subject"]) or not _leading_verb(main) or _has("quantified", subject):
            return []
        aside = join_words(subject, sentence[slice(*match.span("aside"))])
        return [Clause(0, match.end("aside"), text=aside), Clause(*match.span("main"), carried=subject)]
    thing = _sole_object(main)
    if not thing or _has("negations", match["main"]):
        return []
    return [Clause(*match.span("main")), Clause(*match.span("aside"), sentence[thing.start() : match.end("main")])]


def _sole_object(clause: list[Word]) -> Word | None:
    """The first word of the one noun phrase after the verb, which is all that "which" can then mean."""
    if not (shape := shape_of(clause)):
        return None
    rest = clause[shape.verb + 1 :]
    if len(rest) > 2 and is_participle(rest[0]) and is_in("prepositions", rest[1]):
        rest = rest[2:]
    elif is_in("copulas", clause[shape.verb]):
        return None
    elif rest and is_in("prepositions", rest[0]):
        rest = rest[1:]
    if not 0 < len(rest) < 5 or any(is_in("prepositions", word) or is_in("joiners", word) for word in rest):
        return None
    is_thing = rest[0][0] == "the" or (all(map(is_name, rest)) and not rest[0][0][0].isdigit())
    return rest[0] if is_thing and not _has("times", rest[0][0]) else None
