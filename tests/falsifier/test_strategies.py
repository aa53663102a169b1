"""What Hypothesis shows when a user's test fails."""

import re
from fractions import Fraction

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from lyapunov import strategies

INTERNALS = r"array\(|dtype|Decimal|Interval|ExactVector|hessians|object at|\d{20}"


def report(functions, check):
    @settings(phases=[Phase.generate], max_examples=200)
    @given(functions, st.data())
    def failing(f, data):
        check(f, data)

    with pytest.raises(AssertionError) as failure:
        failing()
    text = "\n".join([str(failure.value), *failure.value.__notes__])
    assert not re.search(INTERNALS, text), text
    return text


def test_a_sum_is_shown_as_its_components_with_its_table():
    def check(f, data):
        x = data.draw(strategies.states("saga", f, {"ridge": 0}))["x"]
        assert f.variance(x, f.optimum) == 0

    text = report(strategies.functions("convex-components", family="quadratic", L=10, n=2), check)
    assert re.search("f₁ = .*²", text) and "f₂ = " in text and "a table with (" in text


def test_irrational_sides_are_shown_to_a_few_digits():
    def check(f, data):
        assert f.gap(data.draw(strategies.points(f))) <= Fraction(1, 10**6)

    text = report(strategies.functions("convex", family="logistic", L=1), check)
    assert "log(1 + exp u)" in text and re.search(r"assert ≈ [\d.]+", text)
