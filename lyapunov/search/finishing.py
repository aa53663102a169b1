"""What both proofs share: the fields that follow from a rate, and the cost by which claims are compared."""

import math
from dataclasses import replace
from fractions import Fraction

from ..certificates.accounts import account_of
from ..guarantees.claim import Claim
from ..language.errors import Rejected

NOT_DIVERGENCE = "This does not mean that the method diverges."


def with_restarts(claim: Claim) -> Claim:
    """Choose T, where the loop has one and it is not pinned. The cost of a restart is least at NTγ = e."""
    if "T" in claim.parameters or "T" not in claim.guarantee.loop_parameters:
        return claim
    gain = claim.parameters["N"] * claim.bounds["gamma"]
    T = math.ceil(Fraction(math.e) / gain)
    if claim.guarantee.variant == "restart" and 1 < T < 1000 and (T - 1) * gain > 1:
        T = min(T - 1, T, key=lambda t: t / math.log(t * gain))
    return replace(claim, parameters={**claim.parameters, "T": T})


def with_rate(claim: Claim, gamma: float | Fraction) -> Claim:
    return with_restarts(replace(claim, bounds={"gamma": Fraction(gamma)}))


def log_cost(claim: Claim) -> float:
    """ln of the gradients for each factor e. While NTγ ≤ 1 it is large, and falls as NTγ grows."""
    account = account_of(claim)
    rate = account.log_rate()
    if rate <= 0:
        return 1000 - rate
    return math.log(account.period_gradients) - math.log(rate)


def finish(claim: Claim) -> Claim:
    """Add T and the factor to a claim whose rate is known."""
    claim = with_restarts(claim)
    factor = account_of(claim).factor()
    if factor is not None and factor >= 1 and "T" in claim.parameters:
        least = math.floor(claim.parameters["T"] * factor) + 1
        raise Rejected(f"the condition NTγ > 1 fails: NTγ = {float(1 / factor):.4g}; it needs T ≥ {least}.")
    return claim if factor is None else replace(claim, bounds={**claim.bounds, "factor": factor})
