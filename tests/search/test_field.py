"""Theorems of the field, from the update and the paper's steps alone. Each is tried at instances, and attacked."""

import json
import random
from fractions import Fraction
from math import sqrt

import literature
import pytest

import lyapunov

NESTEROV = {"eta": "1/L", "b": "(sqrt(kappa)-1)/(sqrt(kappa)+1)"}
TEXTBOOK = {
    "gap(x)": "1",
    "|x-x*|^2": "mu/2",
    "<x-x*,x-xp>": "mu*(sqrt(kappa)-1)",
    "|x-xp|^2": "mu/2*(sqrt(kappa)-1)^2",
}
SAG = {"eta": "1/(16*L)", "assume": "convex-components"}
KATYUSHA = {"t1": "min(sqrt(2*n/(3*kappa)), 1/2)", "t2": "1/2", "p": "1/n"}
EXTRAGRADIENT = {"p": "1/n", "tau": "1/(2*L*sqrt(n))", "assume": "strongly-convex-strongly-concave"}
PAGE = {"assume": "nonconvex", "eta": "1/(L*(1+sqrt(n)))", "p": "1/(n+1)"}


def sag_rate(kappa, n):
    return min(1 / (16 * kappa), 1 / (8 * n))


# The method, what is asked, and the least rate at κ and n; with no μ, the greatest constant at L = 1.
QUICK = {
    "proxskip": (literature.proxskip, {"eta": "1/L", "p": "sqrt(mu/L)"}, lambda kappa, n: 1 / kappa),
    "nesterov's own": (
        literature.nesterov,
        NESTEROV | {"rate": "1/sqrt(kappa)", "weight": TEXTBOOK},
        lambda kappa, n: 1 / sqrt(kappa),
    ),
    "page": ("page", PAGE, lambda kappa, n: 2 * (1 + sqrt(n))),
}
SLOW = {
    "nesterov": (literature.nesterov, NESTEROV, lambda kappa, n: 1 / sqrt(kappa)),
    "sag": (literature.sag, SAG, sag_rate),
    "sag's own": (literature.sag, SAG | {"rate": "min(1/(16*kappa), 1/(8*n))"}, sag_rate),
    "svrg++": ("svrg++", {}, None),
    "sgd": (literature.sgd, {"assume": "variance", "eta": "1/(2*L)"}, lambda kappa, n: 0.45 / kappa),
    "stochastic-agda": ("stochastic-agda", {}, None),
    "sarah": (literature.sarah, {"assume": "nonconvex", "batch": "sqrt(n)"}, lambda kappa, n: 4),
}
LONG = {
    "extragradient": (literature.vr_extragradient, EXTRAGRADIENT, lambda kappa, n: 0.3 / (n + kappa * sqrt(n))),
    "katyusha": (literature.l_katyusha_in_constants, KATYUSHA, lambda kappa, n: 0.2 / (n + sqrt(n * kappa))),
    "svrg-averaged": ("svrg-averaged", {"assume": "composite"}, lambda kappa, n: 0.3),
    "sgd with momentum": (
        literature.sgd_with_momentum,
        {"assume": "variance", "b": "1/2"},
        lambda kappa, n: 0.2 / kappa,
    ),
}
ALL = QUICK | SLOW | LONG


def draw(theorem, rng):
    """Often on an edge of the range, or near where its cases meet."""
    scope, L = theorem.whole_range, Fraction(rng.randint(1, 9999), 10 ** rng.randint(0, 4))
    n = rng.choice([1, 2, 3, round(10 ** rng.uniform(0, 3)), round(10 ** rng.uniform(0, 8))])
    kappa = max(1, rng.choice([1, n, Fraction(8 * n, 3), Fraction(n, 2), Fraction(round(10 ** rng.uniform(1, 7)), 10)]))
    numbers = {"L": L, "mu": L / kappa, "n": n, "sigma2": Fraction(rng.randint(0, 30), 10)}
    numbers = {name: numbers[name] for name in scope.constants}
    for name in scope.free:
        numbers[name] = scope.unit(name).at({"L": L, "kappa": 1 / Fraction(kappa)}) / rng.choice([1, 2, 1000])
    return numbers, float(kappa), n


@pytest.mark.parametrize(
    ("name", "count"),
    [
        *((name, 4) for name in QUICK),
        *(pytest.param(name, 20, marks=pytest.mark.slow) for name in SLOW),
        *(pytest.param(name, 200, marks=pytest.mark.long) for name in ALL),
    ],
)
def test_a_theorem_reaches_the_known_rate_at_its_instances_and_stands(name, count):
    (method, options, known), rng = ALL[name], random.Random(name)
    own = None if isinstance(method, str) else method
    theorem = lyapunov.verify(json.loads(json.dumps(lyapunov.prove(method, **options).to_json())), own)
    for _ in range(count):
        numbers, kappa, n = draw(theorem, rng)
        found = lyapunov.verify(json.loads(json.dumps(theorem.at(**numbers).to_json())), own).guarantee
        if known and "gamma" in found:
            kappa = 1000 / 999 if kappa == 1 else kappa  # at μ = L an instance uses a smaller μ
            share = numbers["eta"] * numbers["L"] if "eta" in numbers else 1  # of 1/L, where the step has a range
            assert found["gamma"] >= min(known(kappa, n), 0.99) * share * (1 - 1e-5)
        elif known:
            assert found["constant"] <= known(kappa, n) * numbers["L"] * (1 + 1e-5)
    assert lyapunov.falsify(theorem, cases=min(3 * count, 200)).status == "not refuted"


@pytest.mark.slow
def test_a_minimum_in_a_step_gives_cases_whose_roots_need_not_be_rational():
    theorem = lyapunov.prove("gd", eta="min(1/(2*L), sqrt(2/kappa)/L)")
    assert [case.condition for case in theorem.cases] == ["1 ≤ kappa < 8", "kappa ≥ 8"]
    steps = [float(theorem.at(L=kappa, mu=1).parameters["eta"] * kappa) for kappa in (7, 8, 32, 1000)]
    assert steps == pytest.approx([0.5, 0.5, 0.25, sqrt(0.002)], rel=1e-6)


@pytest.mark.slow
def test_cases_that_meet_where_mu_is_L_give_an_instance_there():
    method, options, _ = SLOW["sag's own"]
    theorem = lyapunov.prove(method, **options)
    assert [theorem.at(L=1, mu=1, n=n).guarantee["gamma"] for n in (1, 2, 3)] == pytest.approx(
        [1 / 16, 1 / 16, 1 / 24], 2e-3
    )
