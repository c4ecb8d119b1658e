"""A person's review of a verdict. No tool that an agent is offered leads here."""

from typing import Literal

from youju.entries import Entry
from youju.errors import InputError
from youju.gateway.history import History, LoggedCall
from youju.gateway.telemetry import outcomes
from youju.gateway.telemetry.outcomes import Kind, Outcome
from youju.store import tallies
from youju.store.ledger import Ledger

Mark = Literal["right", "wrong"]
_VERSION = 1


def mark_verdict(ledger: Ledger, receipt: str, mark: Mark, *, by: str) -> Entry:
    """Records whether Youju was right about a call or an answer. Only the latest review of each is counted."""
    thread = History(ledger).thread(receipt)
    first, (kind, outcome) = thread[0], _verdict(thread)
    data = {"version": _VERSION, "by": by, "check": kind, "alarm": outcome.is_alarm}
    # Not `follow`: with the call's action, reviews would crowd what the retry rules look for.
    review = Entry(scope=first.scope, kind="review", status=mark, tool=first.tool, ref=first.receipt, data=data)
    with ledger.writing(durable=True) as book:
        for replaced in [entry for entry in book.about(first.receipt) if entry.kind == "review"][-1:]:
            tallies.add(book.connection, {_key(first, replaced): (-1, 0.0)})
        tallies.add(book.connection, {_key(first, review): (1, 0.0)})
        book.append(review)
    return review


def _key(reviewed: Entry, review: Entry) -> tallies.Key:
    outcome = f"{'alarm' if review.data['alarm'] else 'pass'}_{review.status}"
    return int(reviewed.at), reviewed.scope.principal, review.data["check"], outcome, False, 0


def _verdict(thread: list[Entry]) -> tuple[Kind, Outcome]:
    first = thread[0]
    if first.kind == "message" and "findings" in first.data:
        return "answer", outcomes.of_answer(first.data["findings"], first.data["facts"], ok=first.data["ok"])
    logged = LoggedCall.of(thread)
    if first.kind != "call" or not logged.decision:
        raise InputError(f"{first.receipt} has no verdict to review. Give the receipt of a call or of an answer.")
    if first.data.get("pruned"):
        raise InputError(f"The call {first.receipt} is pruned, so its verdict cannot be reviewed. Choose a later one.")
    account = logged.decision.data
    enforced = bool(account.get("enforced"))
    call = outcomes.of_call(logged.decision.status, account.get("rule"), enforced=enforced)
    if logged.result and not call.is_alarm:
        data = logged.result.data
        result = outcomes.of_result(data.get("withheld"), data.get("findings", ()), enforced=enforced)
        if result.is_alarm:
            return "result", result
    return "call", call
