"""The bound on the gap is true anywhere, and the rounds of a fit are steps that their constants cover."""

import numpy as np
import pytest
from scipy import sparse

from lyapunov.methods.family import l_svrg
from solvers import Algorithm, LeastSquares, Logistic, Multinomial, loops
from solvers.arrays import squared_row_norms
from solvers.fitting import duality
from solvers.fitting.centring import Centred
from solvers.fitting.duality import active, gap_bound, objective
from solvers.fitting.finishing import OPERATIONS
from solvers.fitting.rounds import Rounds
from solvers.fitting.sparse_kernels import fast_columns, fast_gram, fast_hessian_times, scaled_columns
from solvers.fitting.subproblems import Subproblems
from solvers.problems.quadratic import Solver

RNG = np.random.default_rng(2)
ROWS = (RNG.normal(size=(90, 5)) @ (np.eye(5) + 0.5) + 1) * (RNG.random((90, 5)) < [1, 1, 0.7, 0.4, 0.3])
SIGNAL = ROWS @ [1, -1, 0, 0, 0.1] + 2 * RNG.normal(size=90)
WEIGHTS = RNG.lognormal(size=90) * (np.arange(90) != 7)
TARGETS = {LeastSquares: SIGNAL, Logistic: SIGNAL > 0.5, Multinomial: np.digitize(SIGNAL, [-1, 1])}
UNEVEN = np.column_stack([ROWS * [1e3, 1, 1e-2, 1, 30], ROWS[:, 1], np.zeros(90)])
each_model = pytest.mark.parametrize("model", TARGETS)
each_penalty = pytest.mark.parametrize(("ridge", "l1"), [(0.01, 0), (0.01, 0.05), (0, 0.05), (0, 0)])


def centred(model, rows, ridge, l1, intercept=True):
    return Centred(model, rows, TARGETS[model] * 1.0, WEIGHTS, ridge, l1, intercept)


@each_model
@each_penalty
@pytest.mark.parametrize(("rows", "intercept"), [(ROWS, False), (ROWS, True), (sparse.csr_array(UNEVEN), True)])
def test_the_bound_is_above_the_gap_and_vanishes(model, ridge, l1, rows, intercept):
    data = centred(model, rows, ridge, l1, intercept)
    f, rng = data.problem, np.random.default_rng(0)
    best, sizes = f.optimum, np.tile(np.where(f.lengths > 0, f.lengths, 1), f.outputs)
    assert 0 <= gap_bound(f, best, active(f, best), data.rank) < 1e-10
    for size in (1e-4, 1e-2, 0.3, 30):
        for moved in (best != 0, np.ones(len(best)), f.intercepts):
            x = best + size * moved * rng.normal(size=len(best)) / sizes
            gap = objective(f, x) - objective(f, best)
            cheap, tight = (gap_bound(f, x, stepped, data.rank) for stepped in (f.intercepts, active(f, x)))
            assert gap - 1e-14 <= min(cheap, tight) and max(cheap, tight) <= objective(f, x) * (1 + 1e-9)
            if size == 1e-4 and not l1 and rows is ROWS:
                assert tight <= 2.01 * gap + 1e-20


def test_the_bound_is_the_same_when_rows_are_summed_in_blocks(monkeypatch):
    f = centred(Multinomial, sparse.csr_array(ROWS), 0.01, 0).problem
    whole = gap_bound(f, f.optimum + 0.01, f.intercepts)
    monkeypatch.setattr(duality, "BLOCK", 32)
    assert gap_bound(f, f.optimum + 0.01, f.intercepts) == pytest.approx(whole)


def test_dependent_columns_of_unknown_rank_get_only_the_objective_as_a_bound():
    f = centred(LeastSquares, UNEVEN, 0, 0).problem
    assert gap_bound(f, f.optimum, active(f, f.optimum)) == pytest.approx(objective(f, f.optimum))


@each_model
@each_penalty
@pytest.mark.parametrize(("layout", "columns"), [(np.asarray, range(8)), (sparse.csr_array, [0, 2, 3, 7])])
def test_a_round_is_l_svrg_on_a_problem_with_the_certified_constants(model, ridge, l1, layout, columns):
    problem, rng = centred(model, layout(UNEVEN), ridge, l1).problem, np.random.default_rng(0)
    covered = Subproblems(problem)
    f, coordinates, scales, ridges, lengths = covered.on(np.array(columns))
    assert lengths == pytest.approx(np.tile(f.lengths, f.outputs))
    z, mu, parameters = rng.normal(size=len(scales)), float(covered.ridge), {"eta": 4 / 9, "p": 0.05}
    runner = loops.LSvrg(f, parameters, 3)
    runner.begin_again(z, (1 - ridges / mu) * z, f.slopes(z), f.mean_row(f.slopes(z)))
    runner.advance(60)
    f.start = z
    plain = Algorithm(l_svrg.update, {"x": ("point", "x"), "w": ("point", "x")})(f, parameters, 3)
    plain.advance(60)
    assert runner.state["x"] == pytest.approx(plain.state["x"], abs=1e-10)
    # Where it begins, the round's problem has the gradient and the h of the objective.
    x = np.zeros(len(problem.start))
    x[coordinates] = z * scales
    gradient = problem.mean_row(problem.slopes(x)) + problem.ridges * x
    assert f.grad(z) == pytest.approx(gradient[coordinates] * scales) and ridges.max() <= mu * (1 + 1e-12)
    assert not l1 or f.penalty.value(z) == pytest.approx(problem.penalty.value(x))
    # Near zero the curvature of a logistic loss is at its largest.
    for i in np.flatnonzero(f.chances):
        step = 1e-3 * (f.component_grad(i, 0 * z) + mu * f.anchor)
        change = f.component_grad(i, step) - f.component_grad(i, 0 * z)
        assert mu * (step @ step) * (1 - 1e-6) <= change @ step <= covered.component_smoothness * (step @ step)


def test_sparse_data_stays_sparse():
    rows = sparse.csr_array(1.0 * (np.random.default_rng(0).random((90, 400)) < 0.02))
    data = centred(Logistic, sparse.hstack([rows, sparse.csr_array(ROWS[:, :1] + 50)], format="csr"), 0.01, 0)
    assert Subproblems(data.problem).on(np.arange(402)).model.rows.nnz == rows.nnz + 2 * 90
    assert data.problem.lengths[400] < 3


def test_the_sparse_kernels_agree_with_dense_algebra():
    rows, columns, scales = sparse.csr_array(UNEVEN), np.array([1, 4, 6]), np.array([2, -1, 3.0])
    assert np.array_equal(scaled_columns(rows, columns, scales).toarray(), UNEVEN[:, columns] * scales)
    assert fast_gram(rows, WEIGHTS) == pytest.approx(UNEVEN.T * WEIGHTS @ UNEVEN)
    assert np.array_equal(scaled_columns(rows, np.arange(7), np.arange(7.0)).toarray(), UNEVEN * np.arange(7))
    assert np.array_equal(fast_columns(rows, columns).toarray(), UNEVEN[:, columns])


def test_the_norms_of_sparse_rows_some_of_which_are_empty():
    rows = np.array([[0, 0], [3, 4], [0, 0], [0, 0], [0, 2], [0, 0.0]])
    assert squared_row_norms(sparse.csr_array(rows)).tolist() == [0, 25, 0, 0, 4, 0]
    assert squared_row_norms(sparse.csr_array((2, 3))).tolist() == [0, 0]


@each_model
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_a_product_with_the_hessian(model, layout):
    problem = model(layout(ROWS), TARGETS[model], 0.1, weights=WEIGHTS)
    x, v = np.random.default_rng(0).normal(size=(2, len(problem.start))) / 4
    curvature = problem.curvature_at(problem.scores(x))
    by_differences = (problem.grad(x + 1e-6 * v) - problem.grad(x - 1e-6 * v)) / 2e-6 - 0.1 * v
    assert fast_hessian_times(problem.rows, curvature, v) == pytest.approx(by_differences, abs=1e-7)


@each_model
@pytest.mark.parametrize("l1", [0, 0.05])
@pytest.mark.parametrize("most_factorised", [0, np.inf])
def test_newton_steps_reach_the_minimiser_and_its_zeros(model, l1, most_factorised):
    problem = Centred(model, sparse.csr_array(ROWS), TARGETS[model], WEIGHTS, 0.01, l1, True).problem
    x = problem.optimum + 0.01
    rounds = Rounds(Subproblems(problem).on(np.arange(6)), x, {"eta": 0.1, "p": 0.01}, 0)
    for _ in range(5):
        rounds.take_newton_step(Solver(most_factorised, (1, 50), operations=OPERATIONS))
    rounds.write(x)
    assert objective(problem, x) == pytest.approx(objective(problem, problem.optimum), abs=1e-13)
    assert np.array_equal(x == 0, problem.optimum == 0)


def test_a_hessian_that_is_too_large_is_never_formed(monkeypatch):
    problem = Centred(LeastSquares, ROWS, SIGNAL, WEIGHTS, 0, 0.05, True).problem
    subproblem, parameters = Subproblems(problem).on(np.arange(6)), {"eta": 0.1, "p": 0.01}
    monkeypatch.setattr("solvers.fitting.rounds.MAX_STEPPED", 5)
    # At the start only the intercept is active, but a step would move every coordinate.
    assert Rounds(subproblem, problem.start, parameters, 0).hessian_cost() == np.inf
    monkeypatch.setattr("solvers.fitting.rounds.MAX_STEPPED", 6)
    assert Rounds(subproblem, problem.start, parameters, 0).hessian_cost() < 1
