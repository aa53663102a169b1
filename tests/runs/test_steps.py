"""Runs of a bound for every k, and of a splitting method on a user's own functions."""

import numpy as np
import pytest
import splittings

from lyapunov import InputError, run
from lyapunov.runs.counting import EveryStepPotential
from solvers import DeclaredPart, DeclaredSum

CURVATURES, CENTRE = np.linspace(0.1, 1, 8), np.arange(8.0) - 3
SOLUTION = np.sign(CENTRE) * np.maximum(abs(CENTRE) - 0.2 / CURVATURES, 0)
PENALTY = DeclaredPart(value=lambda x: 0.2 * abs(x).sum(), prox=lambda v, t: v - v.clip(-0.2 * t, 0.2 * t))
QUADRATIC = {
    "value": lambda x: CURVATURES @ (x - CENTRE) ** 2 / 2,
    "grad": lambda x: CURVATURES * (x - CENTRE),
    "prox": lambda v, t: (v + t * CURVATURES * CENTRE) / (1 + t * CURVATURES),
}


def lasso(**changes):
    return DeclaredSum(start=np.ones(8), A=DeclaredPart(**QUADRATIC | {"mu": 0.1, "L": 1} | changes), B=PENALTY)


@pytest.mark.parametrize(
    ("defined", "constants", "eta"),
    [
        ("douglas-rachford", {}, 3),
        (splittings.reflected, {}, 0.3),
        pytest.param("douglas-rachford", {"mu": 0}, 1, marks=pytest.mark.slow),
    ],
)
def test_a_splitting_method_finds_the_solution_under_its_bound(defined, constants, eta):
    result = run(defined, lasso(**constants), eta=eta, eps=1e-6)
    assert result.verdict == "holds" and result.solution["x"] == pytest.approx(SOLUTION, abs=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("defined", ["nesterov", splittings.nesterov_theta])
def test_nesterov_on_the_lasso(defined):
    random = np.random.default_rng(0)
    rows = random.normal(size=(30, 60))
    result = run(defined, (rows, rows[:, 0] - 2 * rows[:, 1]), problem="least-squares", l1=0.05)
    assert result.verdict == "holds" and result.certificate.guarantee["order"] == 2
    assert result.potential[-1] < 1e-3 * result.potential[0]


@pytest.mark.parametrize(
    ("defined", "problem", "options", "cause"),
    [
        ("douglas-rachford", lasso(mu=0.9), {"eta": 1}, "the mu of A"),
        ("douglas-rachford", lasso(L=0.2), {"eta": 1}, "the L of A"),
        ("douglas-rachford", lasso(prox=None), {"eta": 1}, "declared with none"),
        ("douglas-rachford", None, {}, "DeclaredSum"),
        (splittings.davis_yin, lasso(), {"eta": 1}, "C"),
        ("gd", lasso(), {}, "sum|parts"),
        ("gd", None, {"horizon": 3}, "horizon"),
        ("halpern", None, {}, "cannot be run"),
        ("point-saga", None, {}, "cannot be run"),
    ],
)
def test_what_cannot_be_run_is_refused(defined, problem, options, cause):
    with pytest.raises(InputError, match=cause):
        run(defined, problem, **options)


def test_a_start_outside_a_constraint_is_not_taken_for_the_optimum():
    box = DeclaredPart(value=lambda x: 0 if abs(x).max() <= 1 else np.inf, prox=lambda v, t: v.clip(-1, 1))
    with pytest.raises(InputError, match="not finite at the start"):
        run("resolvent", DeclaredSum(start=np.full(8, 3.0), A=box), eta=1)


@pytest.mark.parametrize("value", [lambda x: np.nan, lambda x: -x @ x])
def test_a_value_that_is_not_convex_is_refused(value):
    part = DeclaredPart(value=value, prox=QUADRATIC["prox"])
    with pytest.raises(InputError, match="not that of a convex function"):
        run("resolvent", DeclaredSum(start=np.full(8, 9.0), A=part), eta=1)


def test_a_potential_that_rises_is_a_violation_even_under_its_bound(monkeypatch):
    at = EveryStepPotential.at

    def dipping(potential, k):
        measure = at(potential, k)
        return lambda f, state: measure(f, state) / (1000 if 0 < k < 20 else 1)

    monkeypatch.setattr(EveryStepPotential, "at", dipping)
    rows = np.random.default_rng(0).normal(size=(30, 60))
    result = run("nesterov", (rows, rows[:, 0]), problem="least-squares", eps=1e-4)
    assert result.verdict == "violated" and "must never rise" in result.reason


def test_a_part_needs_something_to_call():
    with pytest.raises(InputError, match="its grad or its prox"):
        DeclaredPart(value=sum)
    with pytest.raises(InputError, match="one or more parts"):
        DeclaredSum(start=[1], A=sum)
