"""The component gradients of a claim at a point."""

from fractions import Fraction as F

import pytest
from traces import VALUES, P

from lyapunov import Point, method
from lyapunov.classes.catalogue import class_of
from lyapunov.classes.setting import Setting
from lyapunov.guarantees.catalogue import PER_STEP
from lyapunov.guarantees.claim import Claim
from lyapunov.methods.registry import built_in
from lyapunov.proofs.ranged.cost import snapshot_gradients, step_gradients
from lyapunov.proofs.searched import Searched


def claim_of(declared, batch=1, **counts):
    declared = built_in(declared) if isinstance(declared, str) else declared
    setting = Setting(class_of(declared), ("smooth",), {"L": F(1), **counts})
    parameters = {name: VALUES[name] for name in declared.parameters} | {"batch": batch}
    return Claim(declared, setting, parameters, PER_STEP, Searched())


@pytest.mark.parametrize(
    ("name", "in_a_step", "in_a_snapshot"),
    [
        ("gd", 13, 0),
        ("agda", 13, 0),
        ("svrg", 2 * 5, 13),
        ("vr-agda", 2 * 5, 13),
        ("l-svrg", 2 * 5 + 13 * P, 13),
        ("page", 2 * 5 * (1 - P) + 13 * P, 13),
    ],
)
def test_a_sample_costs_its_batch_and_a_full_gradient_n(name, in_a_step, in_a_snapshot):
    claim = claim_of(name, batch=5, n=13)
    assert (step_gradients(claim), snapshot_gradients(claim)) == (in_a_step, in_a_snapshot)


def test_with_no_n_a_full_gradient_counts_as_one():
    claim = claim_of(method(x=Point(), w=Point())(lambda f, x, w: {"x": x - f.grad(x) - f.grad(w)}))
    assert (step_gradients(claim), snapshot_gradients(claim)) == (1, 1)
