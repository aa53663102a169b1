import subprocess
import sys
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from scipy import sparse

import solvers
from solvers import InputError, LeastSquares, Logistic, NonconvexPL, RobustLeastSquares
from solvers.problems import spectrum
from solvers.problems.widening import down, up

RNG = np.random.default_rng(1)
FULL = RNG.normal(size=(30, 4)) * [1, 2, 0.5, 1]
DEFICIENT = np.column_stack([FULL, FULL[:, 0] - FULL[:, 1], np.zeros(30)])
TARGET, WEIGHTS = RNG.normal(size=30), RNG.random(30) ** 2
norm = np.linalg.norm


def minimisations():
    for rows in (FULL, DEFICIENT, sparse.csr_array(DEFICIENT)):
        for ridge in (0, None):
            yield LeastSquares(rows, TARGET, ridge, weights=WEIGHTS)
            yield Logistic(rows, np.where(TARGET > 0, "yes", "no"), ridge, weights=WEIGHTS)


def games():
    yield RobustLeastSquares(FULL, TARGET)
    yield RobustLeastSquares(DEFICIENT, TARGET, 1.5, weights=WEIGHTS)
    yield NonconvexPL()


def slope(function, x):
    return np.array([function(x + h) - function(x - h) for h in np.eye(len(x)) * 1e-6]) / 2e-6


def each(gradient, n, *at):
    return np.array([gradient(i, *at) for i in range(n)])


def variance(rows):
    return rows.var(axis=0).sum()


@pytest.mark.parametrize("f", list(minimisations()))
def test_minimisation_constants_hold(f):
    rng = np.random.default_rng(0)
    assert norm(f.grad(f.optimum)) < 1e-14
    for scale in (0.01, 1, 30):
        a, b = f.optimum + scale * rng.normal(size=(2, len(f.start)))
        at_a, at_b = each(f.component_grad, f.n, a), each(f.component_grad, f.n, b)
        assert at_a.mean(axis=0) == pytest.approx(f.grad(a))
        assert f.grad(a) == pytest.approx(slope(f.value, a), 1e-4, 1e-6)
        assert f.gap(a) == pytest.approx(f.value(a) - f.value(f.optimum))
        assert norm(at_a - at_b, axis=1).max() <= f.component_smoothness * norm(a - b)
        assert norm(f.grad(a) - f.grad(b)) <= f.smoothness * norm(a - b)
        assert (f.grad(a) - f.grad(b)) @ (a - b) >= f.strong_convexity * norm(a - b) ** 2
        assert variance(at_a) <= f.noise["sigma2"] + f.noise["v_A"] * f.gap(a)


def test_least_squares_constants_are_tight_and_outward():
    f = LeastSquares(FULL, TARGET, 0.1, weights=WEIGHTS)
    values = np.linalg.eigvalsh(FULL.T * WEIGHTS @ FULL / WEIGHTS.sum()) + 0.1
    assert 0.999 * values[0] < f.strong_convexity < values[0] and values[-1] < f.smoothness < 1.001 * values[-1]
    assert f.component_strong_convexity == f.ridge == Fraction(1, 10)
    assert LeastSquares(DEFICIENT, TARGET, 0).strong_convexity == 0
    assert (down(Fraction(2, 3)), up(Fraction(2, 3)), up(2.0)) == tuple(map(Fraction, ("0.6666", "0.6667", "2.001")))


@pytest.mark.parametrize("f", list(games()))
def test_minimax_constants_hold(f):
    rng = np.random.default_rng(0)
    c = {name: float(value) for name, value in (f.constants | f.noise).items()}
    assert norm(f.grad_x(*f.optimum)) + norm(f.grad_y(*f.optimum)) < 1e-13
    for scale_x, scale_y in 10 ** rng.uniform(-2, 1, (25, 2)):
        x, x0 = f.optimum[0] + scale_x * rng.normal(size=(2, len(f.start[0])))
        y, y0 = f.optimum[1] + scale_y * rng.normal(size=(2, len(f.start[1])))
        A, B, dx, dy = f.primal_gap(x), f.dual_gap(x, y), norm(x - x0), norm(y - y0)
        assert f.value(x, y) - f.value(*f.optimum) == pytest.approx(A - B)
        assert norm(f.primal_grad(x)) ** 2 >= 2 * c["mu_g"] * A * (1 - 1e-12)
        assert norm(f.grad_y(x, y)) ** 2 >= 2 * c["mu_y"] * B
        assert norm(f.primal_grad(x) - f.primal_grad(x0)) <= c["L_g"] * dx * (1 + 1e-12)
        assert norm(f.grad_x(x, y) - f.grad_x(x0, y)) <= c["L_xx"] * dx
        assert norm(f.grad_x(x, y) - f.grad_x(x, y0)) <= c["L_xy"] * dy
        assert norm(f.grad_y(x, y) - f.grad_y(x, y0)) <= c["L_yy"] * dy
        for block, suffix in (("x", ""), ("y", "_y")):
            here, there = (each(getattr(f, f"component_grad_{block}"), f.n, *at) for at in ((x, y), (x0, y0)))
            assert here.mean(axis=0) == pytest.approx(getattr(f, f"grad_{block}")(x, y))
            assert variance(here) <= c["sigma2" + suffix] + c["v_A" + suffix] * A + c["v_B" + suffix] * B
            assert variance(here - there) <= (c[f"v_{block}x"] * dx**2 + c[f"v_{block}y"] * dy**2) * (1 + 1e-9)
    assert f.grad_x(x, y) == pytest.approx(slope(lambda x: f.value(x, y), x), 1e-5, 1e-6)
    assert f.grad_y(x, y) == pytest.approx(slope(lambda y: f.value(x, y), y), 1e-5, 1e-6)


def test_the_sine_problem_is_pl_on_a_grid_and_starts_where_it_is_neither_convex_nor_concave():
    f = NonconvexPL()
    x, y = np.meshgrid(np.linspace(0, np.pi, 50), np.linspace(1e-3, 12, 4000))
    ratio = f.grad_y(x, y) ** 2 / (2 * (4 * y**2 + (10 - 3 * np.sin(x) ** 2) * np.sin(y) ** 2))
    assert f.constants["mu_y"] < ratio.min() < 1.3
    x, y = f.start
    assert slope(lambda x: f.grad_x(x, y)[0], x) < 0 < slope(lambda y: f.grad_y(x, y)[0], y)


def test_a_tiny_logistic_gap_keeps_its_digits():
    f = Logistic(FULL, TARGET > 0, 0)
    x = f.optimum + 1e-11
    with mpmath.workdps(60):
        rows = mpmath.matrix((FULL * f.targets[:, None]).tolist())
        here, best = rows * mpmath.matrix(x), rows * mpmath.matrix(f.optimum)
        exact = sum(mpmath.log((1 + mpmath.exp(-a)) / (1 + mpmath.exp(-b))) for a, b in zip(here, best, strict=True))
    assert f.gap(x) == pytest.approx(float(exact) / 30, rel=1e-3, abs=0)


def test_the_optimum_is_the_one_nearest_to_the_start():
    start = np.arange(6.0)
    expected = start + np.linalg.pinv(DEFICIENT) @ (TARGET - DEFICIENT @ start)
    assert LeastSquares(DEFICIENT, TARGET, 0, start=start).optimum == pytest.approx(expected)
    assert RobustLeastSquares(DEFICIENT, TARGET, start=start).optimum[0] == pytest.approx(expected)


def test_a_weight_of_two_is_a_repeated_row():
    twice = Logistic(FULL[[0, *range(30)]], TARGET[[0, *range(30)]] > 0, 0.01)
    assert Logistic(FULL, TARGET > 0, 0.01, weights=[2] + [1] * 29).optimum == pytest.approx(twice.optimum)


def test_wide_data_needs_only_products(monkeypatch):
    rows = sparse.random_array((200, 80), density=0.05, format="csr", random_state=0)
    labels = np.arange(200) % 3 == 0
    formed = Logistic(rows, labels)
    expected = formed.smoothness, formed.optimum
    monkeypatch.setattr(spectrum, "MAX_FORMED", 10)
    monkeypatch.delattr(spectrum.SecondMoment, "matrix")
    wide = Logistic(rows, labels)
    assert wide.smoothness == expected[0] and wide.optimum == pytest.approx(expected[1])


def test_a_column_of_tiny_numbers_is_not_taken_for_zero():
    with pytest.raises(InputError, match="standardise"):
        _ = RobustLeastSquares(FULL * [1, 1, 1, 1e-10], TARGET).constants


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: LeastSquares(FULL * np.nan, TARGET), "missing"),
        (lambda: LeastSquares(FULL, TARGET[1:]), "length 30"),
        (lambda: LeastSquares(TARGET, TARGET), "one row per sample"),
        (lambda: LeastSquares([["a"]], [1]), "real numbers"),
        (lambda: LeastSquares(FULL, TARGET, -1), "ridge"),
        (lambda: LeastSquares(FULL, TARGET, weights=-WEIGHTS), "non-negative"),
        (lambda: LeastSquares(FULL, TARGET, start=[1]), "length 4"),
        (lambda: Logistic(FULL, FULL[:, 0] > 0, 0).optimum, "separable"),
        (lambda: RobustLeastSquares(FULL, TARGET, 1), "exceed 1"),
        (lambda: RobustLeastSquares(0 * FULL, TARGET).constants, "zero"),
    ],
)
def test_bad_problems(build, message):
    with pytest.raises(InputError, match=message):
        build()


@pytest.mark.parametrize("solve", [solvers.svrg, solvers.svrg_plus_plus, solvers.l_svrg, solvers.saga])
def test_solvers_stop_and_report(solve):
    f = LeastSquares(FULL, TARGET, 0.1)
    step, epochs = 1 / (3 * f.component_smoothness), 18 if solve is solvers.svrg_plus_plus else 500
    result = solve(f, step=step, epochs=epochs, stop_at_gap=1e-10)
    assert result.status == "converged" and f.gap(result.x) <= 1e-10 and result.epochs < epochs
    assert norm(f.grad(solve(f, step=step, epochs=epochs, stop_at_gradient=1e-5).x)) <= 1e-5
    assert solve(f, step=1e-20, epochs=2, stop_at_gap=1e-10).status == "finished"
    assert solve(f, step=3, epochs=2).status == "diverged"


def test_minimax_solvers():
    f = NonconvexPL()
    result = solvers.vr_agda(f, alpha=0.01, beta=0.01, epoch_length=20, restart_every=5, epochs=999, stop_at_gap=1e-20)
    assert result.status == "converged" and abs(result.y[0]) < 1e-9 and result.gradients == result.epochs * 140
    assert f.primal_gap(solvers.stochastic_agda(f, alpha=0.05, beta=0.02, decay=0.1, epochs=200).x) < 1e-3


def test_importing_is_light():
    code = "import sys, solvers; solvers.ReadOptions, solvers.PROBLEMS; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
    assert all(getattr(solvers, name) for name in solvers.__all__)
