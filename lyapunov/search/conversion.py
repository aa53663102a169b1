"""Gradients to shrink the gap itself, so that methods with different potentials can be compared."""

import math
from dataclasses import dataclass
from fractions import Fraction

from ..certificates.accounts import account_of
from ..certificates.work import growing_gradients
from ..guarantees.averaging import Averaged, Growing
from ..guarantees.claim import Claim
from ..guarantees.obligations import BOUND, Obligations, weighted
from ..kernel.terms import quantity
from ..language.errors import Rejected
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
    if isinstance(claim.guarantee, Averaged):
        periods = account_of(claim).periods(eps)
        return Journey(Fraction(1), periods, math.ceil(account_of(claim).gradients(periods)))
    account, upper = account_of(claim), _multiple_of_gap(claim, -1)
    if isinstance(claim.guarantee, Growing):
        first = max(1, math.ceil(upper / claim.bounds["theta"]))  # so that V starts at no more than twice the gap
        epochs = account.periods(eps / 2)
        return Journey(Fraction(2), epochs, math.ceil(growing_gradients(claim, first, epochs)), first)
    if "noise" in claim.bounds:
        assert start_gap is not None and claim.guarantee.variant == "diminishing"
        upper = max(upper, 2 * claim.bounds["noise"] / (claim.bounds["gamma"] * start_gap))
    conversion = upper / (claim.lower if claim.quantity == "gap" else _multiple_of_gap(claim, 1))
    periods = account.periods(eps / conversion)
    return Journey(conversion, periods, math.ceil(account.gradients(periods)))


def _multiple_of_gap(claim: Claim, sign: int) -> Fraction:
    """The largest multiple of the gap that is always under the potential (1), or the least over it at a start (−1)."""
    trace, ledger = claim.trace, claim.ledger
    gap = quantity(claim.method, "gap")(trace.f, trace.state)
    terms = ledger.start if sign < 0 else ledger.reset if trace.method.snapshots else ledger.now

    def build(multiple: Fraction) -> Obligations:
        return {BOUND: [*weighted(claim.weights(), terms, sign), (-sign * multiple, gap)]}

    guess = float(claim.lower if sign < 0 else claim.lower / claim.known["L_g" if claim.method.minimax else "L"])
    proved = Goal(claim, build, sign).prove(guess, 3)
    if proved is None:
        raise Rejected("its potential could not be compared with the gap")
    return proved.number
