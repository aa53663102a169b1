"""The one number of a guarantee that a search makes best, and the cost by which claims are tuned and ranked."""

import math
from dataclasses import replace
from fractions import Fraction

from ..certificates.accounts import Account
from ..guarantees.claim import Claim
from ..guarantees.guarantee import Chaining, Guarantee
from ..language.errors import Rejected


def sign_of(guarantee: Guarantee) -> int:
    """1 if the number is a rate, which should be large, and −1 if it should be small."""
    return 1 if guarantee.rate == "gamma" else -1


def number_of(claim: Claim) -> float:
    return float(claim.bounds[claim.guarantee.rate])


def with_number(claim: Claim, number: float | Fraction | None) -> Claim:
    """With that number, or else its own, and with the best length of a restart unless that is pinned."""
    guarantee, parameters = claim.guarantee, dict(claim.parameters)
    bounds = claim.bounds if number is None else {**claim.bounds, guarantee.rate: Fraction(number)}
    if guarantee.has_restarts and "T" not in parameters:
        gain = parameters["N"] * bounds["gamma"]
        T = math.ceil(Fraction(math.e) / gain)  # the cost of a restart is least at NTγ = e
        rounds_down = guarantee.period == "restart" and 1 < T < 1000 and (T - 1) * gain > 1
        parameters["T"] = min(T - 1, T, key=lambda t: t / math.log(t * gain)) if rounds_down else T
    return replace(claim, parameters=parameters, bounds=bounds)


def with_factor(claim: Claim, number: Fraction | None = None) -> Claim:
    """With all the fields that follow from the number."""
    claim = with_number(claim, number)
    factor = Account(claim).factor()
    if factor and factor >= 1 and claim.guarantee.has_restarts:
        least = math.floor(claim.parameters["T"] * factor) + 1
        raise Rejected(f"the condition NTγ > 1 fails: NTγ = {float(1 / factor):.4g}; it needs T ≥ {least}.")
    return claim if factor is None else replace(claim, bounds={**claim.bounds, "factor": factor})


def log_cost(claim: Claim, number: float | Fraction | None = None) -> float:
    """ln of the cost of each factor e or, for a mean, in units of start/eps. For growing epochs it is ln θ."""
    claim = with_number(claim, number)
    if claim.guarantee.grows:
        return math.log(number_of(claim))
    account = Account(claim)
    work = math.log(max(float(account.period_cost), 1e-9))
    if claim.guarantee.chaining is Chaining.TELESCOPE:
        # Not `claim.length`, which is whole: the tuner finds the slope of the cost by moving N a little.
        return work + math.log(number_of(claim)) - math.log(claim.guarantee.span(claim.parameters) or 1)
    rate = account.log_rate()
    # While a period gains nothing the cost is large, and falls as it gains, which leads the tuner back.
    return work - math.log(rate) if rate > 0 else 1000 - rate


def rank(claim: Claim) -> tuple[float, ...]:
    """The least is the best. Growing epochs have no cost, so they want the least factor and then the largest steps."""
    if not claim.guarantee.grows:
        return (log_cost(claim),)
    factor, _ = claim.guarantee.shrinkage(claim.fields)
    return float(factor), -sum(float(claim.parameters[name]) for name in claim.method.steps), number_of(claim)
