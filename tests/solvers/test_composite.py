"""Problems with an l1 norm, bounds, Huber's loss or importance sampling."""

from fractions import Fraction
from pathlib import Path

import mpmath
import numpy as np
import pandas as pd
import pytest
from scipy import optimize, sparse
from sklearn.linear_model import ElasticNet, LogisticRegression

from solvers import Huber, InputError, LeastSquares, Logistic, RobustLeastSquares, load_problem
from solvers.problems import newton

SHARED = Path(__file__).parents[3] / "shared" / "data"
RNG = np.random.default_rng(2)
ROWS = RNG.normal(size=(40, 6)) @ (np.eye(6) + 0.5)
TARGET = ROWS @ [2, -1, 0, 0, 0.1, 0] + RNG.normal(size=40)
WEIGHTS = RNG.random(40) * (np.arange(40) != 7)
UNEVEN = ROWS * np.r_[30, 0, np.ones(38)][:, None]
PENALTIES = [{}, {"l1": 0.1}, {"lower": 0}, {"l1": 0.05, "lower": [-9, -0.2, 0.3, -np.inf, 0, 0], "upper": 0.8}]


def problems():
    awkward = sparse.csr_array(np.column_stack([ROWS[:, :4], ROWS[:, 0], np.zeros(40)]))
    for penalty in PENALTIES:
        for rows, ridge in ((ROWS, None), (awkward, 0)):
            yield LeastSquares(rows, TARGET, ridge, weights=WEIGHTS, **penalty)
            yield Huber(rows, TARGET, ridge, delta=0.5, weights=WEIGHTS, **penalty)
            yield Logistic(rows, np.sin(7 * TARGET) + TARGET / 4 > 0, ridge, weights=WEIGHTS, **penalty)


def total(problem, x):
    return problem.value(x) + (problem.penalty.value(x) if problem.composite else 0)


@pytest.mark.parametrize("f", list(problems()))
def test_the_optimum_is_a_fixed_point_and_the_gaps_add_up(f):
    best = f.optimum
    assert f.prox(best - f.grad(best), 1) == pytest.approx(best, abs=1e-13) and f.stationarity(best) < 1e-13
    assert f.gap(best) == 0 and np.isfinite(f.gap(f.start))
    for scale in (0.01, 1, 30):
        x = f.prox(best + scale * RNG.normal(size=6), 0)
        assert f.smooth_gap(x) == pytest.approx(f.value(x) - f.value(best) - f.grad(best) @ (x - best), rel=1e-9)
        assert f.gap(x) == pytest.approx(total(f, x) - total(f, best)) and f.penalty_gap(x) >= 0
        assert np.linalg.norm(f.grad(x) - f.grad(best)) <= f.smoothness * np.linalg.norm(x - best)
        gradients = np.array([f.component_grad(i, x) for i in range(f.n)])
        assert gradients.var(axis=0).sum() <= f.noise["sigma2"] + f.noise["v_A"] * f.gap(x)


@pytest.mark.parametrize("penalty", PENALTIES)
def test_conjugate_gradients_find_the_same_optimum(penalty, monkeypatch):
    expected = Huber(ROWS, TARGET, **penalty).optimum
    monkeypatch.setattr(newton, "MAX_FACTORISED", 0)
    found = Huber(ROWS, TARGET, **penalty).optimum
    assert found == pytest.approx(expected, abs=1e-12) and np.array_equal(found == 0, expected == 0)


def test_the_prox_shrinks_and_then_clips():
    f = LeastSquares(ROWS, TARGET, l1=2, lower=-1, upper=[9, 9, 9, 9, 9, -0.5])
    assert f.prox(np.array([3, -0.9, 0.5, -7, 20, 0]), 0.5).tolist() == [2, 0, 0, -1, 9, -0.5]
    assert f.start.tolist() == [0, 0, 0, 0, 0, -0.5] and f.gap(np.zeros(6)) == np.inf
    assert not LeastSquares(ROWS, TARGET, l1=0, lower=-np.inf).composite


def test_a_tiny_lasso_gap_keeps_its_digits():
    f = LeastSquares(ROWS, TARGET, 0, l1=0.3)
    x = f.optimum + 1e-10 * (f.optimum != 0)
    with mpmath.workdps(60):
        rows, target = mpmath.matrix(ROWS.tolist()), mpmath.matrix(TARGET)
        here, best = (
            mpmath.norm(rows * v - target) ** 2 / 80 + 0.3 * mpmath.norm(v, 1)
            for v in map(mpmath.matrix, (x, f.optimum))
        )
        assert f.gap(x) == pytest.approx(float(here - best), rel=1e-3, abs=0)


def assert_same_as(problem, reference):
    assert np.array_equal(problem.optimum != 0, reference != 0) and 0 in reference
    assert -1e-15 <= total(problem, reference) - total(problem, problem.optimum) < 1e-10


@pytest.mark.parametrize("ridge", [0, 0.2])
def test_the_elastic_net_is_that_of_scikit_learn(ridge):
    reference = ElasticNet(0.3 + ridge, l1_ratio=0.3 / (0.3 + ridge), fit_intercept=False, tol=1e-14).fit(ROWS, TARGET)
    assert_same_as(LeastSquares(ROWS, TARGET, ridge, l1=0.3), reference.coef_)


@pytest.mark.skipif(not SHARED.is_dir(), reason="needs ../shared/data")
def test_a_lasso_on_red_wine_is_that_of_scikit_learn():
    problem, _ = load_problem(SHARED / "winequality-red.csv", ridge=0, l1=0.02)
    assert_same_as(problem, ElasticNet(0.02, l1_ratio=1, tol=1e-14).fit(problem.rows, problem.targets).coef_)


@pytest.mark.long
@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.skipif(not SHARED.is_dir(), reason="needs ../shared/data")
def test_an_elastic_net_on_a9a_is_that_of_scikit_learn():
    problem, _ = load_problem(SHARED / "a9a", ridge=1e-4, l1=1e-4)
    reference = LogisticRegression(
        penalty="elasticnet", C=1 / (2e-4 * problem.n), l1_ratio=0.5, solver="saga", fit_intercept=False, random_state=0
    )
    rows = sparse.csr_array(problem.rows.toarray())  # with the 32-bit indices that its SAGA needs
    assert_same_as(problem, reference.set_params(tol=1e-9, max_iter=2000).fit(rows, problem.targets).coef_[0])


def test_bounds_are_in_the_users_units():
    table = pd.DataFrame(ROWS * 100).assign(y=TARGET + 50)
    problem, description = load_problem(table, ridge=0, lower=0, upper=0.01)
    limits = [0] * 6 + [-np.inf], [0.01] * 6 + [np.inf]
    expected = optimize.lsq_linear(np.column_stack([ROWS * 100, np.ones(40)]), TARGET + 50, limits, "bvls").x
    solution = problem.in_user_units(problem.optimum)
    assert [*solution["coefficients"].values(), solution["intercept"]] == pytest.approx(expected)
    assert description["objective"].endswith("with coefficients ≥ 0 and ≤ 0.01")


def test_the_intercept_is_free():
    problem, _ = load_problem(pd.DataFrame(ROWS).assign(y=np.arange(40) < 4), ridge=0, l1=9, lower=0)
    assert problem.optimum.tolist() == [0] * 6 + [pytest.approx(np.log(4 / 36))]


def test_huber_resists_an_outlier():
    table = pd.DataFrame({"a": np.arange(50.0), "y": 1 + 3 * np.arange(50.0) + 500 * (np.arange(50) == 45)})
    problem, _ = load_problem(table, "huber", ridge=0, delta=0.01)
    solution = problem.in_user_units(problem.optimum)
    assert (solution["intercept"], solution["coefficients"]["a"]) == pytest.approx((1, 3), abs=0.05)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("model", "curvature"), [(LeastSquares, 1), (Huber, 1), (Logistic, 0.25)])
def test_importance_sampling_is_unbiased_and_has_the_mean_smoothness(layout, model, curvature):
    f = model(layout(UNEVEN), np.sign(TARGET), 0.1, weights=WEIGHTS, sampling="importance")
    mean = curvature * np.mean(f.weights * (UNEVEN**2).sum(axis=1)) + 0.1
    assert mean < f.component_smoothness < 1.001 * mean and f.chances[1] == f.chances[7] == 0
    a, b = RNG.normal(size=(2, 6)) / 10
    at_a, at_b = (np.array([f.component_grad(i, x) for i in range(f.n)]) for x in (a, b))
    assert f.chances @ at_a == pytest.approx(f.grad(a))
    assert np.linalg.norm(at_a - at_b, axis=1).max() <= f.component_smoothness * np.linalg.norm(a - b)
    assert f.variance(a, b) == pytest.approx(f.chances @ np.sum((at_a - at_b - f.grad(a) + f.grad(b)) ** 2, axis=1))
    assert f.chances @ np.sum((at_a - f.grad(a)) ** 2, axis=1) <= f.noise["sigma2"] + f.noise["v_A"] * f.gap(a)


def test_importance_sampling_in_a_game():
    f = RobustLeastSquares(UNEVEN, TARGET, weights=WEIGHTS, sampling="importance")
    c = f.constants | f.noise
    assert c["v_xx"] < RobustLeastSquares(UNEVEN, TARGET, weights=WEIGHTS).constants["v_xx"] / 10
    for scale_x, scale_y in 10 ** RNG.uniform(-2, 2, (10, 2)):
        (x, x0), (y, y0) = scale_x * RNG.normal(size=(2, 6)), scale_y * RNG.normal(size=(2, 40))
        here, there = (np.array([f.component_grad_x(i, *at) for i in range(40)]) for at in ((x, y), (x0, y0)))
        assert f.chances @ here == pytest.approx(f.grad_x(x, y))
        here, there = here - f.grad_x(x, y), there - f.grad_x(x0, y0)
        allowed = c["v_xx"] * np.sum((x - x0) ** 2) + c["v_xy"] * np.sum((y - y0) ** 2)
        assert f.chances @ np.sum((here - there) ** 2, axis=1) <= allowed
        allowed = c["sigma2"] + c["v_A"] * f.primal_gap(x) + c["v_B"] * f.dual_gap(x, y)
        assert f.chances @ np.sum(here**2, axis=1) <= allowed


def test_the_description_states_the_distribution_or_its_gain():
    problem, description = load_problem((UNEVEN, TARGET), kind="minimax", rho="3/2", sampling="importance")
    assert problem.rho == Fraction(3, 2) and description["sampling"] == "importance"
    assert "q_i ∝" in description["preprocessing"][-1] and "that distribution only" in description["preprocessing"][-1]
    assert "--sampling importance" in load_problem((UNEVEN, TARGET))[1]["preprocessing"][-1]
    assert load_problem((ROWS, TARGET), sampling="uniform")[1]["preprocessing"] == ["arrays used as they are"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"l1": -1}, "l1 must be"),
        ({"lower": 1, "upper": [2, 0, 2, 2, 2, 2]}, "lower bound of '2'"),
        ({"lower": [0, 0]}, "one for each of 6"),
        ({"upper": "nan"}, "finite"),
        ({"lower": np.inf}, "finite"),
        ({"lower": 0, "start": -np.ones(6)}, "outside the bounds"),
        ({"delta": 1}, "--problem huber"),
        ({"name": "huber", "delta": 0}, "delta must be"),
        ({"rho": 2}, "no rho"),
        ({"kind": "minimax", "l1": 1}, "no l1"),
        ({"sampling": "clever"}, "uniform or importance"),
        ({"intercept": "no"}, "True or False"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(InputError, match=message):
        load_problem((ROWS, TARGET), **settings)


def test_bounds_with_names_go_by_them():
    table = pd.DataFrame(ROWS[:, :3], columns=list("abc")).assign(target=TARGET)
    problems = [load_problem(table, upper=upper)[0] for upper in ([1, np.inf, -2], pd.Series({"c": -2, "a": 1}))]
    assert (problems[0].optimum == problems[1].optimum).all() and problems[0].objective == problems[1].objective
    with pytest.raises(InputError, match="names 'd', which is no feature"):
        load_problem(table, upper={"d": 1})


def test_a_tie_is_predicted_as_the_first_class():
    problem = Logistic([[0], [0], [0], [1]], [0, 0, 1, 1])
    assert problem.quality(np.ones(1))["accuracy"] == 3 / 4
