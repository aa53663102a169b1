"""Under PL a function may have many optima, and no claim is refuted by calling a distant one x*."""

import json

import pytest

import lyapunov
from lyapunov import Point, Step, method

PL = {"assume": "pl", "L": 1, "mu": "0.1", "eta": 1, "cases": 25}


@method(x=Point(), eta=Step(), quantity="distance")
def by_distance(f, x, eta):
    return {"x": x - eta * f.grad(x)}


@method(x=Point(), eta=Step(), quantity="distance", potential={"error": lambda f, x: (x - f.optimum) @ (x - f.optimum)})
def by_potential(f, x, eta):
    return {"x": x - eta * f.grad(x)}


@pytest.mark.parametrize("own", [by_distance, by_potential])
def test_a_distance_is_not_refuted_by_a_flat_function(own):
    assert lyapunov.falsify(own, claim="0.99", **PL).status == "undecided"
    assert lyapunov.falsify(own, claim="0.8", **PL).counterexample.case.function.hessian.any()


def growth(f, x, mu):
    return mu * ((x - f.optimum) @ (x - f.optimum)) / 2, f.gap(x)


def growth_in_a_game(f, x, mu):
    error = x - f.optimum[0]
    return mu * (error @ error) / 2, f.primal_gap(x)


@pytest.mark.parametrize(("bound", "assume"), [(growth, "pl"), (growth_in_a_game, "two-sided-pl")])
def test_quadratic_growth_stands(bound, assume):
    assert lyapunov.falsify(bound, assume=assume, L=1, mu="0.1", cases=100).status == "not refuted"


def test_a_flat_function_still_refutes_what_does_not_name_the_optimum():
    def strongly_monotone(f, x1, x2, mu):
        return mu * ((x1 - x2) @ (x1 - x2)), (f.grad(x1) - f.grad(x2)) @ (x1 - x2)

    assert lyapunov.falsify(strongly_monotone, assume="pl", L=1, mu="0.1").counterexample.case.function.is_flat


def test_a_saved_case_that_rests_on_the_choice_is_refused():
    document = lyapunov.falsify(by_distance, claim="0.8", **PL).counterexample.to_json()
    document["function"]["hessians"] = [[["0"]]]
    with pytest.raises(lyapunov.InputError, match="several optima"):
        lyapunov.falsify(json.loads(json.dumps(document)), method=by_distance)
