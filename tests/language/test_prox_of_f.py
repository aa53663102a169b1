"""The backward step on f, which one declaration gives to every command that needs no arrays."""

from fractions import Fraction as F

import numpy as np
import pytest

import lyapunov
from lyapunov import InputError, Point, Ratio, Rejected, Step, certify, derive, method, verify

pytestmark = pytest.mark.searches


@pytest.mark.parametrize(("mu", "eta"), [(F(1, 10), F(1)), (F(1, 100), F(30))])
@pytest.mark.parametrize("quantity", ["gap", "distance"])
def test_the_proximal_point_method_has_its_tight_rate(mu, eta, quantity):
    certificate = certify("proximal-point", L=1, mu=mu, eta=eta, quantity=quantity)
    tight = 1 / (1 + eta * mu) ** 2  # attained by f = μx²/2
    assert tight <= certificate.guarantee["factor"] <= tight + F(1, 10**4)
    document = certificate.to_json()
    assert verify(document).to_json() == document
    document["guarantee"] |= {"gamma": str(1 - tight + F(1, 10**6)), "cost": None}
    with pytest.raises(Rejected, match="step"):
        verify(document)


def test_its_derivation_defines_the_prox_and_says_what_it_costs():
    text = derive("proximal-point", L=1, mu="1/10", eta=1).markdown()
    assert r"x^{+} = \mathrm{prox}_{\eta f}" in text and r"minimises $\tau f(u')" in text
    assert "a backward step on f counts as one full gradient" in text


def test_a_users_method_may_take_it():
    @method(x=Point(), x_prev=Point(), eta=Step(), momentum=Ratio())
    def inertial(f, x, x_prev, eta, momentum):
        return {"x": f.resolvent(x + momentum * (x - x_prev), eta), "x_prev": x}

    factor = certify(inertial, L=1, mu="1/10", eta=1, momentum="1/10").guarantee["factor"]
    assert max(abs(np.roots([1.1, -1.1, 0.1]))) ** 2 <= factor < 100 / 121


def test_a_game_has_none():
    game = method(x=Point("x"), y=Point("y"), eta=Step())(lambda f, x, y, eta: {"x": f.resolvent(x, eta)})
    with pytest.raises(InputError, match="grad_x"):
        certify(game, L=1, mu="1/10", eta=1)


def test_what_cannot_take_the_step_says_so(tmp_path):
    options = {"L": 1, "mu": "1/10", "eta": 1}
    with pytest.raises(InputError, match="does not cover"):
        derive("proximal-point", out=tmp_path / "proof.v", **options)
    with pytest.raises(InputError, match="backward"):
        lyapunov.run("proximal-point", eta=1)
    ranked = lyapunov.compare(L=1, mu="1/10", methods=["proximal-point"], only=True)
    assert "no number of gradients" in ranked.left_out["proximal-point"]
