"""Measured eigenvalues are bounds, and no direction of the data is kept or dropped on a rounding error."""

from pathlib import Path

import mpmath
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from solvers import InputError, LeastSquares, Logistic, RobustLeastSquares, load_problem
from solvers.problems import largest_eigenvalue, spectrum
from solvers.problems.spectrum import SecondMoment

CASES = Path(__file__).parent / "cases"
LAYOUTS = [np.asarray, sparse.csr_array]


def notes(data, **settings):
    return " | ".join(load_problem(data, **settings)[1]["preprocessing"])


def exact_eigenvalues(rows):
    with mpmath.workdps(80):
        matrix = mpmath.matrix(rows.tolist())
        gram = matrix.T * matrix if len(rows) >= rows.shape[1] else matrix * matrix.T
        return [value for value in mpmath.eigsy(gram / len(rows), eigvals_only=True) if value > 1e-60]


def stamps(unit, count=200):
    rng = np.random.default_rng(0)
    start, length = rng.integers(1_700_000_000 * unit, 1_730_000_000 * unit, count), rng.integers(1, 900, count)
    return pd.DataFrame({"start": start, "other": rng.normal(size=count), "end": start + length, "length": length})


@pytest.mark.parametrize("data", [CASES / "timestamps.csv", stamps(10**3), stamps(10**6), stamps(10**9)])
def test_nearly_dependent_columns_are_named(data):
    problem, _ = load_problem(data, kind="minimax")
    with pytest.raises(InputError, match="the columns 'start', 'end' are"):
        _ = problem.constants


def test_a_weak_direction_counts_in_the_optimum_and_in_mu():
    problem, description = load_problem(CASES / "timestamps.csv", ridge=0)
    assert 4 * problem.strong_convexity == pytest.approx(4.44e-14, rel=0.01)
    assert problem.gap(problem.start) == pytest.approx(0.5)
    assert problem.in_user_units(problem.optimum)["coefficients"] == pytest.approx({"start": -1, "end": 1})
    assert "the columns 'start', 'end' are nearly, but not exactly, dependent" in description["preprocessing"]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("seed", range(12))
def test_the_bounds_hold_and_are_tight(layout, seed):
    rng = np.random.default_rng(seed)
    rows = rng.integers(-(10**6), 10**6, size=(4 if seed % 3 == 0 else 25, 6)).astype(float)
    rows[:, 1] = rows[:, 0] * 10 ** rng.integers(5) + rng.integers(-2, 3, len(rows))
    rows[:, 2] = rows[:, 3] - 3 * rows[:, 4] if seed % 2 else rows[:, 2]
    rows *= 2.0 ** rng.integers(-30, 5, 6) if seed % 3 == 1 else 1
    moment, exact = SecondMoment(layout(rows), np.ones(len(rows))), exact_eigenvalues(rows)
    assert moment.rank == len(exact)
    assert 0.9 * exact[0] < moment.least_nonzero <= exact[0] and exact[-1] <= moment.largest < 1.000001 * exact[-1]


@pytest.mark.parametrize("levels", [2, 5])
def test_indicator_columns_beside_a_constant_have_no_mu(levels):
    count = 10**6 if levels == 2 else 10**5
    rng = np.random.default_rng(0)
    rows = np.column_stack([np.ones(count), np.eye(levels)[rng.integers(levels, size=count)]])
    weights = None if levels == 2 else rng.random(count)
    dense, compressed = (LeastSquares(layout(rows), np.ones(count), 0, weights=weights) for layout in LAYOUTS)
    assert dense.strong_convexity == compressed.strong_convexity == 0
    assert dense.spectrum == compressed.spectrum and dense.notes() == compressed.notes()
    assert f"{levels + 1} columns have rank {levels}" in dense.notes()[0]


@pytest.mark.parametrize("digits", [None, 2])
def test_a_sum_of_columns_with_large_means_is_dependent(digits):
    rng = np.random.default_rng(0)
    a, b = np.round(rng.normal(1e6, 5, size=(2, 5000)), digits or 0)
    table = pd.DataFrame({"a": a, "free": rng.normal(size=5000), "b": b, "sum": np.round(a + b, 2), "y": a % 7})
    assert "4 columns have rank 3, as 'a', 'b', 'sum' are linearly dependent" in notes(table)
    assert load_problem(table, kind="minimax")[0].constants["mu_g"] > 1


@pytest.mark.parametrize("layout", LAYOUTS)
def test_wide_data_is_measured_through_its_rows(layout, monkeypatch):
    rows = np.random.default_rng(0).normal(size=(10, 4000))
    monkeypatch.delattr(SecondMoment, "matrix")
    problem, values = RobustLeastSquares(layout(rows), np.arange(10)), np.linalg.eigvalsh(rows @ rows.T / 10)
    assert 0.999 * values[0] < problem.spectrum["sigma_min"] < values[0] < values[-1] < problem.spectrum["sigma_max"]
    assert problem.optimum[0] == pytest.approx(np.linalg.pinv(rows) @ np.arange(10))
    assert "4000 columns have rank 10, as there are only 10 rows" in problem.notes()[0]


def test_the_spectrum_includes_the_ridge_and_needs_a_quadratic(monkeypatch):
    rows = np.array([[1.0, 1.0], [2.0, 2.0]])
    expected = {"sigma_min": 0.5, "sigma_max": 5.501, "R": 8.501, "ridge": 0.5}
    assert {name: float(value) for name, value in LeastSquares(rows, [1, 2], 0.5).spectrum.items()} == expected
    assert RobustLeastSquares(rows, [1, 2], 3).spectrum["rho"] == 3
    assert LeastSquares(rows, [1, 2], l1=1).spectrum is Logistic(rows, [1, 2]).spectrum is None
    monkeypatch.setattr(spectrum, "MAX_FORMED", 1)
    assert RobustLeastSquares(rows, [1, 2]).spectrum is None


def overlapping(count=60):
    rng = np.random.default_rng(0)
    return rng.normal(size=(count, 2)), rng.random(count) < 0.5


@pytest.mark.parametrize("layout", LAYOUTS)
def test_one_rare_feature_can_rule_out_a_minimiser(layout):
    rows, labels = overlapping()
    rare = np.column_stack([rows, (np.arange(60) < 5) & labels])
    with pytest.raises(InputError, match=r"separable by class, through the columns '3',"):
        Logistic(layout(rare), labels, 0).require_minimiser()
    with pytest.raises(InputError, match="separable"):
        Logistic(layout(rare), labels, 0, lower=-1).require_minimiser()
    for settings in ({"upper": 40}, {"l1": 1e-9}):
        problem = Logistic(layout(rare), labels, 0, **settings)
        assert problem.stationarity(problem.optimum) < 1e-13


def test_separable_classes_have_no_minimiser():
    with pytest.raises(InputError, match="separable"):
        load_problem(CASES / "separable.csv", ridge=0)[0].require_minimiser()
    rows, labels = overlapping()
    with pytest.raises(InputError, match="separable"):
        Logistic(rows, labels, 0, weights=(rows[:, 0] > 0) == labels).require_minimiser()


def test_a_far_row_is_not_taken_for_separation():
    rows, labels = overlapping()
    far = Logistic(rows, labels, 0).optimum * 1e5
    problem = Logistic(np.vstack([rows, far]), [*labels, True], 0)
    assert problem.optimum == pytest.approx(far / 1e5)


def hidden_eigenvalue(size):
    """The largest eigenvalue is 1.5, in a direction that is orthogonal to the start of Lanczos's method."""
    start = np.random.default_rng(0).normal(size=size)
    eigenvalues = np.r_[1.5, 1.0, np.linspace(0.2, 0.7, size)[2:]]
    c, s = start[:2] / np.hypot(*start[:2])
    basis = sparse.block_diag([np.array([[-s, c], [c, s]]), sparse.eye(size - 2)])
    return (sparse.diags(np.sqrt(size * eigenvalues)) @ basis).tocsr()


@pytest.mark.parametrize(
    ("size", "most"), [(1001, 1.701), pytest.param(3001, 1.701, marks=pytest.mark.slow), (9000, 2.7)]
)
def test_an_eigenvalue_that_lanczos_misses_is_bounded(size, most):
    assert 1.7 <= LeastSquares(hidden_eigenvalue(size), np.ones(size), 0.2).smoothness <= most + 1e-9


@pytest.mark.parametrize("signed", [False, True])
@pytest.mark.parametrize("shape", [(300, 80), (80, 300)])
def test_each_bound_on_the_largest_eigenvalue_of_large_data(shape, signed, monkeypatch):
    rng = np.random.default_rng(0)
    rows = (rng.random(shape) - signed / 2) * (rng.random(shape) < 0.05)
    weights = rng.random(len(rows))
    exact = np.linalg.eigvalsh((rows.T * weights) @ rows / len(rows))[-1]
    monkeypatch.setattr(largest_eigenvalue, "MAX_DECOMPOSED", 10)
    assert exact < SecondMoment(rows, weights).largest < 1.0001 * exact
    monkeypatch.setattr(spectrum, "MAX_FORMED", 10)
    monkeypatch.setattr(spectrum, "MAX_SPARSE_GRAM", 10)
    assert exact < SecondMoment(sparse.csr_array(rows), weights).largest < (3 if signed else 1.0001) * exact


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("unit", [1, 1e-25])
def test_a_row_that_swamps_the_others_is_named_and_gives_no_mu(layout, unit):
    rows = np.random.default_rng(0).normal(size=(51, 2))
    rows[6] = 1e20
    problem = LeastSquares(layout(rows * unit), np.arange(51), 0)
    assert problem.spectrum is None and "row 7 is so large" in problem.notes()[0]
    with pytest.raises(InputError, match="row 7 is so large"):
        _ = problem.optimum
    with pytest.raises(InputError, match="row 7 is so large"):
        _ = RobustLeastSquares(layout(rows * unit), np.arange(51)).constants


def test_uneven_rows_leave_dependent_columns_their_mu():
    rows = np.outer(np.logspace(-9, 0, 20), [1.0, 2.0])
    assert LeastSquares(rows, np.ones(20), 0).spectrum["sigma_min"] > 0.25
