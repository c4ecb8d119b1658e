"""What in a sentence claims nothing: openers, courtesies, plans and questions.

A claim that is dropped passes unchecked, so a phrase goes only if a pattern accounts for all of it.
"""

import re

from youju.facts.splitting.clauses import has_predicate
from youju.facts.splitting.excerpt import Excerpt, outline
from youju.facts.splitting.patterns import pattern
from youju.text.terms import HAN

_EMOJI = "\u2600-\u2704\u2728\u2764\u2b50\ufe0f\u200d\U0001f300-\U0001faff"
_PHRASE = re.compile(rf"(?:(?!\s-\s|--|\.\.\.|(?<=[{HAN}])\s[{HAN}])[^,;:!—–…~{_EMOJI}])+")
_WORDS = re.compile(r"\w(?:.*\w)?", re.DOTALL)
_NUMBER_AFTER_COLON = re.compile(r":\s?\d+\W*")
_MORE_THINGS = re.compile(r",(?! wh)[^\d:;]*")
_LONGEST_PHRASE = 200


def claim_in(sentence: Excerpt) -> Excerpt | None:
    """The sentence without the small talk around its claim, or None if there is no claim."""
    text = outline(sentence.text)
    phrases = [words for phrase in _PHRASE.finditer(text) if (words := _WORDS.search(text, *phrase.span()))]
    if not any(character.isalnum() for character in sentence.text):
        return None
    said = [phrase[0] for phrase in phrases]
    last = _question_start(said, asked="?" in text[-3:])
    if all(_is_talk(phrase) or _is("asides", phrase) for phrase in said[:last]):
        return None
    first = 0
    while _is_talk(said[first]) and not _is_label(text, phrases[first]):
        first += 1
        if first == last:
            return None
    if first and _goes_on_planning(text, phrases[first - 1], phrases[last - 1].end()):
        return None
    last = _claim_end(text, phrases, first, last)
    start = _phrase_start(text, phrases[first].start()) if first else 0
    end = _phrase_end(text, phrases[last - 1].end()) if last < len(phrases) else len(text)
    if opener := pattern("small_talk", "unmarked_openers").match(text, start, end - 1):
        start = opener.end()
    claim = sentence[start:end].strip()
    return claim if claim.text else None


def _is(kind: str, phrase: str) -> bool:
    return len(phrase) <= _LONGEST_PHRASE and pattern("small_talk", kind).fullmatch(phrase) is not None


def _is_talk(phrase: str) -> bool:
    return _is("openers", phrase) or _is_courtesy(phrase)


def _is_courtesy(phrase: str) -> bool:
    if _is("courtesies", phrase):
        return True
    if not _is("open_ended", phrase):
        return False
    # What follows "whether" or "if" is asked, not asserted.
    asked = pattern("small_talk", "indirect_questions").search(phrase)
    own_words = phrase[: asked.start()] if asked else phrase
    return not pattern("small_talk", "assertions").search(own_words)


def _is_label(text: str, phrase: re.Match[str]) -> bool:
    """Whether a word such as "OK" names what comes after it, as in "OK: 200", or starts a list of subjects."""
    is_word = _is("list_starters", phrase[0]) and pattern("small_talk", "lists").match(text, phrase.end())
    return bool(is_word or _NUMBER_AFTER_COLON.fullmatch(text, phrase.end()))


def _goes_on_planning(text: str, plan: re.Match[str], end: int) -> bool:
    """Whether the rest only lists more things for a plan: "Let me check the logs, the config and the docs"."""
    rest = text[plan.end() : end]
    return _is("plans", plan[0]) and _MORE_THINGS.fullmatch(rest) is not None and not has_predicate(rest[1:])


def _claim_end(text: str, phrases: list[re.Match[str]], first: int, last: int) -> int:
    """How many phrases are left without the closing courtesies. A bare word may be a value: "It returns 200, OK"."""
    end = last
    while end > first + 1 and text[phrases[end - 2].end()] != ":" and _is_closing(phrases[end - 1][0]):
        end -= 1
    # "If it fails, let me know" has no claim without its end.
    return last if _is("conditions", phrases[end - 1][0]) else end


def _is_closing(phrase: str) -> bool:
    return _is("closings", phrase) or _is("asides", phrase) or (_is("open_ended", phrase) and _is_courtesy(phrase))


def _question_start(phrases: list[str], asked: bool) -> int:
    """The first phrase of the question that ends the sentence, with the phrases that only set its scene."""
    if not phrases or any(pattern("small_talk", "rhetorical").match(phrase) for phrase in phrases):
        return len(phrases)
    if asked and len(phrases) > 1 and _is("tags", phrases[-1]):
        return len(phrases) - 1
    kind = "questions" if asked else "unmarked_questions"
    start = next((index for index, phrase in enumerate(phrases) if _is(kind, phrase)), None)
    if start is None or (not asked and start < len(phrases) - 1):
        return len(phrases)
    while start and (_is("conditions", phrases[start - 1]) or not _may_assert(phrases[start - 1])):
        start -= 1
    return start


def _may_assert(phrase: str) -> bool:
    return has_predicate(phrase) or any(map(str.isdigit, phrase))


def _phrase_start(text: str, start: int) -> int:
    """A sign, a currency mark or a dot belongs to the word it touches."""
    while start and text[start - 1] in "-+−$€£¥./#@<>≤≥_":
        start -= 1
    return start


def _phrase_end(text: str, end: int) -> int:
    while end < len(text) and text[end] in "%‰+#°℃/":
        end += 1
    return end
