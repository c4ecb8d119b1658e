"""Text that a person decides by."""

import json


def visible(text: str) -> str:
    """With line breaks, direction marks and invisible characters as escapes, since they could disguise the rest."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else json.dumps(each)[1:-1] for each in text)
