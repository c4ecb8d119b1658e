"""Dialect names, and the ways in which a server of each dialect may split text into tokens."""

from dataclasses import dataclass
from functools import cache

from sqlglot.dialects import DIALECT_MODULE_NAMES
from sqlglot.dialects.dialect import Dialect
from sqlglot.tokens import Tokenizer

COMMON = ("postgres", "mysql", "tsql", "sqlite")

_ALIASES = {
    "postgresql": "postgres",
    "pg": "postgres",
    "mssql": "tsql",
    "sqlserver": "tsql",
    "sql server": "tsql",
    "t-sql": "tsql",
    "mariadb": "mysql",
    "tidb": "mysql",
    "sqlite3": "sqlite",
}
_NOT_SQL = {"dax", "prql", "tableau"}
_FAMILIES = {"fabric": "tsql", "doris": "mysql", "starrocks": "mysql", "singlestore": "mysql"}
# standard_conforming_strings and NO_BACKSLASH_ESCAPES decide whether \' ends a string.
_BACKSLASH_IS_A_SETTING = {"postgres", "redshift", "mysql"}


def dialect_names() -> tuple[str, ...]:
    return tuple(sorted(set(DIALECT_MODULE_NAMES) - _NOT_SQL))


def canonical(name: str) -> str:
    name = name.strip().lower()
    return _ALIASES.get(name, name)


def is_dialect(name: str) -> bool:
    return canonical(name) in dialect_names()


@dataclass(frozen=True)
class Server:
    name: str
    family: str
    dialect: Dialect
    tokenizer: type[Tokenizer]


@cache
def server(name: str, other_backslash_setting: bool = False) -> Server:
    dialect = Dialect.get_or_raise(name)
    base = dialect.tokenizer_class
    # With COMMANDS, sqlglot would fold all that follows EXPLAIN or SHOW into one string.
    overrides: dict[str, object] = {"COMMANDS": set()}
    if other_backslash_setting:
        overrides["STRING_ESCAPES"] = sorted(set(base.STRING_ESCAPES) ^ {"\\"})
    tokenizer = type(base.__name__, (base,), {**overrides, "__module__": base.__module__})
    return Server(name, _FAMILIES.get(name, name), dialect, tokenizer)


def servers(dialect: str | None, text: str) -> list[Server]:
    """Every server that might receive `text`, those with default settings first."""
    usual = [server(name) for name in ((dialect,) if dialect else COMMON)]
    if "\\" not in text:
        return usual
    return usual + [server(each.name, True) for each in usual if each.family in _BACKSLASH_IS_A_SETTING]
