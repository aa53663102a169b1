"""Runs of users' methods, of composite problems, and of guarantees on a running mean."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from sklearn.linear_model import ElasticNet

import lyapunov
import solvers
from lyapunov import Epochs, Estimate, Point, Step, Table, method
from lyapunov.runs.experiment import Experiment
from lyapunov.runs.plan import Wishes, make_plan
from lyapunov.runs.result import carry_out
from lyapunov.runs.solver import choose_solver
from solvers.driver import Driver
from solvers.loops.general import Interpreted


@method(loop=Epochs(), x=Point(), g=Estimate(), eta=Step())
def sarah(f, x, g, eta):
    new, fi = x - eta * g, f.sample()
    return {"x": new, "g": g + fi.grad(new) - fi.grad(x)}


@method(x=Point("x"), y=Point("y"), s=Table(), t=Table(block="y"), alpha=Step("x"), beta=Step("y"))
def saga_agda(f, x, y, s, t, alpha, beta):
    fi = f.sample()
    u = x - alpha * (fi.grad_x(x, y) - s[fi] + s.mean())
    fj = f.sample()
    v = y + beta * (fj.grad_y(u, y) - t[fj] + t.mean())
    return {"x": u, "y": v, "s": s.store(fi, x, y), "t": t.store(fj, u, y)}


@pytest.fixture(scope="module")
def data():
    random = np.random.default_rng(0)
    X = random.choice([-0.5, 0.5], (40, 4))
    return X, X @ [2, 0, -1, 0] + 0.1 * random.standard_normal(40)


def test_sarah_holds_at_each_step(data):
    run = lyapunov.run(sarah, data, eta="0.3", N=20, proof="sdp")
    assert run.verdict == "holds" and run.step_check.passed


@pytest.mark.slow
@pytest.mark.parametrize(
    ("defined", "pins"), [("page-gda", {"p": "0.02"}), (saga_agda, {})], ids=["page-gda", "saga-agda"]
)
def test_estimates_and_tables_hold_in_a_game(defined, pins):
    run = lyapunov.run(defined, problem="nonconvex-pl", alpha="0.00015", beta="0.0022", lam=1, **pins)
    assert run.verdict == "holds" and run.potential[-1] < run.potential[0] / 100


@pytest.mark.long
@pytest.mark.parametrize("problem", ["robust-least-squares", "nonconvex-pl"])
def test_tuned_page_gda_holds(problem):
    assert lyapunov.run("page-gda", problem=problem).verdict == "holds"


@pytest.mark.parametrize(
    ("name", "pins"),
    [("saga", {"eta": "0.3"}), ("svrg++", {"eta": "0.14", "growth": 2}), ("gd", {"eta": 2})],
)
def test_an_elastic_net_holds_and_has_the_support_of_scikit_learn(name, pins, data):
    run = lyapunov.run(name, solvers.LeastSquares(*data, 0.01, l1=0.05), eps=1e-4, **pins)
    theirs = ElasticNet(0.06, l1_ratio=5 / 6, fit_intercept=False, tol=1e-12).fit(*data).coef_
    assert run.verdict == "holds" and "composite" in run.certificate.assumptions and run.step_check is None
    assert run.solution["x"] == pytest.approx(theirs, abs=0.02)
    assert [value == 0 for value in run.solution["x"]] == (theirs == 0).tolist() == [False, True, False, True]


@pytest.mark.slow
def test_importance_sampling_holds_at_each_step(data):
    X, y = data
    problem = solvers.Logistic(X * np.arange(40)[:, None] / 20, y > 0, sampling="importance")
    run = lyapunov.run("svrg", problem, eta="0.2", N=100)
    assert run.verdict == "holds" and run.step_check.passed


def outcome(claim, problem, **wishes):
    experiment = Experiment(claim, problem)
    return carry_out(experiment, make_plan(experiment, Wishes(**wishes), {}), 1, lambda share: None)


@pytest.mark.parametrize("iterates", ["new", "old"])
def test_a_running_mean_with_no_randomness_is_exact(iterates):
    problem = solvers.LeastSquares(np.diag([1.0, 2.0]), [1.0, 0.0], 0)
    claim = lyapunov.certify("gd", problem, eta="0.25", assume="nonconvex").checked.claim
    claim = replace(claim, guarantee=replace(claim.guarantee, iterates=iterates))
    run = outcome(claim, problem, eps=0.05)
    squares = [(0.875**k / 2) ** 2 for k in range(int(iterates == "new"), run.plan.periods + int(iterates == "new"))]
    assert run.verdict == "holds" and run.potential[-1] == pytest.approx(np.mean(squares))
    assert run.bound[-1] == pytest.approx(0.05 * run.potential[0], rel=0.02) and run.bound == sorted(run.bound)[::-1]
    too_good = replace(claim, bounds={"constant": claim.bounds["constant"] / 3})
    assert outcome(too_good, problem, eps=0.05).verdict == "violated"


@pytest.mark.slow
@pytest.mark.parametrize(("name", "pins"), [("page", {"p": "0.05"}), ("svrg", {"N": 10})])
def test_a_sampled_running_mean_holds_and_is_unbiased(name, pins, data):
    problem = solvers.LeastSquares(*data)
    run = lyapunov.run(name, problem, eta="0.05", assume="nonconvex", eps=0.05, **pins)
    assert run.verdict == "holds" and run.potential_name == "running mean of ‖∇f‖²" and run.observed_cost is None
    claim = run.certificate.checked.claim
    experiment, periods = Experiment(claim, problem), 200 // pins.get("N", 1)
    sampled, every = (experiment.trial([0, 0], periods, 100) for _ in range(2))
    every.stride = 0
    for trial in sampled, every:
        trial.advance_to(periods)
    assert sampled.read().potential == pytest.approx(every.read().potential, rel=0.05)


def test_a_short_run_of_a_mean_is_inconclusive(data):
    run = lyapunov.run("gd", data, eta="1e-3", assume="convex", budget=20)
    assert run.verdict == "inconclusive" and "--budget" in run.reason


def test_the_fastest_solver_that_can_run_the_step_is_chosen(data):
    problem = solvers.LeastSquares(*data)
    claim = lyapunov.certify("svrg", problem, eta="0.1", N=10, proof="sdp").checked.claim

    class Changed(solvers.LeastSquares):
        pass

    def chosen(problem, length):
        parameters = {"eta": Fraction(1, 10), "N": length}
        return type(choose_solver(claim, problem, parameters)(problem, parameters, 0))

    assert chosen(problem, 10**4) is solvers.loops.Svrg and chosen(problem, 1) is Interpreted
    assert chosen(Changed(*data), 10**4) is Driver


@pytest.mark.parametrize("length", [1, 10])
def test_a_contraction_over_epochs_with_noise_is_run(length, data):
    problem = solvers.LeastSquares(*data, start=np.full(4, 100.0))
    run = lyapunov.run("svrg", problem, eta="0.05", N=length, assume="variance", variant="constant", eps=0.01)
    guarantee = run.certificate.checked.claim.guarantee
    assert guarantee.noisy and guarantee.period == "epoch"
    assert run.verdict == "holds" and run.step_check.passed
    gamma, noise = (float(run.certificate.guarantee[name]) for name in ("gamma", "noise"))
    assert run.bound[-1] == pytest.approx((1 - gamma) ** (length * run.plan.periods) * run.potential[0] + noise / gamma)
    first = run.step_check.points[0]
    assert first.promised == pytest.approx(gamma * first.potential - noise, rel=1e-12)


@method(x=Point(), eta=Step())
def noisy(f, x, eta):
    return {"x": x - eta * f.noisy(f.grads(x)).mean()}


@pytest.mark.parametrize(("defined", "what"), [("proximal-point", "backward .* of f"), (noisy, "drawn .* of N")])
def test_an_operation_that_the_solvers_lack_is_refused_before_the_data_is_read(defined, what):
    with pytest.raises(lyapunov.InputError, match=f"cannot be run: the solvers have no {what}"):
        lyapunov.run(defined, "no-such-file.csv")
