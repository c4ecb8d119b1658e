"""Mask parsed JSON."""

from collections.abc import Generator
from typing import Any

from youju.masking.masks import findings, is_flag, replaced

_Walk = Generator[tuple[Any, str], Any, Any]
"""Yields each child with the key it stands under, is sent the child masked, and returns the container masked."""


def mask_json(value: Any, personal: bool = False) -> Any:
    """A copy with its strings, keys and numbers masked. Whatever has no finding is the same object as before."""
    # A stack of walks instead of recursion, because the depth is the sender's choice.
    walks = [_list([value], "")]
    result: Any = None
    while walks:
        try:
            child, key = walks[-1].send(result)
        except StopIteration as finished:
            walks.pop()
            result = finished.value
            continue
        if isinstance(child, dict | list | tuple):
            walks.append(_dict(child, personal) if isinstance(child, dict) else _list(child, key))
            result = None
        else:
            result = _leaf(child, personal, key)
    return result[0]


def _leaf(value: object, personal: bool, key: str) -> object:
    if isinstance(value, str):
        return replaced(value, findings(value, personal, key))
    if isinstance(value, int | float) and 100 <= abs(value) < 1e40 and (found := findings(str(value), personal, key)):
        return replaced(str(value), found)
    return value


def _list(items: list[Any] | tuple[Any, ...], key: str) -> _Walk:
    copy = []
    previous = None
    for item in items:
        copy.append((yield item, str(previous) if is_flag(previous) else key))
        previous = item
    return items if all(new is old for new, old in zip(copy, items, strict=True)) else copy


def _dict(members: dict[Any, Any], personal: bool) -> _Walk:
    copy: dict[Any, Any] = {}
    changed = False
    for key, item in members.items():
        # {"name": "DB_PASSWORD", "value": ...}, as environments and header lists are often written.
        name = members.get("name", members.get("key", key)) if key == "value" else key
        new_item = yield item, name if isinstance(name, str) else ""
        new_key = _leaf(key, personal, "")
        if new_key is not key and (new_key in copy or new_key in members):
            new_key = f"{new_key} #{len(copy) + 1}"
        copy[new_key] = new_item
        changed = changed or new_key is not key or new_item is not item
    return copy if changed else members
