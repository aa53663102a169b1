"""The unit in which each vector and value is measured, so that no program depends on the scale of the problem."""

from fractions import Fraction
from math import prod
from typing import Any

from ...guarantees.claim import Claim
from ...kernel.algebra import ONE, Atom, Key
from ..classes import advice_for
from ..classes.visits import items_of


def usual_curvature(claim: Claim) -> float:
    """That of the class or, if it has no constants, one over a step."""
    steps = [float(abs(call.step)) for call in claim.step.paths[0].operations if isinstance(call.step, Fraction)]
    return advice_for(claim.setting).scales().curvature["x"] if claim.setting.constants or not steps else 1 / max(steps)


def unit_of(claim: Claim, curvature: Any, key: Key | Atom) -> Any:
    """Points have the size 1, and gradients and values that of the curvature."""
    points = {*claim.trace.space.optimum["x"].terms, ONE}
    return prod(
        1 if item in points or (isinstance(item, Atom) and item.name in claim.method.state) else curvature
        for item in items_of(key)
    )
