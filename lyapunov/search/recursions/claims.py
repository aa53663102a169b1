"""The best claim that a hand proof gives."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING, cast

from scipy.optimize import minimize_scalar

from ...certificates.numbers import shorten
from ...guarantees.claim import Claim
from ...guarantees.guarantee import Chaining
from ...hand_proofs.recursion import Recursion
from ...language.declarations import Given
from ...language.errors import Rejected
from ...language.numbers import Exact
from ...proofs.recursion import Backward
from ..aims import log_cost, with_factor
from ..question import Question
from ..start import bound_start, round_up
from .tuning import HandTrial, Tuning

if TYPE_CHECKING:
    from ..lemmas.attempt import Attempt


def hand_claims(question: Question, rival: float) -> Iterator[Claim]:
    if question.recursion:
        _proof(question.recursion, question.pins)  # a slip is the first thing to say
    pins = {"growth": Fraction(2), **question.pins} if question.guarantee.grows else question.pins
    period = question.free_period
    claim, rate, failure = _best_period(question, period) if period else Tuning(question, pins, {}).best()
    if failure:
        raise Rejected(failure)
    yield _completed(question.recursion, claim, rate) if question.recursion else with_factor(claim, rate)


def _proof(recursion: Recursion, numbers: Mapping[str, Exact]) -> "Attempt":
    from ..lemmas.attempt import proof_of

    return proof_of(
        recursion, tuple((name, numbers[name]) for name in recursion.defined.named(Given) if name in numbers)
    )


def _best_period(question: Question, name: str) -> HandTrial:
    """Over the length of an epoch, or the mean wait for a coin."""
    starts: dict[str, float] = {}

    @cache
    def trial(steps: int) -> HandTrial:
        return Tuning(question, question.pins | {name: steps if name == "N" else Fraction(1, steps)}, starts).best()

    def cost(steps: int) -> float:
        claim, rate, failure = trial(steps)
        return 1e6 if failure else log_cost(claim, 1 / rate if claim.guarantee.rate == "constant" else rate)

    def length(u: float) -> int:
        return max(1, round(shorten(math.exp(u), 3)))

    n = float(question.setting.constants.get("n", 1) / question.pins.get("batch", 1))
    grid = sorted({1, 3, *(length(math.log(n * share)) for share in (1 / 500, 1 / 30, 1 / 4, 2))})
    if (steps := min([length(math.log(n / 4)), *grid], key=cost)) > 1:
        longer = min((other for other in grid if other > steps), default=50 * steps)
        around = math.log(max(other for other in grid if other < steps)), math.log(longer)
        near = minimize_scalar(lambda u: cost(length(u)), bounds=around, options={"xatol": 0.1})
        steps = min(steps, length(near.x), key=cost)
    return trial(steps)


def _completed(recursion: Recursion, claim: Claim, rate: Fraction) -> Claim:
    """A user's proof, with the multipliers of its lines and the fields that its guarantee needs."""
    from ..lemmas.attempt import multipliers_of

    backward, chaining, bounds = cast(Backward, claim.proof), claim.guarantee.chaining, dict[str, Fraction]()
    # The weights that vary are of terms that vanish at the start, so those at the end of an epoch will do.
    last = backward.weights_at(claim, [0] * len(backward.varying))
    if chaining is Chaining.CONTRACT:
        bounds["lower"] = min(last[term] for term in recursion.terms_of(claim.quantity))
    multipliers = multipliers_of(_proof(recursion, claim.parameters), {"rate": rate, **bounds})
    if chaining is not Chaining.AVERAGE:
        steady = replace(backward, potential={term: str(weight) for term, weight in last.items()})
        first = bound_start(replace(claim, proof=steady), [claim.start])
        if first is None or claim.start not in first.weights:
            raise Rejected(f"its potential could not be compared with the {claim.start} at the start")
        multipliers["start"] = {str(fact): str(number) for fact, number in first.identity.multipliers.items()}
        if chaining is Chaining.TELESCOPE:
            backward, rate = replace(backward, scale=1 / rate), shorten(first.weights[claim.start] / rate, 6, 1)
        else:
            bounds["upper"] = round_up(first.weights[claim.start])
    proof = replace(backward, multipliers={kind: texts for kind, texts in multipliers.items() if texts})
    return with_factor(replace(claim, proof=proof, bounds=bounds), rate)
