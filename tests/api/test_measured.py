"""The assumptions that are stated of a problem are those that it satisfies."""

from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

import lyapunov
import solvers
from lyapunov.api.inputs import load_method
from lyapunov.api.problems import measure
from lyapunov.api.question import ask
from lyapunov.api.request import Request

CASES = Path(__file__).parents[1] / "solvers" / "cases"
RNG = np.random.default_rng(0)
X, Y = RNG.normal(size=(30, 3)), RNG.normal(size=30)
DEPENDENT = np.column_stack([X, X[:, 0]])


def setting(name, problem, assume=()):
    method = load_method(name)
    return ask(method, measure(method, problem, Request(assume=assume))).setting


@pytest.mark.parametrize(
    ("name", "problem", "assume", "expected"),
    [
        ("saga", solvers.Logistic(X, Y > 0), (), "strongly-convex strongly-convex-components"),
        ("saga", solvers.LeastSquares(X, Y, 0, l1=0.1), (), "strongly-convex convex-components composite"),
        ("gd", solvers.Huber(X, Y, 0, lower=0), (), "convex composite"),
        ("l-svrg", solvers.Logistic(X, Y > 0, 0), (), "convex convex-components"),
        ("gd", solvers.LeastSquares(DEPENDENT, Y, 0), (), "convex"),
        ("gd", solvers.LeastSquares(sparse.csr_array(DEPENDENT), Y, 0), ("pl",), "pl"),
        ("page", solvers.Logistic(X, Y > 0), ("nonconvex",), "nonconvex nonconvex-components"),
        ("svrg++", solvers.Logistic(X, Y > 0, sampling="importance"), (), "convex convex-components importance"),
        ("gd", solvers.Logistic(X, Y > 0, sampling="importance"), (), "strongly-convex"),
        ("extragradient", solvers.RobustLeastSquares(X, Y), (), "strongly-convex-strongly-concave"),
        ("extragradient", solvers.RobustLeastSquares(DEPENDENT, Y), (), "convex-concave"),
        ("vr-agda", solvers.RobustLeastSquares(X, Y, sampling="importance"), (),
         "two-sided-pl nonconvex-components importance"),
    ],
)  # fmt: skip
def test_the_assumptions_fit_the_problem(name, problem, assume, expected):
    assert setting(name, problem, assume).names == ("smooth", *expected.split())


@pytest.mark.parametrize(
    ("name", "problem", "assume", "message"),
    [
        ("gd", solvers.LeastSquares(DEPENDENT, Y, 0), ("strongly-convex",), "needs strong convexity"),
        ("gd", solvers.Logistic(X, Y > 0, 0), ("pl",), "needs strong convexity"),
        ("svrg", solvers.LeastSquares(X, Y, 0), ("strongly-convex-components",), "not strongly convex"),
        ("svrg", solvers.LeastSquares(X, Y), ("importance",), "--sampling importance"),
        ("saga", solvers.LeastSquares(X, Y, sampling="importance"), (), "uniform draws"),
        ("gd", solvers.LeastSquares(X, Y, l1=1), ("pl",), "cannot be combined"),
        ("extragradient", solvers.NonconvexPL(), (), "not known to be convex-concave"),
        ("agda", solvers.RobustLeastSquares(DEPENDENT, Y), ("strongly-convex-strongly-concave",), "dependent"),
    ],
)
def test_a_false_assumption_is_refused(name, problem, assume, message):
    with pytest.raises(lyapunov.InputError, match=message):
        setting(name, problem, assume)


def test_a_game_whose_steps_depend_on_k_is_measured_with_no_mu():
    @lyapunov.method(x=lyapunov.Point("x"), y=lyapunov.Point("y"), eta=lyapunov.Step())
    def slowing(f, x, y, eta, k):
        return {"x": x - eta / (k + 1) * f.grad_x(x, y), "y": y + eta / (k + 1) * f.grad_y(x, y)}

    game = solvers.RobustLeastSquares(X, Y)
    assert setting(slowing, game).names == ("smooth", "convex-concave")
    assert "mu_g" in setting(slowing, game, ("two-sided-pl",)).constants


def test_the_spectral_proof_is_offered_a_mu_on_dependent_columns():
    request = measure(load_method("svrg"), solvers.LeastSquares(DEPENDENT, Y, 0), Request(proof="spectral"))
    assert request.assume == ("convex", "pl", "convex-components") and request.constants["mu"] > 0.1


@pytest.mark.parametrize("method", ["svrg++", "gd"])
def test_no_minimiser_is_assumed_of_separable_data(method):
    with pytest.raises(lyapunov.InputError, match="separable"):
        lyapunov.certify(method, CASES / "separable.csv", target="label", ridge=0)


def test_timestamps_are_refused_by_name():
    with pytest.raises(lyapunov.InputError, match="'start', 'end'"):
        lyapunov.run("vr-agda", CASES / "timestamps.csv", target="seconds")


@pytest.mark.parametrize("scale", [0.01, 1])
def test_the_constants_of_the_monotone_game_hold(scale):
    problem = solvers.RobustLeastSquares(X * scale, Y, 3)
    constants = setting("extragradient", problem).constants

    def field(z):
        return np.append(problem.grad_x(z[:3], z[3:]), -problem.grad_y(z[:3], z[3:]))

    jacobian = np.array([field(z) - field(0 * z) for z in np.eye(33)])
    assert constants["mu"] <= np.linalg.eigvalsh(jacobian + jacobian.T)[0] / 2 < 1.01 * constants["mu"]
    assert constants["L"] / 2 < np.linalg.norm(jacobian, 2) <= constants["L"]
