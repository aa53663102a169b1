"""Gradients to shrink one quantity itself, so that methods with different potentials can be compared."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

from ..certificates.accounts import Account
from ..certificates.plans import plan, start_option
from ..certificates.work import growing_gradients
from ..guarantees.claim import Claim
from ..language.errors import InputError, Rejected
from .start import least_multiple, planned


@dataclass(frozen=True)
class Journey:
    """E Q ≤ conversion·(the shrinkage of the bound)·start. The kernel checked `conversion`."""

    conversion: Fraction
    periods: int
    gradients: int
    first_epoch: int | None = None


def journey(claim: Claim, eps: Fraction, size: Fraction) -> Journey:
    """Until the claim's quantity is eps times a start of that size, which matters only with noise."""
    if claim.guarantee.grows:
        return _growing(claim, eps) if claim.setting.linear else _growing_from_a_distance(claim, eps)
    account = Account(planned(claim, {"eps": eps * size, start_option(claim.start): size}))
    diminishing = claim.guarantee.diminishing
    conversion = account.quantity_bound(size, 0) / size if diminishing else Fraction(account.upper) / account.lower
    periods, gradients = plan(account.claim).values()
    return Journey(conversion, periods, gradients)


def _growing(claim: Claim, eps: Fraction) -> Journey:
    if not (found := least_multiple(claim, [claim.quantity])):
        raise Rejected(f"its potential could not be compared with the {claim.quantity} at the start")
    first = max(1, math.ceil(found[0] / claim.bounds["theta"]))  # so that V starts at no more than twice the gap
    epochs = Account(claim).periods(eps / 2)
    return Journey(Fraction(2), epochs, math.ceil(growing_gradients(claim, first, epochs)), first)


def _growing_from_a_distance(claim: Claim, eps: Fraction) -> Journey:
    """With no μ the start is the squared distance, and by smoothness the first gap is at most L/2 times that."""
    if len(claim.trace.space.objective) > 1:
        raise InputError("its bound needs the first gap, which with an h the distance does not bound")
    work = plan(replace(claim, target={"eps": eps, "delta0": claim.known["L_f"] * Fraction(1, 2), "Theta": 1}))
    return Journey(Fraction(1), work["epochs"], work["gradients"], work["m0"])
