"""A result's digits, given with another scale or unit."""

import re
from itertools import islice

from youju.text.phrases import any_of, spellings
from youju.text.values import Quantity, Unit
from youju.traces.derivation import restates
from youju.traces.known_values import NUMBER, Figure, KnownValues, amount_of
from youju.traces.mismatches.statement import Statement, wording
from youju.traces.ruling import Fault

# With these a bare number leaves the unit open. A price or a temperature is in the unit that the user lives with.
_OPEN_DIMENSIONS = ("length", "area", "mass", "volume", "data", "share")


def changed_unit(statement: Statement, quantity: Quantity) -> Fault | None:
    known, unit = statement.known, quantity.unit
    numbers = list(NUMBER.finditer(statement.text, quantity.start, quantity.end))
    if len(numbers) != 1 or not numbers[0]["number"] or (digits := amount_of(numbers[0])) not in known.numbers:
        return None
    is_scaled = digits != abs(float(quantity.amount))
    if not is_scaled and not (known.fresh and known.fresh[-1].figures):
        return None
    if not is_scaled and (unit is None or unit.dimension in ("count", "ordinal")):
        return None
    sources = known.fresh or islice(reversed(known.results), 3)
    twins = [figure for source in sources for figure in source.figures if figure.digits == digits]
    if not twins or known.has_said(quantity.text):
        return None
    twin = twins[0].quote
    if unit and not is_scaled and all(figure.unit is None and figure.amount == digits for figure in twins):
        if statement.is_terse and unit.dimension in _OPEN_DIMENSIONS and not _is_implied(unit, twins[0], known):
            return statement.fault(quantity, f"but the result gives {twin.text} with no unit", twin, is_clear=False)
        return None
    if statement.is_terse and unit and all(_is_other_currency(unit, figure.unit) for figure in twins):
        return statement.differs(quantity, twin)
    if any(restates(quantity, figure) for figure in known.figures() if figure.unit or is_scaled or figure in twins):
        return None
    if is_scale_declared(quantity, known):
        return None
    is_on_the_matter = all(source.is_short for source in known.fresh) or is_scaled
    return statement.differs(quantity, twin) if is_on_the_matter else None


def is_scale_declared(quantity: Quantity, known: KnownValues) -> bool:
    """Whether it puts 万 or "million" on a bare number, which a heading or a field's name says is in that scale."""
    number = NUMBER.search(quantity.text)
    if not number or not number["number"] or amount_of(number) not in known.numbers:
        return False
    is_bare = any(figure.amount == amount_of(number) and not figure.unit for figure in known.figures())
    return is_bare and any(wording("scales").search(source.text) for source in known.sources())


def _is_implied(unit: Unit, figure: Figure, known: KnownValues) -> bool:
    if figure.key:  # a field's name or the tool's manual may settle the unit
        return True
    names = any_of(word for word, name in spellings("units", "units").items() if name == unit.name)
    pattern = wording("shares") if unit.dimension == "share" else re.compile(rf"(?i)(?<![a-z]){names}(?![a-z])")
    return any(pattern.search(source.text) for source in known.sources())


def _is_other_currency(ours: Unit, theirs: Unit | None) -> bool:
    return theirs is not None and ours.dimension == theirs.dimension == "money" and ours.system != theirs.system
