"""For each guarantee: what a claim of it costs, how it is planned, and how it is put in words."""

from __future__ import annotations

import math
from collections.abc import Mapping
from decimal import Context, Decimal
from fractions import Fraction
from typing import ClassVar

from ..checker.reading import TARGET
from ..guarantees.averaging import Averaged, Growing
from ..guarantees.claim import Claim
from ..guarantees.epochs import PerEpoch, PerRestart, Restartable
from ..guarantees.guarantee import Guarantee
from ..guarantees.means import MeanOverEpochs, MeanOverSteps
from ..guarantees.steps import ConstantNoise, Diminishing, PerStep
from ..kernel.intervals import power_at_most
from ..language.errors import InputError, flag
from ..language.numbers import Exact
from .numbers import shorten
from .wording import potential_text, quantity_name, term_list
from .work import epoch_gradients, first_epoch, growing_gradients, snapshot_gradients, step_gradients


class Account:
    """That of a linear rate for each step. The others override what differs."""

    linear_in_work: ClassVar[bool] = True  # whether a factor e always costs the same

    def __init__(self, claim: Claim) -> None:
        self.claim = claim

    def factor(self) -> Fraction | None:
        """A short factor that follows from the rate."""
        return self.claim.guarantee.shrinkage(self.claim)[0]

    def gradients(self, periods: int) -> Fraction:
        return snapshot_gradients(self.claim) + periods * step_gradients(self.claim)

    @property
    def period_gradients(self) -> Fraction:
        return self.gradients(2) - self.gradients(1)

    def log_rate(self) -> float:
        """−ln of one period's factor."""
        base, exponent = self.claim.guarantee.shrinkage(self.claim)
        return -exponent * (math.log1p(float(base - 1)) if base > Fraction(1, 2) else math.log(base))

    def bound(self, start: float, periods: int) -> float:
        """The bound on E V after that many periods, from V = start."""
        return start * math.exp(-periods * self.log_rate())

    def readings(self) -> dict[str, float | None]:
        """The floats of the guarantee."""
        return {"cost": float(self.period_gradients) / self.log_rate() if self.linear_in_work else None}

    def periods(self, eps: Fraction) -> int:
        """The fewest that shrink the bound, apart from any noise floor, by the factor eps."""
        base, exponent = self.claim.guarantee.shrinkage(self.claim)
        context = Context(prec=700)
        logs = [context.divide(x.numerator, x.denominator).ln(context) for x in (eps, base)]
        periods = max(0, int(context.divide(logs[0], context.multiply(logs[1], Decimal(int(exponent))))))
        while not power_at_most(base, int(exponent) * periods, eps):
            periods += 1
        return periods

    @classmethod
    def check_target(cls, guarantee: Guarantee, target: Mapping[str, Exact]) -> None:
        _require(target, ("eps",))
        if target["eps"] >= 1:
            raise InputError("eps must lie between 0 and 1")

    def plan(self) -> dict[str, int]:
        return self._plan(Fraction(self.claim.target["eps"]))

    def _plan(self, eps: Fraction) -> dict[str, int]:
        periods = self.periods(eps)
        return {self.claim.guarantee.period + "s": periods, "gradients": math.ceil(self.gradients(periods))}

    def statement(self) -> str:
        return f"Each step gives E V⁺ ≤ (1 − γ)·V, where {potential_text(self.claim)}."


def _require(target: Mapping[str, Exact], needed: tuple[str, ...], optional: tuple[str, ...] = ()) -> None:
    if not set(needed) <= target.keys() <= {*needed, *optional}:
        raise InputError(f"a plan for this guarantee takes {', '.join(map(flag, needed + optional))}, and no more")
    if min(target.values()) <= 0:
        raise InputError(f"{', '.join(target)} must be positive")


class _ConstantNoise(Account):
    linear_in_work = False

    @property
    def _floor(self) -> float:
        return float(self.claim.bounds["noise"] / self.claim.bounds["gamma"])

    def bound(self, start: float, periods: int) -> float:
        return super().bound(start, periods) + self._floor

    def readings(self) -> dict[str, float | None]:
        return {"cost": None, "floor": self._floor}

    def statement(self) -> str:
        planned = " The plan shrinks the first term; the floor noise/γ remains." if self.claim.target else ""
        return f"E V_k ≤ (1 − γ)^k·V_0 + noise/γ after k steps, where {potential_text(self.claim)}.{planned}"


class _Diminishing(_ConstantNoise):
    def factor(self) -> None:
        return None

    def bound(self, start: float, periods: int) -> float:
        return 2 / (2 + float(self.claim.bounds["gamma"]) * periods) * max(start, 2 * self._floor)

    def readings(self) -> dict[str, float | None]:
        return {"cost": None}

    def periods(self, eps: Fraction) -> int:
        return max(0, math.ceil(2 * (1 / eps - 1) / self.claim.bounds["gamma"]))

    def statement(self) -> str:
        planned = " The plan shrinks max(V_0, 2·noise/γ), which may be far above V_0." if self.claim.target else ""
        return (
            "With the steps scaled by t_k = 2/(2 + γk) at step k, E V_k ≤ t_k·max(V_0, 2·noise/γ), "
            f"where {potential_text(self.claim)}.{planned}"
        )


class _InEpochs(Account):
    def gradients(self, periods: int) -> Fraction:
        return periods * epoch_gradients(self.claim, self.claim.parameters["N"])


class _PerEpoch(_InEpochs):
    def factor(self) -> Fraction:
        rate = self.log_rate() * (1 - 1e-12)
        return 1 - shorten(-math.expm1(-rate), 8, -1) if rate < 1 else shorten(math.exp(-min(rate, 200)), 8, 1)

    def statement(self) -> str:
        return f"Each epoch gives E V⁺ ≤ (1 − γ)^N·V for the last iterate, where {potential_text(self.claim)}."


class _Restartable(_InEpochs):
    def factor(self) -> Fraction:
        return PerRestart().factor(self.claim)

    def readings(self) -> dict[str, float | None]:
        return {"NTgamma": float(1 / self.factor())} | super().readings()

    def statement(self) -> str:
        also = ", and with no restarts each epoch gives E V⁺ ≤ (1 − γ)^N·V" * self.claim.proof.bounds_last_iterate
        return f"Each restart gives E V⁺ ≤ V/(NTγ){also}, where {potential_text(self.claim)}."


class _PerRestart(_Restartable):
    def gradients(self, periods: int) -> Fraction:
        return super().gradients(periods) * self.claim.parameters["T"]


class _Averaged(_InEpochs):
    def statement(self) -> str:
        gap = quantity_name(self.claim)
        return f"Each epoch gives E V⁺ ≤ (1 − γ)·V, where V is {gap} at the snapshot, the mean of the last N iterates."


class _Growing(Account):
    linear_in_work = False

    @classmethod
    def check_target(cls, guarantee: Guarantee, target: Mapping[str, Exact]) -> None:
        _require(target, TARGET)

    def plan(self) -> dict[str, int]:
        """The work to reach a gap of eps, from a gap of at most delta0 and a squared distance of at most Theta."""
        claim = self.claim
        gap, distance, x = claim.target["delta0"], claim.target["Theta"], claim.method.iterates["x"]
        at_start = {f"{part}({x})": gap for part in ("gap", "smooth_gap", "penalty_gap")} | {f"|{x}-x*|^2": distance}
        weights = {term: Fraction(weight) for term, weight in claim.weights().items() if weight}
        if claim.method.potential is not None or not weights.keys() <= at_start.keys():
            raise InputError("--eps needs a potential made of the gap and the distance of the iterate alone")
        first = first_epoch(claim.known["L"], distance, gap)
        start = gap + sum(w * at_start[term] for term, w in weights.items() if w > 0) / (claim.bounds["theta"] * first)
        epochs = self.periods(claim.target["eps"] / start)
        return {"m0": first, "epochs": epochs, "gradients": math.ceil(growing_gradients(claim, first, epochs))}

    def statement(self) -> str:
        gap = "(f + h)(x̃) − min (f + h)" if self.claim.setting.composite else "f(x̃) − min f"
        return (
            f"Each epoch gives E V⁺ ≤ max(θ, 1/growth)·V, where V = {gap} + P/(θm) for an epoch of m steps, "
            f"and P ≥ 0 weighs {term_list(self.claim)}."
        )


class _MeanOverSteps(Account):
    """Here `start` is the first gap or squared distance, and what is bounded is the mean of the quantity so far."""

    linear_in_work = False
    _START_OPTIONS: ClassVar[Mapping[str, str]] = {"gap": "delta0", "distance": "Theta"}

    @property
    def _steps(self) -> Exact:
        """The number in a period."""
        return self.claim.guarantee.span(self.claim.parameters) or 1

    def factor(self) -> None:
        return None

    def bound(self, start: float, periods: int) -> float:
        falling = float(self.claim.bounds["constant"]) * start / (periods * self._steps) if periods else math.inf
        return falling + float(self.claim.bounds.get("noise", 0))

    def readings(self) -> dict[str, float | None]:
        return {"cost": None} | ({"floor": float(self.claim.bounds["noise"])} if "noise" in self.claim.bounds else {})

    def periods(self, eps: Fraction) -> int:
        """The fewest that bring the bound, apart from any noise, down to eps·start."""
        return math.ceil(self.claim.bounds["constant"] / (eps * self._steps))

    @classmethod
    def check_target(cls, guarantee: Guarantee, target: Mapping[str, Exact]) -> None:
        _require(target, ("eps",), (cls._START_OPTIONS[guarantee.labels["start"]],))

    def plan(self) -> dict[str, int]:
        start = self.claim.target.get(self._START_OPTIONS[self.claim.guarantee.labels["start"]], 1)
        return self._plan(Fraction(self.claim.target["eps"]) / start)

    def statement(self) -> str:
        claim, labels = self.claim, self.claim.guarantee.labels
        iterates = {"new": "x_1, …, x_K", "old": "x_0, …, x_(K−1)"}[labels["iterates"]]
        noise = " + noise" * ("noise" in claim.bounds)
        goal = "eps" if len(claim.target) > 1 else "eps·start"
        planned = f" The plan brings constant·start/K down to {goal}." * bool(claim.target)
        return (
            f"For every K, the mean of E({quantity_name(claim)}) over the iterates {iterates} is at most "
            f"constant·start/K{noise}, where start is {quantity_name(claim, labels['start'])} at x_0.{planned}"
        )


class _MeanOverEpochs(_InEpochs, _MeanOverSteps):
    pass


ACCOUNTS: dict[type[Guarantee], type[Account]] = {
    PerStep: Account,
    ConstantNoise: _ConstantNoise,
    Diminishing: _Diminishing,
    PerEpoch: _PerEpoch,
    Restartable: _Restartable,
    PerRestart: _PerRestart,
    Averaged: _Averaged,
    Growing: _Growing,
    MeanOverSteps: _MeanOverSteps,
    MeanOverEpochs: _MeanOverEpochs,
}


def account_of(claim: Claim) -> Account:
    return ACCOUNTS[type(claim.guarantee)](claim)
