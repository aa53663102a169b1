"""Component gradients, counted from the traced step. The gradient in one of two blocks counts a half."""

import math
from fractions import Fraction
from typing import Any

from ..kernel.algebra import Vector
from ..kernel.errors import InputError
from ..kernel.method import Table
from .claim import Claim

MAX_GROWING_EPOCHS = 2000


def step_gradients(claim: Claim) -> Fraction:
    """The expected number in a step. A full gradient is paid for only when it is asked for and its point has moved."""
    trace, n = claim.trace, claim.setting.constants.get("n", 1)
    sampled = sum(outcome.probability * outcome.sampled_calls for outcome in trace.outcomes) * trace.space.batch
    full = sum(min(called, _chance_of_moving(claim, at)) for at, called in _full_calls(claim))
    return (sampled + n * full) * Fraction(1, len(trace.space.blocks))


def snapshot_gradients(claim: Claim) -> Fraction:
    """The number paid once in each epoch, or once in a run by a method with no epochs."""
    trace, method = claim.trace, claim.method
    held = sum(_chance_of_moving(claim, at) < 1 for at, _ in _full_calls(claim))
    tables = sum(isinstance(kind, Table) for kind in method.state.values())
    return claim.setting.constants.get("n", 1) * (Fraction(held, len(trace.space.blocks)) + tables)


def epoch_gradients(claim: Claim, steps: int) -> Fraction:
    return snapshot_gradients(claim) + steps * step_gradients(claim)


def growing_gradients(claim: Claim, steps: int, epochs: int) -> Fraction:
    """The number in that many growing epochs, of which the first has `steps`."""
    if epochs > MAX_GROWING_EPOCHS:
        raise InputError(f"reaching --eps takes more than {MAX_GROWING_EPOCHS} epochs; use a larger --growth")
    total = 0
    for _ in range(epochs):
        total, steps = total + steps, math.ceil(claim.parameters["growth"] * steps)
    return epochs * snapshot_gradients(claim) + total * step_gradients(claim)


def _full_calls(claim: Claim) -> list[tuple[tuple[Vector, ...], Fraction]]:
    """The point of each distinct full gradient, and the chance that a step asks for it."""
    calls: dict[Any, tuple[tuple[Vector, ...], Fraction]] = {}
    for outcome in claim.trace.outcomes:
        for block, at in outcome.full_calls:
            key = (block, *(v.key for v in at))
            calls[key] = at, outcome.probability + (calls[key][1] if key in calls else 0)
    return list(calls.values())


def _chance_of_moving(claim: Claim, at: tuple[Vector, ...]) -> Fraction:
    trace = claim.trace
    names = [trace.label(v) for v in at]
    if any(name not in trace.state for name in names):
        return Fraction(1)
    moved = [o for o in trace.outcomes if any(o.state[name].key != trace.state[name].key for name in names)]
    return sum((o.probability for o in moved), Fraction(0))
