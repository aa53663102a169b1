"""Bounds for every k, worst cases and splitting methods, against the figures of PEPit and AutoLyap."""

from fractions import Fraction as F
from itertools import pairwise, permutations
from math import sqrt

import numpy as np
import pytest
import splittings as own

from lyapunov import Function, Given, InputError, Operator, Point, Rejected, Step, certify, method, prove, verify

slow = pytest.mark.slow
LAST, COMPOSITE, STRONG = {"variant": "last-iterate"}, {"assume": "composite"}, {"L": 1, "mu": "1/10"}
UNIT, ROOT = {"L": 1, "eta": 1}, sqrt(2)


def name_of(value):
    return getattr(value, "name", value if isinstance(value, str) else "")


@pytest.mark.parametrize(
    ("defined", "options", "constant", "order", "offset"),
    [
        ("gd", UNIT | LAST, 1 / 4, 1, 1 / 2),
        ("halpern", {}, 4, 2, 1),
        pytest.param("nesterov", UNIT, 2, 2, 2, marks=slow),
        pytest.param("nesterov", {"L": 10**6, "eta": "1e-6"}, 2e6, 2, 2, marks=slow),
        pytest.param("gd", {"L": "3e-5", "eta": "100000/3"} | LAST, 3e-5 / 4, 1, 1 / 2, marks=slow),
        pytest.param(own.feg, {"L": 400, "alpha": "1/400"}, 4 * 400**2, 2, 0, marks=slow),
        pytest.param("nesterov", UNIT | COMPOSITE, 2, 2, 1, marks=slow),
        pytest.param(own.nesterov_from_the_past, UNIT, 2, 2, 1, marks=slow),
        pytest.param(own.slowing_heavy_ball, {"L": 1, "eta": "0.95"}, 0.5 / 0.95, 1, 1, marks=slow),
        pytest.param(own.nesterov_theta, UNIT, 1 / 2, 2, None, marks=slow),
        pytest.param(own.nesterov_theta, UNIT | COMPOSITE, 1 / 2, 2, None, marks=slow),
        pytest.param(own.ogm, UNIT, 1 / 4, 2, None, marks=slow),
        pytest.param(own.eag, {"L": 1, "alpha": "1/8"}, 256.03, 2, 1, marks=slow),
        pytest.param(own.eag, {"L": 1, "alpha": "3/5"}, 14.79, 2, 1, marks=slow),
        pytest.param(own.feg, {"L": 1, "alpha": 1}, 4, 2, 0, marks=slow),
        pytest.param("extragradient", {"L": 1, "eta": "1/2"} | LAST, 4, 1, 1, marks=slow),
    ],
    ids=name_of,
)
def test_a_bound_for_every_k(defined, options, constant, order, offset):
    found = certify(defined, **options).guarantee
    assert (found["constant"], found["order"]) == (pytest.approx(constant, rel=1e-3), order)
    assert "offset" not in found if offset is None else found["offset"] >= offset


@slow
def test_too_much_momentum_has_no_bound_of_order_two():
    assert certify(own.too_much_momentum, **UNIT).guarantee["order"] == 1


@pytest.mark.parametrize("options", [LAST, {"horizon": 2, "initial": "gradient"}])
def test_what_is_false_is_not_found(options):
    with pytest.raises(Rejected, match="no certificate found"):
        certify("gd", L=1, eta="2.01", **options)


@pytest.mark.parametrize(
    ("defined", "options", "steps", "worst"),
    [
        ("gd", UNIT, 10, 1 / 42),
        ("gd", {"L": 1000, "eta": "0.001"}, 10, 1000 / 42),
        ("gd", UNIT | {"quantity": "gradient", "initial": "gap"}, 10, 2 / 21),
        ("gd", {"L": 1, "eta": [ROOT, 2, ROOT]}, 3, 0.0469182),
        ("gd", {"L": 1, "eta": [ROOT, 2, ROOT, 2 + ROOT, ROOT, 2, ROOT]}, 7, 0.0184215),
        ("nesterov", UNIT, 10, 1 / 78),
        ("nesterov", UNIT | COMPOSITE, 10, 1 / 76),
        (own.nesterov_theta, UNIT, 10, 0.0123351),
        (own.nesterov_theta, UNIT | COMPOSITE, 10, 0.0126471),
        (own.ogm, UNIT, 10, 0.00698153),
        ("halpern", {}, 10, 4 / 121),
        (own.eag, {"L": 1, "alpha": "1/8"}, 10, 0.786999),
        (own.eag, {"L": 1, "alpha": "3/5"}, 10, 0.0856007),
        (own.feg, {"L": 1, "alpha": 1}, 10, 1 / 25),
        ("proximal-point", {"eta": 1}, 10, 1 / 40),
        ("resolvent", {"eta": 1, "assume": "monotone"}, 9, 0.0387420),
        (own.subgradient, {"L": 1, "eta": "1/3", "variant": "best-iterate"}, 8, 1 / 3),
        (own.subgradient, {"L": 1, "eta": "1/3"}, 8, 0.551447),
        pytest.param("nesterov", UNIT, 30, 2 / 1056, marks=slow),
    ],
    ids=name_of,
)
def test_the_worst_case_of_a_horizon(defined, options, steps, worst):
    assert certify(defined, horizon=steps, **options).bound(steps) == pytest.approx(worst, rel=2e-5)


def test_ogm_with_its_longer_last_step():
    @method(y=Point(), x=Point(), momentum=Given(), correction=Given())
    def ogm(f, y, x, momentum, correction):
        x_new = y - f.grad(y)
        return {"y": x_new + momentum * (x_new - x) + correction * (x_new - y), "x": x_new}

    thetas = [1]
    for weight in [4] * 9 + [8]:
        thetas.append((1 + sqrt(1 + weight * thetas[-1] ** 2)) / 2)
    momentum, correction = zip(*(((a - 1) / b, a / b) for a, b in pairwise(thetas)), strict=True)
    found = certify(ogm, L=1, horizon=10, momentum=momentum, correction=correction)
    assert found.bound(10) == pytest.approx(0.00628648, rel=2e-5)


def test_a_horizon_may_branch_on_k():
    @method(x=Point())
    def silver(f, x, k):
        return {"x": x - [F("1.414214"), 2][k % 2] * f.grad(x)}

    assert certify(silver, L=1, horizon=3).bound(3) == pytest.approx(0.0469182, rel=2e-5)


def test_sets_need_no_constants():
    @method(F=Operator("monotone", "cocoercive"), C=Function("indicator"), x=Point(), eta=Step())
    def projected(F, C, x, eta):
        return {"x": C.prox(x - eta * F(x), eta)}

    @method(P=Function("indicator"), Q=Function("indicator"), x=Point())
    def alternating(P, Q, x):
        return {"x": Q.prox(P.prox(x, 1), 1)}

    on_a_set, with_any_penalty = (certify(projected, **UNIT, horizon=2, assume=a).bound(2) for a in ((), "C:convex"))
    assert on_a_set <= with_any_penalty * F("1.00001")
    assert 0 < certify(alternating, horizon=3).bound(3) < F(1, 8)


def test_the_worst_case_is_a_run_on_a_smooth_convex_function():
    """Rebuilt from its samples alone, with none of the package's facts."""
    steps = [F(3, 2), F(2), F(1, 2)]
    certificate = certify("gd", L=1, eta=steps, horizon=3)
    found = certificate.worst_case
    samples = [(np.array(x), np.array(g), value) for x, g, value in found.samples["f"]]
    for (a, u, at_a), (b, v, at_b) in permutations(samples, 2):
        assert at_a >= at_b + v @ (a - b) + (u - v) @ (u - v) / 2
    at, x = {tuple(point): (g, value) for point, g, value in samples}, np.array(found.x0)
    gradient, least = at[(0,) * len(x)]
    assert (gradient @ gradient, least, x @ x) == (0, 0, found.start)
    for step in steps:
        x = x - step * at[tuple(x)][0]
    assert certificate.bound(3) * F("0.9999") < at[tuple(x)][1] / found.start <= certificate.bound(3)


def test_there_is_no_worst_case_where_the_facts_may_be_loose():
    with pytest.raises(Rejected, match="not known to describe it exactly"):
        _ = certify(own.feg, L=1, alpha=1, horizon=2).worst_case


@pytest.mark.parametrize(
    ("options", "cause"), [({"horizon": 61}, "at most 60"), ({"horizon": 45} | COMPOSITE, "limit")]
)
def test_a_long_horizon_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        certify("nesterov", **UNIT, **options)


@pytest.mark.parametrize(
    ("defined", "options", "factor"),
    [
        ("proximal-point", {"mu": "1/10", "eta": 1}, 100 / 121),
        ("resolvent", {"mu": "1/10", "eta": 1, "assume": "strongly-monotone"}, 100 / 121),
        ("douglas-rachford", STRONG | {"eta": 3, "relax": "3/2"}, 0.427515),
        ("douglas-rachford", {"L_A": 1000, "mu_A": 100, "eta": "0.003", "relax": "3/2"}, 0.427515),
        (own.operator_splitting, STRONG | {"eta": 1}, 0.915098),
        (own.davis_yin, {"L": 1, "mu": "1/2", "eta": 1}, 0.277306),
        (own.forward_backward, STRONG | {"eta": "1/10"}, 0.99),
        (own.reflected, STRONG | {"eta": "2/5"}, 0.925456),
        (own.chambolle_pock, STRONG | {"tau": 3, "sigma": "3/10"}, 0.591716),
        (own.admm, STRONG | {"penalty": "1/3"}, 0.591716),
        ("point-saga", STRONG | {"n": 5, "eta": 1}, 0.869048),
        ("gd", STRONG | {"eta": 1, "assume": ["pl", "convex"]}, 9 / 11),
    ],
    ids=name_of,
)
def test_a_linear_rate(defined, options, factor):
    assert certify(defined, **options).guarantee["factor"] == pytest.approx(factor, rel=1e-4)


def test_the_primal_dual_method_is_no_slower_than_autolyap_has_it():
    assert certify(own.primal_dual, **STRONG, tau=1, sigma=1).guarantee["factor"] <= 0.696743


def test_a_theorem_for_a_horizon_scales_with_L():
    theorem = verify(prove("gd", eta="1/L", horizon=3, quantity="gradient").to_json())
    assert "*L^2/" in theorem.statement
    assert theorem.at(L=10).bound(3) == pytest.approx(100 / 16, rel=1e-5)


@slow
@pytest.mark.parametrize(
    ("defined", "pins", "said"),
    [
        ("halpern", {}, "(k + 1)^2"),
        ("douglas-rachford", {"eta": "1/sqrt(L*mu)"}, "γ = 2/(3*kappa^(1/2))"),
        ("point-saga", {"eta": "1/L"}, "γ = min("),
    ],
)
def test_a_theorem(defined, pins, said):
    assert said in verify(prove(defined, **pins).to_json()).statement


def test_a_statement_gives_each_symbol_one_meaning():
    @method(A=Function("smooth", "strongly-convex"), B=Function("convex"), x=Point())
    def splitting(A, B, x):
        near = A.prox(x, 3)
        return {"x": x + B.prox(2 * near - x, 3) - near}

    @method(f=Function("smooth", "convex"), x=Point(), quantity="gradient")
    def descent(f, x):
        return {"x": x - f.grad(x)}

    said = certify(splitting, **STRONG).statement
    assert "|x-x**|^2" in said and "‖x − x**‖²" in said and "x* is the solution" in said
    assert "‖∇f(x)‖² is at most constant·start, where start is ‖x − x*‖²" in certify(descent, L=1, horizon=1).statement


def test_the_cost_of_a_theorem_is_that_of_its_dearest_step():
    assert prove(own.feg, alpha="1/L", horizon=3).cost.startswith("at most 2 gradients in each step")


def test_a_smoothed_method_has_a_horizon():
    steps = {"alpha": "0.1", "beta": "0.1", "eta": "0.1", "tau": "0.2"}
    certificate = certify("smoothed-agda", L=1, mu=0.5, horizon=2, **steps)
    assert 0 < verify(certificate.to_json()).guarantee["constant"] < 10


def test_a_worst_case_has_only_the_points_that_the_run_uses():
    samples = certify("ogm", L=1, mu=0.1, horizon=3, quantity="gradient", initial="gap").worst_case.samples["f"]
    assert len(samples) == 5  # the solution, three calls and the last iterate


@slow
@pytest.mark.parametrize("L", [F(33, 10), F(33, 100)])
def test_the_order_does_not_depend_on_the_scale_of_L(L):
    guarantee = certify("fista", L=L, eta=1 / L).guarantee
    assert guarantee["order"] == 2 and guarantee["constant"] < 0.501 * L


def test_a_distance_with_a_dual_variable_has_no_plan_and_says_why():
    with pytest.raises(Rejected, match="not of its iterate alone"):
        certify("chambolle-pock", L=1, mu="1/100", tau=10, sigma="1/10", extra="5/6", eps="1e-3")
