"""False claims are caught, and sampling error is not taken for one."""

from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import lyapunov
import solvers
from lyapunov.guarantees.claim import Proof
from lyapunov.proofs.horizon import Horizon
from lyapunov.runs.experiment import POTENTIALS, Experiment
from lyapunov.runs.one_step import check_steps, expected_next
from lyapunov.runs.plan import Wishes, make_plan
from lyapunov.runs.potentials import ArrayMeasures
from lyapunov.runs.result import carry_out
from lyapunov.runs.verdict import doubtful, refuted


def outcome(claim, problem):
    experiment = Experiment(claim, problem)
    return carry_out(experiment, make_plan(experiment, Wishes(), {}), 1, lambda share: None)


def altered(claim, **parameters):
    return replace(claim, parameters=claim.parameters | parameters)


@pytest.fixture(scope="module")
def game():
    random = np.random.default_rng(1)
    return solvers.RobustLeastSquares(random.standard_normal((12, 2)), random.standard_normal(12))


@pytest.fixture(scope="module")
def by_hand(game):
    return lyapunov.certify("vr-agda", game, proof="recursion", N=100).checked.claim


@pytest.fixture(scope="module")
def searched(game):
    return lyapunov.certify("vr-agda", game, proof="sdp", alpha="0.005", beta="0.1", lam=1, N=6).checked.claim


@pytest.mark.parametrize("factor", [400, 10**6])
def test_steps_that_diverge_violate_a_claimed_bound(searched, game, factor):
    run = outcome(altered(searched, alpha=factor * searched.parameters["alpha"]), game)
    assert run.verdict == "violated" and run.diverged


def test_a_rate_that_is_three_times_too_good_is_violated(searched, game):
    assert outcome(searched, game).verdict == "holds"
    slow = altered(searched, alpha=searched.parameters["alpha"] / 3, beta=searched.parameters["beta"] / 3)
    run = outcome(slow, game)
    assert run.verdict == "violated" and not run.diverged and "times its bound" in run.reason


def test_a_method_with_no_randomness_gets_no_allowance():
    problem = solvers.LeastSquares(np.diag([1.0, 2.0]), np.array([1.0, 0.0]), 0)
    claim = lyapunov.certify("gd", problem, eta="0.5").checked.claim
    assert outcome(claim, problem).verdict == "holds"
    assert outcome(altered(claim, eta=Fraction("0.49")), problem).verdict == "violated"


@pytest.mark.slow
def test_the_one_step_check_passes_with_100_steps_in_an_epoch(by_hand, game):
    run = outcome(by_hand, game)
    assert run.verdict == "holds" and run.step_check.passed
    assert {point.k for point in run.step_check.points} == {0, 50, 99}
    assert all(point.drop - point.allowance > point.promised > 0 for point in run.step_check.points)


@pytest.mark.slow
@pytest.mark.parametrize("proof", ["by_hand", "searched"])
def test_the_one_step_check_fails_when_the_update_falls_short(proof, game, request):
    claim = request.getfixturevalue(proof)
    experiment = Experiment(claim, game)
    assert check_steps(experiment, 20, 0).passed
    # The runs and the potential are still those of the claim, and only the step that is checked is short.
    experiment.claim = altered(claim, **{step: claim.parameters[step] / 100 for step in ("alpha", "beta")})
    assert not check_steps(experiment, 20, 0).passed
    run = carry_out(experiment, make_plan(experiment, Wishes(eps=0.05), {}), 1, lambda share: None)
    assert run.verdict == "violated" and "one-step check failed" in run.reason


def test_the_estimate_of_one_step_agrees_with_the_sum_over_all_samples(searched, game):
    experiment, random = Experiment(searched, game), np.random.default_rng(2)
    x, y = random.standard_normal(2), random.standard_normal(12)
    xs, ys = x + 0.1 * random.standard_normal(2), y + 0.1 * random.standard_normal(12)
    state = {"x": x, "y": y, "x_snap": xs, "y_snap": ys}
    alpha, beta, values = float(searched.parameters["alpha"]), float(searched.parameters["beta"]), []
    for i, j in product(range(12), repeat=2):
        x1 = x - alpha * (game.component_grad_x(i, x, y) - game.component_grad_x(i, xs, ys) + game.grad_x(xs, ys))
        y1 = y + beta * (game.component_grad_y(j, x1, y) - game.component_grad_y(j, xs, ys) + game.grad_y(xs, ys))
        values.append(experiment.potential.at(3)(ArrayMeasures(game), state | {"x": x1, "y": y1}))
    estimate, error = expected_next(experiment, 2, state, 48, [0])
    assert abs(estimate - np.mean(values)) < 4 * error < np.std(values) / np.sqrt(48)


def test_a_true_bound_is_hardly_ever_refuted_whatever_the_tails():
    random, bound = np.random.default_rng(3), np.ones(20)
    draws = (
        lambda: random.lognormal(-2, 2, (20, 8)),
        lambda: (random.random((20, 8)) < 0.9) / 0.9,
        lambda: (random.random((20, 8)) < 0.3) / 0.3,
    )
    for draw in draws:
        assert sum(refuted(draw(), bound, True).any() for _ in range(500)) <= 2
    assert refuted(random.uniform(5, 10, (20, 8)), bound, True).all()


def test_a_small_excess_casts_doubt_and_refutes_nothing():
    values, bound = np.random.default_rng(4).normal(1.2, 0.01, (5, 8)), np.ones(5)
    assert not refuted(values, bound, True).any()
    assert doubtful(values, bound)[-1] and not doubtful(values / 1.2, bound).any()


def test_the_variance_of_a_linear_model_is_that_of_its_components(table):
    problem = solvers.LeastSquares(*table, weights=np.arange(1, 31))
    a, b = np.array([1.0, 2.0]), np.array([0.5, -1.0])
    changes = np.array([problem.component_grad(i, a) - problem.component_grad(i, b) for i in range(30)])
    declared = solvers.DeclaredMinimisation(
        None, problem.component_grad, n=30, start=a, component_smoothness=1, optimum=b
    )
    for each in (problem, declared):
        assert ArrayMeasures(each).variance(a, b) == pytest.approx(changes.var(axis=0).sum())


def test_every_kind_of_proof_that_has_a_potential_can_be_run():
    kinds = {kind for kind in Proof.__subclasses__() if kind.__module__.startswith("lyapunov.")}
    assert set(POTENTIALS) == kinds - {Horizon}
