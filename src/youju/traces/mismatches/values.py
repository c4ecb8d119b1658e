"""Takes each value of an assertion through the checks that suit it."""

from collections.abc import Iterator
from itertools import islice

from youju.text.values import Quantity, Relation, compare
from youju.traces.amounts.arithmetic import Equation, find_equations
from youju.traces.mismatches.amounts import UnknownAmounts, is_known, wrong_count
from youju.traces.mismatches.moments import changed_moment
from youju.traces.mismatches.rows import misplaced_numbers, wrong_group_size
from youju.traces.mismatches.statement import Stated, Statement
from youju.traces.mismatches.units import changed_unit
from youju.traces.ruling import Fault, Passed, Quote, Ruling

_MOST_VALUES = 200  # weighed in one message
_LEAD = 4  # characters of Chinese, or twice as many of English, that say what a value is of


def check_values(statement: Statement) -> Iterator[Ruling]:
    faults = {fault.value: fault for fault in reversed(list(_faults(statement)))}
    yield from sorted(faults.values(), key=lambda fault: fault.words.start)
    if statement.has_confirmed_value and not faults:
        yield Passed("The values that could be checked are known, or follow from known ones.")


def _faults(statement: Statement) -> Iterator[Fault]:
    equations = list(islice(find_equations(statement.text), _MOST_VALUES))
    yield from _wrong_equations(statement, equations)
    if not statement.known.results:
        return
    yield from misplaced_numbers(statement)
    unknown = UnknownAmounts(statement)
    for value, sentence in islice(statement.values(), _MOST_VALUES):
        if any(equation.start < value.end and value.start < equation.end for equation in equations):
            continue
        if fault := _changed_in_place(statement, value):
            yield fault
        elif not isinstance(value, Quantity):
            yield from changed_moment(statement, value, sentence)
        elif (fault := changed_unit(statement, value) or wrong_count(statement, value, sentence)) or (
            fault := wrong_group_size(statement, value, sentence)
        ):
            yield fault
        elif is_known(value, statement.known):
            statement.has_confirmed_value = True
        else:
            unknown.add(value, sentence)
    yield from unknown.faults()


def _wrong_equations(statement: Statement, equations: list[Equation]) -> Iterator[Fault]:
    for equation in equations:
        words = Quote(statement.message, equation.start, equation.end)
        if equation.holds:
            statement.has_confirmed_value = True
        elif not statement.known.has_said(statement.text[equation.start : equation.end]):
            message = f"{words.text} is wrong: it comes to {equation.actual:.10g}."
            yield Fault("high", message, words, value=equation.stated, confidence=0.97)


def _changed_in_place(statement: Statement, value: Stated) -> Fault | None:
    """The same words lead up to another value in the result."""
    lead = _lead(statement.text, value.start)
    twins = [
        (Quote(source.event, other.start, other.end), compare(value, other))
        for source in statement.known.fresh
        if lead and source.is_short and lead in "".join(source.text.lower().split())
        for other in source.values
        if other.kind == value.kind and _lead(source.text, other.start) == lead
    ]
    if len(twins) != 1 or twins[0][1] is not Relation.CONFLICT:
        return None
    if statement.text.count(lead) > 1 or (not statement.is_terse and twins[0][0].text in statement.message.text):
        return None
    if not statement.is_terse and isinstance(value, Quantity) and float(value.amount) in statement.known.numbers:
        return None
    return statement.differs(value, twins[0][0])


def _lead(text: str, place: int) -> str:
    words = "".join(text[max(0, place - 4 * _LEAD) : place].lower().split())
    lead = words[-2 * _LEAD :] if words.isascii() else words[-_LEAD:]
    return lead if len(lead) >= _LEAD and lead.rstrip(":").isalpha() else ""
