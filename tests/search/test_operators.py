"""The search handles an operator by its shape, with no word of it in the search."""

from fractions import Fraction as F

import node_methods
import pytest

from lyapunov import InputError, Point, Rejected, Step, certify, method, prove
from lyapunov.classes.minimisation import ASSUMPTIONS
from lyapunov.classes.rules import rule
from lyapunov.classes.setting import Assumption
from lyapunov.kernel.algebra import squared
from lyapunov.language.oracle import Operator

JITTER = Operator("J", drawn="jitter")


@method(x=Point(), eta=Step())
def jittery(f, x, eta):
    return {"x": x - eta * f.sample().apply(JITTER, "x", (f.grad(x),))}


@pytest.mark.parametrize(("variance", "L"), [(3, 1), (500, 10**6)])
def test_a_new_random_operator_gets_its_facts_and_is_tuned(variance, L, monkeypatch):
    @rule
    def jitter(f, k, fi, x):
        return squared(fi.apply(JITTER, "x", (x,)) - x), variance * squared(x)

    monkeypatch.setitem(ASSUMPTIONS, "jitter", Assumption("extra", "J is unbiased", (jitter,), operators=(JITTER,)))
    certificate = certify(jittery, L=L, mu=F(L, 10), assume="jitter")
    assert 3 < 10 * (1 + variance) * certificate.guarantee["gamma"] < 4
    assert certificate.parameters["eta"] < F(2, L * (1 + variance))


@method(x=Point(), eta=Step())
def compressed(f, x, eta):
    return {"x": x - eta * f.compress(f.grad(x))}


@method(x=Point(), eta=Step())
def overrelaxed(f, x, eta):
    return {"x": x + 5 * (f.resolvent(x, eta) - x)}


def test_a_theorem_that_would_need_another_constant_points_to_certify():
    with pytest.raises(InputError, match="cannot range over the constant mixing; use certify"):
        prove(node_methods.tracking, eta="1/(30*L)")


@pytest.mark.parametrize(("update", "constants"), [(compressed, {"omega": 1}), (overrelaxed, {})])
def test_the_falsifier_is_not_advised_for_a_method_that_it_cannot_run(update, constants):
    with pytest.raises(Rejected, match=r"with potential=\. "):
        certify(update, L=1, mu=0.1, eta=3, **constants)
