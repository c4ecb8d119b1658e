"""A name to the one entity that it stands for, or to candidates. Likeness ranks; it never locks."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, Protocol

from youju.entities import codes
from youju.entities.likeness import LEAST, likeness
from youju.entities.names import normalised, spellings
from youju.entities.report import Candidate, Entity, MatchedOn, Resolution
from youju.entities.wording import difference, role, say
from youju.errors import InputError
from youju.text.terms import fold, has_han

LONGEST_QUERY = 500
MOST_HOLDERS = 200
_MOST_SHARING = 20
_MOST_SIMILAR = 5
_NEAR_IDENTIFIER = 0.9
_IDENTIFIERS = ("id", "code")


class Registry(Protocol):
    def holding(self, key: str) -> list[Entity]:
        """The entities, each once, that have a spelling with this key. It may stop at MOST_HOLDERS."""

    def near(self, key: str) -> list[Entity]:
        """The entities, each once, that are worth comparing with this key."""


class InMemoryRegistry:
    """A few entities, such as a search tool's answer. A record that is repeated counts once."""

    def __init__(self, entities: Iterable[Entity]) -> None:
        self._entities = list({entity.model_dump_json(): entity for entity in entities}.values())
        self._holders: dict[str, list[Entity]] = {}
        for entity in self._entities:
            for key in {normalised(text) for _, text in spellings(entity)}:
                self._holders.setdefault(key, []).append(entity)

    def holding(self, key: str) -> list[Entity]:
        return list(self._holders.get(key, ()))

    def near(self, key: str) -> list[Entity]:
        return list(self._entities)


class Registries:
    """Several registries as one, so that a name which two of them hold is shared."""

    def __init__(self, registries: Iterable[Registry]) -> None:
        self._registries = list(registries)

    def holding(self, key: str) -> list[Entity]:
        return [entity for registry in self._registries for entity in registry.holding(key)]

    def near(self, key: str) -> list[Entity]:
        return [entity for registry in self._registries for entity in registry.near(key)]


class _Match(NamedTuple):
    entity: Entity
    on: MatchedOn
    spelling: str
    score: float


def resolve(query: str, registry: Registry, language: str | None = None) -> Resolution:
    """`language` is that of the message, `en` or `zh`. Absent: the query's."""
    if not query.strip():
        raise InputError("The name is empty. Give a name or an identifier.")
    if len(query) > LONGEST_QUERY:
        raise InputError(f"The name has {len(query):,} characters. Give the name alone, in at most {LONGEST_QUERY}.")
    language = language or ("zh" if has_han(query) else "en")
    exact = _exact(query, registry)
    if code := _mistyped(query, exact):
        meant = [match for each in codes.corrections(code) for match in _exact(each, registry)]
        offered = exact + [match._replace(score=_NEAR_IDENTIFIER) for match in meant]
        return _unlocked(query, language, "not_found", "mistyped", offered[:_MOST_SIMILAR])
    if len(exact) == 1:
        return _locked(query, language, exact[0])
    if exact:
        phrase = "shared" if len(exact) <= _MOST_SHARING else "shared_widely"
        return _unlocked(query, language, "ambiguous", phrase, exact[:_MOST_SHARING])
    if similar := _similar(query, registry):
        return _unlocked(query, language, "ambiguous", "similar", similar)
    return _unlocked(query, language, "not_found", "absent", [])


def lookup(query: str, registry: Registry) -> list[Entity]:
    """The entities that go by exactly this name or identifier."""
    exact = _exact(query, registry) if len(query) <= LONGEST_QUERY else []
    return [] if _mistyped(query, exact) else [match.entity for match in exact]


def _exact(query: str, registry: Registry) -> list[_Match]:
    key, code = normalised(query), codes.credit_code_in(query)
    holders = registry.holding(key) if key else []
    if code and normalised(code) != key:
        holders += [entity for entity in registry.holding(normalised(code)) if entity not in holders]

    is_a_name = any(
        on not in _IDENTIFIERS and normalised(text) == key for entity in holders for on, text in spellings(entity)
    )

    def is_meant(on: MatchedOn, text: str) -> bool:
        if on not in _IDENTIFIERS or is_a_name:
            return normalised(text) == key
        # In an identifier punctuation counts: A-12 and A1-2 may be two accounts.
        if code and codes.opens_as_credit_code(code):
            return codes.credit_code_in(text) == code
        return fold(text).strip() == fold(query).strip()

    def first_match(entity: Entity) -> _Match | None:
        return next((_Match(entity, on, text, 1.0) for on, text in spellings(entity) if is_meant(on, text)), None)

    matches = [match for entity in holders if (match := first_match(entity))]
    if all(match.on == "id" for match in matches):
        # Ids that differ only in case could not be chosen between otherwise.
        matches = [match for match in matches if match.spelling == query.strip()] or matches
    if len(holders) >= MOST_HOLDERS and len(matches) == 1:
        return []  # another may lie beyond the ones that were read
    return sorted(matches, key=lambda match: match.on == "former_name")


def _mistyped(query: str, exact: Sequence[_Match]) -> str | None:
    code = codes.credit_code_in(query)
    if code is None or (exact and not codes.opens_as_credit_code(code)) or codes.is_valid(code):
        return None
    return code


def _similar(query: str, registry: Registry) -> list[_Match]:
    key = normalised(query)
    if not key:
        return []

    def score(on: MatchedOn, text: str) -> float:
        if on not in _IDENTIFIERS:
            return likeness(key, held) if (held := normalised(text)) else 0.0
        # Neighbouring numbers belong to unrelated entities, so only a respelt identifier is near.
        respelt = normalised(text) == key or (key.isdigit() and key.lstrip("0") == codes.number_in(text) != "")
        return _NEAR_IDENTIFIER if respelt else 0.0

    best = [
        max((_Match(entity, on, text, score(on, text)) for on, text in spellings(entity)), key=lambda each: each.score)
        for entity in registry.near(key)
    ]
    best.sort(key=lambda match: (-match.score, match.entity.id))
    return [match for match in best[:_MOST_SIMILAR] if match.score >= LEAST]


def _locked(query: str, language: str, match: _Match) -> Resolution:
    entity, phrase = match.entity, "former" if match.on == "former_name" else "locked"
    message = say(language, phrase, query=query.strip(), role=role(language, match.on), name=entity.name, id=entity.id)
    return Resolution(query=query, status="locked", entity=entity, matched_on=match.on, message=message)


def _unlocked(
    query: str, language: str, status: Literal["ambiguous", "not_found"], phrase: str, matches: Sequence[_Match]
) -> Resolution:
    rivals = [match.entity for match in matches]
    candidates = [
        Candidate(
            **match.entity.model_dump(),
            score=round(match.score, 3),
            matched_on=match.on,
            matched_name=match.spelling,
            difference=difference(language, query.strip(), match.on, match.spelling, match.entity, rivals),
        )
        for match in matches
    ]
    message = say(language, phrase, query=query.strip(), count=len(candidates))
    return Resolution(query=query, status=status, candidates=candidates, message=message)
