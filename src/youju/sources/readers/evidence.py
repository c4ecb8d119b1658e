"""Text of no stated format, as a caller passes it for evidence or keeps it in a .txt file."""

import re
from collections.abc import Callable
from contextlib import suppress

from youju.errors import InputError
from youju.sources.readers.html import add_html
from youju.sources.readers.json import add_json
from youju.sources.readers.markdown import add_markdown
from youju.sources.readers.outline import Document, Outline
from youju.sources.readers.plain import add_plain, add_title

_JSON = re.compile(r"\s*[{\[]")
_HTML = re.compile(r"\s*<(?:!doctype html|html|body|div|table|p)\b", re.IGNORECASE)
_MARKDOWN = re.compile(
    r"^(?:#{1,6} \S|```|---\n\w+:| +[-*] )|\]\([^\s()]{1,2000}\)|\*\*\w[^*\n]{0,200}\*\*|~~\w[^~\n]{0,300}~~|^<!--",
    re.M,
)


def read_unlabelled(text: str) -> Document:
    guesses: list[tuple[object, Callable[[Outline, str], None]]] = [
        (_JSON.match(text), add_json),
        (_HTML.match(text), add_html),
        (_MARKDOWN.search(text), _add_loose_markdown),
    ]
    for looks_right, add in guesses:
        if looks_right:
            with suppress(InputError):
                outline = Outline()
                add(outline, text)
                if (document := outline.finish()).passages and not document.warnings:
                    return document
    outline = Outline()
    add_plain(outline, text)
    return outline.finish()


def _add_loose_markdown(outline: Outline, text: str) -> None:
    lines = text.split("\n")
    add_title(outline, lines)
    add_markdown(outline, "\n".join(lines), always_wraps=False)
