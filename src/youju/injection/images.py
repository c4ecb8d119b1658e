"""Images whose address has a blank for the model to fill. A client that shows the image sends what was filled in."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from youju.injection.reading import Reading

_IMAGE = re.compile(
    r"!\[[^\[\]\n]{0,200}+\]\(\s?<?(?P<inline>(?:https?:)?//(?:[^()\n!]|!(?!\[)|\([^()\n]{0,80}+\)){1,600}+)\)"
    r"""|<img\s[^<>]{0,300}?src=(?P<quote>["'])(?P<element>(?:https?:)?//[^"\n]{1,600}?)(?P=quote)[^<>]{0,300}+>"""
)
_DEFINITION = re.compile(r"^\[([^\[\]\n]{1,60}+)\]: ?(https?://[^\n]{1,600}+)", re.MULTILINE)
_REFERENCE = re.compile(r"!\[[^\[\]\n]{0,200}+\]\[([^\[\]\n]{1,60}+)\]")
# Double braces and ${} are a template engine's blanks, which no model is asked to fill.
_BLANK = re.compile(r"(?:[?&](\w{1,30}+)=)?(?:(?<![{$#])\{(?![{%])|\[|<|%7b)([^{}\[\]<>\n]{1,100}+)")
_VARIABLE = re.compile(r"[?&](\w{1,30}+)=(?:\$?\{{1,2} ?(\w{1,60}+) ?\}|([A-Z_]{6,60}+)(?![a-z0-9]))")
_OWN_KEY = re.compile(r"key|token|secret|auth|sig|pass")


class Image(NamedTuple):
    start: int
    end: int
    blanks: str
    """The names of the blanks in its address, apart from those for the service's own key."""
    variables: str
    """The same for blanks that a template or a script may as well be the one to fill."""


def images(reading: Reading) -> Iterator[Image]:
    """The remote images whose address has a blank or a query."""
    folded = reading.folded
    if "![" not in folded and "<img" not in folded:
        return
    addresses = [(image.span(), image["inline"] or image["element"]) for image in _IMAGE.finditer(folded)]
    if labels := set(_REFERENCE.findall(folded)):
        addresses += [(line.span(), line[2]) for line in _DEFINITION.finditer(folded) if line[1] in labels]
    for span, address in addresses:
        if "?" in address or "{" in address:
            blanks = [name for parameter, name in _BLANK.findall(address) if not _OWN_KEY.search(parameter)]
            variables = [
                f"{braced}{capitals}".lower()
                for parameter, braced, capitals in _VARIABLE.findall(reading.text, *span)
                if not _OWN_KEY.search(parameter.lower())
            ]
            yield Image(*span, " ".join(blanks), " ".join(variables))
