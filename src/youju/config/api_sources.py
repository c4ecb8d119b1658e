"""What the settings of an API source must satisfy. No message repeats a value, which may be a secret."""

import re
from collections.abc import Iterator, Mapping
from urllib.parse import unquote, urlsplit

QUERY = "{query}"

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_HEADER_VALUE = re.compile(r"(?:[!-~](?:[ -~]*[!-~])?)?")


def api_mistakes(url: str, method: str, body: object, headers: Mapping[str, str]) -> Iterator[str]:
    try:
        parts = urlsplit(url)
        is_whole = bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_whole = False
    if not is_whole:
        yield "has a url whose host or port cannot be read. Write it as https://host/path"
    elif QUERY in unquote(parts.netloc + parts.path) or any(QUERY in "".join(pair) for pair in headers.items()):
        yield f"has {QUERY} in its host, path or headers, which a claim may not change. Put it in `params` or `body`"
    if not all(_HEADER_NAME.fullmatch(name) and _HEADER_VALUE.fullmatch(value) for name, value in headers.items()):
        yield "has a header that cannot be sent. Keep to ASCII, on one line, with no space at either end"
    if body is not None and method != "POST":
        yield "has a `body`, which GET cannot send. Set `method: POST`"
