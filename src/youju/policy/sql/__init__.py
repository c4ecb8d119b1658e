"""Judges SQL by parsing it with sqlglot. Nothing here runs a statement."""

from youju.policy.sql.check import check_sql
from youju.policy.sql.dialects import dialect_names, is_dialect
from youju.policy.sql.keywords import find_keyword
from youju.policy.sql.plain import check_plain_query

__all__ = ["check_plain_query", "check_sql", "dialect_names", "find_keyword", "is_dialect"]
