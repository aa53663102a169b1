"""Outliers do not set the scale of Huber's loss."""

import numpy as np
import pandas as pd
import pytest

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
