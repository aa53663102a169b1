"""Outliers do not set the scale of Huber's loss."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import lyapunov
from solvers import load_problem


def table(outlier, count):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(200, 2)), columns=["a", "b"])
    frame["y"] = 1 + 2 * frame.a - frame.b + 0.1 * rng.normal(size=200)
    frame.loc[: count - 1, "y"] = outlier
    return frame


def fit(frame, **settings):
    problem, _ = load_problem(frame, "huber", **settings)
    solution = problem.in_user_units(problem.optimum)
    return [solution["intercept"], *solution["coefficients"].values()]


@pytest.mark.parametrize(("outlier", "count"), [(9999, 6), (-1e9, 10), (300, 1)])
def test_the_fit_is_that_of_the_other_rows(outlier, count):
    assert fit(table(outlier, count)) == pytest.approx([1, 2, -1], abs=0.15)


def test_a_weight_counts_as_repeated_rows():
    frame, weights = table(9999, 6), np.arange(200) % 3
    assert fit(frame, weights=weights, ridge=0) == pytest.approx(fit(frame.loc[frame.index.repeat(weights)], ridge=0))


def test_a_target_that_is_mostly_zero_still_has_a_scale():
    frame = table(0, 0).assign(y=[0] * 150 + [2] * 48 + [9999] * 2)
    assert load_problem(frame, "huber")[0].units.target_scale == pytest.approx(2 * 1.4826)


@pytest.mark.parametrize("unit", [1e-5, 1e5])
def test_arrays_get_a_delta_of_their_own_scale(unit):
    frame = table(9999, 6)
    arrays = frame[["a", "b"]].to_numpy(), frame.y.to_numpy() * unit
    assert np.divide(fit(arrays, intercept=True), unit) == pytest.approx([1, 2, -1], abs=0.15)
    assert load_problem(arrays, "huber", delta=3)[0].delta == 3


ROWS, NOISE = np.split(np.random.default_rng(5).normal(size=(300, 4)), [3], axis=1)
LAYOUTS = {
    "table": lambda target: pd.DataFrame(ROWS, columns=["a", "b", "c"]).assign(y=target),
    "dense": lambda target: (ROWS, target),
    "sparse": lambda target: (sparse.csr_array(ROWS), target),
}


def shifted(truth, shift, count, noise=0.1):
    return truth[0] + ROWS @ truth[1:] + noise * NOISE.ravel() + shift * (np.arange(300) < count)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("truth", "shift", "count"), [([0, 100, 2, -1], 100, 30), ([1e6, 3, -5000, 0.5], -40, 60)])
@pytest.mark.parametrize(("noise", "error"), [(0.1, 0.08), (0, 0.005)])
def test_outliers_smaller_than_the_signal_are_resisted(layout, truth, shift, count, noise, error):
    assert fit(LAYOUTS[layout](shifted(truth, shift, count, noise)), intercept=True) == pytest.approx(truth, abs=error)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("noise", [0, 0.1])
def test_without_outliers_the_fit_is_that_of_least_squares(layout, noise):
    target = shifted([7, 100, 2, -1], 0, 0, noise)
    expected = np.linalg.lstsq(np.c_[np.ones(300), ROWS], target)[0]
    assert fit(LAYOUTS[layout](target), intercept=True) == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize("settings", [{"delta": 0.002}, {"ridge": 0}, {"lower": -3}, {"start": [0, 0, 0]}])
def test_the_other_defaults_follow_a_setting_that_is_given(settings):
    truth = [0, 100, 2, -1]
    assert fit(LAYOUTS["table"](shifted(truth, 100, 30)), **settings) == pytest.approx(truth, abs=0.08)


def test_the_ridge_does_not_swamp_a_column_of_small_numbers():
    truth, units = [0, 100, 2, -1], np.array([1, 1e-3, 1, 1e3])
    found = fit((ROWS * units[1:], shifted(truth, 100, 30)), intercept=True)
    assert found * units == pytest.approx(truth, abs=0.08)


def test_a_column_that_nearly_repeats_another_shares_its_coefficient():
    rows = np.c_[ROWS, ROWS[:, 0] + 1e-12 * NOISE.ravel()]
    assert fit((rows, shifted([0, 100, 2, -1], 100, 30))) == pytest.approx([0, 50, 2, -1, 50], abs=0.08)


def test_few_rows_are_not_taken_for_an_exact_fit():
    problem, _ = load_problem(LAYOUTS["table"](NOISE.ravel())[:6], "huber")
    assert (problem.delta, problem.ridge * 6) == (1, 1)


@pytest.mark.slow
@pytest.mark.parametrize("noise", [0, 0.1])
def test_a_default_run_reaches_the_robust_fit(noise):
    truth = [0, 100, 2, -1]
    run = lyapunov.run("saga", LAYOUTS["table"](shifted(truth, 100, 30, noise)), problem="huber", seeds=2)
    assert run.verdict == "holds"
    assert [run.solution["intercept"], *run.solution["coefficients"].values()] == pytest.approx(truth, abs=0.08)
