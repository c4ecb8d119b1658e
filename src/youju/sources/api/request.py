"""What is sent to an API. A claim only ever fills a value of the query string or of the JSON body."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from youju.config.api_sources import QUERY
from youju.config.sources import SourceConfig
from youju.text.json_values import leaves
from youju.text.surrogates import encodable

_CREDENTIAL = re.compile(r"key|token|secret|auth|pass|sign|cookie|credential|^sig$", re.IGNORECASE)
_SHORTEST_SECRET = 6


def address(config: SourceConfig, query: str) -> str:
    parts = urlsplit(config.url)
    pairs = [(name, _filled(value, query)) for name, value in _parameters(config)]
    return parts._replace(query=urlencode(pairs, quote_via=quote), fragment="").geturl()


def body(config: SourceConfig, query: str) -> Any:
    return _filled(config.body, query)


def origin(config: SourceConfig) -> str:
    """As much of the address as may be shown: a key can stand in any other part."""
    parts = urlsplit(config.url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def query_names(config: SourceConfig) -> frozenset[str]:
    """The names under which the claim is sent, and so may come back."""
    return frozenset(name for name, value in _sent(config) if QUERY in str(value))


def secrets(config: SourceConfig) -> list[str]:
    """The credentials that are sent, as an answer might repeat them. Longest first."""
    named = [str(value) for name, value in (*_sent(config), *config.headers.items()) if _CREDENTIAL.search(name)]
    # The last word leaves out a scheme, such as "Bearer".
    values = [urlsplit(config.url).password or "", *(value.rpartition(" ")[2] for value in named if QUERY not in value)]
    spellings = {each for value in values if len(value) >= _SHORTEST_SECRET for each in (value, quote(value, safe=""))}
    return sorted(spellings, key=len, reverse=True)


def _parameters(config: SourceConfig) -> Iterator[tuple[str, object]]:
    yield from parse_qsl(urlsplit(config.url).query, keep_blank_values=True)
    for name, value in config.params.items():
        yield from ((name, each) for each in (value if isinstance(value, list) else [value]))


def _sent(config: SourceConfig) -> Iterator[tuple[str, object]]:
    yield from _parameters(config)
    for path, value in leaves(config.body):
        yield next((key for key in reversed(path) if isinstance(key, str)), ""), value


def _filled(template: Any, query: str) -> Any:
    if isinstance(template, dict):
        return {key: _filled(value, query) for key, value in template.items()}
    if isinstance(template, list):
        return [_filled(value, query) for value in template]
    return template.replace(QUERY, encodable(query)) if isinstance(template, str) else template
