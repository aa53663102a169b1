"""Epochs with a floor of noise: one row of the catalogue, which every command then handles."""

import numpy as np
import pytest

from lyapunov import Rejected, certify, derive, verify

pytestmark = pytest.mark.searches

NUMBERS = {"L": 1, "mu": "1/2", "n": 10, "sigma2": 1, "eta": "1/4", "N": 3}


@pytest.fixture(scope="module")
def certificate():
    return certify("svrg", **NUMBERS)


def test_it_is_certified_verified_and_derived(certificate):
    fields = certificate.guarantee
    assert fields["variant"] == "constant" and fields["factor"] == pytest.approx((1 - fields["gamma"]) ** 3)
    assert verify(certificate.to_json()).guarantee == fields
    assert "(1 − γ)^(Nk)·V_0 + noise/γ after k epochs" in certificate.statement  # V is named only where one begins
    text = derive(certificate).markdown()
    assert "An epoch sets" in text and r"\frac{\mathrm{noise}}{\gamma \ell}" in text


def test_it_cannot_claim_less_noise(certificate):
    document = certificate.to_json()
    document["guarantee"] |= {"noise": "1e-9", "floor": None}
    with pytest.raises(Rejected, match="step"):
        verify(document)


def test_its_bound_holds_on_a_noisy_function(certificate):
    """The components 3x²/8 ± sin(x) have gradients whose variance is cos²(x)."""
    rng = np.random.default_rng(0)
    x = np.full(20_000, 4.0)
    for epoch in range(1, 9):
        snapshot = x
        for _ in range(3):
            x = x - (0.75 * x + rng.choice([-1, 1], len(x)) * (np.cos(x) - np.cos(snapshot))) / 4
        assert (3 * x**2 / 8).mean() <= certificate.bound(epoch, start=6)
