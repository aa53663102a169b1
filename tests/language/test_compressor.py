"""An unbiased compressor, which one declaration gives to every command that needs no arrays."""

from fractions import Fraction as F
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest

import lyapunov
from lyapunov import Direction, InputError, Point, Ratio, Rejected, Step, certify, derive, method, verify
from lyapunov.classes.minimisation_rules import compression

pytestmark = pytest.mark.searches

TENTH = {"L": 1, "mu": F(1, 10)}


@method(x=Point(), eta=Step())
def compressed(f, x, eta):
    return {"x": x - eta * f.compress(f.grad(x))}


def worst_quadratic(eta, omega):
    """The factor on a·x²/2 of a compressor that keeps a vector with the chance 1/(1 + ω), at a = μ or L."""
    return max((1 - eta * a) ** 2 + omega * (eta * a) ** 2 for a in (F(1, 10), 1))


@pytest.mark.parametrize(("omega", "eta"), [(0, F(1)), (3, F(1, 4)), (99, F(1, 100))])
def test_compressed_gradient_descent_has_the_rate_of_its_worst_quadratic(omega, eta):
    certificate = certify(compressed, omega=omega, eta=eta, **TENTH)
    assert 1 - certificate.guarantee["factor"] == pytest.approx(1 - worst_quadratic(eta, omega), rel=2e-3)
    assert certificate.guarantee["factor"] >= worst_quadratic(eta, omega)
    assert "compression" in certificate.assumptions
    document = certificate.to_json()
    assert verify(document, compressed).to_json() == document
    document["constants"]["omega"] = 2 * omega + 1
    with pytest.raises(Rejected, match="step"):
        verify(document, compressed)


def test_its_step_is_tuned_and_derived():
    certificate = certify(compressed, omega=3, **TENTH)
    assert worst_quadratic(certificate.parameters["eta"], 3) <= certificate.guarantee["factor"] < 0.92
    text = derive(certificate).markdown()
    assert r"\Vert C_{i}(x') - x' \Vert^{2} \le \omega \Vert x' \Vert^{2}" in text and "component" not in text


def test_a_shift_makes_it_converge_with_an_h():
    @method(x=Point(), h=Direction(), eta=Step(), a=Ratio())
    def shifted(f, x, h, eta, a):
        m = f.compress(f.grad(x) - h)
        return {"x": f.prox(x - eta * (h + m), eta), "h": h + a * m}

    assert certify(shifted, omega=3, eta="1/10", a="1/4", assume="composite", **TENTH).guarantee["gamma"] > 0.01


def test_each_call_is_a_draw_of_its_own():
    twice = method(x=Point(), eta=Step())(
        lambda f, x, eta: {"x": x - eta * (f.compress(f.grad(x)) + f.compress(f.grad(x))) / 2}
    )
    factor = certify(twice, omega=4, eta=F(1, 2), **TENTH).guarantee["factor"]
    assert worst_quadratic(F(1, 2), 2) <= factor < worst_quadratic(F(1, 2), 2) + F(1, 1000)


def test_its_variance_must_be_stated():
    with pytest.raises(InputError, match="--omega"):
        certify(compressed, **TENTH)
    document = certify(compressed, omega=0, eta=1, **TENTH).to_json()
    del document["constants"]["omega"]
    document["assumptions"] = [entry for entry in document["assumptions"] if entry["name"] != "compression"]
    with pytest.raises(InputError, match="assumptions say nothing"):
        verify(document, compressed)


def test_a_parameter_may_still_be_called_omega():
    relaxed = method(x=Point(), omega=Step())(lambda f, x, omega: {"x": x - omega * f.grad(x)})
    assert certify(relaxed, omega=1, **TENTH).parameters == {"omega": 1}


def test_what_has_no_compressor_says_so(tmp_path):
    certificate = certify(compressed, omega=3, eta="1/4", **TENTH)
    for command in (lambda: derive(certificate, out=tmp_path / "proof.v"), lambda: lyapunov.falsify(certificate)):
        with pytest.raises(InputError):
            command()


@pytest.mark.parametrize(("size", "kept"), [(3, 1), (5, 2), (4, 4)])
def test_the_rule_is_tight_for_a_random_choice_of_coordinates(size, kept):
    v = np.array([F(k * k - 3, 2) for k in range(size)])
    masks = [
        np.array([F(size, kept) * (i in chosen) for i in range(size)]) for chosen in combinations(range(size), kept)
    ]
    k = SimpleNamespace(omega=F(size, kept) - 1)
    sides = [compression.sides(None, k, SimpleNamespace(apply=lambda *_, m=mask: m * v), v) for mask in masks]
    assert sum(smaller for smaller, _ in sides) == sum(larger for _, larger in sides)


@pytest.mark.parametrize("omega", [1, 3])
def test_omega_is_given_beside_the_constants_of_data(omega):
    data = np.random.default_rng(0).normal(size=(12, 2)), np.arange(12.0) ** 0.5
    assert certify(compressed, data, eta="0.1", omega=omega).constants["omega"] == omega
    with pytest.raises(InputError, match="--L is measured"):
        certify(compressed, data, eta="0.1", omega=omega, L=1)
