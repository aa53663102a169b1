"""For each guarantee: which outer loop is run, and what is compared with the bound."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import takewhile

import numpy as np

from solvers import Runner
from solvers.costs import PYTHON_CALL

from ..certificates.wording import quantity_name
from ..certificates.work import epoch_gradients, first_epoch, growing_lengths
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
from ..guarantees.guarantee import Guarantee
from ..kernel.terms import quantity
from ..language.numbers import Exact
from .experiment import MAX_STEPS, Experiment, InEpochs
from .gauge import Measures
from .trials import GrowingRun, MeanRun, SeededRun

# The shortest stretch of steps, as a share of those before it, for which one iterate stands in a running mean.
LEAST_STRIDE = 1 / 8
# The nanoseconds that it takes to stop a runner after one step, and to copy its state.
SINGLE_STEP = 12 * PYTHON_CALL


def _at_start(experiment: Experiment, name: str) -> float:
    """The "gap" or the squared "distance" at the start."""
    method, problem = experiment.claim.method, experiment.problem
    start = dict(zip(method.iterates.values(), problem.points(problem.start), strict=True))
    return float(quantity(method, name)(Measures(problem), start))


class _Diminishing(Experiment):
    from_rate = ("decay",)

    @property
    def reference(self) -> float:
        return self.bound(0)

    def _derived_parameters(self) -> dict[str, Exact]:
        return {"decay": self.claim.bounds["gamma"]}


class _Restarting(InEpochs):
    loop_parameters = ("N", "T")
    from_rate = ("T",)
    draws = True


class _Averaged(InEpochs):
    """The bound is on the gap itself, as an epoch begins."""

    checks_steps = False

    def _measure(self) -> None:
        return None


class _Growing(Experiment):
    run_parameters = ("m0",)
    loop_parameters = ("growth",)

    @property
    def still(self) -> float:
        """The rest of V falls with the length of the epoch, whatever the iterates do."""
        return self.first.quantity

    def passes(self, periods: int) -> float:
        return self._passes[periods] if periods < len(self._passes) else math.inf

    def periods_within(self, passes: float) -> int:
        return bisect_right(self._passes, passes) - 1

    @cached_property
    def _passes(self) -> list[float]:
        lengths, passes = growing_lengths(int(self.parameters["m0"]), self.parameters["growth"]), [0.0]
        for steps in takewhile(lambda steps: steps < MAX_STEPS, lengths):
            passes.append(passes[-1] + float(epoch_gradients(self.claim, steps) / self.problem.n))
        return passes

    def _trial(self, runner: Runner) -> SeededRun:
        if not self.certified:
            return super()._trial(runner)
        return GrowingRun(runner, self.gauge, float(self.claim.bounds["theta"]))

    def _reported(self) -> dict[str, str]:
        return {source: name for name, source in self.claim.method.snapshots.items()}

    def _derived_parameters(self) -> dict[str, Exact]:
        return {"m0": first_epoch(float(self.claim.known["L"]), _at_start(self, "distance"), _at_start(self, "gap"))}


class _MeanOverSteps(Experiment):
    """The mean of the quantity so far is held against constant·start/K, and `eps` is relative to its first value."""

    checks_steps = False
    decays = False

    @property
    def potential_name(self) -> str:
        return f"running mean of {quantity_name(self.claim)}"

    def trial(self, seed: Sequence[int], periods: int, readings: float) -> SeededRun:
        if not self.certified:
            return super().trial(seed, periods, readings)
        steps = max(1, periods * self.parameters.get("N", 1))
        stride = max(LEAST_STRIDE, steps ** (1 / readings) - 1) if self.random else 0
        first = int(self.claim.guarantee.labels["iterates"] == "new")
        return MeanRun(self.runner(seed), self.gauge, first, stride, np.random.default_rng(seed))

    def bound(self, periods: int) -> float:
        """Before the first step there is no mean. The first quantity is shown, under the bound for K = 1."""
        if periods:
            return self.account.bound(self._origin, periods)
        return max(self.start, float(self.claim.bounds["constant"]) * self._origin, self.bound(1))

    def periods_to_shrink(self, factor: float) -> int:
        return super().periods_to_shrink(factor * self.start / self._origin)

    @property
    def pass_nanoseconds(self) -> float:
        """With no randomness, every iterate is measured."""
        if self.random or not self.certified:
            return super().pass_nanoseconds
        return super().pass_nanoseconds + self._steps_per_pass * (self.reading_nanoseconds + SINGLE_STEP)

    @cached_property
    def _origin(self) -> float:
        return _at_start(self, self.claim.guarantee.labels["start"])

    def _measure(self) -> None:
        return None


class _MeanOverEpochs(_MeanOverSteps, InEpochs):
    pass


EXPERIMENTS: dict[Guarantee, type[Experiment]] = {
    PER_STEP: Experiment,
    CONSTANT_NOISE: Experiment,
    DIMINISHING: _Diminishing,
    PER_EPOCH: InEpochs,
    RESTARTABLE: InEpochs,
    PER_RESTART: _Restarting,
    AVERAGED: _Averaged,
    GROWING: _Growing,
    MEAN_OVER_STEPS: _MeanOverSteps,
    MEAN_OVER_EPOCHS: _MeanOverEpochs,
}
RUN_PARAMETERS = _Growing.run_parameters


def experiment_for(guarantee: Guarantee) -> type[Experiment]:
    return EXPERIMENTS[row_of(guarantee)]
