"""The objections that more than one part of the check raises."""

from youju.policy.objection import Objection


class RefusedError(Exception):
    """Carries an objection out of the middle of a check."""

    def __init__(self, rule: str, reason: str, suggestion: str) -> None:
        super().__init__(reason)
        self.objection = Objection(rule, reason, suggestion)


class UnparsedError(RefusedError):
    def __init__(self, cause: str) -> None:
        super().__init__(
            "sql.unparsed", f"the SQL cannot be parsed: {cause}", "Send one complete statement in plain, common syntax."
        )


def stacked(second: str) -> RefusedError:
    return RefusedError(
        "sql.stacked", f"a second statement starts at {shown(second)}", "Send one statement in each call."
    )


def ambiguous(cause: str) -> RefusedError:
    return RefusedError(
        "sql.ambiguous",
        f"the server may not read this SQL as it was checked: {cause}",
        "Leave out the comments, and write strings in plain single quotes, doubling any quote inside them.",
    )


def too_large(cause: str) -> RefusedError:
    return RefusedError("sql.limit", f"the SQL is {cause}", "Split it into smaller, flatter statements.")


def shown(text: str) -> str:
    """A piece of the statement, short and safe to print."""
    return repr(text[:40])
