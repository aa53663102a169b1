"""The component gradients of whole epochs."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice

from ..guarantees.claim import Claim
from ..language.errors import InputError
from ..language.numbers import Exact
from ..proofs.ranged.cost import snapshot_gradients, step_gradients

MAX_GROWING_EPOCHS = 4096


def epoch_gradients(claim: Claim, steps: Exact) -> Fraction:
    return snapshot_gradients(claim) + steps * step_gradients(claim)


def first_epoch(L: Exact | float, distance: Exact | float, gap: Exact | float) -> int:
    """m_0 = ⌈LΘ/Δ_0⌉. From a shorter first epoch, the potential would fall through its denominators alone."""
    return max(1, math.ceil(L * distance / gap)) if gap > 0 else 1


def growing_lengths(first: int, growth: Exact) -> Iterator[int]:
    """The steps in each of as many growing epochs as are ever planned."""
    for _ in range(MAX_GROWING_EPOCHS):
        yield first
        first = math.ceil(growth * first)


def growing_gradients(claim: Claim, first: int, epochs: int) -> Fraction:
    """The number in that many growing epochs, of which the first has `first` steps."""
    if epochs > MAX_GROWING_EPOCHS:
        raise InputError(f"reaching --eps takes more than {MAX_GROWING_EPOCHS} epochs; use a larger --growth")
    steps = sum(islice(growing_lengths(first, claim.parameters["growth"]), epochs))
    return epochs * snapshot_gradients(claim) + steps * step_gradients(claim)
