"""Which of Youju's languages a text is written in."""

import re
from typing import Literal

Language = Literal["en", "zh"]

_ENOUGH = 4000
_HAN = re.compile(r"[\u3400-\u9fff]")
_KANA = re.compile(r"[\u3040-\u30ff]")
_WORD = re.compile(r"(?<![\w.\"/-])[A-Za-z]+(?![\w\"/-])")
_ENGLISH = re.compile(
    r"\b(?:the|is|are|was|does|did|has|have|any|of|for|on|about|what|who|which|how|please|check|find|look|show|me)\b",
    re.IGNORECASE,
)
_CHINESE = re.compile(r"[吗呢吧的了请查帮么，。？]|有没有|是否")


def language_of(text: str) -> Language | None:
    """None where there is too little to tell. A name in the other script does not change a sentence's language."""
    text = text[:_ENOUGH]
    if _KANA.search(text):
        return "en"
    if not _HAN.search(text):
        return "en" if len(_WORD.findall(text)) > 2 and _ENGLISH.search(text) else None
    return "en" if len(_ENGLISH.findall(text)) > len(_CHINESE.findall(text)) else "zh"
