"""Checks the amounts, dates and times of an assertion against the known values."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import cache, cached_property
from itertools import chain, islice

from youju.events import Message, ToolResult
from youju.results import classify
from youju.text.json_values import parsed
from youju.text.lexicon import word_list
from youju.text.phrases import any_of, spellings
from youju.text.sentences import sentence_spans
from youju.text.values import Bound, Date, Quantity, Relation, Time, Unit, compare, find_values
from youju.text.values.numerals import scale_after
from youju.text.values.units import unit_after, unit_named
from youju.traces.arithmetic import find_equations
from youju.traces.derivation import Operands, reach, record_counts, restates
from youju.traces.known_values import NUMBER, Figure, KnownValues, Source, amount_of, clock_of
from youju.traces.ruling import Fault, Passed, Quote, Ruling

Stated = Quantity | Date | Time

_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]{1,300}`|\]\([^()\s]{1,500}\)", re.DOTALL)
_LIST_NUMBER = re.compile(r"[\s#*-]*\d\d?[.)]\s")
_LARGEST_DAY = 31
_MOST_VALUES = 200  # weighed in one message
_MOST_DOUBTS = 20
_MOST_FIGURES = 6000  # searched for one value
_FEW_FIGURES = 4
_LEAD = 4  # characters of Chinese, or twice as many of English, that say what a value is of
# With these a bare number leaves the unit open. A price or a temperature is in the unit that the user lives with.
_OPEN_DIMENSIONS = ("length", "area", "mass", "volume", "data", "share")


@cache
def wording(key: str) -> re.Pattern[str]:
    """Any phrase of a list in mismatches.toml."""
    words = word_list("mismatches", key)
    latin, han = any_of(filter(str.isascii, words)), any_of(word for word in words if not word.isascii())
    return re.compile(rf"(?<![a-z]){latin}(?![a-z])|{han}", re.IGNORECASE)


def without_code(text: str) -> str:
    return _CODE.sub(lambda match: " " * len(match[0]), text)


class Statement:
    """One assertion, and what it is held against."""

    def __init__(self, message: Message, known: KnownValues) -> None:
        self._message, self._known = message, known
        self._source = Source(message)
        self._text = self._source.text = without_code(self._source.text)
        self._is_terse = message.kind == "claim"
        self._operands: dict[str | None, Operands] = {}
        self._checked = 0

    def rulings(self) -> Iterator[Ruling]:
        faults = {fault.value: fault for fault in reversed(list(self._faults()))}
        yield from sorted(faults.values(), key=lambda fault: fault.words.start)
        if self._checked and not faults:
            yield Passed("The amounts, dates and times that it states are known, or follow from known ones.")

    def _faults(self) -> Iterator[Fault]:
        equations = list(find_equations(self._text))
        self._checked += len(equations)
        for equation in equations:
            words = Quote(self._message, equation.start, equation.end)
            if not equation.holds and not any(words.text in source.text for source in self._known.sources()):
                message = f"{words.text} is wrong: it comes to {equation.actual:.10g}."
                yield Fault("high", message, words, value=equation.stated, confidence=0.97)
        doubts: list[tuple[Quantity, str]] = []
        for value, sentence in islice(self._values(), _MOST_VALUES) if self._known.results else ():
            if any(equation.start < value.end and value.start < equation.end for equation in equations):
                continue
            if fault := self._changed_in_place(value):
                yield fault
            elif not isinstance(value, Quantity):
                yield from self._check_moment(value)
            elif fault := self._changed_unit(value) or self._wrong_count(value, sentence):
                yield fault
            elif self._is_known(value):
                self._checked += 1
            elif len(doubts) < _MOST_DOUBTS:
                doubts.append((value, sentence))
        yield from self._unexplained(doubts)

    def _values(self) -> Iterator[tuple[Stated, str]]:
        """The values that the message asserts and that a glance does not settle, each with its sentence."""
        for start, end in sentence_spans(self._text):
            sentence = self._text[start:end]
            if not self._needs_reading(sentence) or wording("unreal").search(sentence):
                continue
            for value in find_values(sentence):
                if isinstance(value, Date | Time) or (isinstance(value, Quantity) and not value.weak):
                    yield replace(value, start=start + value.start, end=start + value.end), sentence

    def _needs_reading(self, sentence: str) -> bool:
        if self._is_terse or (not sentence.isascii() and self._known.fresh):
            return True
        numbering = _LIST_NUMBER.match(sentence)
        for match in NUMBER.finditer(sentence, numbering.end() if numbering else 0):
            if match["number"]:
                amount, is_price = amount_of(match), sentence[: match.start()].endswith("$")
                is_plain = not scale_after(sentence, match.end(), money=is_price) and not (
                    self._known.fresh
                    and (unit_after(sentence, match.end()) or (amount <= _LARGEST_DAY and not is_price))
                )
                is_settled = amount in self._known.numbers and is_plain
            elif match["date"]:
                is_settled = match["date"] in self._known.dates
            else:
                is_settled = clock_of(match["clock"] or match["stamp"]) in self._known.clocks
            if not is_settled:
                return True
            self._checked += 1
        return False

    def _fault(self, value: Stated, problem: str, *evidence: Quote, is_clear: bool = True) -> Fault:
        words = Quote(self._message, value.start, value.end)
        number = NUMBER.search(words.text) if isinstance(value, Quantity) else None
        is_new = number and number["number"] and amount_of(number) not in self._known.numbers
        followed = number[0] if number and is_new else words.text
        severity, confidence = ("high", 0.92) if is_clear else ("medium", 0.75)
        message = f"It says {words.text}, {problem}."
        return Fault("high" if severity == "high" else "medium", message, words, evidence, followed, confidence)

    def _changed_in_place(self, value: Stated) -> Fault | None:
        """The same words lead up to another value in the result."""
        lead = _lead(self._text, value.start)
        twins = [
            (Quote(source.event, other.start, other.end), compare(value, other))
            for source in self._known.fresh
            if lead and lead in "".join(source.text.lower().split())
            for other in source.values
            if other.kind == value.kind and _lead(source.text, other.start) == lead
        ]
        if len(twins) != 1 or twins[0][1] is not Relation.CONFLICT or twins[0][0].text in self._message.text:
            return None
        if not self._is_terse and isinstance(value, Quantity) and float(value.amount) in self._known.numbers:
            return None
        return self._fault(value, f"but the result says {twins[0][0].text}", twins[0][0])

    def _check_moment(self, value: Date | Time) -> Iterator[Fault]:
        if value.bound is not Bound.EXACT or self._is_known_moment(value):
            self._checked += value.bound is Bound.EXACT
            return
        rivals = [
            Quote(source.event, other.start, other.end)
            for source in self._known.fresh
            for other in source.values
            if other.kind == value.kind and compare(value, other) is Relation.CONFLICT
            if not any(compare(ours, other).agrees for ours in self._source.values)
        ]
        context = (self._source, *self._known.fresh, *self._known.briefing[-1:])
        if rivals and self._source.is_short and not any(_shifts_moments(source) for source in context):
            yield self._fault(value, f"but the result says {rivals[0].text}", rivals[0])

    def _is_known_moment(self, value: Date | Time) -> bool:
        if isinstance(value, Time):
            if (value.readings[0][0] % 12, value.readings[0][1]) in self._known.clocks and not self._is_terse:
                return True
        else:
            for year, month, day in (period.first for period in value.readings):
                if f"{year or date.min.year:04}-{month:02}-{day:02}" in self._known.dates:
                    return True
        if not self._known.fresh:
            return False
        others = (other for source in self._known.sources() for other in source.values if other.kind == value.kind)
        return any(compare(value, other) is not Relation.CONFLICT for other in others)

    def _figures(self) -> Iterator[Figure]:
        return islice((figure for source in self._known.sources() for figure in source.figures), _MOST_FIGURES)

    def _is_known(self, quantity: Quantity) -> bool:
        if abs(float(quantity.amount)) in self._known.numbers:
            return True
        spelt = (figure for source in self._known.sources() for figure in source.spelt_figures)
        low, high = reach(quantity)
        is_direct = quantity.dimension in (None, "money", "count")
        figures = chain(self._figures(), () if is_direct and quantity.step < 1 else spelt)
        return any(restates(quantity, f) for f in figures if not is_direct or low <= f.amount <= high or f.unit)

    def _changed_unit(self, quantity: Quantity) -> Fault | None:
        """The digits are a result's, but the scale or the unit is not."""
        digits = NUMBER.search(self._text, quantity.start, quantity.end)
        if not digits or not digits["number"] or amount_of(digits) not in self._known.numbers or quantity.upper:
            return None
        is_scaled, unit = amount_of(digits) != abs(float(quantity.amount)), quantity.unit
        if not is_scaled and (unit is None or not self._known.fresh or unit.dimension == "count"):
            return None
        twins = [
            figure
            for source in (self._known.fresh or islice(reversed(self._known.results), 3))
            for figure in source.figures
            if (match := NUMBER.match(source.text, figure.quote.start)) and amount_of(match) == amount_of(digits)
        ]
        if not twins or self._is_echo(quantity):
            return None
        twin = twins[0]
        if unit and not is_scaled and all(figure.unit is None and restates(quantity, figure) for figure in twins):
            if self._is_terse and unit.dimension in _OPEN_DIMENSIONS and not self._implies(unit, twin):
                problem = f"but the result gives {twin.quote.text} with no unit"
                return self._fault(quantity, problem, twin.quote, is_clear=False)
            return None
        if self._is_terse and unit and all(_is_other_currency(unit, figure.unit) for figure in twins):
            return self._fault(quantity, f"but the result says {twin.quote.text}", twin.quote)
        if any(restates(quantity, figure) for figure in self._figures() if figure.unit or is_scaled or figure in twins):
            return None
        if is_scaled and twin.unit is None and self._declares_scale():
            return None
        return self._fault(quantity, f"but the result says {twin.quote.text}", twin.quote)

    def _is_echo(self, quantity: Quantity) -> bool:
        return any(quantity.text in source.text for source in self._known.sources())

    def _declares_scale(self) -> bool:
        """Whether a heading, a field's name or the user says that bare numbers are in thousands, 万 or millions."""
        return any(wording("scales").search(source.text) for source in self._known.sources())

    def _implies(self, unit: Unit, figure: Figure) -> bool:
        if figure.key or parsed(figure.quote.event.text).__class__ in (dict, list):
            return True
        names = [word for word, name in spellings("units", "units").items() if unit_named(name).name == unit.name]
        pattern = re.compile(rf"(?<![a-z]){any_of(names)}(?![a-z])", re.IGNORECASE)
        is_share = unit.dimension == "share"
        return any(
            pattern.search(source.text) or (is_share and wording("shares").search(source.text))
            for source in self._known.sources()
        )

    def _wrong_count(self, quantity: Quantity, sentence: str) -> Fault | None:
        if quantity.dimension != "count" or quantity.bound is not Bound.EXACT or len(self._known.fresh) != 1:
            return None
        result, place = self._known.fresh[0], sentence.find(quantity.text)
        if not wording("counting").search(sentence[max(0, place - 14) : place]) or wording("filtering").search(
            sentence
        ):
            return None
        counts = record_counts(result.event.text)
        if not counts or quantity.amount in counts:
            return None
        amount = float(quantity.amount)
        if any(f.amount == amount and not f.key.endswith("id") for f in result.figures):
            return None
        if Operands(self._known, self._source, "count").is_list_total(amount):
            return None
        if not self._is_terse and amount < max(counts):  # a reply may count only those that suit the user
            return None
        return self._fault(quantity, f"but the result lists {max(counts)}", Quote(result.event))

    def _unexplained(self, doubts: list[tuple[Quantity, str]]) -> Iterator[Fault]:
        """Each amount that is derived can in turn explain another."""
        if not any(self._grounds(*doubt) for doubt in doubts):
            return
        while doubts:
            doubted = {abs(float(quantity.amount)) for quantity, _ in doubts}
            left = [doubt for doubt in doubts if not self._operands_of(doubt[0]).derive(doubt[0], doubted)]
            self._checked += len(doubts) - len(left)
            if len(left) == len(doubts):
                break
            doubts = left
        yield from filter(None, (self._grounds(*doubt) for doubt in doubts))

    def _operands_of(self, quantity: Quantity) -> Operands:
        if quantity.dimension not in self._operands:
            self._operands[quantity.dimension] = Operands(self._known, self._source, quantity.dimension)
        return self._operands[quantity.dimension]

    def _grounds(self, quantity: Quantity, sentence: str) -> Fault | None:
        """The fault that an unknown amount would be, if the run has a result on the matter."""
        if quantity.upper or quantity.bound.direction or quantity.dimension == "ordinal":
            return None
        if self._failed_lookup and (self._is_terse or quantity.dimension not in (None, "count", "time")):
            if wording("admissions").search(self._text):
                return None
            return self._fault(quantity, "but the lookup gave no data", Quote(self._failed_lookup))
        if not quantity.amount and not self._is_terse:
            return None
        rivals = [figure for figure in self._unreported if _may_stand_for(quantity, figure, self._is_terse)]
        if rivals:
            rival = min(rivals, key=lambda figure: abs(figure.amount - float(quantity.amount)))
            return self._fault(quantity, f"but the result says {rival.quote.text}", rival.quote)
        is_result_on_it = quantity.dimension == "money" and self._has_prices and not wording("typical").search(sentence)
        is_account = self._is_terse and any(source.is_short for source in self._known.fresh)
        if is_result_on_it or (is_account and quantity.dimension not in (None, "count")):
            problem = "which nothing in the run gives and no simple arithmetic yields"
            return self._fault(quantity, problem, is_clear=False)
        return None

    @cached_property
    def _failed_lookup(self) -> ToolResult | None:
        results = [source.event for source in self._known.fresh if isinstance(source.event, ToolResult)]
        outcomes = (classify(result.text, is_error=result.is_error).status for result in results)
        return results[-1] if results and all(status in ("empty", "failed") for status in outcomes) else None

    @cached_property
    def _unreported(self) -> list[Figure]:
        """The numbers that the message leaves out, of results so brief that it must be speaking of them."""
        fresh = self._known.fresh
        if not self._source.is_short or not all(source.is_short for source in fresh):
            return []
        figures = [figure for source in fresh for figure in source.spelt_figures if not figure.key.endswith("id")]
        stated = [value for value in self._source.values if isinstance(value, Quantity)]
        left = [figure for figure in figures if not any(restates(quantity, figure) for quantity in stated)]
        return left if len(left) <= _FEW_FIGURES or self._is_terse else [figure for figure in left if figure.unit]

    @cached_property
    def _has_prices(self) -> bool:
        """Whether a record has given a price. A web page has prices of everything, and so proves little."""
        records = (s for s in self._known.results if s.is_short or s.text.lstrip()[:1] in ("[", "{"))
        return any(wording("money_keys").search(source.text[:20_000]) for source in records)


def _lead(text: str, place: int) -> str:
    words = "".join(text[max(0, place - 4 * _LEAD) : place].lower().split())
    lead = words[-2 * _LEAD :] if words.isascii() else words[-_LEAD:]
    return lead if len(lead) >= _LEAD and lead.rstrip(":").isalpha() else ""


def _shifts_moments(source: Source) -> bool:
    """Whether it gives a length of time, a zone or a "tomorrow", from which another date or time may follow."""
    has_duration = any(isinstance(value, Quantity) and value.dimension == "time" for value in source.values)
    return has_duration or (source.is_short and wording("shifts").search(source.text) is not None)


def _is_other_currency(ours: Unit, theirs: Unit | None) -> bool:
    return theirs is not None and ours.dimension == theirs.dimension == "money" and ours.system != theirs.system


def _may_stand_for(quantity: Quantity, figure: Figure, is_terse: bool) -> bool:
    """Whether the quantity may be the agent's version of the figure."""
    if quantity.unit and figure.unit:
        return quantity.unit.dimension == figure.unit.dimension
    amounts = sorted((abs(float(quantity.amount)), figure.amount))
    is_small_count = quantity.dimension in (None, "count") and amounts[1] < 10
    return is_terse or (amounts[1] <= 20 * amounts[0] and not is_small_count)
