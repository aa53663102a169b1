"""What a certificate states, as bounds on runs. A proof's multipliers are never read."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import cast

from ..certificates.coverage import require_covered
from ..certificates.wording import quantity_name
from ..guarantees.claim import Claim
from ..guarantees.guarantee import Chaining
from ..kernel.terms import quantity
from ..language.errors import InputError
from ..proofs.recursion import Backward
from ..proofs.spectral.proof import Spectral
from .bounds import of_runs
from .bounds.bound import Bound
from .bounds.cycles import cycles_of
from .data_sets.bound import bounds_on_data
from .dynamics.moments import Value

LEAST_RATE = Fraction(1, 10**70)


def bounds_of_certificate(claim: Claim) -> list[Bound]:
    """A saved counterexample names one of these by its position, so any new one goes last."""
    require_covered(claim, "the falsifier")
    guarantee, bounds = claim.guarantee, claim.bounds
    if bounds[guarantee.rate] < LEAST_RATE:
        raise InputError(f"only a rate of {float(LEAST_RATE):g} or more can be tested")
    if isinstance(claim.proof, Spectral):  # Its class is one of data sets, and not of functions.
        return bounds_on_data(claim)
    match guarantee.chaining:
        case Chaining.CONTRACT:
            return _of_contraction(claim, _first_potential(claim))
        case Chaining.TELESCOPE:
            return [of_runs.mean_of_run(claim)]
        case Chaining.AVERAGE if guarantee.grows:
            factor = min(bounds["factor"], guarantee.shrinkage(claim.fields)[0])
            return [of_runs.growing_epoch(claim, _first_potential(claim), bounds["theta"], factor)]
        case Chaining.AVERAGE:
            return [_fall(claim, quantity(claim.method, claim.quantity), "epoch")]
    raise InputError("the falsifier does not know how the steps of this guarantee chain")


def _of_contraction(claim: Claim, value: Value) -> list[Bound]:
    guarantee = claim.guarantee
    period = "epoch" if guarantee.has_restarts else guarantee.period
    if guarantee.diminishing:
        bounds = [of_runs.diminishing_steps(claim, value)]
    else:
        bounds = [_fall(claim, value, period)] if claim.proof.bounds_last_iterate or period == guarantee.period else []
    if guarantee.has_restarts:
        bounds.append(replace(_fall(claim, value, "restart"), effort=0.25 if bounds else 1))
    measure, name = quantity(claim.method, claim.quantity), quantity_name(claim)

    def times(number: Fraction | int) -> Value:
        return lambda f, state: number * measure(f, state)

    beginning = of_runs.period_of(claim, period).beginning
    bounds.append(of_runs.ordered(claim, f"lower·({name}) ≤ V", beginning, times(claim.lower), value))
    if (upper := claim.bounds.get("upper")) is not None:
        bounds.append(
            of_runs.ordered(claim, f"V ≤ upper·({name}) as a run begins", of_runs.AFRESH, value, times(upper))
        )
    return bounds if guarantee.noisy else [*bounds, *cycles_of(claim, value, 1 - claim.bounds["gamma"], "(1 − γ)")]


def _fall(claim: Claim, value: Value, period: str) -> Bound:
    """By the factor that the file states for the period or the one that its rate implies, whichever is less."""
    factor, name = of_runs.implied_factor(claim, period)
    if period == claim.guarantee.factor_period and claim.bounds["factor"] < factor:
        factor, name = claim.bounds["factor"], "factor"
    return of_runs.contraction(claim, value, period, factor, name)


def _first_potential(claim: Claim) -> Value:
    """A hand proof's weights vary only on terms that vanish as an epoch begins, so its last ones will do."""
    try:
        weights = claim.weights(claim.length if isinstance(claim.proof, Backward) else 0)
    except (IndexError, ZeroDivisionError):
        raise InputError("the certificate defines no potential, so there is nothing to test") from None
    return of_runs.potential(claim, cast(Mapping[str, Fraction], weights))
