"""What differs between the protocol's two eras. Messages stay plain JSON, so that unknown fields survive."""

from dataclasses import dataclass
from typing import Any

from mcp import types
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

Json = dict[str, Any]

_ENVELOPE = (
    types.PROTOCOL_VERSION_META_KEY,
    types.CLIENT_INFO_META_KEY,
    types.CLIENT_CAPABILITIES_META_KEY,
    types.LOG_LEVEL_META_KEY,
)
_CACHEABLE = ("tools/list", "prompts/list", "resources/list", "resources/templates/list", "resources/read")
_TASKS = "io.modelcontextprotocol/tasks"


@dataclass(frozen=True)
class Profile:
    """A client, as the upstreams are told of it."""

    version: str
    capabilities: Json
    info: Json

    @classmethod
    def of(cls, version: str, capabilities: object, info: object) -> "Profile":
        known = info if isinstance(info, dict) else {"name": "youju", "version": ""}
        return cls(version, without_tasks(capabilities if isinstance(capabilities, dict) else {}), known)

    @property
    def is_modern(self) -> bool:
        return is_modern(self.version)


def is_modern(version: str) -> bool:
    return version in MODERN_PROTOCOL_VERSIONS


def without_tasks(capabilities: Json) -> Json:
    """A task's result is fetched apart from its call, and so would pass no guard."""
    kept = {name: value for name, value in capabilities.items() if name != "tasks"}
    if isinstance(extensions := kept.get("extensions"), dict):
        kept["extensions"] = {name: value for name, value in extensions.items() if name != _TASKS}
    return kept


def meta_of(message: Json) -> Json:
    meta = message.get("_meta")
    return meta if isinstance(meta, dict) else {}


def with_meta(message: Json, meta: Json) -> Json:
    return {**message, "_meta": meta} if meta else {key: value for key, value in message.items() if key != "_meta"}


def for_upstream(params: Json, version: str, profile: Profile, log_level: str | None) -> Json:
    meta = {key: value for key, value in meta_of(params).items() if key not in _ENVELOPE}
    if is_modern(version):
        envelope = zip(_ENVELOPE, (version, profile.info, profile.capabilities, log_level), strict=True)
        meta.update((key, value) for key, value in envelope if value is not None)
    return with_meta(params, meta)


def for_client(result: Json, method: str, version: str) -> Json:
    if is_modern(version):
        is_cacheable = method in _CACHEABLE and not asks_for_input(result)
        return {"resultType": "complete", **({"ttlMs": 0, "cacheScope": "private"} if is_cacheable else {}), **result}
    if "resultType" not in result:
        return result
    kept = {key: value for key, value in result.items() if key not in ("resultType", "ttlMs", "cacheScope")}
    return with_meta(kept, {key: value for key, value in meta_of(kept).items() if key != types.SERVER_INFO_META_KEY})


def asks_for_input(result: Json) -> bool:
    return result.get("resultType") == "input_required"
