"""Reads a settings file into its schema, and the paths that it names."""

import os
from pathlib import Path, PureWindowsPath
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from youju.config.document import Document, Location
from youju.config.problems import describe
from youju.errors import ConfigError, InputError
from youju.text.decoding import decode

MAX_BYTES = 1_000_000

StrPath = str | os.PathLike[str]
Schema = TypeVar("Schema", bound=BaseModel)


def read_document(path: Path, *, base: Path | None = None, missing_ok: bool = False) -> Document:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ConfigError(f"{path} is larger than {MAX_BYTES:,} bytes. Check that it is the right file.")
        content = path.read_bytes()
    except OSError as error:
        if missing_ok and isinstance(error, FileNotFoundError):
            return Document(path, "")
        raise ConfigError(f"Cannot read {path}: {error.strerror}. Check the file and its permissions.") from None
    try:
        text = decode(content)
    except InputError as error:
        raise ConfigError(f"Cannot read {path}: {error}.") from None
    return Document(path, text, base)


def validated(schema: type[Schema], document: Document) -> Schema:
    values = {} if document.values is None else document.values
    # First, because a later version's keys would otherwise be reported as typing slips.
    if isinstance(values, dict) and (version := values.pop("version", "1")) != "1":
        raise document.error(("version",), f"this Youju reads config version 1, not {version}. Upgrade Youju.")
    try:
        return schema.model_validate(values)
    except ValidationError as error:
        problems = error.errors()
        # A mistyped key also leaves the right one missing, and the slip is the one to report.
        slips = [problem for problem in problems if problem["type"] == "extra_forbidden"]
        # A list whose entries are all refused is reported as too short besides.
        causes = slips or [problem for problem in problems if problem["type"] != "too_short"] or problems
        lines = (f"{document.place(problem['loc'])}: {describe(problem, schema)}" for problem in causes)
        raise ConfigError("\n".join(lines)) from None


def configured_at(path: Path, document: Document, location: Location) -> Path:
    """A path written in the document, made absolute."""
    if PureWindowsPath(path).is_absolute() and not path.is_absolute():
        message = f"{path} is a Windows path, and this system is not Windows. Give the path as seen here."
        raise document.error(location, message)
    return configured(path, document.base)


def configured(path: StrPath, base: Path) -> Path:
    """Either slash separates folders, so that one config serves every system."""
    return absolute(str(path).replace("\\", "/"), base)


def absolute(path: StrPath, base: Path) -> Path:
    # Path.expanduser raises on an unknown user, and Path.resolve would swap a link for its present target.
    return Path(os.path.abspath(base / os.path.expanduser(path)))  # noqa: PTH100, PTH111
