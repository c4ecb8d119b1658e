"""Finds the arguments that an entry's rules are about, and hands each to the parser of its kind."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from youju.config.policy import ParamRule, ToolRule
from youju.policy.objection import Objection
from youju.text.json_values import leaves

_QUERY = "query"


def argument_objections(params: dict[str, Any], rule: ToolRule) -> Iterator[Objection]:
    if rule.allowed_params is not None:
        for name in (name for name in params if name not in rule.allowed_params):
            advice = f"Leave it out. The allowed parameters are: {', '.join(rule.allowed_params) or 'none'}."
            yield Objection("allowed_params", f"the parameter {str(name)[:200]} is not allowed", advice, param=name)
    if (key := rule.idempotency_key) and not any(value != "" for value in values_at(params, key)):
        advice = f"Give {key} a value that is new for this action, and keep that value if you retry."
        yield Objection("idempotency_key", f"{key} is missing", advice, param=key)
    if rule.allowed_params is not None or rule.max_query_length or rule.forbidden_keywords:
        for name, value in _queries(params, rule):
            yield from _named(name, _as_query(name, value, rule))
    for name, param_rule in rule.params.items():
        for value in values_at(params, name):
            yield from _named(name, _parsed(name, value, param_rule))


def values_at(params: dict[str, Any], name: str) -> Iterator[Any]:
    """What is given under a name, or a dotted path, but for nulls. Case is ignored, as some servers ignore it."""
    pending: list[tuple[Any, str]] = [(params, name.casefold())]
    while pending:
        holder, wanted = pending.pop()
        if isinstance(holder, list | tuple):
            pending += [(item, wanted) for item in reversed(holder)]
        elif isinstance(holder, dict):
            for key, value in holder.items():
                folded = str(key).casefold()
                if folded == wanted and value is not None:
                    yield value
                elif wanted.startswith(f"{folded}."):
                    pending.append((value, wanted[len(folded) + 1 :]))


def _named(name: str, objections: Iterator[Objection | None]) -> Iterator[Objection]:
    return (replace(objection, param=name) for objection in objections if objection)


def _queries(params: dict[str, Any], rule: ToolRule) -> Iterator[tuple[str, str]]:
    """The texts that the query keys hold for. In a call with no query, that is all of them: no limit goes unused."""
    names = dict.fromkeys([_QUERY, *(name for name, param in rule.params.items() if param.sql)])
    given = [(name, value) for name in names for value in values_at(params, name) if value != ""]
    if not given and (rule.max_query_length or rule.forbidden_keywords):
        given = list(params.items())
    return ((name, leaf) for name, value in given for _, leaf in leaves(value) if isinstance(leaf, str))


def _as_query(name: str, text: str, rule: ToolRule) -> Iterator[Objection | None]:
    from youju.policy.sql import check_plain_query, find_keyword
    from youju.policy.sql.keywords import keyword_objection

    if rule.max_query_length and len(text) > rule.max_query_length:
        reason = f"{name} has {len(text):,} characters, and the limit is {rule.max_query_length:,}"
        yield Objection("max_query_length", reason, "Shorten it, or split it into several calls.")
    sql = rule.params[name].sql if name in rule.params else None
    if sql is None:
        yield check_plain_query(text, rule.forbidden_keywords, name)
    elif keyword := find_keyword(text, rule.forbidden_keywords, sql.dialect):
        yield keyword_objection(name, keyword)


def _parsed(name: str, value: Any, rule: ParamRule) -> Iterator[Objection | None]:
    # Each parser is imported only by a policy that uses it.
    items = list(value) if isinstance(value, list | tuple) else [value]
    if not (rule.sql or rule.shell or rule.path or rule.url):
        return
    if not all(isinstance(item, str) for item in items):
        yield Objection("not_text", f"{name} is not text, so it cannot be checked", f"Give {name} as a string.")
        return
    if rule.shell:
        from youju.policy.shell import check_argv, check_shell

        yield check_shell(value, rule.shell) if isinstance(value, str) else check_argv(items, rule.shell)
    if rule.sql:
        from youju.policy.sql import check_sql

        yield from (check_sql(item, rule.sql) for item in items)
    if rule.path:
        from youju.policy.paths import check_path

        yield from (check_path(item, rule.path) for item in items)
    if rule.url:
        from youju.policy.urls import check_url

        yield from (check_url(item, rule.url) for item in items)
