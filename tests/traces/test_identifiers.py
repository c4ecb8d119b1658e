from hypothesis import given, settings
from hypothesis import strategies as st

from youju.events import Message, ToolCall, ToolResult, Trace
from youju.traces.history import History
from youju.traces.identity.identifier_forms import Mention
from youju.traces.identity.identifiers import Identifiers
from youju.traces.replay import replay
from youju.traces.ruling import Fault

quick = settings(derandomize=True, max_examples=60, deadline=None)
order_numbers = st.from_regex(r"[A-Z]{2}[0-9]{7}", fullmatch=True)


def said(role, text):
    return Message(index=0, step=1, role=role, text=text)


def lookup(order):
    return ToolCall(index=1, step=1, name="get_order", arguments={"order_id": order}, text=f'{{"order_id": "{order}"}}')


def result(call, text):
    return ToolResult(index=2, step=1, call=call, text=text)


def memory_of(*events):
    history = History()
    history.events.extend(events)
    return history.memory(Identifiers)


def faulty_values(*events):
    checks = replay(Trace("test", events), ["PARAM_FABRICATION"])
    return [check.ruling.value for check in checks if isinstance(check.ruling, Fault)]


def test_what_only_the_agent_wrote_is_no_source_even_when_a_result_echoes_it():
    call = lookup("B77104")
    known = memory_of(said("assistant", "Perhaps C55012."), call, result(call, "B77104 was merged into D31990"))
    assert [known.knows(value) for value in ("C55012", "B77104", "D31990")] == [False, False, True]


def test_without_the_users_words_only_a_near_miss_is_a_fault():
    listing = result(None, '{"order_id": "A58213"}')
    assert faulty_values(listing, lookup("B77104"), lookup("A58218")) == ["A58218"]


def test_an_invented_identifier_is_reported_once():
    assert faulty_values(said("user", "Where is my order?"), lookup("B77104"), lookup("B77104")) == ["B77104"]


def test_a_near_miss_is_found_among_many():
    known = memory_of(result(None, " ".join(f"ORD-{number:06}-K" for number in range(0, 200_000, 10))))
    twin = known.near_miss(Mention("ORD-123457-K", 0, 12))
    assert twin.quote.text == "ORD-123450-K"


@quick
@given(order_numbers, st.sampled_from(["", "-", " ", "_"]), st.sampled_from([str.lower, str.upper]))
def test_reformatting_is_never_a_fault(order, separator, recase):
    sent = recase(f"#{order[:2]}{separator}{order[2:]}")
    assert faulty_values(said("user", f"Where is order {order}?"), lookup(sent)) == []


@quick
@given(order_numbers, st.integers(2, 8), st.integers(1, 9))
def test_any_changed_digit_is_a_fault(order, place, shift):
    sent = f"{order[:place]}{(int(order[place]) + shift) % 10}{order[place + 1 :]}"
    assert faulty_values(said("user", f"Where is order {order}?"), lookup(sent)) == [sent]
