"""Each step of both hand proofs holds on real functions, and each misprint is refuted."""

from collections import defaultdict
from fractions import Fraction
from itertools import product
from types import SimpleNamespace

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import lyapunov
from lyapunov import strategies
from lyapunov.falsifier.hunt import Search, hunt
from lyapunov.falsifier.misprints import hand_bound, recheck_example
from lyapunov.falsifier.problem_classes.catalogue import named_class
from lyapunov.hand_proofs.argument import Example
from lyapunov.hand_proofs.checking import hand_proof_of
from lyapunov.hand_proofs.svrg_plus.steps import steps as svrg_steps
from lyapunov.hand_proofs.vr_agda.steps import steps as vr_steps
from lyapunov.methods import svrg_plus as svrg_recursion
from lyapunov.methods import vr_agda as recursion
from lyapunov.methods.family import svrg_plus, vr_agda
from lyapunov.methods.registry import BUILT_IN, HAND_PROOFS
from lyapunov.proofs.recursion import evaluate

MISPRINTS = [
    (name, wrong)
    for name, entry in BUILT_IN.items()
    if entry in HAND_PROOFS
    for wrong in hand_proof_of(entry)[1].misprints
]
GAME = ("two-sided-pl", "nonconvex-components")


class Drawn:
    """A function together with the samples of one step."""

    def __init__(self, f, samples):
        self._f, self._samples, self._undrawn = f, samples, iter(samples)

    def __getattr__(self, name):
        return getattr(self._f, name)

    def sample(self):
        return next(self._undrawn)

    def component(self, time):
        return self._samples[time - 1]


def broken_steps(steps, method, f, v, state):
    """The names of the steps whose two sides, in expectation, are in the wrong order."""
    excess = defaultdict(int)
    for draws in product(f.batches(v.batch), repeat=len(f.blocks)):
        chance = draws[0][0] * (draws[1][0] if f.minimax else 1)
        drawn = Drawn(f, [fi for _, fi in draws])
        after = method.update(drawn, **state, **{name: getattr(v, name) for name in method.parameters})
        points = state | {f"{name}+": at for name, at in after.items()} | {"x*": f.optima[0]}
        for step in steps(drawn, v, points, lambda name, value: value):
            excess[step.name] += chance * (step.smaller - step.larger)
    assert len(excess) >= 8
    return [name for name, value in excess.items() if value > 0]


def vr_values(constants, batch, N, k, speed, formulas=recursion.FORMULAS):
    known = named_class(GAME, constants).expanded | {"batch": batch, "lam": Fraction(1, 20)}
    beta = speed / (3 * known["L"] * N)
    alpha = beta * (known["mu"] / known["L"]) ** 2 / 50
    known |= {"alpha": alpha, "beta": beta, "lam1": 1 / (N * alpha), "lam2": 1 / (N * beta), "ell": known["lam"]}
    first = recursion.row(known, N, 0, formulas)
    return SimpleNamespace(**vars(recursion.row(known, N, k, formulas)), gamma=min(first.m1, first.m2))


@given(st.data(), st.sampled_from(["1", "1/2", "1/500"]), st.integers(1, 2), st.integers(0, 2), st.integers(1, 4))
def test_each_step_of_the_proof_of_vr_agda(data, mu, batch, k, slowness):
    constants = {"L": 1, "mu": mu, "n": 2}
    f, v = data.draw(strategies.functions(*GAME, **constants)), vr_values(constants, batch, 3, k, Fraction(1, slowness))
    assume(v.gamma > 0)
    assert broken_steps(vr_steps, vr_agda, f, v, data.draw(strategies.states(vr_agda, f, {}))) == []


@given(st.data(), st.integers(1, 2), st.integers(1, 5))
def test_each_step_of_the_proof_of_svrg_plus(data, batch, slowness):
    f = data.draw(strategies.functions("convex-components", L=2, n=5))
    known = {"L": Fraction(2), "L_f": Fraction(2), "batch": batch, "eta": Fraction(batch, 2 * (batch + 4) * slowness)}
    v = evaluate(svrg_recursion.FORMULAS, known)
    assert broken_steps(svrg_steps, svrg_plus, f, v, data.draw(strategies.states(svrg_plus, f, {}))) == []


def test_a_misprinted_formula_breaks_the_step_that_defines_it():
    case = lyapunov.falsify("vr-agda", misprint="d-term").counterexample.case
    formulas = recursion.FORMULAS | hand_proof_of(BUILT_IN["vr-agda"])[1].misprints["d-term"].formulas
    known = named_class(GAME, {name: case.numbers[name] for name in ("L", "mu")}).expanded | case.numbers | {"batch": 1}
    v = recursion.row(known | {"gamma": 0, "ell": 0}, known["N"], known["k"], formulas)
    assert broken_steps(vr_steps, vr_agda, case.function, v, case.point)[0] == "Remove the noise in x"


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.long) for seed in range(1, 5))])
@pytest.mark.parametrize(("method", "misprint"), MISPRINTS)
def test_a_misprint_is_refuted_by_a_small_example(method, misprint, seed):
    case = lyapunov.falsify(method, misprint=misprint, seed=seed).counterexample.case
    assert case.function.family == "quadratic" or method == "svrg++"
    assert sum(case.function.counts) <= 10
    assert all(entry.denominator <= 1000 for entry in case.function.hessians.flat)
    honest = hand_bound(BUILT_IN[method])
    assert honest.flaw(case) or not honest.recheck(case).broken


@pytest.mark.slow
@pytest.mark.parametrize("cases", [30, pytest.param(3000, marks=pytest.mark.long)])
@pytest.mark.parametrize("method", [vr_agda, svrg_plus], ids=lambda method: method.name)
def test_the_same_search_does_not_refute_the_proof_itself(method, cases):
    search = hunt(Search(hand_bound(method)), cases, seed=0)
    assert search.cases == cases
    assert not search.broken


def recheck(misprint, components, numbers, point):
    names = ("L", "mu", "alpha", "beta", "lam", "lam1", "lam2", "N", "k")
    point = dict(zip(vr_agda.state, point, strict=True))
    example = Example(
        [list(map(str, part)) for part in components], dict(zip(names, numbers.split(), strict=True)), point
    )
    return recheck_example(hand_bound(vr_agda, misprint), example)[:2]


@pytest.mark.parametrize(
    ("misprint", "components", "numbers", "point", "sides"),
    [
        ("phi1-factor", [(1, 0, 1)] * 2, "1 1 .001 .9 .1 10 100 2 0", (0, 1, 0, 1), (0.0333059, 0.0222162)),
        ("m1-mu", [(0.25, 0, 1)] * 2, "1 .25 .001 .5 .1 10 1 1 0", (1, 0, 1, 0), (0.1249375, 0.1249085)),
        ("m2-lambda", [(0.5, 0.5, 0.5)] * 2, "1 .5 .1 .5 .001 1 1 1 0", (0, 1, 0, 1), (0.0014050, 0.0002377)),
        ("d-term", [(1, 0, 1), (1, 0, -0.8)], "1 .1 1e-5 1 .01 10 1 8 7", (0, 0, 0, 1), (4.05e-4, 5.56e-10)),
        ("beta-limit", [(0.25, 0, 1)] * 2, "1 .25 .001 3 .1 10 1 1 0", (0, 1, 0, 1), (0.2, 0.0151137)),
        ("ascent-sign", [(1, 0, 1)] * 2, "1 1 .01 .5 .1 1 1 1 0", (0, 1, 0, 1), (9 / 80, 12603 / 400000)),
    ],
)
def test_known_counterexamples_are_rechecked(misprint, components, numbers, point, sides):
    true, claimed = recheck(misprint, components, numbers, point)
    assert true > claimed
    assert (float(true), float(claimed)) == pytest.approx(sides, rel=1e-3)


@pytest.mark.parametrize(
    ("components", "numbers", "reason"),
    [
        ([(1, 0, 2)], "1 1 .01 .5 .1 1 1 1 0", "fails smooth"),
        ([(1, 0, 1)], "1 1 .01 3 .1 1 1 1 0", "the condition β ≤ 1/L_yy fails"),
        ([(1, 0, 1)], "1 1 .4 .5 1 1 1 1 0", "γ is not positive"),
    ],
)
def test_a_case_of_which_the_proof_says_nothing_is_refused(components, numbers, reason):
    with pytest.raises(lyapunov.InputError, match=reason):
        recheck("ascent-sign", components, numbers, (0, 1, 0, 1))
