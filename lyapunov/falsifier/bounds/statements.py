"""For each guarantee: what a claim of it states, as bounds on runs. A proof's multipliers are never read."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property
from typing import ClassVar

from ...guarantees.catalogue import (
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
from ...guarantees.claim import Claim
from ...guarantees.guarantee import Guarantee, restart_factor
from ...kernel.terms import quantity
from ...language.errors import InputError
from ..arithmetic.intervals import Real, power
from ..dynamics.moments import Value
from .bound import Bound
from .cycles import cycles_of
from .of_means import GrowingEpoch, LongEpoch, MeanOfRun
from .of_runs import Contraction, DiminishingSteps, Domination, LongRun, NoiseFloor, StartBound, potential
from .periods import AveragedEpoch, Epoch, Period, Restart, StepOfEpoch

LEAST_RATE = Fraction(1, 10**70)


class Statement:
    """That of a linear rate for each step. The others override what differs."""

    # What a user may claim a factor for. The first is the period at whose start the potential is defined.
    periods: ClassVar[Mapping[str, type[Period]]] = {"step": Period}
    factor_formula: ClassVar[str] = "(1 − γ)"
    # Whether the terms of a potential make up the V that the factor is for.
    factor_is_of_potential: ClassVar[bool] = True

    def __init__(self, claim: Claim) -> None:
        self.claim = claim

    def bounds(self) -> list[Bound]:
        """A saved counterexample names one of these by its position, so any new one goes last."""
        first = self._period(next(iter(self.periods)))
        at_start = [StartBound(self.claim, self._potential)] if "upper" in self.claim.bounds else []
        return [*self._falls(), Domination(self.claim, self._potential, first), *at_start]

    def long_run(self, period: Period, factor: Real, name: str) -> Bound:
        """What a factor implies, whatever its potential."""
        return LongRun(self.claim, period, factor, name)

    def cycles(self, value: Value, factor: Real, name: str) -> list[Bound]:
        """They are looked for only where the loop repeats one step."""
        return cycles_of(self.claim, value, factor, name) if self.claim.guarantee.period == Period.name else []

    def _falls(self) -> list[Bound]:
        base, exponent = self.claim.guarantee.shrinkage(self.claim.fields)
        return [self._contraction(self.claim.guarantee.period, power(base, int(exponent)))]

    def _period(self, name: str) -> Period:
        return self.periods[name](self.claim.parameters)

    def _contraction(self, period: str, implied: Real) -> Bound:
        """By the factor that the file states or the one that its rate implies, whichever is less."""
        stated = self.claim.bounds["factor"]
        factor, name = (stated, "factor") if stated < implied else (implied, self.factor_formula)
        return Contraction(self.claim, self._potential, self._period(period), factor, name)

    @cached_property
    def _potential(self) -> Value:
        try:
            weights = self.claim.weights()
        except (IndexError, ZeroDivisionError):
            raise InputError("the certificate defines no potential, so there is nothing to test") from None
        # A hand proof has floats only for the distances to the snapshot, which are zero as an epoch begins.
        return potential(self.claim, {term: w for term, w in weights.items() if not isinstance(w, float)})


class _PerStep(Statement):
    def bounds(self) -> list[Bound]:
        return [*super().bounds(), *self.cycles(self._potential, 1 - self.claim.bounds["gamma"], self.factor_formula)]


class _ConstantNoise(Statement):
    def _falls(self) -> list[Bound]:
        bounds = self.claim.bounds
        return [NoiseFloor(self.claim, self._potential, max(bounds["gamma"], 1 - bounds["factor"]))]


class _Diminishing(Statement):
    def _falls(self) -> list[Bound]:
        return [DiminishingSteps(self.claim, self._potential, self.claim.bounds["gamma"])]


class _PerEpoch(Statement):
    periods: ClassVar[Mapping[str, type[Period]]] = {"epoch": Epoch, "step": StepOfEpoch}
    factor_formula = "(1 − γ)^N"


class _Restartable(Statement):
    periods: ClassVar[Mapping[str, type[Period]]] = {**_PerEpoch.periods, "restart": Restart}
    factor_formula = "1/(NTγ)"

    def _falls(self) -> list[Bound]:
        claim = self.claim
        restart = self._contraction("restart", restart_factor(claim.fields))
        if not claim.proof.bounds_last_iterate:
            return [restart]
        restart.effort = 0.25
        base, N = PER_EPOCH.shrinkage(claim.fields)
        return [Contraction(claim, self._potential, self._period("epoch"), power(base, int(N)), "(1 − γ)^N"), restart]


class _Growing(Statement):
    periods: ClassVar[Mapping[str, type[Period]]] = {"epoch": Period}
    factor_is_of_potential = False

    def bounds(self) -> list[Bound]:
        claim = self.claim
        factor = min(claim.bounds["factor"], claim.guarantee.shrinkage(claim.fields)[0])
        return [GrowingEpoch(claim, self._potential, claim.bounds["theta"], factor)]

    def long_run(self, period: Period, factor: Real, name: str) -> Bound:
        return LongEpoch(self.claim)


class _Averaged(Statement):
    periods: ClassVar[Mapping[str, type[Period]]] = {"epoch": AveragedEpoch}
    factor_is_of_potential = False

    def bounds(self) -> list[Bound]:
        return self._falls()

    @cached_property
    def _potential(self) -> Value:
        return quantity(self.claim.method, self.claim.quantity)


class _Mean(Statement):
    periods: ClassVar[Mapping[str, type[Period]]] = {}

    def bounds(self) -> list[Bound]:
        return [MeanOfRun(self.claim)]


STATEMENTS: dict[Guarantee, type[Statement]] = {
    PER_STEP: _PerStep,
    CONSTANT_NOISE: _ConstantNoise,
    DIMINISHING: _Diminishing,
    PER_EPOCH: _PerEpoch,
    RESTARTABLE: _Restartable,
    PER_RESTART: _Restartable,
    GROWING: _Growing,
    AVERAGED: _Averaged,
    MEAN_OVER_STEPS: _Mean,
    MEAN_OVER_EPOCHS: _Mean,
}


def statement_of(claim: Claim) -> Statement:
    return STATEMENTS[row_of(claim.guarantee)](claim)


def bounds_of_certificate(claim: Claim) -> list[Bound]:
    if claim.bounds[claim.guarantee.rate] < LEAST_RATE:
        raise InputError(f"only a rate of {float(LEAST_RATE):g} or more can be tested")
    return statement_of(claim).bounds()
