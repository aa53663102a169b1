from fractions import Fraction

import pytest

from lyapunov.kernel.polynomials import Polynomial, monomial, times

x, y = Polynomial.variable("x"), Polynomial.variable("y")


def test_arithmetic_agrees_with_numbers():
    def formula(a, b):
        return (3 - a) * (a + 2 * b) ** 3 - a / (2 * b) + 5 / a - (-b) ** -2 + (a - 1) / 4 + b**0

    point = {"x": Fraction(2, 3), "y": Fraction(-5, 7)}
    assert formula(x, y).at(point) == formula(point["x"], point["y"])


def test_a_value_at_integers_stays_exact():
    assert (1 / x).at({"x": 3}) == Fraction(1, 3)
    assert (x / 3).terms == {(("x", 1),): Fraction(1, 3)}


def test_terms_that_cancel_are_gone():
    assert (x + y) * (x - y) == x**2 - y**2
    assert (x * y / x).terms == {(("y", 1),): 1}
    assert x - x == 0 and not x - x and x
    assert x != y and x != 1 and x != "x"


def test_equal_things_hash_alike():
    assert len({x / x, 1, x - x, 0, x * y, y * x, x}) == 4
    assert hash(x) != hash(y)


def test_monomials_have_one_spelling():
    assert monomial({"y": 1, "x": 2, "z": 0}) == (("x", 2), ("y", 1))
    assert times((("y", 1),), (("x", 2), ("y", -1))) == (("x", 2),)


def test_powers_and_coefficients_of_one_variable():
    p = 3 * x**2 * y + x**2 + 5 / x + 7 * y
    assert p.free_symbols == {"x", "y"}
    assert p.powers("x") == {2, -1, 0}
    assert [p.coefficient("x", k) for k in (2, 1, 0, -1)] == [3 * y + 1, 0, 7 * y, 5]


@pytest.mark.parametrize("use", [lambda: x + 0.5, lambda: x * 0.5, lambda: x / 0.5, lambda: 0.5 / x, lambda: x < y])
def test_floats_and_order_are_refused(use):
    with pytest.raises(TypeError):
        use()


@pytest.mark.parametrize("divisor", [0, x + 1])
def test_only_a_single_term_divides(divisor):
    with pytest.raises(ZeroDivisionError, match="single"):
        x / divisor
