"""Claims that a file was written, a commit made or pushed, an action completed, or that the work may be released."""

import re
from collections.abc import Iterator

from youju.claims.assertion import Assertion, Topic
from youju.claims.reading.clauses import Clause
from youju.claims.reading.wording import has, is_filler, pattern


def deeds_in(sentence: list[Clause], report: str) -> Iterator[Assertion]:
    lists_files = bool(sentence) and has("files_heading", sentence[0].passage.heading)
    is_denied = False
    for clause in sentence:
        words = clause.words
        is_denied = is_denied and has("list_joiner", clause.joiner) and "," not in clause.joiner
        found: list[tuple[Topic, str | None]] = []
        if not is_denied:
            found += _deeds(clause)
            paths = _written_paths(clause, lists_files and clause.firm_until > 0)
            found += [("file", path) for path in paths]
            lists_files = bool(paths)
        is_denied = is_denied or (not found and has("denied_deed", words))
        for topic, about in found:
            text = report[clause.start : clause.end]
            yield Assertion(topic=topic, text=text, start=clause.start, end=clause.end, about=about)


def _stated(key: str, clause: Clause) -> re.Match[str] | None:
    match = pattern(key).search(clause.words)
    if match is None or match.start() >= clause.firm_until or has("undone", clause.words):
        return None
    return None if has("negation", clause.words[: match.end()]) else match


def _deeds(clause: Clause) -> Iterator[tuple[Topic, str | None]]:
    if _stated("release", clause):
        yield "release", None
    commit = pattern("hash").search(clause.words)
    if _stated("commit", clause):
        yield "commit", commit[0] if commit else None
    if _stated("push", clause):
        yield "push", commit[0] if commit else None
    elif _stated("action", clause):
        yield "action", clause.words.strip(" .。!")


def _written_paths(clause: Clause, is_listing: bool) -> list[str]:
    words = clause.words
    path = pattern("path").search(words)
    if path is None:
        return []
    if written := _stated("file", clause):
        path = pattern("path").search(words, written.start())
        return [path[0]] if path else []
    is_listed = is_listing and is_filler(words[: path.start()]) and pattern("after_listed").match(words, path.end())
    return [path[0]] if is_listed and not has("undone", words) else []
