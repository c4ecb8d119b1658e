"""Tells whether a sed or awk script only reads and prints. Whatever is not recognised counts as doing more."""

import re
from collections.abc import Sequence
from typing import Literal

from youju.text.shell import Word


def _pattern(delimiter: str) -> str:
    # Versions of sed disagree on a delimiter or a bracket inside brackets, so neither is accepted there.
    brackets = rf"\[\^?+(?:\[:[a-z]++:\]|[^\[\]{delimiter}\n])++\]"
    return rf"(?:[^\\\[{delimiter}\n]|\\.|{brackets})*+"


_ADDRESS = rf"(?:[0-9]++(?:~[0-9]++)?|\$|/{_pattern('/')}/I?)"
_REPLACE = "|".join(rf"s[{d}]{_pattern(d)}[{d}](?:[^\\{d}\n]|\\.)*+[{d}][gpiI0-9]*+" for d in "/|#,@!")
_SED_SCRIPT = re.compile(
    rf"(?:[\s;}}]*+(?:{_ADDRESS}(?:,(?:\+[0-9]++|{_ADDRESS}))?)? *+!? *+"
    rf"(?:\{{|(?:{_REPLACE}|[pPdDnNgGhHxlq=]) *+(?=[;}}\n]|\Z)))*+[\s;}}]*+"
)
_AWK_EFFECT = re.compile(r"system|getline|ARGV|@|\\\n|(?<!\|)\|(?!\|)")


def only_prints(language: Literal["sed", "awk"], arguments: Sequence[Word]) -> bool:
    scripts = _scripts(language, arguments)
    if language == "sed":
        return all(script is not None and _SED_SCRIPT.fullmatch(script) for script in scripts)
    # `>` compares before the first print, and may redirect after it.
    return all(
        script is not None and not _AWK_EFFECT.search(script) and ">" not in script.partition("print")[2]
        for script in scripts
    )


def _scripts(language: str, arguments: Sequence[Word]) -> list[str | None]:
    """The scripts among the arguments, with None where one is not literal or an option is unknown."""
    switches = r"-[nErsuz]+|--(?:quiet|silent|regexp-extended)?" if language == "sed" else r"-[Fv].+|--"
    scripts: list[str | None] = []
    operands: list[str | None] = []
    words = iter(arguments)
    for word in words:
        text = word.text or ""
        if language == "sed" and re.fullmatch(r"-[nErsuz]*e|--expression", text):
            scripts.append(next(words, word).text)
        elif language == "awk" and text in ("-F", "-v"):
            if next(words, word).kind not in ("literal", "value"):
                return [None]
        elif not word.prefix.startswith("-") or text == "-":
            operands.append(word.text)
        elif not re.fullmatch(switches, text) and not re.fullmatch(r"-i|--in-place", text):
            return [None]
    return scripts or operands[:1]
