"""A method must fit its class, and its parameters their ranges."""

from contextlib import nullcontext
from fractions import Fraction as F

import pytest

from lyapunov import (
    Estimate,
    Given,
    InputError,
    Point,
    Probability,
    Ratio,
    Step,
    certify,
    method,
)  # fmt: skip
from lyapunov.checker.check import check_fit, check_ranges
from lyapunov.classes.minimisation import MINIMISATION
from lyapunov.classes.setting import Setting
from lyapunov.methods.registry import built_in


def setting(problem_class, names, **constants):
    return Setting(problem_class, ("smooth", *names.split()), {name: F(c) for name, c in constants.items()})


def test_importance_sampling_is_stated_and_is_refused_with_a_table():
    uniform = setting(MINIMISATION, "convex-components", L=1, n=5)
    weighted = setting(MINIMISATION, "convex-components importance", L=1, n=5).validate()
    assert "uniformly" in uniform.statements["convex-components"]
    assert "uniformly" not in " ".join(weighted.statements.values())
    assert "that distribution only" in weighted.statements["importance"]
    check_fit(built_in("saga"), uniform)
    check_fit(built_in("l-svrg"), weighted)
    with pytest.raises(InputError, match="uniform draws"):
        check_fit(built_in("saga"), weighted)


@pytest.mark.parametrize(
    ("kind", "inside", "outside"),
    [(Step(), [F(1, 2), 9], [0]), (Ratio(), [0, F(1, 2)], [F(-1, 2), 1]), (Probability(), [F(1, 2), 1], [0, F(3, 2)]),
     (Given(), [0, 9], [F(-1, 2)])],
)  # fmt: skip
def test_a_parameter_keeps_to_its_range(kind, inside, outside):
    declared = method(x=Point(), r=kind)(lambda f, x, r: {})
    for value in inside:
        check_ranges(declared, {"r": value, "growth": F(3, 2)})
    for parameters in [*({"r": value} for value in outside), {"growth": 1}, {"lam": 0}]:
        with pytest.raises(InputError, match="must be"):
            check_ranges(declared, parameters)


@pytest.mark.parametrize(
    ("name", "sampling", "needs_n"),
    [
        ("sgd", "variance", False),
        ("sgd", "convex-components", False),
        ("svrg", "variance", True),
        ("sarah", "variance", True),
    ],
)
def test_n_is_needed_wherever_a_full_gradient_is_paid_for(name, sampling, needs_n):
    defined = {
        "sgd": method(x=Point())(lambda f, x: {"x": x - f.sample().grad(x)}),
        "sarah": method(x=Point(), g=Estimate())(lambda f, x, g: {"x": x - g, "g": g + f.sample().grad(x)}),
        "svrg": built_in("svrg"),
    }[name]
    with pytest.raises(InputError, match="give --n") if needs_n else nullcontext():
        check_fit(defined, setting(MINIMISATION, sampling, L=1))


def test_a_backward_step_on_a_sum_needs_the_number_of_its_terms():
    mixed = method(x=Point(), eta=Step())(lambda f, x, eta: {"x": f.resolvent(x - eta * f.sample().grad(x), eta)})
    check_fit(mixed, setting(MINIMISATION, "convex variance", L=1, sigma2=1, n=5))
    with pytest.raises(InputError, match="give --n"):
        check_fit(mixed, setting(MINIMISATION, "convex variance", L=1, sigma2=1))


def test_a_problem_with_an_h_needs_a_method_that_takes_its_prox():
    smooth = method(x=Point(), eta=Step())(lambda f, x, eta: {"x": f.resolvent(x - eta * f.grad(x), eta)})
    with pytest.raises(InputError, match=r"never calls f\.prox"):
        check_fit(smooth, setting(MINIMISATION, "convex composite", L=1))


@pytest.mark.searches
def test_the_step_that_is_proved_must_fit_too():
    @method(x=Point(), eta=Step())
    def two_faced(f, x, eta):
        sampled = f.sample().grad(x)
        return {"x": x - eta * (f.grad(x) if 2 * eta > 1 else sampled)}

    assert certify(two_faced, L=1, mu=0.1, sigma2=1, eta=1, n=5).constants["n"] == 5
    with pytest.raises(InputError, match="give --n"):
        certify(two_faced, L=1, mu=0.1, sigma2=1, eta=1)
