"""Gradients to shrink the gap itself, so that methods with different potentials can be compared."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

from ..certificates.claim import Claim
from ..certificates.guarantees import Growing, guarantee_of
from ..certificates.work import growing_gradients
from ..kernel.chains import Obligations, weighted
from ..kernel.errors import Rejected
from ..methods import potentials
from .edge import Goal


@dataclass(frozen=True)
class Journey:
    """E gap ≤ conversion·(the shrinkage of the potential)·(the gap at the start). The kernel checked `conversion`."""

    conversion: Fraction
    periods: int
    gradients: int
    first_epoch: int | None = None


def journey(claim: Claim, eps: Fraction, start_gap: Fraction | None) -> Journey:
    """`start_gap` is needed only where there is noise, which does not scale with the start."""
    guarantee, upper = guarantee_of(claim.method, claim.setting), _multiple_of_gap(claim, -1)
    if isinstance(guarantee, Growing):
        first = max(1, math.ceil(upper / claim.bounds["theta"]))  # so that V starts at no more than twice the gap
        epochs = guarantee.periods(claim, eps / 2)
        return Journey(Fraction(2), epochs, math.ceil(growing_gradients(claim, first, epochs)), first)
    if "noise" in claim.bounds:
        assert start_gap is not None and claim.variant == "diminishing"
        upper = max(upper, 2 * claim.bounds["noise"] / (claim.bounds["gamma"] * start_gap))
    conversion = upper / (claim.lower if claim.method.quantity == "gap" else _multiple_of_gap(claim, 1))
    periods = guarantee.periods(claim, eps / conversion)
    return Journey(conversion, periods, math.ceil(guarantee.gradients(claim, periods)))


def _multiple_of_gap(claim: Claim, sign: int) -> Fraction:
    """The largest multiple of the gap that is always under the potential (1), or the least over it at a start (−1)."""
    trace, ledger = claim.trace, claim.ledger
    gap = potentials.quantity(replace(claim.method, quantity="gap"))(trace.f, trace.state)
    terms = ledger.reset if sign > 0 else ledger.at(trace.start())

    def build(multiple: Fraction) -> Obligations:
        return {"bound": [*weighted(claim.weights(), terms, sign), (-sign * multiple, gap)]}

    guess = float(claim.lower if sign < 0 else claim.lower / claim.known["L_g" if claim.method.minimax else "L"])
    proved = Goal(claim, build, sign).prove(guess, 3)
    if proved is None:
        raise Rejected("its potential could not be compared with the gap")
    return proved.number
