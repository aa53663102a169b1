import pytest
import sympy

from lyapunov import Rejected
from lyapunov.hand_proofs.argument import Chain
from lyapunov.hand_proofs.domain import Symbols

a, b, z = sympy.symbols("a b z")


def sign_of(domain, number):
    return "positive" if domain.is_positive(number) else "non-negative" if domain.is_nonnegative(number) else "unknown"


@pytest.fixture
def domain():
    return Symbols(["a", "b"], ["z"])


@pytest.mark.parametrize(
    ("number", "sign"),
    [
        (a * b + z, "positive"),
        (a * z, "non-negative"),
        (0, "non-negative"),
        ((a - b) ** 2, "non-negative"),
        ((1 + a) ** 2 - 1, "positive"),
        (a - b, "unknown"),
        (-z, "unknown"),
        ((a - b) ** 3, "unknown"),
        (1 / z, "unknown"),
        (1 / (a - b) ** 2, "unknown"),
        (sympy.sqrt(a), "unknown"),
        (sympy.Symbol("undeclared") ** 2, "unknown"),
        (0.5 * a, "unknown"),
        (0.5, "unknown"),
    ],
)
def test_signs(domain, number, sign):
    assert sign_of(domain, number) == sign


def test_a_number_that_is_negative_only_in_a_narrow_range_is_not_passed(domain):
    assert not domain.is_nonnegative((a - 12345) ** 2 - sympy.Rational(1, 10**30))


def test_zero_needs_exact_cancellation_and_a_positive_denominator(domain):
    assert domain.is_zero((a**2 - b**2) / (a + b) - a + b)
    assert not domain.is_zero((a**2 - b**2) / (a - b) - a - b)
    assert not domain.is_zero(0.5 * (a + b) ** 2 - a**2 / 2 - a * b - b**2 / 2)


def test_a_hypothesis_is_recognised_in_positive_multiples_only(domain):
    domain.suppose(1 - a * b)
    assert sign_of(domain, b / 2 - a * b**2 / 2) == "non-negative"
    assert sign_of(domain, a * b - 1) == "unknown"
    assert sign_of(domain, 1 - 2 * a * b) == "unknown"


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
        Chain(a, 2 * a, last="=").check(domain, "step")
    assert not domain.is_nonnegative(1 - 3 * a)
    with pytest.raises(Rejected, match="positive"):
        Chain(0, 1 - 2 * a, last="<").check(domain, "step")
    Chain(0, 1 - 2 * a, 1 - a, last="<").check(domain, "step")
    assert domain.is_positive(1 - a)
