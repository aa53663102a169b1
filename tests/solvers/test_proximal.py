"""Moves that are put off on sparse data come to the same point as moves made at once."""

import numpy as np
import pytest
from scipy import sparse

import solvers
from solvers import loops
from solvers.loops import proximal_kernels
from solvers.loops.proximal_kernels import LazyIterate, ProximalIterate

PENALTIES = [{"l1": 0.003}, {"lower": -0.05, "upper": 0.1}, {"l1": 0.002, "lower": 0, "upper": 0.3}, {"lower": 0.01}]
LOOPS = [
    (loops.Saga, {}, 700),
    (loops.LSvrg, {"p": 0.005}, 700),
    (loops.Svrg, {"N": 300, "batch": 2}, 2),
    (loops.Svrg, {"N": 40, "T": 3}, 3),
    (loops.SvrgAveraged, {"N": 300}, 2),
    (loops.SvrgPlusPlus, {"m0": 100, "growth": 2, "batch": 2}, 3),
]


def wide(layout, ridge, penalty):
    random = np.random.default_rng(1)
    rows = random.normal(size=(60, 150)) * (random.random((60, 150)) < 0.02)
    start = np.clip(random.normal(0, 0.3, 150), penalty.get("lower"), penalty.get("upper", np.inf))
    return solvers.LeastSquares(layout(rows), random.normal(size=60), ridge, start=start, **penalty)


@pytest.mark.parametrize("penalty", PENALTIES, ids=str)
@pytest.mark.parametrize(("loop", "parameters", "periods"), LOOPS)
def test_lazy_steps_are_eager_steps(loop, parameters, periods, penalty, monkeypatch):
    monkeypatch.setattr(proximal_kernels, "LEAST_HORIZON", 1)
    for ridge in (0, 1e-9, 0.05, 15):
        eager, lazy = (
            loop(wide(form, ridge, penalty), parameters | {"eta": 0.05}, 2) for form in (np.array, sparse.csr_array)
        )
        assert isinstance(eager._iterate, ProximalIterate) and isinstance(lazy._iterate, LazyIterate)
        eager.advance(periods)
        lazy.advance(periods)
        for name in eager.state.keys() - {"table"}:
            assert lazy.state[name] == pytest.approx(eager.state[name], rel=1e-9, abs=1e-12)
        if "l1" in penalty:
            assert np.array_equal(lazy.state["x"] == 0, eager.state["x"] == 0)


@pytest.mark.parametrize(("loop", "parameters", "periods"), LOOPS)
def test_lazy_steps_are_eager_steps_for_several_classes(loop, parameters, periods):
    rows, labels = wide(np.array, 0, {}).rows, np.arange(60) % 3
    eager, lazy = (
        loop(solvers.Multinomial(form(rows), labels, 0.01, l1=0.003), parameters | {"eta": 0.05}, 2)
        for form in (np.array, sparse.csr_array)
    )
    eager.advance(periods)
    lazy.advance(periods)
    assert isinstance(lazy._iterate, LazyIterate) and 0 < np.count_nonzero(eager.state["x"]) < 400
    assert lazy.state["x"] == pytest.approx(eager.state["x"], rel=1e-9, abs=1e-12)


def test_looking_at_a_lazy_run_does_not_change_it():
    whole, pieces = (loops.Saga(wide(sparse.csr_array, 0.05, PENALTIES[2]), {"eta": 0.05}, 2) for _ in range(2))
    whole.advance(5000)
    for _ in range(50):
        pieces.advance(100)
        assert pieces.state["x"].min() == 0
    assert np.array_equal(pieces.state["x"], whole.state["x"])


@pytest.mark.parametrize("layout", [np.array, sparse.csr_array])
def test_a_lasso_stops_at_its_optimum_with_exact_zeros(layout):
    problem = wide(layout, 0.01, {"l1": 0.01})
    result = solvers.saga(problem, step=1 / (3 * problem.component_smoothness), epochs=5000, stop_at_gradient=1e-10)
    assert result.status == "converged" and result.x == pytest.approx(problem.optimum, abs=1e-7)
    assert np.array_equal(result.x == 0, problem.optimum == 0) and 50 < (result.x == 0).sum() < 140


def test_a_lazy_run_that_diverges_stops():
    runner = loops.Saga(wide(sparse.csr_array, 0, {"l1": 0.01}), {"eta": 50})
    runner.advance(10**9)
    assert runner.diverged and runner.steps < 10**5
