"""Gradients to shrink one quantity itself, so that methods with different potentials can be compared."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

from ..certificates.accounts import account_of
from ..certificates.work import growing_gradients
from ..guarantees.averaging import Averaged, Growing
from ..guarantees.claim import Claim
from ..guarantees.epochs import PerEpoch, PerRestart, Restartable
from ..guarantees.guarantee import Guarantee
from ..guarantees.means import MeanOverEpochs, MeanOverSteps
from ..guarantees.obligations import START, Obligations, weighted
from ..guarantees.steps import ConstantNoise, Diminishing, PerStep
from ..kernel.terms import quantity
from ..language.errors import InputError, Rejected
from ..language.numbers import Exact
from .failures import SolverFailed
from .sdp.goal import Goal
from .sdp.unknowns import Unknowns


@dataclass(frozen=True)
class Journey:
    """E Q ≤ conversion·(the shrinkage of the bound)·start. The kernel checked `conversion`."""

    conversion: Fraction
    periods: int
    gradients: int
    first_epoch: int | None = None


def start_bound(claim: Claim, quantity_name: str) -> tuple[Fraction, dict[str, Fraction]] | None:
    """The least multiple of a quantity that is over the potential as a run begins, and the multipliers that show it."""
    measured = quantity(claim.method, quantity_name)(claim.trace.f, claim.trace.state)
    potential = weighted({term: Fraction(w) for term, w in claim.weights().items()}, claim.ledger.start, -1)

    def build(multiple: Exact, _: Unknowns) -> Obligations:
        return {START: [*potential, (multiple, measured)]}

    # Weights of both signs can stall the solver near the least multiple, and a larger one costs only its logarithm.
    for slack in (0, 0.2, 2):
        with suppress(SolverFailed):
            proved = Goal(claim, build, -1).prove(float(claim.lower), 3, slack)
            return (proved.number, proved.multipliers.get(START.name, {})) if proved else None
    return None


def journey(claim: Claim, eps: Fraction, start: Fraction | None) -> Journey:
    """Until the claim's quantity is eps·start. `start` matters only with noise, which does not scale with it."""
    return JOURNEYS[type(claim.guarantee)](claim, eps, start)


def _upper(claim: Claim) -> Fraction:
    found = start_bound(claim, claim.quantity)
    if found is None:
        raise Rejected(f"its potential could not be compared with the {claim.quantity} at the start")
    return found[0]


def _shrinking(claim: Claim, eps: Fraction, conversion: Fraction) -> Journey:
    account = account_of(claim)
    periods = account.periods(eps / conversion)
    return Journey(conversion, periods, math.ceil(account.gradients(periods)))


def _linear(claim: Claim, eps: Fraction, start: Fraction | None) -> Journey:
    return _shrinking(claim, eps, _upper(claim) / claim.lower)


def _to_a_floor(claim: Claim, eps: Fraction, start: Fraction | None) -> Journey:
    raise InputError("at constant steps its noise leaves a floor, which no number of gradients gets under")


def _diminishing(claim: Claim, eps: Fraction, start: Fraction | None) -> Journey:
    assert start is not None
    from_noise = 2 * claim.bounds["noise"] / (claim.bounds["gamma"] * start)
    return _shrinking(claim, eps, max(_upper(claim), from_noise) / claim.lower)


def _averaged(claim: Claim, eps: Fraction, start: Fraction | None) -> Journey:
    return _shrinking(claim, eps, Fraction(1))


def _growing(claim: Claim, eps: Fraction, start: Fraction | None) -> Journey:
    if not claim.setting.linear:
        return _growing_from_a_distance(claim, eps)
    first = max(1, math.ceil(_upper(claim) / claim.bounds["theta"]))  # so that V starts at no more than twice the gap
    epochs = account_of(claim).periods(eps / 2)
    return Journey(Fraction(2), epochs, math.ceil(growing_gradients(claim, first, epochs)), first)


def _growing_from_a_distance(claim: Claim, eps: Fraction) -> Journey:
    """With no μ the start is the squared distance, and by smoothness the first gap is at most L/2 times that."""
    if claim.setting.composite:
        raise InputError("its bound needs the first gap, which with an h the distance does not bound")
    plan = account_of(
        replace(claim, target={"eps": eps, "delta0": claim.known["L_f"] * Fraction(1, 2), "Theta": 1})
    ).plan()
    return Journey(Fraction(1), plan["epochs"], plan["gradients"], plan["m0"])


def _mean(claim: Claim, eps: Fraction, start: Fraction | None) -> Journey:
    left = eps - claim.bounds["noise"] / start if start and "noise" in claim.bounds else eps
    if left <= 0:
        raise Rejected("the floor of its noise is above eps")
    return _shrinking(claim, left, Fraction(1))


JOURNEYS: dict[type[Guarantee], Callable[[Claim, Fraction, Fraction | None], Journey]] = {
    PerStep: _linear,
    ConstantNoise: _to_a_floor,
    Diminishing: _diminishing,
    PerEpoch: _linear,
    Restartable: _linear,
    PerRestart: _linear,
    Averaged: _averaged,
    Growing: _growing,
    MeanOverSteps: _mean,
    MeanOverEpochs: _mean,
}
