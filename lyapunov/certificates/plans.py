"""The work that brings the quantity down to eps times its start, or to eps itself where the start is given."""

import math
from collections.abc import Mapping
from fractions import Fraction

from ..guarantees.claim import Claim
from ..guarantees.guarantee import Chaining, Guarantee
from ..language.errors import InputError, Rejected, flag
from ..language.numbers import Exact
from .accounts import Account
from .work import first_epoch, growing_gradients

TARGET = ("eps", "delta0", "Theta")
UNITS = {"gradients": "gradients", "communication": "vectors", "prox": "proxes"}


class FloorTooHigh(Rejected):
    """The claim is proved, but no number of steps brings its bound down to eps."""


def start_option(start: str) -> str:
    """The option that gives the size of this quantity at x_0."""
    return "Theta" if start == "distance" else "delta0"


def check_target(guarantee: Guarantee, quantity: str, target: Mapping[str, Exact], *, relative: bool = False) -> None:
    """With `relative`, a contraction's eps is a share of the first potential, and it takes no start."""
    start = start_option(guarantee.start or quantity)
    if guarantee.chaining is Chaining.UNROLL:
        if not guarantee.noisy or target.keys() != {start} or target[start] <= 0:
            raise InputError(
                f"a horizon fixes the work, so it has no plan; with a Lipschitz function it takes {flag(start)}"
            )
        return
    relative = relative and guarantee.chaining is Chaining.CONTRACT
    allowed = TARGET if guarantee.grows else ("eps",) if relative else ("eps", start)
    if "eps" not in target or not target.keys() <= set(allowed) or (guarantee.grows and len(target) < len(allowed)):
        raise InputError(f"a plan for this guarantee takes {', '.join(map(flag, allowed))}, and no more")
    if guarantee.diminishing and start not in target and not relative:
        raise InputError(f"the noise does not scale with the start; give the {quantity} at the start as {flag(start)}")
    if min(target.values()) <= 0:
        raise InputError(f"{', '.join(target)} must be positive")
    if len(target) == 1 and target["eps"] >= 1 and not guarantee.from_a_start:
        raise InputError("eps must lie between 0 and 1")


def plan(claim: Claim) -> dict[str, int]:
    check_target(claim.guarantee, claim.quantity, claim.target, relative=claim.plans_potential)
    if claim.guarantee.chaining is Chaining.UNROLL:
        raise InputError("a horizon fixes the work, so it has no plan")
    if claim.guarantee.grows:
        return _growing_plan(claim)
    account = Account(claim)
    periods = account.periods(_share(account))
    work = {"gradients": account.gradients(periods), UNITS[claim.cost]: account.cost(periods)}
    return {claim.guarantee.period + "s": periods} | {unit: math.ceil(number) for unit, number in work.items()}


def _share(account: Account) -> Fraction:
    """By how much the bound must shrink. With no start given, a floor cannot be set against eps, and it remains."""
    claim = account.claim
    eps, start = Fraction(claim.target["eps"]), claim.target.get(start_option(claim.start))
    if claim.plans_potential:
        return eps / (start or 1)
    if start is None:
        return eps * account.lower / account.upper
    if account.floor >= eps:
        raise FloorTooHigh(
            f"at these steps the bound that was proved has a floor of {float(account.floor):.4g}, not under eps"
        )
    if claim.guarantee.diminishing:
        return eps / account.quantity_bound(start, 0)
    return (eps - account.floor) * account.lower / (account.upper * start)


def _growing_plan(claim: Claim) -> dict[str, int]:
    """The work to reach a gap of eps, from a gap of at most delta0 and a squared distance of at most Theta."""
    gap, distance, x = claim.target["delta0"], claim.target["Theta"], claim.method.iterates["x"]
    at_start = {f"{part}({x})": gap for part in ("gap", "smooth_gap", "penalty_gap")} | {f"|{x}-x*|^2": distance}
    weights = {term: Fraction(weight) for term, weight in claim.weights().items() if weight}
    if claim.method.potential is not None or not weights.keys() <= at_start.keys():
        raise InputError("--eps needs a potential made of the gap and the distance of the iterate alone")
    first = first_epoch(claim.known["L"], distance, gap)
    start = gap + sum(w * at_start[term] for term, w in weights.items() if w > 0) / (claim.bounds["theta"] * first)
    epochs = Account(claim).periods(claim.target["eps"] / start)
    return {"m0": first, "epochs": epochs, "gradients": math.ceil(growing_gradients(claim, first, epochs))}
