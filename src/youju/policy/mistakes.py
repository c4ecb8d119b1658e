"""The mistakes in a rule that only its parser can tell, for the loader to report with their lines."""

from collections.abc import Iterator
from difflib import get_close_matches

from youju.config.document import Location
from youju.config.policy import ParamRule


def find_mistakes(rule: ParamRule) -> Iterator[tuple[Location, str]]:
    # Each parser is imported only by a policy that uses it.
    if rule.sql and rule.sql.dialect is not None:
        from youju.policy.sql import dialect_names, is_dialect

        if not is_dialect(rule.sql.dialect):
            nearest = get_close_matches(rule.sql.dialect.lower(), dialect_names(), n=1)
            advice = f"Did you mean `{nearest[0]}`?" if nearest else f"Choose from {', '.join(dialect_names())}."
            yield ("sql", "dialect"), f"there is no SQL dialect `{rule.sql.dialect}`. {advice}"
    if rule.url:
        from youju.policy.urls import host_problem

        for index, host in enumerate(rule.url.hosts):
            if problem := host_problem(host):
                yield ("url", "hosts", index), f"{problem}."
