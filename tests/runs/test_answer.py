"""A run shows the model that it found: how well it fits, and the digits that can be trusted."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, log_loss, mean_squared_error, median_absolute_error, r2_score

import lyapunov
from lyapunov.runs.answer import converged_digits, solution_columns
from solvers import load_problem

RNG = np.random.default_rng(0)
FEATURES = pd.DataFrame(RNG.normal([5, -3], [2, 0.1], size=(60, 2)), columns=["a", "b"])
TARGET = 30 * (FEATURES @ [1, 10] + RNG.normal(size=60))
WEIGHTS = RNG.random(60)


def fitted(target, **settings):
    problem, _ = load_problem((FEATURES, target), weights=WEIGHTS, **settings)
    x = problem.points(problem.optimum)[0] * 0.9
    solution = problem.in_user_units(x)
    return problem.quality(x), FEATURES @ list(solution["coefficients"].values()) + solution["intercept"]


@pytest.mark.parametrize("kind", ["minimise", "minimax"])
def test_a_regression_has_its_loss_and_r2_in_the_units_of_the_data(kind):
    figures, predicted = fitted(TARGET, kind=kind)
    squared, r2 = (score(TARGET, predicted, sample_weight=WEIGHTS) for score in (mean_squared_error, r2_score))
    assert figures == pytest.approx({"loss": squared / 2, "r2": r2})


def test_a_classifier_has_its_loss_and_accuracy():
    labels = TARGET.gt(TARGET.median())
    figures, scores = fitted(labels)
    loss = log_loss(labels, 1 / (1 + np.exp(-scores)), sample_weight=WEIGHTS)
    accuracy = accuracy_score(labels, scores > 0, sample_weight=WEIGHTS)
    assert figures == pytest.approx({"loss": loss, "accuracy": accuracy})


def test_hubers_fit_has_a_figure_that_outliers_do_not_set():
    target = TARGET.mask(TARGET.index < 3, 1e7)
    figures, predicted = fitted(target, name="huber")
    assert figures["median_error"] == pytest.approx(median_absolute_error(target, predicted, sample_weight=WEIGHTS))


@pytest.mark.parametrize(
    ("value", "best", "shown"),
    [
        (1.78753, 1.79112, "1.79"),
        (1.99996, 2.00003, "2.0000"),
        (-32.0282, -29.9, "-3e+01"),
        (123456.7, 123456.7, "123457"),
        (0.0, 0.0, "0"),
        (0.03, -0.2, "0.03±0.3"),
        (0.0, 0.0035, "0±0.004"),
    ],
)
def test_only_converged_digits_are_shown(value, best, shown):
    assert converged_digits(value, best) == shown


def test_a_solution_may_have_a_column_for_each_class():
    solution = {"intercept": {"x": 1.0, "y": -1.0}, "coefficients": {"a": {"x": 0.5, "y": 0.0}}}
    expected = {"x": [("intercept", "1.00000"), ("a", "0.500000")], "y": [("intercept", "-1.00000"), ("a", "0")]}
    assert solution_columns(solution, solution) == expected


def test_the_fit_is_near_the_top_and_a_longer_run_has_more_digits(cli, tmp_path):
    FEATURES.assign(b=FEATURES.b + FEATURES.a / 20, y=TARGET).to_csv(tmp_path / "data.csv", index=False)
    short, long = (cli("run", "gd", "data.csv", "--eps", eps)[1] for eps in ("1e-2", "1e-16"))
    assert re.match(r"  fit +loss [\d.]+, R² 0\.\d+", short.splitlines()[4])
    rough, fine = (re.search(r" a≈(\S+)", text)[1] for text in (short, long))
    assert len(rough) < len(fine) == 7


@pytest.mark.parametrize("codes", [(0, 1, 2), (10, 20, 30, 40)])
def test_codes_of_classes_are_pointed_out_beside_the_verdict(cli, tmp_path, codes):
    FEATURES.assign(y=np.resize(codes, 60)).to_csv(tmp_path / "data.csv", index=False)
    top = " ".join(" ".join(cli("run", "gd", "data.csv")[1].splitlines()[1:3]).split())
    assert f"looks like {len(codes)} classes" in top and "--problem logistic" in top
    assert "doubt" not in lyapunov.run("gd", "data.csv", problem="least-squares").data


def test_a_step_named_like_the_rate_has_one_name_throughout(cli, csv_file, tmp_path):
    source = "from lyapunov import *\n@method(x=Point(), gamma=Step())\ndef own(f, x, gamma):\n"
    (tmp_path / "own.py").write_text(source + "    return {'x': x - gamma * f.grad(x)}\n")
    text = cli("run", "own.py:own", csv_file(), "--pin", "gamma=0.5")[1]
    assert re.findall(r"(\w+) +gamma_hat=0\.5", text) == ["steps", "parameters"]
