"""Ways in which a true proof could be attached to a false statement."""

import itertools
import random
from fractions import Fraction as F

import numpy as np
import pytest
from samples import own, saved

import solvers
from lyapunov import Given, InputError, Point, Probability, Rejected, Step, Table, certify, method, run, verify
from lyapunov.kernel.algebra import squared

TENTH = {"L": 1, "mu": "0.1"}
plain = method(x=Point(), eta=Step())
counter, generator, steps_taken = itertools.count(), np.random.default_rng(0), []


@pytest.mark.parametrize(
    "update",
    [
        lambda f, x, eta: {} if random.random() < 1e-9 else {"x": x - eta * f.grad(x)},
        lambda f, x, eta: {} if np.random.rand() < 1e-9 else {"x": x - eta * f.grad(x)},
        lambda f, x, eta: {} if generator.random() < 1e-9 else {"x": x - eta * f.grad(x)},
        lambda f, x, eta: {"x": x - eta / 2 ** (next(counter) // 1000) * f.grad(x)},
        lambda f, x, eta: steps_taken.append(1) or {"x": x - eta / 2 ** (len(steps_taken) // 1000) * f.grad(x)},
    ],
)
def test_an_update_with_hidden_randomness_or_state_is_refused(update):
    with pytest.raises(InputError, match="nothing but its arguments"):
        certify(plain(update), eta=1, **TENTH)


def test_a_potential_cannot_read_the_sample_of_the_step():
    terms = {
        "distance": lambda f, x: squared(x - f.optimum),
        "peek": lambda f, x: f.component(1).grad(f.optimum) @ (x - f.optimum),
    }
    sgd = method(x=Point(), eta=Step(), potential=terms)(lambda f, x, eta: {"x": x - eta * f.sample().grad(x)})
    with pytest.raises(InputError, match="component"):
        certify(sgd, L=1, mu=0.5, eta=0.2, assume="interpolation")


def test_a_gap_of_the_other_kind_of_problem_is_named():
    wrong = method(x=Point(), eta=Step(), potential={"A": lambda f, x: f.primal_gap(x)})(lambda f, x, eta: {})
    with pytest.raises(InputError, match="are for minimax"):
        certify(wrong, **TENTH)


def test_a_full_gradient_under_a_coin_is_paid_for():
    @method(x=Point(), eta=Step(), p=Probability())
    def lazy(f, x, eta, p):
        return {"x": x - eta * f.grad(x)} if f.coin(p) else {}

    guarantee = certify(lazy, n=1000, eta=1, p=0.001, **TENTH).guarantee
    assert guarantee["cost"] == pytest.approx(1 / guarantee["gamma"], rel=1e-3)


def test_a_stored_gradient_is_paid_for_in_the_certificate_and_in_the_driver():
    @method(x=Point(), table=Table(), eta=Step())
    def apart(f, x, table, eta):
        fi, fj = f.sample(), f.sample()
        return {"x": x - eta * (fi.grad(x) - table[fi] + table.mean()), "table": table.store(fj, x)}

    plan = certify(apart, n=10, eta=0.1, eps=0.5, **TENTH).plan
    algorithm = solvers.Algorithm(apart.update, {"x": ("point", "x"), "table": ("table", None)})
    runner = algorithm(solvers.LeastSquares(np.eye(10), np.ones(10)), {"eta": 0.1})
    runner.advance(plan["steps"])
    assert plan["gradients"] == runner.gradients == 10 + 2 * plan["steps"]


def test_a_snapshot_cannot_be_costed_without_n():
    with pytest.raises(InputError, match="--n"):
        certify("svrg", sigma2=0, v_A=1, eta=0.1, N=100, **TENTH)


def test_components_keep_their_own_smoothness_beside_a_variance():
    problem = solvers.LeastSquares(np.eye(20) * 20**0.5, np.ones(20), F(1, 100))
    assert certify("saga", problem, assume="variance,convex-components", eta=0.005).constants["L"] >= 20
    with pytest.raises(Rejected):  # the method diverges at this step
        certify("saga", problem, assume="variance,convex-components", eta=0.25)


@pytest.mark.parametrize(
    ("declared", "name", "assume", "cause"),
    [
        ({}, "svrg++", "variance", "needs f to be convex"),
        ({"strong_convexity": 0}, "svrg++", "convex-components", "not declared convex"),
        ({"strong_convexity": 0}, "gd", "strongly-convex", "needs strong convexity"),
        ({"strong_convexity": 0.1}, own("sgd"), "variance", "declare its `noise`"),
    ],
)
def test_nothing_is_assumed_that_a_problem_did_not_declare(declared, name, assume, cause):
    problem = solvers.DeclaredMinimisation(
        lambda i, x: 1 - np.cos(x[0]), lambda i, x: np.sin(x),
        n=3, start=[3.0], component_smoothness=1, component_strong_convexity=None, **declared,
    )  # fmt: skip
    with pytest.raises(InputError, match=cause):
        certify(name, problem, assume=assume)


def test_reworded_claims_are_pointed_out():
    document = saved("gd")
    document["statement"] = verify(document).statement
    assert verify(document).notes == ()
    assert "words its claim differently" in verify(document | {"statement": "V⁺ ≤ V/100"}).notes[0]


def test_a_parameter_cannot_share_the_name_of_a_constant():
    clash = method(x=Point(), L_f=Given(1))(lambda f, x, L_f: {"x": x - f.grad(x) / L_f})
    with pytest.raises(InputError, match="reserved"):
        certify(clash, **TENTH)


def test_an_update_with_a_fraction_in_it_runs():
    assert run(plain(lambda f, x, eta: {"x": x - F(1, 2) * eta * f.grad(x)}), ridge=1, eta=0.1).verdict == "holds"
