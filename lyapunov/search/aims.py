"""For each guarantee: the one number that a search makes best, and the cost by which claims are tuned and ranked."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import ClassVar

from ..certificates.accounts import Account
from ..guarantees.catalogue import (
    AVERAGED,
    CONSTANT_NOISE,
    DIMINISHING,
    GROWING,
    MEAN_OVER_EPOCHS,
    MEAN_OVER_STEPS,
    PER_EPOCH,
    PER_RESTART,
    PER_STEP,
    RESTARTABLE,
    row_of,
)
from ..guarantees.claim import Claim
from ..guarantees.guarantee import Guarantee
from ..language.errors import Rejected
from ..language.numbers import Exact
from .classes import advice_for
from .guesses import refresh_rate, step_rate


class Aim:
    """That of a linear rate γ. The others override what differs."""

    wanted: ClassVar[str] = "γ > 0"
    below_one: ClassVar[bool] = True
    # What a sweep shows, where the work has such a measure.
    cost_meaning: ClassVar[str | None] = "certified gradients for each factor e"

    def __init__(self, claim: Claim) -> None:
        self.claim = claim

    @property
    def sign(self) -> int:
        return 1 if self.claim.guarantee.rate == "gamma" else -1

    @property
    def number(self) -> Fraction:
        return self.claim.bounds[self.claim.guarantee.rate]

    def guess(self) -> float:
        """Roughly the number that these parameters might give."""
        return min(step_rate(self.claim), refresh_rate(self.claim))

    def allows(self, term: str) -> bool:
        return True

    def required(self) -> Fraction | None:
        """Where there is no cost to make least, the steps are the largest that give this number."""
        return None

    def caps(self, target: Mapping[str, Exact]) -> dict[str, Fraction]:
        """Fields that tuned parameters must hold to these values, for the plan to reach its target."""
        return {}

    def at(self, number: float | Fraction) -> Aim:
        """That of the same claim with this number, and with the loop's parameters that follow from it."""
        bounds = {**self.claim.bounds, self.claim.guarantee.rate: Fraction(number)}
        return type(self)(self._completed(replace(self.claim, bounds=bounds)))

    def _completed(self, claim: Claim) -> Claim:
        return claim

    @property
    def _account(self) -> Account:
        return Account(self.claim)

    def log_cost(self) -> float:
        """ln of the gradients for each factor e. While a period gains nothing it is large, and falls as it gains."""
        account = self._account
        rate = account.log_rate()
        return 1000 - rate if rate <= 0 else math.log(max(float(account.period_gradients), 1e-9)) - math.log(rate)

    def rank(self) -> tuple[float, ...]:
        """The least is the best."""
        return (self.log_cost(),)

    def with_factor(self) -> Claim:
        """With all the fields that follow from the number."""
        claim = self.at(self.number).claim
        factor = Account(claim).factor()
        return claim if factor is None else replace(claim, bounds={**claim.bounds, "factor": factor})


class _Noisy(Aim):
    cost_meaning = None


class _Restartable(Aim):
    def _completed(self, claim: Claim) -> Claim:
        if "T" in claim.parameters:
            return claim
        T = self._epochs(claim.parameters["N"] * claim.bounds["gamma"])
        return replace(claim, parameters={**claim.parameters, "T": T})

    def _epochs(self, gain: Fraction) -> int:
        """The cost of a restart is least at NTγ = e."""
        return math.ceil(Fraction(math.e) / gain)

    def with_factor(self) -> Claim:
        claim = super().with_factor()
        if (factor := claim.bounds["factor"]) >= 1:
            least = math.floor(claim.parameters["T"] * factor) + 1
            raise Rejected(f"the condition NTγ > 1 fails: NTγ = {float(1 / factor):.4g}; it needs T ≥ {least}.")
        return claim


class _PerRestart(_Restartable):
    def _epochs(self, gain: Fraction) -> int:
        T = super()._epochs(gain)
        return min(T - 1, T, key=lambda t: t / math.log(t * gain)) if 1 < T < 1000 and (T - 1) * gain > 1 else T


class _Averaged(Aim):
    def guess(self) -> float:
        return 0.3


class _Growing(Aim):
    wanted = "θ < 1"
    cost_meaning = None

    def guess(self) -> float:
        return 0.5

    def allows(self, term: str) -> bool:
        """The potential is carried from one epoch into the next, so it cannot depend on the snapshot."""
        ledger = self.claim.ledger
        return not (ledger.now[term] - ledger.reset[term]).terms

    def required(self) -> Fraction:
        return Fraction(1) / self.claim.parameters["growth"]

    def log_cost(self) -> float:
        return math.log(self.number)

    def rank(self) -> tuple[float, ...]:
        steps = sum(float(self.claim.parameters[name]) for name in self.claim.method.steps)
        return float(max(self.number, self.required())), -steps, float(self.number)


class _Mean(Aim):
    wanted = "a bound constant·start/K"
    below_one = False
    cost_meaning = "certified gradients, in units of start/eps"
    _POWERS_OF_L: ClassVar[Mapping[str, int]] = {"distance": 0, "gap": 1, "gradient": 2}

    def guess(self) -> float:
        power = self._POWERS_OF_L[self.claim.quantity] - self._POWERS_OF_L[self.claim.guarantee.labels["start"]]
        L = advice_for(self.claim.setting).growth()["x"]
        return 2 * L**power / step_rate(self.claim) ** max(1, power)

    def caps(self, target: Mapping[str, Exact]) -> dict[str, Fraction]:
        """With the start given, eps is an absolute level, and half of it is left for the floor of the noise."""
        absolute = len(target) > 1 and "noise" in self.claim.guarantee.searched
        return {"noise": Fraction(target["eps"], 2)} if absolute else {}

    def log_cost(self) -> float:
        steps = self.claim.guarantee.span(self.claim.parameters) or 1
        return math.log(self.number) + math.log(max(float(self._account.period_gradients / steps), 1e-9))


AIMS: dict[Guarantee, type[Aim]] = {
    PER_STEP: Aim,
    CONSTANT_NOISE: _Noisy,
    DIMINISHING: _Noisy,
    PER_EPOCH: Aim,
    RESTARTABLE: _Restartable,
    PER_RESTART: _PerRestart,
    AVERAGED: _Averaged,
    GROWING: _Growing,
    MEAN_OVER_STEPS: _Mean,
    MEAN_OVER_EPOCHS: _Mean,
}


def aim_of(claim: Claim) -> Aim:
    return AIMS[row_of(claim.guarantee)](claim)
