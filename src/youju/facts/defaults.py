"""Claims about a setting's default. The model reads `x: false` in any example as the default, so these are exact."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from youju.facts.claim import Claim
from youju.facts.finding import Finding
from youju.facts.retrieval import Passage, chunks_holding, passages_of
from youju.facts.usage import holds_name
from youju.sources.corpus import Corpus
from youju.text.lexicon import word_list
from youju.text.words import is_negated

_CHUNKS = 30
_REACH = 200
"""How far before the word "default" its setting may be named."""
_LITERAL = r"""(?:`?(?P<word>true|false|none|null|undefined)(?![\w(]|\.\w)|`?["'](?P<string>[^"'\s]{1,40})["'])"""
_NOTHING = {"none", "null", "undefined"}


@cache
def _stated_default() -> re.Pattern[str]:
    return re.compile(
        f"(?:{'|'.join(sorted(word_list('usage', 'default_leads')))}) ?{_LITERAL}", re.IGNORECASE | re.ASCII
    )


def check_default(claim: Claim, corpora: Sequence[Corpus]) -> Finding | None:
    """A contradiction, when every place that states the setting's default states another."""
    for stated in _stated_default().finditer(claim.text):
        names = [name.text for name in claim.code_names if name.start < stated.end() - len(_literal(stated))]
        if not names or is_negated(claim.text[: stated.end()]):
            continue
        *owners, setting = names
        documented = list(_documented_defaults(setting, owners, corpora))
        if documented and not any(_is_same(_literal(stated), found) for _, found in documented):
            passage, found = documented[0]
            return Finding(
                "contradicted", 0, "value_conflict", [passage], {"claimed": _literal(stated), "found": found}
            )
    return None


def _documented_defaults(setting: str, owners: list[str], corpora: Sequence[Corpus]) -> Iterator[tuple[Passage, str]]:
    for passage in passages_of(chunks_holding(setting, corpora, _CHUNKS)):
        if not all(holds_name(passage.headed_text, owner) for owner in owners):
            continue
        is_headed = any(heading.strip("`") == setting for heading in passage.chunk.headings[-1:])
        for line in passage.segment.text.splitlines():
            for stated in _stated_default().finditer(line):
                before = line[max(0, stated.start() - _REACH) : stated.start()]
                if _is_about(before, setting) or (is_headed and "`" not in before):
                    yield passage, _literal(stated)


def _is_about(before: str, setting: str) -> bool:
    """Whether the setting opens the line, as in a table or a type, or is the last name before its default."""
    opening = re.match(r"(?:[^`:]{1,20}: (?=`))?\W*([\w$-]+)", before, re.ASCII)
    return setting in (*(opening.groups() if opening else ()), *re.findall(r"`([^`]+)`", before)[-1:])


def _literal(stated: re.Match[str]) -> str:
    return str(stated["word"] or stated["string"])


def _is_same(claimed: str, found: str) -> bool:
    """An unset flag behaves as a false one, so the two are never called a contradiction."""
    pair = {claimed.casefold(), found.casefold()}
    return len(pair) == 1 or pair <= _NOTHING | {"false"}
