"""Slips that are planted in true lemmas are refuted under the default settings."""

import inspect
import re
from fractions import Fraction
from itertools import count

import pytest
from falsifier.brute_force import share_broken
from falsifier.lemmas import LEMMAS, nonconvex_svrg

import lyapunov

SLIPS = {
    "dropped": lambda term, base: 0 * term,
    "halved": lambda term, base: term / Fraction(2),
    "doubled": lambda term, base: term * 2,
    "a power too many": lambda term, base: term * base,
    "a power too few": lambda term, base: term / base,
}


def planted(lemma, place=None, slip=None):
    """The lemma with that slip in its coefficient of that number."""

    def bound(f, **arguments):
        places = count()
        return lemma(lambda term, base: SLIPS[slip](term, base) if next(places) == place else term, f, **arguments)

    bound.__signature__ = inspect.Signature(list(inspect.signature(lemma).parameters.values())[1:])
    return bound


def false_slips(lemma):
    places = range(len(re.findall(r"\bt\(", inspect.getsource(lemma))))
    return [(i, slip) for i in places for slip in SLIPS if share_broken(planted(lemma, i, slip), *LEMMAS[lemma])]


def status(lemma, *slip, **settings):
    assume, options = LEMMAS[lemma]
    return lyapunov.falsify(planted(lemma, *slip), assume=assume, **options, **settings).status


@pytest.mark.slow
def test_nine_in_ten_of_the_false_slips_are_refuted():
    slips = {lemma: false_slips(lemma) for lemma in LEMMAS}
    assert min(map(len, slips.values())) >= 4
    missed = [(lemma.__name__, slip) for lemma in slips for slip in slips[lemma] if status(lemma, *slip) != "refuted"]
    assert 10 * len(missed) <= sum(map(len, slips.values())), missed


@pytest.mark.parametrize("cases", [40, pytest.param(None, marks=pytest.mark.long)])
@pytest.mark.parametrize("lemma", LEMMAS)
def test_the_lemma_itself_stands(lemma, cases):
    assert share_broken(planted(lemma), *LEMMAS[lemma]) == 0
    assert status(lemma, cases=cases) == "not refuted"


@pytest.mark.parametrize("slip", [(0, "dropped"), (2, "dropped"), (5, "dropped"), (5, "a power too few")])
def test_a_slip_is_found_although_both_sides_are_equal_at_a_step_of_zero(slip):
    assert status(nonconvex_svrg, *slip) == "refuted"


def test_a_bound_that_is_no_quadratic_form_is_tried_on_quadratics_too():
    def bound(f, x, y):
        return max(f.grad_x(x, y) @ f.grad_x(x, y), f.grad_y(x, y) @ f.grad_y(x, y)), (x @ x + y @ y) / 2

    assert lyapunov.falsify(bound, assume="convex-concave", L=1).status == "refuted"


def above_its_tangents(f, x, x2):
    return f.gap(x) + f.grad(x) @ (x2 - x), f.gap(x2)


def star_convex(f, x):
    return f.gap(x), f.grad(x) @ (x - f.optimum)


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2))])
@pytest.mark.parametrize(("bound", "mu"), [(above_its_tangents, 0.01), (above_its_tangents, 0.04), (star_convex, 0.04)])
def test_convexity_is_refuted_where_only_pl_is_assumed(bound, mu, seed):
    assert lyapunov.falsify(bound, assume="pl", L=1, mu=mu, seed=seed).status == "refuted"
