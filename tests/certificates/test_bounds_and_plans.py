"""What a certificate says of the quantity itself: its bound, its floor and its plan."""

from fractions import Fraction as F

import numpy as np
import pytest
from literature import buffered_gda
from samples import own, saved, saved_path

from lyapunov import InputError, Point, Rejected, Step, certify, method, verify


def heavy_ball_gaps(certificate, steps):
    """The largest gap after that many steps, as a share of the first, over scalar quadratics of the class."""
    eta, momentum = (float(certificate.parameters.get(name, 0)) for name in ("eta", "momentum"))
    curvature = np.linspace(float(certificate.constants["mu"]), 1, 400)
    x = before = np.ones(400)
    for _ in range(steps):
        x, before = x - eta * curvature * x + momentum * (x - before), x
    return (x**2).max()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        pytest.param("heavy-ball", {"mu": 0.1}, marks=pytest.mark.slow),
        ("heavy-ball", {"mu": 0.1, "eta": "1.6", "momentum": "0.35"}),
        ("heavy-ball", {"mu": 0.02, "eta": 1, "momentum": "0.5"}),
        ("gd", {"mu": 0.1, "eta": 1}),
    ],
)
def test_a_plan_brings_the_quantity_down_to_eps(name, options):
    certificate = certify(name, L=1, eps="1e-3", **options)
    steps = certificate.plan["steps"]
    assert heavy_ball_gaps(certificate, steps) <= certificate.bound(steps) <= 1e-3 < certificate.bound(steps - 1)
    assert all(heavy_ball_gaps(certificate, k) <= certificate.bound(k) for k in range(steps))
    document = certificate.to_json()
    assert verify(document).plan == certificate.plan
    document["guarantee"]["upper"] = str(F(document["guarantee"]["upper"]) * F(9, 10))
    del document["plan"]
    with pytest.raises(Rejected, match="start"):
        verify(document)


def test_a_plan_needs_its_bound_on_the_first_potential():
    document = certify("gd", L=1, mu=0.1, eta=1, eps="1e-3").to_json()
    del document["guarantee"]["upper"]
    document["multipliers"].pop("start", None)
    with pytest.raises(Rejected, match="not been compared"):
        verify(document)


@pytest.mark.parametrize("name", ["heavy-ball", "saga", "vr-agda-recursion", "svrg++-sdp"])
def test_a_stored_certificate_has_a_bound(name):
    certificate = verify(saved_path(name))
    assert certificate.bound(0) >= 1
    assert certificate.bound(7) == pytest.approx(certificate.bound(0) * certificate.guarantee["factor"] ** 7)
    assert certificate.bound(7, start=3) == pytest.approx(3 * certificate.bound(7))
    assert 0 < certificate.bound(10**30) < 1e-300


def test_a_mean_is_bounded_from_the_first_step():
    certificate = certify("gd", L=1, eta=1, assume="nonconvex")
    assert certificate.bound(10) == pytest.approx(4 / 30, rel=1e-3)
    for k in (0, -1, 1.5):
        with pytest.raises(InputError, match="whole number, 1 or more"):
            certificate.bound(k)


NOISY = {"L": 1, "mu": 0.1, "eta": "1/10", "sigma2": 1}


@pytest.mark.parametrize("quantity", ["gap", "distance"])
def test_a_floor_is_on_the_quantity(quantity):
    certificate = certify(own("sgd"), quantity=quantity, **NOISY)
    distance = 0.1**2 / (1 - (1 - 0.1 * 0.1) ** 2)  # where the noise settles on f = μx²/2
    fields = certificate.guarantee
    assert fields["floor"] == pytest.approx(fields["noise"] / (fields["gamma"] * fields["lower"]))
    assert fields["floor"] >= {"gap": 0.1 * distance / 2, "distance": distance}[quantity]
    assert certificate.bound(10**6) == pytest.approx(fields["floor"])


def test_a_plan_from_a_given_start_counts_the_noise():
    for options in ({"eps": 50, "delta0": 1000}, {"eps": "0.01", "delta0": 2, "variant": "diminishing"}):
        certificate = certify(own("sgd"), **NOISY, **options)
        steps, start = certificate.plan["steps"], options["delta0"]
        assert certificate.bound(steps, start) <= F(options["eps"]) < certificate.bound(steps - 1, start)
    with pytest.raises(Rejected, match="floor of"):
        certify(own("sgd"), eps="1e-6", delta0=1, **NOISY)
    with pytest.raises(InputError, match="--delta0"):
        certify(own("sgd"), eps="0.01", variant="diminishing", **NOISY)


def test_a_game_whose_potential_holds_gradients_has_a_plan():
    certificate = certify(buffered_gda, L=1, mu=0.5, alpha="0.01", beta="0.2", eps="1e-3")
    assert certificate.bound(certificate.plan["steps"]) <= 1e-3
    assert verify(certificate.to_json(), buffered_gda).plan == certificate.plan


def test_a_plan_of_an_earlier_format_keeps_its_meaning_and_says_so():
    certificate = verify(saved_path("stochastic-agda-diminishing"))
    assert certificate.to_json()["plan"] == saved("stochastic-agda-diminishing")["plan"]
    assert "shrinks the bound on V" in certificate.statement
    assert verify(certificate.to_json()).to_json() == certificate.to_json()


def test_a_floor_of_an_earlier_format_is_converted_to_the_quantity():
    document = saved("stochastic-agda-constant")
    fields = verify(document).guarantee
    assert fields["floor"] == pytest.approx(document["guarantee"]["floor"] / fields["lower"])
    with pytest.raises(Rejected, match="floor is stated"):
        verify(document | {"format": 3})


def test_a_bound_too_large_for_a_float_is_infinite():
    document = certify("gd", L=1, mu="0.1", eta=1, eps="0.1").to_json()
    del document["plan"]
    document["guarantee"] |= {"upper": "1e300", "lower": "1e-300"}
    assert verify(document).bound(1) == np.inf > verify(document).bound(5000)


@pytest.mark.parametrize("marks", [{}, {"format": 3, "plan_of_potential": True}])
def test_a_plan_on_the_potential_takes_no_start(marks):
    document = saved("stochastic-agda-diminishing") | marks
    with pytest.raises(InputError, match="takes --eps, and no more"):
        verify(document | {"plan": {"eps": "1e-6", "delta0": "2e-6"}})


def test_a_floor_above_the_target_is_named_as_the_cause():
    with pytest.raises(Rejected, match="Searched proof: at these steps the bound that was proved has a floor"):
        certify("svrg", L=1, mu=0.1, n=10, sigma2=1, eta=0.1, N=3, eps=3, delta0=100)


def test_a_parameter_may_have_the_name_of_a_field():
    named = method(x=Point(), upper=Step())(lambda f, x, upper: {"x": x - upper * f.grad(x)})
    usual = certify("gd", L=1, mu=0.1, eta=0.5, eps=1e-3)
    assert certify(named, L=1, mu=0.1, upper=0.5).guarantee["gamma"] == usual.guarantee["gamma"]
    assert certify(named, L=1, mu=0.1, upper=0.5, eps=1e-3).plan == usual.plan
