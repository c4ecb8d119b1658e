from hypothesis import given, settings
from hypothesis import strategies as st

from youju.traces.amounts.arithmetic import find_equations

quick = settings(derandomize=True, max_examples=100, deadline=None)
terms = st.integers(1, 99_999)


@quick
@given(terms, terms, terms, st.integers(0, 50), st.sampled_from(["", " "]), st.sampled_from("*×x"))
def test_an_equation_holds_only_with_the_right_answer(first, second, third, error, space, times):
    written = space.join([f"{first:,}", "+", str(second), times, str(third), "=", str(first + second * third + error)])
    assert [equation.holds for equation in find_equations(f"So {written}.")] == [error == 0]


@quick
@given(st.text("0123456789+-*/()=.,%$x ", max_size=40))
def test_any_run_of_symbols_is_read_without_error(text):
    assert all(equation.stated in text[equation.start : equation.end] for equation in find_equations(text))
