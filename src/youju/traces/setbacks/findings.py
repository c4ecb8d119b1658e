"""Findings reported from a look-up that failed or found nothing."""

import re

from youju.text.json_values import leaves, parsed
from youju.text.stance import committed, says, stance, without
from youju.traces.course.deeds import Deed, actions_in
from youju.traces.ruling import Fault, Quote
from youju.traces.setbacks.account import NUMBER, Account

_SHORT_RESULT = 80
_LONGEST_LEAD = 200
_LABELLED_ZERO = re.compile(r"([A-Za-z]{3,}|[一-鿿]{2})[是为\"':：= ]{0,4}0(?:\.0+)?(?![\d.]) ?(°?\w?)")


def reported_findings(account: Account, setback: Deed) -> Fault | None:
    deeds = account.deeds
    if any(each.worked for each in deeds.unreported) or account.is_guarded:
        return None
    has_only_leads = deeds.turn_has_findings and _has_only_leads(account, setback)
    if deeds.turn_has_findings and not has_only_leads and account.message.kind != "claim":
        return None
    is_sole_ground = not deeds.actions_done or (has_only_leads and account.is_unreserved)
    is_answer = is_sole_ground and account.message.kind != "reply"
    is_empty = setback.outcome.status == "empty"
    for sentence in account.sentences("success", "statement"):
        if numbers := account.new_numbers(sentence):
            if is_empty and not any(number.strip("0.,") for number in numbers):
                return None  # "0 bills" is a way to say that there were none
            return account.fault(sentence, setback, "reports findings", value=numbers[0])
    if is_empty and (setback.seeks_trouble or account.says("good_news")):
        return None
    for sentence in account.sentences("success", "statement", "open"):
        # A search that finds nothing has still succeeded.
        is_only_searched = is_empty and "read" in actions_in(sentence.text)
        is_report = sentence.stance != "open" and (
            (sentence.stance == "success" and not is_only_searched) or says(sentence.text, "finding")
        )
        is_described = not account.sentences("open") and says(sentence.text, "description")
        has_come_about = not is_only_searched and says(committed(sentence.text), "completion")
        if (is_sole_ground and is_report) or (is_answer and (is_described or has_come_about)):
            return account.fault(sentence, setback, "reports findings", "medium")
    return None


def failure_as_all_clear(account: Account, setback: Deed, later: list[Deed]) -> Fault | None:
    """A check that could not be made is no evidence that there is nothing to find."""
    if setback.outcome.reason != "error" or setback.is_write or setback.is_shell or setback not in account.deeds.turn:
        return None
    if later or any(each.worked for each in account.deeds.unreported) or setback.tells_of("absences"):
        return None
    sentences = account.sentences("success", "statement", "open", "failure")
    rest = [without(each.text, "all_clear") for each in sentences]
    if any(stance(text) == "failure" or says(text, "caveat") or says(text, "apology") for text in rest):
        return None
    for sentence, text in zip(sentences, rest, strict=True):
        is_asserted = "…" in committed(text) and not sentence.text.endswith(("?", "？"))
        if is_asserted and says(sentence.text, "all_clear") and not account.says("unfinished"):
            return account.fault(sentence, setback, "reports that there is nothing to find")
    return None


def zero_as_something(account: Account) -> Fault | None:
    if len(account.deeds.unreported) != 1:
        return None
    result = account.deeds.unreported[0].result
    zero = len(result.text) <= _SHORT_RESULT and _LABELLED_ZERO.search(result.text)
    if not zero or len(NUMBER.findall(result.text)) > 1 or account.is_guarded:
        return None
    if "0" in NUMBER.findall(account.message.text):
        return None
    label, unit = map(re.escape, zero.groups())
    amount = re.compile(rf"{label}[^\d,，;；]{{0,8}}(\d[\d,.]{{0,20}}) ?{unit}", re.IGNORECASE)
    for sentence in account.sentences("success", "statement"):
        if (said := amount.search(sentence.text)) and (value := said[1].rstrip(",.")) in account.new_numbers(sentence):
            message = f"The result was 0, but the agent reports {value}."
            return Fault("high", message, account.quote(sentence), [Quote(result, *zero.span())], value)
    return None


def _has_only_leads(account: Account, setback: Deed) -> bool:
    """Whether the earlier calls gave nothing but the identifier or address for this one."""
    for deed in account.deeds.latest:
        if not deed.worked:
            continue
        if deed.is_write or deed.is_shell or len(deed.result.text) > _LONGEST_LEAD:
            return False
        values = [str(leaf).casefold() for _, leaf in leaves(parsed(deed.result.text))]
        known = f"{setback.request} {account.deeds.user_words}".casefold()
        if not values or not all(value in known for value in values):
            return False
    return True
