import numpy as np
import pytest

from solvers import Algorithm, DeclaredMinimax, DeclaredMinimisation, InputError, LeastSquares, RobustLeastSquares

RNG = np.random.default_rng(2)
ROWS, TARGET = RNG.normal(size=(6, 2)), RNG.normal(size=6)
FIT, GAME = LeastSquares(ROWS, TARGET, 0), RobustLeastSquares(ROWS, TARGET)


def agda(f, x, y):
    x = x - 0.05 * f.grad_x(x, y)
    return {"x": x, "y": y + f.grad_y(x, y)}


GD = Algorithm(lambda f, x: {"x": x - 0.2 * f.grad(x)}, {"x": ("point", "x")})
AGDA = Algorithm(agda, {"x": ("point", "x"), "y": ("point", "y")})


def fit(grad=FIT.component_grad, **changes):
    names = ("n", "start", "component_smoothness", "smoothness", "strong_convexity", "noise")
    declared = {name: getattr(FIT, name) for name in names} | changes
    return DeclaredMinimisation(lambda i, x: (ROWS[i] @ x - TARGET[i]) ** 2 / 2, grad, **declared)


def game(constants=(), **changes):
    return DeclaredMinimax(
        lambda i, x, y: (ROWS[i] @ x - y[i]) ** 2 - 2 * (y[i] - TARGET[i]) ** 2,
        GAME.component_grad_x,
        GAME.component_grad_y,
        **{"n": 6, "start": GAME.start, "constants": GAME.constants | dict(constants), "noise": GAME.noise} | changes,
    )


def test_true_declarations_pass_and_the_minimum_is_estimated():
    f = fit()
    runner = GD(f, {})
    runner.advance(600)
    assert f.provenance == {"constants": "declared", "optimum": "estimated"}
    assert runner.state["x"] == pytest.approx(FIT.optimum)
    assert f.optimum == pytest.approx(FIT.optimum)
    assert f.gap(FIT.optimum + 1e-9) == pytest.approx(FIT.gap(FIT.optimum + 1e-9), rel=1e-4, abs=0)


def test_the_inner_maximum_is_estimated():
    f = game()
    runner = AGDA(f, {})
    runner.advance(130)
    x, y = runner.state.values()
    assert f.provenance["inner maximum"] == "estimated"
    assert (f.primal_gap(x), f.dual_gap(x, y)) == pytest.approx((GAME.primal_gap(x), GAME.dual_gap(x, y)), 1e-3, 0)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"component_smoothness": 0.5, "strong_convexity": 0}, "for component_smoothness"),
        ({"smoothness": 0.01, "strong_convexity": 0}, "for smoothness"),
        ({"strong_convexity": FIT.smoothness}, "for strong_convexity"),
        ({"component_strong_convexity": FIT.strong_convexity}, "for component_strong_convexity"),
        ({"strong_convexity": 1000}, "cannot exceed"),
        ({"noise": {"sigma2": 0, "v_A": 0}}, "for noise"),
        ({"optimum": [5, 5]}, "for the optimum"),
        ({"grad": lambda i, x: FIT.component_grad(i, x) / 2, "strong_convexity": 0}, "does not match"),
        ({"grad": lambda i, x: 1.0}, "must return 2 numbers"),
    ],
)
def test_false_declarations_of_a_minimisation_are_caught(changes, message):
    with pytest.raises(InputError, match=message):
        GD(fit(**changes), {}).advance(64)


@pytest.mark.parametrize(
    ("constants", "message"),
    [
        ({"L_xx": 0.01}, "for L_xx"),
        ({"L_xy": 0.01}, "for L_xy"),
        ({"L_yy": 0.01, "mu_y": 0.01}, "for L_yy"),
        ({"L_g": 0.01, "mu_g": 0.01}, "for L_g"),
        ({"L_g": 99, "mu_g": 99}, "for mu_g"),
        ({"L_yy": 99, "mu_y": 99}, "for mu_y"),
        ({"v_xx": 0, "v_xy": 0}, "for v_xx"),
        ({"v_yx": 0, "v_yy": 0}, "for v_yx"),
        ({"mu_y": 99}, "at most L_yy"),
        ({"L": 1}, "these differ"),
    ],
)
def test_false_declarations_of_a_game_are_caught(constants, message):
    with pytest.raises(InputError, match=message):
        AGDA(game(constants, optimum=GAME.optimum, best_response=GAME.best_response), {}).advance(64)


def test_a_function_with_no_minimum():
    f = DeclaredMinimisation(lambda i, x: x[0], lambda i, x: [1.0], n=1, start=[0], component_smoothness=1)
    with pytest.raises(InputError, match="not found"):
        f.gap(f.start)
