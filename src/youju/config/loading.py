"""Finds the config dir and loads its config.yaml."""

import os
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath

from pydantic import ValidationError

from youju.config import Config, ModelsConfig, SourceConfig
from youju.config.document import Document, Location
from youju.config.problems import describe
from youju.errors import ConfigError, InputError
from youju.text.decoding import decode

CONFIG_NAME = "config.yaml"
MAX_BYTES = 1_000_000
_LOOK_ALIKES = ("config.yml", "config.json", "config.yaml.txt")

StrPath = str | os.PathLike[str]


def find_config_dir(given: StrPath | None = None) -> Path:
    folder = _absolute(given or os.environ.get("YOUJU_CONFIG_DIR") or "~/.youju", Path())
    if os.path.isfile(folder):  # noqa: PTH113 - Path.is_file raises when a parent may not be read
        raise ConfigError(f"The config dir {folder} is a file. Name the folder that holds {CONFIG_NAME}.")
    return folder


def load_config(config_dir: Path) -> Config:
    """The settings, with every path absolute. A missing or empty file gives the defaults."""
    path = config_dir / CONFIG_NAME
    document = Document(path, _read(path))
    values = {} if document.values is None else document.values
    # First, because a later version's keys would otherwise be reported as typing slips.
    if isinstance(values, dict) and (version := values.pop("version", "1")) != "1":
        raise document.error(("version",), f"this Youju reads config version 1, not {version}. Upgrade Youju.")
    try:
        config = Config.model_validate(values)
    except ValidationError as error:
        problems = error.errors()
        # A mistyped key also leaves the right one missing, and the slip is the one to report.
        slips = [problem for problem in problems if problem["type"] == "extra_forbidden"]
        lines = (f"{document.place(problem['loc'])}: {describe(problem, Config)}" for problem in slips or problems)
        raise ConfigError("\n".join(lines)) from None
    models = _models(config.models, document)
    return config.model_copy(update={"knowledge_sources": _sources(config, document), "models": models})


def sources_at(paths: Iterable[StrPath]) -> tuple[SourceConfig, ...]:
    """Sources for folders and files that the user names directly, each called after its last part."""
    sources: dict[str, SourceConfig] = {}
    for path in dict.fromkeys(_absolute(given, Path()) for given in paths):
        try:
            path.stat()
        except OSError as error:
            raise InputError(f"Cannot use {path} as a source: {error.strerror}. Name a folder or a file.") from None
        name = path.name if path.name and path.name not in sources else str(path)
        sources[name] = SourceConfig(name=name, type="local_directory" if path.is_dir() else "file", path=path)
    return tuple(sources.values())


def _read(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ConfigError(f"{path} is larger than {MAX_BYTES:,} bytes. Check that it is the right file.")
        content = path.read_bytes()
    except FileNotFoundError:
        for name in _LOOK_ALIKES:
            if path.with_name(name).exists():
                raise ConfigError(f"{path.with_name(name)} is not read. Rename it to {CONFIG_NAME}.") from None
        return ""
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}. Check the file and its permissions.") from None
    try:
        return decode(content)
    except InputError as error:
        raise ConfigError(f"Cannot read {path}: {error}.") from None


def _sources(config: Config, document: Document) -> tuple[SourceConfig, ...]:
    base = document.path.parent
    sources: dict[str, SourceConfig] = {}
    for index, source in enumerate(config.knowledge_sources):
        location: Location = ("knowledge_sources", index)
        if source.name in sources:
            raise document.error((*location, "name"), f"two sources are named `{source.name}`. Rename one.")
        if PureWindowsPath(source.path).is_absolute() and not source.path.is_absolute():
            message = f"{source.path} is a Windows path, and this system is not Windows. Give the path as seen here."
            raise document.error((*location, "path"), message)
        embedding_model = source.embedding_model and _model(source.embedding_model, base)
        update = {"path": _configured(source.path, base), "embedding_model": embedding_model}
        sources[source.name] = source.model_copy(update=update)
    return tuple(sources.values())


def _models(models: ModelsConfig, document: Document) -> ModelsConfig:
    base = document.path.parent
    # Elsewhere null means the default, so the document has dropped it. Here it turns the judge off.
    is_null = document.has(("models", "english_judge")) and "english_judge" not in models.model_fields_set
    english_judge = None if is_null or models.english_judge is None else _model(models.english_judge, base)
    named = {"judge": _model(models.judge, base), "scanner": _model(models.scanner, base)}
    return models.model_copy(update={**named, "english_judge": english_judge})


def _model(name: str, base: Path) -> str:
    """A local model's absolute path, or a hub name as it is."""
    path = _configured(name, base)
    return str(path) if name.startswith((".", "~")) or name.endswith(".onnx") or path.exists() else name


def _configured(path: StrPath, base: Path) -> Path:
    """Either slash separates folders, so that one config serves every system."""
    return _absolute(str(path).replace("\\", "/"), base)


def _absolute(path: StrPath, base: Path) -> Path:
    # Path.expanduser raises on an unknown user, and Path.resolve would swap a link for its present target.
    return Path(os.path.abspath(base / os.path.expanduser(path)))  # noqa: PTH100, PTH111
