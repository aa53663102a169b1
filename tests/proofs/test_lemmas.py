"""What the kernel accepts of a lemma: signs on a range, and lines. Nothing here searches."""

from fractions import Fraction as F

import pytest

from lyapunov import InputError, Rejected
from lyapunov.classes.minimisation import MINIMISATION
from lyapunov.classes.rules import Fact
from lyapunov.kernel.polynomials import Polynomial
from lyapunov.kernel.prover import Squares
from lyapunov.proofs.lemmas.argument import Argument
from lyapunov.proofs.lemmas.hypotheses import Hypotheses
from lyapunov.proofs.lemmas.scope import Condition, Scope

a, b, c = map(Polynomial.variable, "abc")
ONE = Polynomial.of(1)


@pytest.fixture
def domain():
    """a > 0, 0 ≤ b ≤ 1, and any c."""
    found = Hypotheses("abc")
    for polynomial, strict in (a, True), (b, False), (1 - b, False):
        found.suppose(polynomial, strict)
    return found


@pytest.mark.parametrize(
    ("polynomial", "nonnegative", "positive"),
    [
        (a + b, True, True),
        (a * b, True, False),
        (c * c + 1 / a, True, True),
        (c * c, True, False),
        ((1 - b) / a, True, False),
        (c, False, False),
        (c * b + a, False, False),
        (a - b, False, False),
        (a - a, True, False),
        (b - 1, False, False),
    ],
)
def test_signs_that_need_no_teacher(domain, polynomial, nonnegative, positive):
    assert (domain.is_nonnegative(polynomial), domain.is_positive(polynomial)) == (nonnegative, positive)


def test_a_sum_of_products_is_learnt_and_is_strict_only_if_one_of_them_is(domain):
    domain.learn(1 - b * b, ONE, [[1 - b, 1 + b]])
    domain.learn((a - c) ** 2, ONE, [[a - c, a - c]])
    domain.learn(2 - b, a, [[a], [a, 1 - b]])
    assert [domain.sign(each) for each in (1 - b * b, (a - c) ** 2, 2 - b)] == [False, False, True]


@pytest.mark.parametrize(
    ("polynomial", "times", "products", "cause"),
    [
        (a - b, ONE, [[a], [b]], "differ"),
        (c, ONE, [[c]], "sign"),
        (c**3, ONE, [[c, c, c]], "sign"),
        (-a, -ONE, [[a]], "sign"),
        (c, b, [[b, c]], "sign"),
        (1 - 2 * b, 0 * a, [], "sign"),
        (ONE, ONE, [[1 / c, 1 / c, c, c]], "negative power"),
    ],
)
def test_a_wrong_lesson_is_rejected(domain, polynomial, times, products, cause):
    with pytest.raises(Rejected, match=cause):
        domain.learn(polynomial, times, products)


def test_a_divisor_must_be_positive_or_else_is_supposed_to_be_while_the_statement_is_read(domain):
    with pytest.raises(Rejected, match="divisor"):
        1 / domain.formula(b)
    with domain.defining():
        assert domain.is_positive(1 / domain.formula(b))
        for unsigned in (c, a - a):
            with pytest.raises(Rejected, match="divisor"):
                1 / domain.formula(unsigned)
    assert domain.divisors == [b] and domain.with_zero == {"c"}
    assert not domain.is_positive(1 - b)


def test_a_positive_product_says_nothing_of_a_factor_with_no_sign(domain):
    domain.suppose(c * c, strict=True)
    assert not domain.is_nonnegative(c)


@pytest.mark.parametrize(
    ("matrix", "semidefinite"),
    [
        ([[b, b], [b, a + b]], True),
        ([[0, 0], [0, -1]], False),
        ([[0, 1], [1, 1]], False),
        ([[-1, 0], [0, 0]], False),
        ([[1, 0], [1, 1]], False),
        ([[b, 1], [1, b]], False),
    ],
)
def test_a_matrix_whose_pivot_may_vanish(domain, matrix, semidefinite):
    assert domain.is_semidefinite([list(map(domain.formula, row)) for row in matrix]) == semidefinite


def argument(where="0 < eta, eta <= 1", assume=("nonconvex", "nonconvex-components"), **formulas):
    conditions = tuple(each for text in where.split(",") for each in Condition.read(text))
    scope = Scope(MINIMISATION, ("smooth", *assume), ("eta",), {"L": "1", **formulas}, conditions, {"x": "x"})
    return Argument(scope, Hypotheses(scope.variables))


def descent(f, x, eta):
    g = f.grad(x)
    return f.gap(x - eta * g), f.gap(x) - eta / 2 * (g @ g)


def accept_descent(found):
    (line,) = found.lines(descent)
    eta, gradient = found.numbers["eta"], found.trace.f.grad(found.trace.points["x"])
    square = Squares(eta / 2, [gradient], [[1 - eta]])
    found.accept("descent", line.larger - line.smaller, {Fact("descent", ("x'", "x")): 1}, [square])
    return line.larger - line.smaller


def test_a_line_needs_its_side_condition_and_only_then_can_be_used():
    good, bad = argument(), argument("0 < eta, eta <= 2")
    good.accept("twice", accept_descent(good) * 2, {"descent": 2}, [])
    with pytest.raises(Rejected, match="semidefinite"):
        accept_descent(bad)
    with pytest.raises(Rejected, match="not a fact"):
        bad.accept("again", bad.trace.f.one, {"descent": 1}, [])


def test_a_line_between_numbers_becomes_a_hypothesis_only_if_it_is_true():
    found = argument()
    eta, one = found.numbers["eta"], found.trace.f.one
    with pytest.raises(Rejected):
        found.accept("false", one * (eta - F(1, 2)), {}, [])
    found.accept("true", one * (eta + 1), {}, [])
    assert len(found.domain.supposed) == 3 and not found.domain.is_nonnegative(eta - F(1, 2))


def test_a_number_on_one_side_is_kept():
    (line,) = argument().lines(lambda f, x, eta: (f.gap(x) + eta, 3))
    assert list(line.larger.terms.values()) == [3] and len(line.smaller.terms) == 2


def many(f, x):
    while True:
        yield "line", 0, 0


@pytest.mark.parametrize(
    ("lemma", "cause"),
    [
        (lambda f, x, eta: (0, 1 if eta > 0 else 0), "cannot compare"),
        (lambda f, x, eta: (0, 0.5 * f.gap(x)), "float"),
        (lambda f, x: (0, f.gap(x) * f.gap(x)), "scaled by a number"),
        (lambda f, x: (x, x), "only scalars"),
        (lambda f, fi, x: (0, f.gap(x - fi.grad(x - fi.grad(x)))), "its own draw"),
        (lambda f, x: (0, int(isinstance(x, list))), "isinstance"),
        (lambda f, x: f.gap(x), "two sides"),
        (many, "name of its own"),
        (lambda f, x: [(str(i), 0, 0) for i in range(101)], "at most 100"),
    ],
)
def test_what_cannot_be_traced_faithfully_is_refused(lemma, cause):
    with pytest.raises(InputError, match=cause):
        argument().lines(lemma)


def test_assumptions_under_which_a_rule_would_be_unsound_are_refused():
    found = argument(assume=("nonconvex", "composite"))
    with pytest.raises(Rejected):  # f may lie below its tangent at the optimum of f + h
        found.accept("false", found.trace.f.smooth_gap(found.trace.points["x"]), {}, [])
    with pytest.raises(InputError, match="sigma2 alone"):
        argument(assume=("convex", "composite", "variance"), sigma2="1", v_A="eta")


@pytest.mark.parametrize(
    ("text", "links"),
    [("0 < a ≤ b", [("0", "a", True), ("a", "b", False)]), ("a>=b > 1", [("b", "a", False), ("1", "b", True)])],
)
def test_conditions_are_read_in_either_direction(text, links):
    assert list(Condition.read(text)) == links
