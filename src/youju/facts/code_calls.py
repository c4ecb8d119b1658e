"""Checks a code call argument by argument."""

import builtins
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from youju.facts.claim import span, without
from youju.facts.documented_calls import Documented
from youju.facts.finding import Finding
from youju.sources.corpus import Corpus
from youju.text.calls import Argument, Call, find_calls
from youju.text.lexicon import word_list
from youju.text.words import content_words, is_listed, is_negated

DOCUMENTED_SCORE = 0.98
"""Short of 1: the docs show the name, not that this value suits it."""


@dataclass(frozen=True)
class CallPart:
    """The function's name, or one argument."""

    text: str
    start: int
    end: int
    finding: Finding


def claimed_calls(sentence: str, statement: str, *, is_code: bool) -> list[Call]:
    """The calls that a sentence offers as valid. A bare `f()` in prose only names a function."""
    if is_code:
        fence = "```\n"
        calls = [_shifted(call, -len(fence)) for call in find_calls(f"{fence}{sentence}```")]
    else:
        calls = find_calls(sentence)
        prose = without(sentence, map(span, calls))
        if is_negated(prose):
            return []
        calls = [call for call in calls if call.arguments or not _content(prose)]
    calls = [call for call in calls if not _is_made_in(statement, call.name)]
    return [call for call in calls if not _is_standard(call.name)] or ([] if is_code else calls)


def says_more(sentence: str, calls: Sequence[Call]) -> bool:
    """Whether the sentence claims anything beyond its calls being valid."""
    return bool(_content(without(sentence, map(span, calls))))


def check_call(call: Call, sentence: str, statement: str, corpora: Sequence[Corpus]) -> Iterator[CallPart]:
    receiver = call.name.rpartition(".")[0]
    documented = Documented(call.name, corpora, receiver_is_local=_is_made_in(statement, receiver))
    function = _check_function(call, documented)
    yield CallPart(f"{call.name}()", call.start, call.start + len(call.name), function)
    if documented.mentions:
        data = _data_keys(call, sentence, documented)
        for argument in call.arguments:
            if argument.keyword and argument not in data:
                finding = _check_keyword(call, argument.keyword, argument, documented)
                yield CallPart(f"{argument.keyword}={argument.value}", *span(argument), finding)


def _data_keys(call: Call, sentence: str, documented: Documented) -> list[Argument]:
    """The keys of an object that comes first, as in reactive({ count: 0 }), unless they look like its options."""
    opening = re.compile(r"[^(]*\(\s*\{").match(sentence, call.start)
    if opening is None:
        return []
    keys = list(call.arguments[:1])
    for previous, argument in pairwise(call.arguments):
        if "}" in sentence[previous.end : argument.start]:
            return keys
        keys.append(argument)
    known = sum(bool(key.keyword and documented.parameter(key.keyword)) for key in keys)
    return [] if 2 * known >= len(keys) else keys


def _check_function(call: Call, documented: Documented) -> Finding:
    details = {"function": call.name}
    if not documented.mentions:
        return Finding("unsupported", 0, "unknown_function", details=details)
    if removal := documented.removal():
        return Finding("contradicted", 0, "removed_function", [removal], details)
    positional = sum(argument.keyword is None for argument in call.arguments)
    shown = [use.arguments for _, use in documented.uses if use.arguments]
    if positional and not shown and (bare := documented.takes_nothing()):
        return Finding("unsupported", 0, "too_many_arguments", [bare], details)
    is_open_ended = any(given.value.startswith(("*", "...")) for arguments in shown for given in arguments)
    if shown and not is_open_ended and positional > max(map(len, shown)):
        return Finding("unsupported", 0, "too_many_arguments", documented.mentions[:1], details)
    return Finding("supported", DOCUMENTED_SCORE, "documented_function", documented.mentions[:1], details)


def _check_keyword(call: Call, keyword: str, argument: Argument, documented: Documented) -> Finding:
    details = {"function": call.name, "keyword": keyword, "value": argument.value}
    if denial := documented.denial(keyword):
        return Finding("contradicted", 0, "denied_parameter", [denial], details)
    if (passage := documented.parameter(keyword)) is None:
        return Finding("unsupported", 0, "unknown_parameter", documented.mentions[:1], details)
    is_string = argument.value[:1] in ("'", '"')
    if is_string and (listed := documented.choices(keyword)) and argument.value[1:-1] not in listed[1]:
        return Finding("contradicted", 0, "unknown_choice", [listed[0]], details | {"choices": ", ".join(listed[1])})
    return Finding("supported", DOCUMENTED_SCORE, "documented_parameter", [passage], details)


def _content(prose: str) -> list[str]:
    return [word for word in content_words(prose) if not is_listed(word, "validity_words")]


def _is_made_in(statement: str, name: str) -> bool:
    """Whether the statement itself defines or assigns the name."""
    name = re.escape(name)
    made = rf"\b(?:def|function|class|as|const|let|var) +{name}\b|^ *{name} *= "
    return bool(name) and re.search(made, statement, re.MULTILINE) is not None


def _is_standard(name: str) -> bool:
    """Whether the language itself provides it, so that no one's docs need to."""
    head, dot, _ = name.partition(".")
    is_pythons = head in sys.stdlib_module_names if dot else hasattr(builtins, head)
    return is_pythons or head in word_list("usage", "javascript_globals")


def _shifted(call: Call, by: int) -> Call:
    arguments = (Argument(given.start + by, given.end + by, given.keyword, given.value) for given in call.arguments)
    return Call(call.start + by, call.end + by, call.name, tuple(arguments))
