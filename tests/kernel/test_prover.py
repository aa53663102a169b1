"""The algebra, the number domains and the check of one inequality."""

from fractions import Fraction as F

import pytest
import sympy

from lyapunov import InputError, Rejected
from lyapunov.certificates.numbers import by_power
from lyapunov.kernel import intervals, prover
from lyapunov.kernel.algebra import Atom, Form, Value, Vector, combine, orthogonal, squared
from lyapunov.kernel.domains import POINT, T, Unknown, at_full_scale, exact
from lyapunov.kernel.polynomials import Polynomial
from lyapunov.kernel.prover import DEGREE, Squares, by_scale, layers

TINY = F(1, 10**40)
ATOMS = {
    "a": Atom(0, "state", "x"),
    "b": Atom(1, "state", "x"),
    "c": Atom(2, "state", "x"),
    "noise": Atom(3, "noise", "x", 1, centred=True),
    "later": Atom(4, "gradient", "x", 1),
    "noise2": Atom(5, "noise", "x", 2, centred=True),
    "y": Atom(6, "state", "y"),
}
a, b, c, noise, later, noise2, y = (Vector(atom.block, {atom: 1}) for atom in ATOMS.values())
GAP = Form({Value("gap"): 1})


def prove(claim, multipliers=None, squares=None, **facts):
    return prover.prove(POINT, claim, multipliers or {}, facts, squares, "claim")


def test_noise_is_orthogonal_to_the_past_and_to_nothing_else():
    pairs = {(p, q) for p in ATOMS for q in ATOMS if orthogonal(ATOMS[p], ATOMS[q])}
    expected = {("noise", q) for q in "abcy"} | {("noise2", q) for q in (*"abcy", "noise", "later")}
    assert pairs == expected | {(q, p) for p, q in expected}


def test_vectors_and_inner_products_follow_the_usual_laws():
    u = 3 * a - b / 2 + noise * 5
    A, B, N = (ATOMS[name] for name in ("a", "b", "noise"))
    assert u.terms == {A: 3, B: F(-1, 2), N: 5}
    assert (u @ (a + 2 * b + noise)).terms == {(A, A): 3, (A, B): F(11, 2), (B, B): -1, (N, N): 5}
    assert (b @ a).terms == (a @ b).terms == {(A, B): 1}
    assert (u.time, a.time, (a * 0).time) == (1, 0, 0)
    assert ((u - u).terms, (u * 0).terms, sum([a, a]).terms, (u + 0).terms) == ({}, {}, {A: 2}, u.terms)
    assert combine([(2, GAP), (-3, squared(a)), (1, GAP)]).terms == {next(iter(GAP.terms)): 3, (A, A): -3}


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: a + y,
        lambda: a + 1,
        lambda: a + GAP,
        lambda: GAP + 0.5,
        lambda: a @ y,
        lambda: a @ GAP,
        lambda: a * 0.5,
        lambda: a / 2.0,
        lambda: a * a,
        lambda: a * squared(a),
        lambda: bool(a),
        lambda: a == b,
        lambda: squared(a) < 1,
    ],
)
def test_what_is_not_linear_and_exact_is_refused(mistake):
    with pytest.raises(InputError):
        mistake()


@pytest.mark.parametrize(
    ("number", "answers"),
    [(0, (1, 1, 0)), (TINY, (0, 1, 1)), (-TINY, (0, 0, 0)), (1, (0, 1, 1)), (0.0, (0, 0, 0)), (2.0, (0, 0, 0)),
     (T, (0, 0, 0))],
)  # fmt: skip
def test_only_a_fraction_has_a_sign(number, answers):
    domain = POINT
    assert (domain.is_zero(number), domain.is_nonnegative(number), domain.is_positive(number)) == answers


def value_at(number, t):
    return sum(c * t**i for i, c in enumerate(by_power(number))) if isinstance(number, Polynomial) else number


@pytest.mark.parametrize(
    "formula",
    [
        lambda t: 2 + t,
        lambda t: t - 3,
        lambda t: 3 - t * t,
        lambda t: -(1 + t) * (2 - 5 * t) * t / 7,
        lambda t: (t * t + 2 * t + 3) * (5 * t * t - t + 1),
        lambda t: (t + t * t) - t * t - t + 4,
    ],
)
def test_polynomials_and_their_bernstein_coefficients_have_the_right_values(formula):
    number = formula(T)
    for t in (F(0), F(2, 7), F(3, 5), F(1), F(9, 4)):
        assert value_at(number, t) == formula(t)
    assert at_full_scale(number) == formula(F(1))
    parts = by_scale(GAP * number, always=True)
    assert not (combine(parts) - GAP * number).terms
    assert [weight for weight, _ in parts] == [T**j * (1 - T) ** (DEGREE - j) for j in range(DEGREE + 1)]


def test_a_polynomial_that_cancels_is_a_number_and_a_long_one_is_refused():
    assert (T + 2 - T, T * 0) == (2, 0)
    for number in (T**5, 1 / T):
        with pytest.raises(InputError, match="linear in its step"):
            by_scale(GAP * number)


def test_an_unknown_has_arithmetic_and_no_order():
    u = Unknown(F(3))
    results = [u + 1, 1 + u, u - 1, 1 - u, u * 2, 2 * u, u / 2, 2 / u, -u, u**2, u * u]
    assert list(map(exact, results)) == [4, 4, 2, -2, 6, 6, F(3, 2), F(2, 3), -3, 9, 9]
    assert (u * a).terms == (a * u).terms == (a * 3).terms
    for question in (lambda: u == 3, lambda: u != 3, lambda: u < 4, lambda: bool(u), lambda: {u}, lambda: u * 0.5):
        with pytest.raises(InputError):
            question()


@pytest.mark.parametrize(
    "singular",
    [
        squared(a - 2 * b),
        squared(a + b) + squared(b - 3 * c),
        squared(2 * a + b + c) * 3 + squared(5 * b - c),
        squared(later + noise + a) + squared(y),
        squared(noise - noise2) + squared(b + c),
    ],
)
def test_a_sum_of_squares_is_accepted_and_written_as_one(singular):
    remainder = prove(singular + 2 * GAP)
    assert list(remainder.values.values()) == [2]
    assert all(square.scale > 0 for square in remainder.squares)
    if all(square.layer == 0 for square in remainder.squares):
        assert not (combine((s.scale, squared(*s.vectors)) for s in remainder.squares) - singular).terms


@pytest.mark.parametrize(
    "indefinite",
    [
        a @ b,  # a zero pivot whose row is not zero
        squared(b) + (a @ b) * TINY,
        squared(a + b) + (b @ c) * TINY + squared(c),  # the same, after one elimination
        squared(a + b) - squared(c) * TINY,  # a negative pivot after a zero row
        -squared(a) * TINY,
        squared(a - 2 * b) - squared(b) * TINY,
        squared(a + b) + squared(b - 3 * c) - squared(c) * TINY,
        squared(2 * a + b + c) * 3 + squared(5 * b - c) - squared(c) * TINY,
        squared(a) - squared(y) * TINY,
        squared(a) - squared(noise2) * TINY,
        squared(later) + squared(noise) - (later @ noise) * (2 + TINY),
        squared(later) + squared(a) - (later @ a) * (2 + TINY),
    ],
)
def test_an_indefinite_remainder_is_rejected(indefinite):
    with pytest.raises(Rejected, match="not a sum of squares"):
        prove(indefinite)


def test_an_identity_lists_each_value_that_is_left_and_the_layer_of_each_square():
    other = Form({Value("other"): 1})
    identity = prove(2 * GAP + 3 * other + squared(later) + 5 * squared(y))
    assert list(identity.values.values()) == [2, 3]
    found = [(square.scale, square.layer, square.vectors[0].key) for square in identity.squares]
    assert found == [(1, 0, later.key), (1, 1, later.key), (5, 0, y.key)]


def test_a_form_may_have_a_scale_in_only_some_of_its_terms():
    assert prove(squared(a) * (1 - T) + squared(b)).squares
    with pytest.raises(Rejected, match="not a sum of squares"):
        prove(squared(a) * (1 - T) - squared(b) * TINY)


def test_each_layer_holds_the_atoms_that_its_draw_can_change():
    found = [(time, [atom.index for atom in atoms]) for time, atoms in layers(list(ATOMS.values()))]
    assert found == [(0, [0, 1, 2, 4]), (1, [3, 4]), (2, [5]), (0, [6])]


def test_facts_are_used_with_non_negative_multipliers_only():
    fact = GAP - squared(a)
    theorem = prove(GAP * 3 - squared(a) * 2, {"fact": 2}, fact=fact)
    assert (theorem.multipliers, theorem.slack.terms) == ({"fact": 2}, (GAP + fact * 2).terms)
    for claim, multipliers, cause in [
        (-fact, {"fact": -1}, "multiplier of fact"),
        (fact, {"fact": 1 + TINY}, "left over"),
        (fact, {"fact": 1 - TINY}, "sum of squares"),
        (fact, {"other": 1}, "not a fact"),
        (fact, {"claim": 1}, "not a fact"),
    ]:
        with pytest.raises(Rejected, match=cause):
            prove(claim, multipliers, fact=fact)


def test_no_squares_are_found_for_symbols():
    with pytest.raises(Rejected, match="only for numbers"):
        prove(squared(a) * sympy.Symbol("s"))


def test_the_squares_of_a_hand_proof_must_match_and_have_a_sign():
    claim = squared(a - b) * 3 + GAP
    remainder = prove(claim, squares=[Squares(3, [a - b])])
    assert ([s.scale for s in remainder.squares], list(remainder.values.values())) == ([3], [1])
    for wrong, squares, cause in [
        (claim, [Squares(2, [a - b])], "two sides differ"),
        (claim, [], "two sides differ"),
        (-squared(a), [Squares(-1, [a])], "weight of a square"),
        (squared(a) - GAP, [Squares(1, [a])], "left over"),
        (-squared(a), [Squares(1, [a], [[-1]])], "semidefinite"),
        (squared(a) - squared(b), [Squares(1, [a, b], [[1, 0], [0, -1]])], "semidefinite"),
        (squared(a), [Squares(1, [a, b])], "one row and one column"),
    ]:
        with pytest.raises(Rejected, match=cause):
            prove(wrong, squares=squares)


@pytest.mark.parametrize("j", range(DEGREE + 1))
def test_every_bernstein_coefficient_is_checked(j):
    basis = 1
    for i in range(DEGREE):
        basis = basis * (T if i < j else 1 - T)
    assert [square.scale for square in prove(squared(a) * basis).squares] == [basis]
    for form in (squared(a), GAP):
        with pytest.raises(Rejected):
            prove(form * (basis * -TINY))


def test_a_form_with_no_range_is_its_own_coefficient_unless_asked():
    assert [len(by_scale(squared(a), *ranged)) for ranged in ((), (True,))] == [1, DEGREE + 1]


def test_overlapping_intervals_decide_nothing():
    third, wide = intervals.enclose(F(1, 3)), intervals.enclose(F(1, 3)) * 3
    one = intervals.enclose(1)
    assert wide.a < 1 < wide.b
    assert not any(intervals.surely_at_most(*pair) for pair in [(third, third), (wide, one), (one, wide), (one, third)])
    assert intervals.surely_at_most(third, one) and intervals.surely_at_most(one, one)


def test_a_power_is_compared_exactly_if_short_and_safely_if_long():
    base = F(999, 1000)
    assert intervals.power_at_most(base, 7, base**7)
    assert not intervals.power_at_most(base, 7, base**7 - F(1, 10**2000))
    long = base**3000
    assert intervals.power_at_most(base, 3000, long * (1 + TINY))
    assert not intervals.power_at_most(base, 3000, long * (1 - F(1, 10**2000)))
    assert intervals.power_at_most(base, 10**30, TINY)
