"""What makes two calls the same action."""

from typing import Any

from youju.entries import fingerprint
from youju.policy.arguments import values_at


def action_of(tool: str, arguments: dict[str, Any], key_name: str | None) -> str:
    """Equal for calls that differ only in their idempotency key, in nulls, or as 100, 100.0 and "100" do."""
    return fingerprint(tool, _loosely(arguments, (key_name or "").casefold()))


def key_of(tool: str, arguments: dict[str, Any], key_name: str | None) -> str | None:
    values = [_loosely(value, "") for value in values_at(arguments, key_name)] if key_name else []
    return fingerprint(tool, values) if values else None


def _loosely(value: Any, without: str) -> Any:
    if isinstance(value, dict):
        return {
            str(name): _loosely(inner, without.removeprefix(prefix) if without.startswith(prefix) else "")
            for name, inner in value.items()
            if inner is not None and ((prefix := f"{str(name).casefold()}.") != f"{without}." or not without)
        }
    if isinstance(value, list | tuple):
        return [_loosely(inner, without) for inner in value]
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()
