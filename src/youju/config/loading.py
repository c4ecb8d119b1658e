"""Finds the config dir and loads its config.yaml."""

import os
from collections.abc import Iterable
from pathlib import Path

from youju.config import CacheConfig, Config, ModelsConfig, SourceConfig
from youju.config.checks_loading import checks_mistakes
from youju.config.document import Document, Location
from youju.config.enforcement import StoreConfig
from youju.config.enforcement_loading import enforcement_mistakes
from youju.config.entities_loading import settled_entities
from youju.config.files import StrPath, absolute, configured, configured_at, read_document, validated
from youju.config.policy_loading import FindMistakes, refuse_blanks, settled_policy
from youju.config.stores import POSTGRES, REDIS, SQLITE, address_mistake
from youju.config.upstreams import UpstreamConfig
from youju.errors import ConfigError, InputError

CONFIG_NAME = "config.yaml"
_LOOK_ALIKES = ("config.yml", "config.json", "config.yaml.txt")


def find_config_dir(given: StrPath | None = None) -> Path:
    folder = absolute(given or os.environ.get("YOUJU_CONFIG_DIR") or "~/.youju", Path())
    if os.path.isfile(folder):  # noqa: PTH113 - Path.is_file raises when a parent may not be read
        raise ConfigError(f"The config dir {folder} is a file. Name the folder that holds {CONFIG_NAME}.")
    return folder


def load_config(config_dir: Path, find_mistakes: FindMistakes = lambda _: ()) -> Config:
    """The settings, with every path absolute. A missing or empty file gives the defaults."""
    path = config_dir / CONFIG_NAME
    if not os.path.lexists(path):
        for look_alike in filter(os.path.exists, map(path.with_name, _LOOK_ALIKES)):
            raise ConfigError(f"{look_alike} is not read. Rename it to {CONFIG_NAME}.")
    document = read_document(path, missing_ok=True)
    config = validated(Config, document)
    refuse_blanks(document, ("results",))
    for location, message in (*enforcement_mistakes(config), *checks_mistakes(config.checks)):
        raise document.error(location, message)
    policy = settled_policy(config.tool_audit, document, ("tool_audit",), find_mistakes)
    hooks_policy = settled_policy(
        config.hooks.tool_audit, document, ("hooks", "tool_audit"), find_mistakes, for_hooks=True
    )
    settled = {
        "hooks": config.hooks.model_copy(update={"tool_audit": hooks_policy}),
        "knowledge_sources": _sources(config, document),
        "cache": _cache(config.cache, document),
        "store": _store(config.store, document),
        "upstreams": {name: _upstream(name, each, document) for name, each in config.upstreams.items()},
        "models": _models(config.models, document),
        "tool_audit": policy,
        "entities": settled_entities(config.entities, policy, document),
    }
    return config.model_copy(update=settled)


def sources_at(paths: Iterable[StrPath]) -> tuple[SourceConfig, ...]:
    """Sources for folders and files that the user names directly, each called after its last part."""
    sources: dict[str, SourceConfig] = {}
    for path in dict.fromkeys(absolute(given, Path()) for given in paths):
        try:
            path.stat()
        except OSError as error:
            raise InputError(f"Cannot use {path} as a source: {error.strerror}. Name a folder or a file.") from None
        name = path.name if path.name and path.name not in sources else str(path)
        sources[name] = SourceConfig(name=name, type="local_directory" if path.is_dir() else "file", path=path)
    return tuple(sources.values())


def _sources(config: Config, document: Document) -> tuple[SourceConfig, ...]:
    base = document.path.parent
    sources: dict[str, SourceConfig] = {}
    for index, source in enumerate(config.knowledge_sources):
        location: Location = ("knowledge_sources", index)
        if source.name in sources:
            raise document.error((*location, "name"), f"two sources are named `{source.name}`. Rename one.")
        path = source.path and configured_at(source.path, document, (*location, "path"))
        embedding_model = source.embedding_model and _model(source.embedding_model, base)
        url = _database_url(source.url, document, (*location, "url"))
        body = source.body and document.typed((*location, "body"))
        update = {"path": path, "embedding_model": embedding_model, "url": url, "body": body}
        sources[source.name] = source.model_copy(update=update)
    return tuple(sources.values())


def _cache(cache: CacheConfig, document: Document) -> CacheConfig:
    if cache.backend == "sqlite":
        if cache.url:
            raise document.error(("cache", "url"), "only Redis has a url. Add `backend: redis`, or remove it.")
    elif not cache.url or not cache.url.startswith(REDIS):
        place = ("cache", "url" if cache.url else "backend")
        raise document.error(place, "Redis needs its address. Write `url: redis://HOST:6379/0`.")
    elif mistake := address_mistake(cache.url):
        raise document.error(("cache", "url"), f"{mistake}.")
    return cache


def _store(store: StoreConfig, document: Document) -> StoreConfig:
    if store.url.startswith(POSTGRES):
        if mistake := address_mistake(store.url):
            raise document.error(("store", "url"), f"{mistake}.")
        return store
    path = store.url.removeprefix(SQLITE)
    if path in (store.url, "", ":memory:"):
        advice = f"Write its path after {SQLITE}, or its address after {POSTGRES[0]}."
        raise document.error(("store", "url"), f"the ledger is a SQLite file or a PostgreSQL database. {advice}")
    return store.model_copy(update={"url": f"{SQLITE}{configured_at(Path(path), document, ('store', 'url'))}"})


def _database_url(url: str, document: Document, location: Location) -> str:
    """A SQLite file's path starts in the config dir, as every other does."""
    scheme, _, path = url.partition(":///")
    if not scheme.lower().startswith("sqlite") or path in ("", ":memory:"):
        return url
    return f"{scheme}:///{configured_at(Path(path), document, location)}"


def _upstream(name: str, upstream: UpstreamConfig, document: Document) -> UpstreamConfig:
    """A program starts in the config dir, so that the relative paths among its arguments do too."""
    if not upstream.command:
        return upstream
    words = (upstream.command, *upstream.args)
    command, *args = (str(absolute(word, document.base)) if word.startswith("~/") else word for word in words)
    cwd = configured_at(upstream.cwd or Path(), document, ("upstreams", name, "cwd"))
    return upstream.model_copy(update={"command": command, "args": tuple(args), "cwd": cwd})


def _models(models: ModelsConfig, document: Document) -> ModelsConfig:
    base = document.path.parent
    # Elsewhere null means the default, so the document has dropped it. Here it turns the judge off.
    is_null = document.has(("models", "english_judge")) and "english_judge" not in models.model_fields_set
    english_judge = None if is_null or models.english_judge is None else _model(models.english_judge, base)
    named = {"judge": _model(models.judge, base), "scanner": _model(models.scanner, base)}
    # Without a slash, the name would be taken for a model of the llm endpoint.
    if len(Path(named["scanner"]).parts) < 2:
        raise document.error(("models", "scanner"), f"there is no folder `{models.scanner}`. Check the path.")
    return models.model_copy(update={**named, "english_judge": english_judge})


def _model(name: str, base: Path) -> str:
    """A local model's absolute path, or a hub name as it is."""
    path = configured(name, base)
    return str(path) if name.startswith((".", "~")) or name.endswith(".onnx") or path.exists() else name
