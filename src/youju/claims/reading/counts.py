"""The numbers of tests that a claim gives."""

from youju.claims.reading.wording import blanked, has, pattern

_FIELDS = ("failed", "skipped", "passed", "total")


def counts_in(words: str) -> dict[str, int]:
    """Any of `passed`, `failed`, `skipped` and `total`."""
    if not has("number", words):
        return {}
    words = blanked("not_a_count", words, "~")
    counts: dict[str, int] = {}
    if ratio := pattern("ratio").search(words):
        part, whole = (_number(group) for group in ratio.groups() if group)
        if part is not None and whole is not None:
            is_failed = pattern("ratio_failed").match(words, ratio.end())
            counts = {"failed" if is_failed else "passed": min(part, whole), "total": max(part, whole)}
        words = words[: ratio.start()] + "~" + words[ratio.end() :]
    labels_lead = pattern("labelled_counts").search(words) is not None
    for side in ("after", "before") if labels_lead else ("before", "after"):
        for field in _FIELDS:
            if not has("number", words):
                return counts
            if field not in counts and (match := pattern(f"number_{side}_{field}").search(words)):
                if (number := _number(next(filter(None, match.groups())))) is not None:
                    counts[field] = number
                words = words[: match.start()] + "~" + words[match.end() :]
    return counts


def _number(spelled: str) -> int | None:
    if (digits := spelled.replace(",", "")).isdecimal():
        return int(digits)
    # Most reports use digits, and a hook should not pay for the tables of number words.
    from youju.text.values.numerals import numeral_at

    numeral = numeral_at(f"{spelled}个" if not spelled.isascii() else spelled, 0)
    return int(numeral.amount) if numeral else None
