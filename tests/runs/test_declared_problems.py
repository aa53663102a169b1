"""A certificate for a user's own functions assumes what was declared of them, and no more."""

import numpy as np
import pytest

import lyapunov
import solvers


def wavy(**declared):
    functions = (lambda i, x: 0.05 * x[0] ** 2 + 3.9 * np.sin(x[0]) ** 2), (lambda i, x: 0.1 * x + 3.9 * np.sin(2 * x))
    return solvers.DeclaredMinimisation(*functions, n=2, start=[3.2], component_smoothness=8, **declared)


def test_smoothness_alone_bounds_only_the_gradient():
    result = lyapunov.run("gd", wavy(), eps=0.05)
    assert list(result.certificate.assumptions) == ["smooth", "nonconvex"]
    assert "∇" in result.quantity_name and "local minimum" in result.data["preprocessing"][0]


@pytest.mark.parametrize("request_", [{"method": "svrg++"}, {"method": "gd", "assume": "convex"}])
def test_convexity_is_refused_unless_it_is_declared(request_):
    with pytest.raises(lyapunov.InputError, match="needs f to be convex"):
        lyapunov.certify(data=wavy(), **request_)


def test_a_convex_mean_says_nothing_of_its_components():
    curvatures = [3.0, -1.0]
    functions = (lambda i, x: curvatures[i] * x[0] ** 2 / 2), (lambda i, x: curvatures[i] * x)
    problem = solvers.DeclaredMinimisation(*functions, n=2, start=[1.0], component_smoothness=3, strong_convexity=1)
    assumed = lyapunov.certify("l-svrg", problem, eta="0.01", p="0.5").assumptions
    assert "nonconvex-components" in assumed and "convex-components" not in assumed


def test_a_minimiser_is_not_assumed():
    slope = solvers.DeclaredMinimisation(
        lambda i, x: x[0], lambda i, x: [1.0], n=1, start=[0], component_smoothness=1, strong_convexity=0
    )
    with pytest.raises(lyapunov.InputError, match="the minimum was not found"):
        lyapunov.certify("gd", slope)


def test_a_local_minimum_is_not_blamed_on_the_user():
    with pytest.raises(solvers.InputError, match="below the local minimum"):
        wavy().spot_check((np.array([0.1]),), (np.array([0.2]),))
