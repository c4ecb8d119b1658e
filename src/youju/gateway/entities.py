"""Wires the configured registry files to the resolver."""

import os
from pathlib import Path

from youju.config import Config
from youju.config.entities import RegistryConfig
from youju.config.files import StrPath
from youju.entities.indexed import IndexedRegistry
from youju.entities.report import Entity, Resolution
from youju.entities.resolver import Registries, lookup, resolve
from youju.errors import ConfigError, InputError
from youju.gateway.arguments import require_text
from youju.text.surrogates import encodable


class Entities:
    """The registries that are files. One that is a search tool can be asked only by a door that has that tool."""

    def __init__(self, config: Config, state_dir: Path) -> None:
        self._folder = state_dir / "entities"
        self._configs = config.entities.registries
        self._language = None if config.language == "auto" else config.language
        self._files = {
            each.name: IndexedRegistry(each, each.path, self._folder) for each in self._configs if each.path is not None
        }

    def resolve(self, name: str, registry: str | None = None, *, language: str | None = None) -> Resolution:
        """`registry` is a configured one's name. Absent: all of them."""
        require_text(name, "The name")
        return resolve(name, Registries(self._chosen(registry)), language or self._language)

    def lookup(self, name: str, registry: str | None = None) -> list[Entity]:
        """Exact matches only. With no registry there are none."""
        return lookup(encodable(name), Registries(self._chosen(registry))) if self._files else []

    def include(self, file: StrPath) -> str:
        """Returns the name under which a file can be asked. A configured one keeps its columns, and may go by name."""
        if os.fspath(file) in self._files and not Path(file).is_file():
            return os.fspath(file)
        path = Path(file).expanduser().resolve()
        for each in self._configs:
            if each.path is not None and each.path.resolve() == path:
                return each.name
        config = RegistryConfig(name=encodable(path.stem) or "registry", path=path)
        self._files[str(path)] = IndexedRegistry(config, path, self._folder)
        return str(path)

    def prepare(self, registry: str | None = None) -> None:
        for each in self._chosen(registry):
            each.prepare()

    def close(self) -> None:
        for each in self._files.values():
            each.close()

    def _chosen(self, registry: str | None) -> list[IndexedRegistry]:
        if not self._files:
            raise ConfigError(
                "No registry file is configured. List one under entities.registries in config.yaml, "
                "or give `youju resolve` one with --registry FILE."
            )
        if registry is None:
            return list(self._files.values())
        if not isinstance(registry, str) or registry not in self._files:
            raise InputError(f"No registry file is named {registry!r}. Choose from {', '.join(self._files)}.")
        return [self._files[registry]]
