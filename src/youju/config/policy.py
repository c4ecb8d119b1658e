"""The settings under tool_audit."""

import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from youju.config.section import Section

SqlAction = Literal["read", "insert", "update", "delete", "write", "ddl"]


def _one_entry(text: str) -> str:
    """Such an entry would match nothing, and so a forbidden keyword would go unenforced."""
    if not text.strip():
        raise ValueError("has an empty entry. Fill it in or remove it")
    if re.search(r"[，、；]|, ", text):
        raise ValueError(f"has `{text}` as one entry. Write [a, b], with ASCII commas and no quotes around the whole")
    return text.strip()


Entry = Annotated[str, AfterValidator(_one_entry)]


class SqlRule(Section):
    dialect: str | None = None
    """A sqlglot dialect. Absent: a statement must be harmless however the common dialects read it."""
    allow: tuple[SqlAction, ...] = ("read",)
    """`write` is insert, update and delete."""
    allow_functions: tuple[Entry, ...] = ()
    """Functions that would otherwise be refused as dangerous."""


class ShellRule(Section):
    allow: tuple[Entry, ...]
    """Programs, each with any leading words that it must have: `ls`, `git status`."""
    write_roots: tuple[Path, ...] = ()
    """Folders that output may be redirected into."""


class PathRule(Section):
    roots: tuple[Path, ...] = Field(min_length=1)


class UrlRule(Section):
    hosts: tuple[str, ...] = Field(min_length=1)


class ParamRule(Section):
    sql: SqlRule | None = None
    shell: ShellRule | None = None
    path: PathRule | None = None
    url: UrlRule | None = None


class ToolRule(Section):
    name: Entry
    """`*` stands for any characters."""
    allowed_params: tuple[Entry, ...] | None = None
    max_query_length: int | None = Field(default=None, ge=1)
    forbidden_keywords: tuple[Entry, ...] = ()
    params: dict[str, ParamRule] = Field(default_factory=dict)
    """By name. `options.path` reaches into an object, and a rule on a list holds for each item."""
    input_schema: dict[str, Any] | None = Field(default=None, alias="schema")
    effect: Literal["read", "write"] | None = None
    approval: Literal["required"] | None = None
    idempotency_key: str | None = None
    """The parameter that makes a retry the same action."""

    def matches(self, tool: str) -> bool:
        return name_matches(tool, self.name)


class PolicyConfig(Section):
    whitelist: tuple[ToolRule, ...] | None = None
    """Absent: every tool may run. Present: only these, each under the first entry that matches it."""
    rules_file: Path | None = None


def name_matches(name: str, pattern: str) -> bool:
    return fnmatchcase(name, pattern.replace("[", "[[]"))
