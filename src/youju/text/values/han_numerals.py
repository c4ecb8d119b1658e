"""The arithmetic of Chinese numerals."""

import re
from fractions import Fraction

from youju.text.lexicon import lexicon

WORDS = lexicon("zh", "numbers")
DIGITS: dict[str, int] = {character: value for group, value in WORDS["digits"].items() for character in group}
MULTIPLIERS: dict[str, int] = {character: value for group, value in WORDS["multipliers"].items() for character in group}
DIGIT = f"[{''.join(DIGITS)}]"
MULTIPLIER = f"[{''.join(MULTIPLIERS)}]"
NUMERAL = f"[{''.join(DIGITS)}{''.join(MULTIPLIERS)}]"

_TOKEN = re.compile(r"\d+|.")
_MYRIAD = 10_000


def spelled_digits(numeral: str) -> str:
    """二〇二四 as "2024"."""
    return "".join(str(DIGITS.get(character, character)) for character in numeral)


def han_integer(numeral: str) -> tuple[int, int] | None:
    """The value of 两百, 一千五 or 1亿2000万 and the place it is rounded to, or None if it is ill-formed."""
    groups: list[int] = []  # finished parts, in descending order: 三万五千 is [30000, 5000]
    pending: int | None = None
    place = 1
    skipped_zero = False
    tokens = _TOKEN.findall(numeral)
    for token in tokens:
        if token in MULTIPLIERS:
            place = MULTIPLIERS[token]
            if not _multiply(groups, pending, place):
                return None
            pending, skipped_zero = None, False
        elif pending is not None:
            return None
        elif DIGITS.get(token) == 0 and groups:
            skipped_zero = True
        else:
            pending = DIGITS[token] if token in DIGITS else int(token)
    if pending is None:
        return sum(groups), _rounded_to(tokens)
    # 一千五 leaves out its last multiplier; 一千零五 does not.
    step = place // 10 if groups and not skipped_zero and len(tokens[-1]) == 1 else 1
    return sum(groups) + pending * step, step if place >= _MYRIAD else 1


def _multiply(groups: list[int], pending: int | None, place: int) -> bool:
    value = pending or 0
    while place >= _MYRIAD and groups and groups[-1] < place:
        value += groups.pop()
    if not value and place != 10:
        return False
    value = (value or 1) * place
    if groups and value >= groups[-1]:
        return False
    groups.append(value)
    return True


def _rounded_to(tokens: list[str]) -> int:
    """Only 万 and 亿 signal rounding: 两百 is as exact as 200."""
    step = 1
    for token in reversed(tokens):
        if token not in MULTIPLIERS:
            break
        step *= MULTIPLIERS[token]
    return step if step >= _MYRIAD else 1


def han_number(numeral: str) -> tuple[Fraction, Fraction] | None:
    """As `han_integer`, with decimals too: 三点五."""
    whole, _, decimals = numeral.partition(WORDS["point"])
    parsed = han_integer(whole)
    if parsed is None:
        return None
    if not decimals:
        return Fraction(parsed[0]), Fraction(parsed[1])
    step = Fraction(1, 10 ** len(decimals))
    return parsed[0] + int(spelled_digits(decimals)) * step, step
