"""Formulas on a range: their arithmetic, their signs and their parser."""

from fractions import Fraction

import pytest

from lyapunov import InputError, Rejected
from lyapunov.kernel.polynomials import Polynomial
from lyapunov.language.numbers import read_number
from lyapunov.proofs.ranged.formulas import Region
from lyapunov.proofs.ranged.parsing import root_above
from lyapunov.proofs.ranged.ranges import Extent, Free, Range

SCOPE = Range({"kappa": Extent(), "n": Extent(1, 3)}, {"p": Free("1"), "r": Free("2*mu", with_zero=True)})
POINT = {"L": 3, "kappa": Fraction(1, 4), "n": Fraction(1, 2), "p": Fraction(1, 5), "r": Fraction(1, 3)}
parse, region = SCOPE.parse, SCOPE.region


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("kappa + n + mu + p + r", 4 + 8 + Fraction(3, 4) + Fraction(1, 5) + Fraction(1, 2)),
        ("1/(2*(mu*n + L)) - 1/(1 + p)^2", Fraction(1, 18) - Fraction(25, 36)),
        ("(1/(1 + p)) / (3/(1 + n)) * -L", Fraction(-15, 2)),
        ("1/(-1 - p) + 1/(2 + 2*p)", Fraction(-5, 12)),
        ("n^(-2/3) + (8*n/27)**(1/3) + sqrt(4*L^2) + n^0", Fraction(1, 4) + Fraction(4, 3) + 6 + 1),
        ("0.1 + 2e-1 − μ·κ", Fraction(3, 10) - 3),
    ],
)
def test_a_formula_has_its_value(text, value):
    assert parse(text).at(POINT) == value


def test_numbers_mix_with_formulas():
    p = parse("p")
    assert ((1 - p) * 2 / 4 + 3 / p + 2 * p + (1 + p) ** -2 + p**3).at(POINT) == Fraction(79, 5) + Fraction(
        25, 36
    ) + Fraction(1, 125)
    for use in (lambda: p + 0.5, lambda: p * 0.5, lambda: p < 1):
        with pytest.raises(TypeError):
            use()


def test_equality_is_identity_on_the_whole_range():
    first, second = parse("(1 - p^2)/(1 + p)"), parse("1 - p")
    assert first == second and hash(first) == hash(second) and region.is_zero(first - second)
    assert first != 0 and first != 1 and first != "p" and first and not first - second
    assert not region.is_zero(first) and first.free_symbols == parse("1/(1 + p)").free_symbols == {"p"}


@pytest.mark.parametrize(
    ("text", "nonnegative", "positive"),
    [
        ("0", True, False),
        ("-1", False, False),
        ("mu*p/n", True, True),
        ("1/kappa + 1/n", True, True),
        ("L + 1", True, True),
        ("L - 1", False, False),
        ("L^2 + L*(1 - p)", True, True),
        ("L^2 - L*p", False, False),
        ("L - mu", True, False),
        ("L - 1.000001*mu", False, False),
        ("r", True, False),
        ("r + mu", True, True),
        ("2*mu - r", True, False),
        ("r*p + mu*(1 - p)", True, False),
        ("p - 1e-30", False, False),
        ("1/kappa + 1/n - 1e-30", False, False),
        ("(2*p - 1)^2", True, False),
        ("(3*p - 1)^2 + 1/100", True, True),
        ("(3*p - 1)^2 - 1e-30", False, False),
        ("1/(-1 - p)", False, False),
    ],
)
def test_a_sign_holds_at_every_point_or_is_refused(text, nonnegative, positive):
    assert (region.is_nonnegative(parse(text)), region.is_positive(parse(text))) == (nonnegative, positive)


@pytest.mark.parametrize("text", ["1/0", "1/(L - mu)", "1/r", "r^-1", "0/(1 - p)", "1/(2*p - 1)", "1/(L - 1)"])
def test_a_divisor_that_may_vanish_is_refused(text):
    with pytest.raises(Rejected, match="divisor"):
        parse(text)


def test_a_narrower_range_has_more_signs():
    narrow = Range({"kappa": Extent(2), "n": Extent(10, 3)})
    assert narrow.region.is_positive(narrow.parse("1/(L - mu)"))
    assert narrow.region.is_nonnegative(narrow.parse("kappa - 2"))
    assert not narrow.region.is_nonnegative(narrow.parse("kappa - 2.000001"))
    assert not narrow.region.is_nonnegative(narrow.parse("n - 10.000001"))
    assert narrow.region.is_nonnegative(narrow.parse("n - 9"))


@pytest.mark.parametrize(
    ("matrix", "semidefinite"),
    [
        ([["1", "p"], ["p", "1"]], True),
        ([["1/(1 + p)", "1"], ["1", "1"]], False),
        ([["1", "1"], ["1", "1/(1 + p)"]], False),
        ([["1", "1"], ["1", "L"]], False),
        ([["1", "1"], ["1", "p"]], False),
    ],
)
def test_every_entry_of_a_matrix_counts_as_it_is(matrix, semidefinite):
    assert region.is_semidefinite([list(map(parse, row)) for row in matrix]) == semidefinite


def test_an_arbitrary_point_lies_inside_the_range():
    narrow = Range({"kappa": Extent(9), "n": Extent(9)})
    kappa, n = (narrow.region.at_arbitrary_point(narrow.parse(name)) for name in ("kappa", "n"))
    assert 9 < min(kappa, n) < max(kappa, n)


def test_a_matrix_must_be_a_polynomial_in_the_variables():
    box, t = Region({"t": Fraction(1, 2)}), Polynomial.variable("t")
    assert box.cover([[1 - 2 * t]]) and not box.cover([[1 - 3 * t]])
    assert box.cover([[1 / t]]) is None and box.cover([[Polynomial.variable("L")]]) is None
    with pytest.raises(InputError, match="coefficients"):
        Region(dict.fromkeys("tu", 1)).cover([[1 + (t * Polynomial.variable("u")) ** 200]])


@pytest.mark.parametrize(
    "text",
    [
        *("", "1 +", "eta", "__import__('os')", "L.real", "f(L)", "sqrt(L, n)", "L if n else 1", "L // 2", "True"),
        *("0x10", "1e999", "1j", "+L", "L^n", "L^201", "2^(1/2)", "(-8)^(1/3)", "n^(1/2)", "L^(1/2)", "(1 + n)^(1/3)"),
        *("(n/(1 + p))^(1/3)", "((9^99)^99)^99", "(L^150)*(L^150)", "(1 + p + n + mu + L)^30", "1+" * 30_000 + "1"),
        "-" * 3000 + "1",
    ],
    ids=lambda text: text[:20],
)
def test_anything_else_is_bad_input(text):
    with pytest.raises(InputError):
        parse(text)


@pytest.mark.parametrize(("number", "degree"), [(2, 2), (Fraction(1, 10), 3), (10**9 + 1, 3), (Fraction(7, 3), 1)])
def test_a_root_is_rounded_up_by_little(number, degree):
    root = root_above(number, degree)
    assert (root - Fraction(1, 10**6)) ** degree < number <= root**degree
    assert root_above(Fraction(8, 27), 3) == Fraction(2, 3)


@pytest.mark.parametrize(
    ("text", "whole"),
    [
        ("2*n^2 + 1", True),
        ("5", True),
        ("n/2", False),
        ("n^(2/3)", False),
        ("1/n", False),
        ("kappa", False),
        ("1/(1 + n)", False),
    ],
)
def test_only_a_polynomial_in_n_is_whole(text, whole):
    assert SCOPE.is_whole(parse(text)) == whole


def test_with_no_root_a_reciprocal_of_n_is_still_not_whole():
    scope = Range({"n": Extent()})
    assert scope.is_whole(scope.parse("n")) and not scope.is_whole(scope.parse("1/n"))


@pytest.mark.parametrize(
    "make",
    [
        lambda: Range({"kappa": Extent(Fraction(1, 2))}),
        lambda: Range({"n": Extent(1, 0)}),
        lambda: Range({"n": Extent(1, 13)}),
        lambda: Range({"m": Extent()}),
        lambda: Range({}, {"n": Free("1")}),
        lambda: Range({}, {"mu": Free("1")}),
        lambda: Range({}, {"kappa": Free("1")}),
        lambda: Range({}, {"L": Free("1")}),
        lambda: Range({}, {"r": Free("1", with_zero=True), "p": Free("r")}).symbols,
        lambda: Range({}, {"p": Free("-1")}).symbols,
        lambda: Range({}, {"p": Free("1 + L")}).symbols,
        lambda: Range({}, {"p": Free("1/(1 + L)")}).symbols,
    ],
)
def test_a_malformed_range_is_bad_input(make):
    with pytest.raises(InputError):
        make()


@pytest.mark.parametrize("given", [Fraction(3, 8), "3/8", 0.375, "375e-3"])
def test_a_number_is_read_exactly_in_any_form(given):
    assert read_number(given, "eta") == Fraction(3, 8)
