"""Proofs that exist are found with no potential given, and a refusal says which kind it is."""

import math
from fractions import Fraction as F

import literature
import pytest

from lyapunov import Point, Step, certify, method, verify
from lyapunov.classes.catalogue import class_of
from lyapunov.guarantees.claim import Proof
from lyapunov.methods.registry import BUILT_IN
from lyapunov.search.best import FINDERS
from lyapunov.search.classes import ADVICE
from lyapunov.search.failures import Infeasible, NotSearched

MONOTONE = "strongly-convex-strongly-concave"
KATYUSHA = {"mu": 1e-6, "mm": 1e-6, "LL": 1, "n": 150, "p": F(1, 150), "t1": 0.01, "t2": 0.5}


def long(*row):
    return pytest.param(*row, marks=pytest.mark.long)


def test_every_guarantee_class_and_kind_of_proof_has_its_adapters():
    assert ADVICE.keys() == {type(class_of(entry)) for entry in BUILT_IN.values()}
    assert FINDERS.keys() == {kind for kind in Proof.__subclasses__() if kind.__module__.startswith("lyapunov.")}


@pytest.mark.parametrize(
    ("update", "options", "gamma"),
    [
        (literature.buffered_gda, {"mu": 0.1, "alpha": 0.001, "beta": 0.2}, 1.9e-4),
        (literature.page_gda, {"mu": 0.1, "n": 100, "alpha": 1e-4, "beta": 0.02, "p": 0.01}, 1.8e-5),
        (literature.optimistic, {"mu": 0.1, "eta": 0.25, "assume": MONOTONE}, 0.0478),
        (literature.vr_extragradient, {"mu": 0.1, "n": 100, "p": 0.02, "tau": 0.0707, "assume": MONOTONE}, 0.00591),
        long(literature.l_katyusha, KATYUSHA, 4.65e-5),
        (literature.triple_momentum, {"mu": 0.01, "eta": 1.9, "b": F(81, 110), "c": F(81, 209)}, 0.1899),
        (literature.sarah, {"mu": 0.01, "n": 1000, "eta": 0.04, "N": 400, "assume": "pl"}, 4e-4),
        (literature.saga_agda, {"mu": 0.1, "n": 100, "alpha": 4e-5, "beta": 4.6e-3}, 7.9e-6),
        ("gd", {"mu": 0.1, "eta": 1, "assume": "composite"}, 0.19 * 0.999),
        ("gd", {"mu": 0.1, "eta": 1.5, "assume": "composite"}, 0.2775 * 0.999),
        ("saga", {"mu": 0.1, "n": 10, "eta": F(1, 3), "assume": "composite"}, 1 / 40),
        ("l-svrg", {"mu": 0.1, "n": 10, "eta": F(1, 6), "p": 0.1, "assume": "composite"}, 1 / 60),
        ("extragradient", {"mu": 0.1, "eta": 0.5, "assume": "composite"}, 0.05),
        long(literature.past_extragradient, {"mu": 0.1, "eta": 0.25, "assume": f"{MONOTONE},composite"}, 0.048),
        ("svrg-averaged", {"mu": 0.01, "n": 1000, "eta": 0.1, "N": 5000}, 0.5),
    ],
)
def test_a_known_linear_rate_is_reached(update, options, gamma):
    assert certify(update, L=1, **options).guarantee["gamma"] >= gamma


@pytest.mark.parametrize(
    ("name", "options", "constant", "least"),
    [
        ("gd", {"eta": 1, "assume": "nonconvex"}, F(4, 3), F(4, 3)),
        ("gd", {"eta": 1, "assume": "convex"}, F(1, 2), F(1, 6)),
        ("page", {"eta": F(1, 11), "p": F(1, 101), "n": 100, "assume": "nonconvex"}, 22, 5),
        ("extragradient", {"eta": 0.5, "assume": "convex-concave"}, F(16, 3), F(13, 3)),
        ("svrg", {"eta": 0.1, "N": 3, "n": 9, "assume": "nonconvex"}, 11, 5),
    ],
)
def test_a_known_bound_with_no_mu_is_reached(name, options, constant, least):
    assert least <= verify(certify(name, L=1, **options)).guarantee["constant"] <= 1.001 * constant


def test_proximal_svrg_plus_halves_at_the_published_step():
    assert certify("svrg++", L=1, n=100, eta=F(1, 7), assume="composite").guarantee["factor"] == F(1, 2)


def test_two_ways_of_writing_one_method_get_one_rate():
    ways = literature.nesterov, literature.nesterov_with_a_velocity
    first, second = (certify(way, L=1, mu=0.01, eta=1, b=F(9, 11)).guarantee["gamma"] for way in ways)
    assert first == pytest.approx(second, rel=1e-4)
    assert first > 0.1


def test_a_margin_far_under_the_solver_s_tolerance_is_found():
    rho = 1 - F(1, 10**4)
    momentum = rho**2 / (2 - rho)
    steps = {"eta": 1 + rho, "b": momentum, "c": momentum / (1 + rho)}
    assert certify(literature.triple_momentum, L=1, mu=1e-8, **steps).guarantee["gamma"] > 0.999 * (1 - rho**2)


def test_terms_that_see_only_a_combination_of_the_state_still_leave_a_margin():
    def together(f, x, a, b):
        return (a - b) @ (a - b)

    potential = {"gap": lambda f, x: f.gap(x), "apart": together}

    @method(x=Point(), a=Point(), b=Point(), eta=Step(), potential=potential)
    def idle_pair(f, x, a, b, eta):
        return {"x": x - eta * f.grad(x), "a": (3 * a + b) / 4, "b": (a + 3 * b) / 4}

    assert certify(idle_pair, L=1, mu=0.1, eta=1).guarantee["gamma"] > 0.1899


def test_an_infeasible_program_comes_with_the_dual_s_evidence_and_the_next_moves():
    with pytest.raises(
        Infeasible, match=r"dual is a case that obeys all \d+ facts.*margin of -.*potential=.*--claim 1"
    ):
        certify("heavy-ball", L=25, mu=1, eta=F(1, 9), momentum=F(4, 9))


def test_a_failed_svrg_points_to_the_averaged_snapshot():
    with pytest.raises(Infeasible, match="svrg-averaged"):
        certify("svrg", L=1, mu=0.01, n=1000, eta=0.1, N=5000)


@pytest.mark.parametrize(
    "options", [{"assume": "pl", "mu": 0.1, "quantity": "distance"}, {"assume": "nonconvex", "quantity": "gap"}]
)
def test_a_quantity_that_no_fact_bounds_is_not_searched(options):
    with pytest.raises(NotSearched, match="--quantity"):
        certify("gd", L=1, eta=1, **options)


@pytest.mark.parametrize(
    ("name", "options", "terms"),
    [("gd", {"eta": 1}, 1), ("l-svrg", {"n": 100, "eta": F(1, 6), "p": 0.01}, 3), long("heavy-ball", {}, 6)],
)
def test_a_short_proof_gives_up_little_for_few_terms_and_small_numbers(name, options, terms):
    best, short = (certify(name, L=1, mu=0.1, short=flag, **options) for flag in (False, True))
    assert math.isclose(short.guarantee["cost"], best.guarantee["cost"], rel_tol=0.05)
    document = short.to_json()
    (knot,) = document["potential"]
    multipliers = [number for facts in document["multipliers"].values() for number in facts.values()]
    assert len(knot["weights"]) <= terms
    assert len(multipliers) <= 2 * terms + 2
    assert max(map(len, [*knot["weights"].values(), *multipliers, document["guarantee"]["gamma"]])) <= 7
