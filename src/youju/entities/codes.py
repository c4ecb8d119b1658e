"""Identifiers, and the Unified Social Credit Code (GB 32100-2015) with its check digit."""

import re
import unicodedata
from collections.abc import Iterator

_ALPHABET = "0123456789ABCDEFGHJKLMNPQRTUWXY"
_SEPARATORS = re.compile(r"[\s\-\u200b-\u200f\u2010-\u2015\ufeff]")
_ROUGH_SHAPE = re.compile(r"(?=(?:[A-Z]*[0-9]){8})[0-9A-Z]{18}")
# The registering authority, the kind of body, and the province.
_OPENING = re.compile(r"(?:[15][1239]|[9N][123]|[23478A][1-59]|[6Y][129])(?:1[0-5]|2[1-3]|3[1-7]|4[1-6]|5[0-4]|6[1-5])")
_DIGITS = re.compile(r"[1-9][0-9]*")


def credit_code_in(text: str) -> str | None:
    """The text as 18 bare characters, if it could be meant as a credit code."""
    code = _SEPARATORS.sub("", unicodedata.normalize("NFKC", text)).upper()
    if not _ROUGH_SHAPE.fullmatch(code) or (code.isdigit() and not opens_as_credit_code(code)):
        return None
    return code


def opens_as_credit_code(code: str) -> bool:
    """Other identifiers have 18 characters too, and owe nothing to this check digit."""
    return _OPENING.match(code) is not None


def is_valid(code: str) -> bool:
    from stdnum.cn import uscc

    # `uscc.is_valid` refuses the codes that begin with a letter, such as those of rural collectives.
    return all(each in _ALPHABET for each in code) and uscc.calc_check_digit(code) == code[-1]


def corrections(code: str) -> Iterator[str]:
    """The valid codes that are one wrong character, or one swap of neighbours, away."""
    for place in range(len(code)):
        head, tail = code[:place], code[place + 1 :]
        yield from filter(is_valid, [head + each + tail for each in _ALPHABET])
        if tail and is_valid(swapped := head + tail[0] + code[place] + tail[1:]):
            yield swapped


def number_in(identifier: str) -> str:
    """What is left of 0000001750 or 600018.SH when a person drops the zeros or the suffix."""
    return max(_DIGITS.findall(identifier), key=len, default="")
