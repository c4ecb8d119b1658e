"""What follows from known amounts by a step or two of arithmetic, and whether a written equation holds."""

import ast
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, combinations, permutations
from math import ceil

_TERM = r"[$¥€£]?\(*[$¥€£]?(?:\d{1,3}(?:,\d{3}){1,5}|\d{1,15})(?:\.\d{1,15})?%?\)*"
_EQUATION = re.compile(
    rf"(?<![A-Za-z\d_.,^)+*/×÷-])(?P<left>{_TERM}(?: ?[-+*/×÷x] ?{_TERM}){{1,30}}) ?= ?\**[$¥€£]?"
    r"(?P<right>-?(?:\d{1,3}(?:,\d{3}){1,5}|\d{1,15})(?:\.(?P<decimals>\d{1,15}))?)(?P<percent>%?)"
    r"(?![\d万亿千百kKMe]|[.,]\d| ?[-+*/×÷x^] ?[$¥€£(\d]| [mb]illion)"
)
_CONTINUED = re.compile(r"(?:[^\s*][ ]?[-+*/×÷^√=]|\d|\bx)\s?$")
_SPELLINGS = str.maketrans({"×": "*", "x": "*", "÷": "/", "%": "/100"} | dict.fromkeys("$¥€£,"))
_OPERATORS: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


@dataclass(frozen=True)
class Equation:
    start: int
    end: int
    stated: str
    actual: float
    holds: bool


def find_equations(text: str) -> Iterator[Equation]:
    for match in _EQUATION.finditer(text) if "=" in text else ():
        is_part = _CONTINUED.search(text, max(0, match.start() - 3), match.start())
        if is_part or re.search(r"[-+] ?[\d.]+%", match["left"]):  # people mean 120 by 100 + 20%
            continue
        try:
            actual = _evaluate(ast.parse(match["left"].translate(_SPELLINGS), mode="eval").body)
        except (SyntaxError, ValueError, ArithmeticError):
            continue
        stated, step = float(match["right"].replace(",", "")), 10.0 ** -len(match["decimals"] or "")
        readings = (actual, actual * 100) if match["percent"] else (actual,)
        holds = any(abs(abs(reading) - abs(stated)) < step * 0.999 for reading in readings)
        yield Equation(*match.span(), match["right"], actual, holds)


def _evaluate(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=int() | float() as number):
            return float(number)
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_evaluate(left), _evaluate(right))
    raise ValueError("not arithmetic")


def sums_and_differences(ours: Sequence[float], theirs: Sequence[float]) -> Iterator[float]:
    for one in ours:
        for other in theirs:
            if one != other:
                yield one + other
                yield abs(one - other)


def running_totals(amounts: Sequence[float], longest: int = 12) -> Iterator[float]:
    """The sum of each stretch of neighbours, as in a bill with subtotals."""
    for start in range(len(amounts)):
        yield from accumulate(amounts[start : start + longest])


def signed_sums(amounts: Sequence[float], terms: int) -> set[float]:
    """Up to `terms` of the amounts, each added or taken away."""
    levels: list[set[float]] = [{0.0}, *(set() for _ in range(terms))]
    for amount in amounts:
        for used in range(terms, 0, -1):
            levels[used].update(total + signed for total in levels[used - 1] for signed in (amount, -amount))
    return {abs(total) for level in levels[1:] for total in level}


def subset_sums(amounts: Sequence[float]) -> set[float]:
    sums = {0.0}
    for amount in amounts:
        sums |= {total + amount for total in sums}
    return sums


def bills(prices: Sequence[float], counts: Sequence[float]) -> Iterator[float]:
    """The sum of the prices, where each count goes with one of them."""
    for times in set(permutations([*counts, *[1] * len(prices)], len(prices))):
        yield sum(map(operator.mul, prices, times))


def tariffs(prices: Sequence[float], measures: Sequence[float]) -> Iterator[float]:
    """A base price, and a rate for each unit or for each beyond those that the base covers."""
    beyond = (whole - covered for whole in measures for covered in (0, 1, *measures) if whole > covered)
    for units in {rounded for exact in beyond for rounded in (exact, ceil(exact))}:
        yield from (base + rate * units for base, rate in permutations(prices, 2))


def products_and_ratios(amounts: Sequence[float]) -> Iterator[float]:
    yield from (one * other for one, other in combinations(amounts, 2))
    yield from (one / other for one, other in permutations(amounts, 2) if other)


def percentages(amounts: Sequence[float]) -> Iterator[float]:
    """One amount as a share of another or of both, and the change between them."""
    for part, whole in permutations(amounts, 2):
        if whole:
            yield from (100 * part / whole, 100 * abs(part - whole) / whole, 100 * part / (part + whole))
