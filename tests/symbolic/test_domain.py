import pytest
import sympy

from lyapunov import Rejected
from lyapunov.symbolic.argument import Chain
from lyapunov.symbolic.domain import Sign, Symbols

a, b, z = sympy.symbols("a b z")


@pytest.fixture
def domain():
    return Symbols(["a", "b"], ["z"])


@pytest.mark.parametrize(
    ("number", "sign"),
    [
        (a * b + z, Sign.POSITIVE),
        (a * z, Sign.NONNEGATIVE),
        (0, Sign.NONNEGATIVE),
        ((a - b) ** 2, Sign.NONNEGATIVE),
        ((1 + a) ** 2 - 1, Sign.POSITIVE),
        (a - b, Sign.UNKNOWN),
        (-z, Sign.UNKNOWN),
        ((a - b) ** 3, Sign.UNKNOWN),
        (1 / z, Sign.UNKNOWN),
        (1 / (a - b) ** 2, Sign.UNKNOWN),
        (sympy.sqrt(a), Sign.UNKNOWN),
        (sympy.Symbol("undeclared") ** 2, Sign.UNKNOWN),
        (0.5 * a, Sign.UNKNOWN),
        (0.5, Sign.UNKNOWN),
    ],
)
def test_signs(domain, number, sign):
    assert domain.sign(number) == sign


def test_a_number_that_is_negative_only_in_a_narrow_range_is_not_passed(domain):
    assert not domain.is_nonnegative((a - 12345) ** 2 - sympy.Rational(1, 10**30))


def test_zero_needs_exact_cancellation_and_a_positive_denominator(domain):
    assert domain.is_zero((a**2 - b**2) / (a + b) - a + b)
    assert not domain.is_zero((a**2 - b**2) / (a - b) - a - b)
    assert not domain.is_zero(0.5 * (a + b) ** 2 - a**2 / 2 - a * b - b**2 / 2)


def test_a_hypothesis_is_recognised_in_positive_multiples_only(domain):
    domain.suppose(1 - a * b)
    assert domain.sign(b / 2 - a * b**2 / 2) == Sign.NONNEGATIVE
    assert domain.sign(a * b - 1) == Sign.UNKNOWN
    assert domain.sign(1 - 2 * a * b) == Sign.UNKNOWN


def test_a_factor_that_may_vanish_is_not_divided_out_of_a_hypothesis(domain):
    domain.suppose(z * (a - b))
    assert not domain.is_nonnegative(a - b)


def test_abbreviations(domain):
    total = domain.define("total", a + z)
    assert domain.is_zero(total - a - z)
    assert domain.is_positive(total - z)
    with pytest.raises(Rejected, match="twice"):
        domain.define("total", b)


def test_a_chain_teaches_the_domain_only_when_every_link_holds(domain):
    domain.suppose(1 - 2 * a)
    with pytest.raises(Rejected, match="not shown"):
        Chain(0, 1 - 2 * a, 1 - 3 * a).check(domain, "step")
    with pytest.raises(Rejected, match="differ"):
        Chain(a, 2 * a, equal=True).check(domain, "step")
    assert not domain.is_nonnegative(1 - 3 * a)
    Chain(0, 1 - 2 * a, 1 - a).check(domain, "step")
    assert domain.is_positive(1 - a)
