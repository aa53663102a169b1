import math
from fractions import Fraction as F

import literature
import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from lyapunov import Epochs, Point, Rejected, Snapshot, Step, certify, method, sweep
from lyapunov.guarantees.guarantee import Chaining, Guarantee

# Each with its other parameters pinned, its assumptions, and a step in units of 1/L that is about the textbook's.
STEPPED = [
    ("gd", {}, 1),
    ("gd", {"assume": "pl"}, 1),
    ("gd", {"assume": "composite"}, 1),
    ("heavy-ball", {"momentum": F(1, 3)}, F(1, 2)),
    ("saga", {"n": 50}, F(1, 3)),
    ("l-svrg", {"n": 50, "p": F(1, 50)}, F(1, 6)),
    ("page", {"n": 50, "p": F(1, 20)}, F(1, 10)),
    ("extragradient", {}, F(1, 2)),
    (literature.nesterov, {"b": F(1, 2)}, 1),
]


@settings(max_examples=max(3, settings().max_examples // 8), phases=[Phase.explicit, Phase.generate])
@example(STEPPED[5], 6, -6, F(3, 2))
@given(st.sampled_from(STEPPED), st.integers(1, 6), st.integers(-6, 6), st.sampled_from([F(1, 2), 1, F(6, 5), F(3, 2)]))
def test_tuning_ignores_the_scale_of_L_and_never_loses_to_a_pinned_step(row, log_kappa, log_L, multiple):
    update, options, step = row

    def cost(L, **pins):
        return certify(update, L=L, mu=L / 10**log_kappa, **options, **pins).guarantee["cost"]

    L = F(10) ** log_L
    tuned = cost(L)
    assert tuned == pytest.approx(cost(F(3)), rel=0.012)
    try:
        assert tuned <= 1.02 * cost(L, eta=multiple * step / L)
    except Rejected:
        assert multiple > 1


def test_a_margin_of_one_part_in_kappa_does_not_stop_the_tuning():
    assert certify("gd", L=1, mu=1e-6, assume="pl").guarantee["cost"] <= 5.42e5


def test_no_value_is_tried_at_which_the_update_divides_by_zero():
    assert certify(literature.divides_by_a_ratio, L=1, mu=0.1).parameters["b"] > 0


def test_a_step_that_the_update_divides_by_L_is_tuned_at_any_scale():
    assert certify(literature.relative_step, L=10**9, mu=10**7).parameters["c"] == pytest.approx(200 / 101, rel=1e-3)


@pytest.mark.slow
def test_growing_epochs_are_tuned_alike_at_any_scale():
    small, unit = (certify("svrg++", L=L, mu=L, n=5).parameters["eta"] * L for L in (F(1, 1000), 1))
    assert small == pytest.approx(unit, rel=1e-3)


def test_with_a_target_the_steps_keep_the_floor_of_the_noise_under_it():
    guarantee = certify(literature.sgd, L=1, sigma2=1, assume="nonconvex", eps="0.01", delta0=1).guarantee
    assert guarantee["noise"] <= F(1, 200)
    assert guarantee["constant"] < 110


@pytest.mark.parametrize(
    ("update", "options"),
    [
        (literature.sgd, {"mu": 0.02, "sigma2": 0.01, "delta0": 5}),
        (literature.sgd, {"mu": 0.1, "sigma2": 100, "Theta": 5, "quantity": "distance"}),
        pytest.param(literature.sgd, {"mu": 0.02, "sigma2": 0.01, "delta0": 5, "short": True}, marks=pytest.mark.slow),
        pytest.param("stochastic-agda", {"mu": 0.5, "sigma2": 1, "delta0": 5}, marks=pytest.mark.slow),
    ],
)
def test_with_a_mu_the_steps_are_as_large_as_a_floor_under_the_target_allows(update, options):
    assert 0.006 < certify(update, L=1, eps="0.01", **options).guarantee["floor"] < 0.01


@pytest.mark.long
def test_three_parameters_are_tuned_to_the_triple_momentum_method():
    assert certify(literature.triple_momentum, L=1, mu=0.01).guarantee["cost"] <= 1.02 / -math.log(0.81)


@pytest.mark.parametrize(
    ("mu", "n", "cost"),
    [(0.1, 10**3, 1.053e5), (0.1, 10**6, 4.16e6), (1e-4, 10**8, 2.829e16)],
)
@pytest.mark.long
def test_page_gda_costs_the_root_of_n(mu, n, cost):
    assert certify("page-gda", L=1, mu=mu, n=n).guarantee["cost"] <= 1.02 * cost


@pytest.mark.long
@pytest.mark.parametrize(("name", "exponent"), [("svrg", 2 / 3), ("page", 1 / 2)])
def test_the_exponents_in_n_with_no_convexity(name, exponent):
    found = sweep(name, over="n", points=2, assume="nonconvex", workers=1)
    assert found.exponents["sdp"] == pytest.approx(exponent, abs=0.02)
    assert found.to_json()["status"] == "certified"


ROUGH_ROWS = {"L": "4.223", "L_f": "0.2791", "mu": "0.005", "n": 200}


@pytest.mark.slow
@pytest.mark.parametrize(("name", "constants", "pin"), [("svrg", {}, {"N": 1}), ("page", {"n": 20}, {"p": 1})])
def test_full_gradients_win_where_f_is_far_smoother_than_its_components(name, constants, pin):
    tuned, pinned = (certify(name, **ROUGH_ROWS | constants, **pins) for pins in ({}, pin))
    assert tuned.guarantee["cost"] <= 1.02 * pinned.guarantee["cost"]


@method(loop=Epochs(), x=Point(), anchor=Snapshot("x"), eta=Step())
def anchored_sgd(f, x, anchor, eta):
    return {"x": x - eta * f.sample().grad(x) + (anchor - x) / 10}


def test_a_guarantee_that_is_only_a_new_row_is_searched_and_tuned(monkeypatch):
    row = Guarantee("constant", Chaining.CONTRACT, "epoch", ("N",), noisy=True)
    for module in "api.question", "checker.check":
        monkeypatch.setattr(f"lyapunov.{module}.guarantees_of", lambda *_: (row,))
    options = {"L": 1, "mu": 0.1, "n": 10, "N": 3, "sigma2": 1}
    tuned, pinned = (certify(anchored_sgd, **options, **pins).guarantee for pins in ({}, {"eta": 0.5}))
    assert tuned["gamma"] > 1.5 * pinned["gamma"]
    assert tuned["floor"] > pinned["floor"] > 0


@pytest.mark.slow
def test_the_epoch_of_a_mean_is_tuned_down_from_its_first_guess():
    def gradients(**pins):
        certificate = certify("svrg", L=1, n=400, assume="nonconvex", **pins)
        return certificate.guarantee["constant"] * (2 + F(400, certificate.parameters["N"]))

    assert gradients() <= 1.01 * gradients(N=60, eta=0.06)


@pytest.mark.slow
def test_a_slow_loop_points_to_one_that_is_certified_as_much_faster():
    constants = {"L": 1, "mu": "1/10005", "n": 1000}
    (note,) = certify("svrg", **constants).notes
    assert "l-svrg" in note and "6.01e+04 gradients" in note
    assert certify("l-svrg", **constants).guarantee["cost"] <= 6e4
    assert not certify("svrg", **constants, eta="1/100", N=1000).notes
    assert not certify("svrg", L=1, mu="1/2", n=1000).notes


def test_a_loop_with_no_n_points_to_no_other():
    @method(loop=Epochs(), x=Point(), anchor=Snapshot("x"), eta=Step())
    def stale(f, x, anchor, eta):
        return {"x": x - eta * (f.grad(x) + f.grad(anchor)) / 2}

    assert certify(stale, L=1, mu="1/10", N=2, assume="strongly-convex-components").notes == ()
