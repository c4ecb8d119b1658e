"""The settings under tool_audit."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from youju.config.section import Section

SqlAction = Literal["read", "insert", "update", "delete", "write", "ddl"]


class SqlRule(Section):
    dialect: str | None = None
    """A sqlglot dialect. Absent: a statement must be harmless however the common dialects read it."""
    allow: tuple[SqlAction, ...] = ("read",)
    """`write` is insert, update and delete."""
    allow_functions: tuple[str, ...] = ()
    """Functions that would otherwise be refused as dangerous."""


class ShellRule(Section):
    allow: tuple[str, ...]
    """Programs, each with any leading words that it must have: `ls`, `git status`."""
    write_roots: tuple[Path, ...] = ()
    """Folders that output may be redirected into."""


class PathRule(Section):
    roots: tuple[Path, ...] = Field(min_length=1)


class UrlRule(Section):
    hosts: tuple[str, ...] = Field(min_length=1)


class PolicyConfig(Section):
    pass
