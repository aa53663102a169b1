"""One seed's run, and how the number that a guarantee bounds is read from it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from solvers import Runner
from solvers.arrays import Array

from .gauge import Gauge


@dataclass(frozen=True)
class Reading:
    gradients: int
    potential: float
    quantity: float
    x: Array | None


@dataclass
class SeededRun:
    runner: Runner
    gauge: Gauge

    def advance_to(self, period: int) -> None:
        self.runner.advance(period - self.runner.periods)

    def read(self, with_x: bool = False) -> Reading:
        state = self.runner.state
        potential, quantity = self.gauge.read(state)
        x, *_ = self.gauge.answer(state).values()
        return Reading(self.runner.gradients, self._bounded(potential, quantity), quantity, x if with_x else None)

    def _bounded(self, potential: float, quantity: float) -> float:
        return potential


@dataclass
class GrowingRun(SeededRun):
    """V = Δ(x̃) + P/(θm), where the gauge measures P and the next epoch has m steps."""

    theta: float

    def _bounded(self, potential: float, quantity: float) -> float:
        return quantity + potential / (self.theta * self.runner.epoch_length)


@dataclass
class MeanRun(SeededRun):
    """The mean of the quantity over the iterates so far.

    Measuring every iterate would cost a pass over the data for each step. So the steps are cut into stretches, and one
    iterate drawn uniformly from each stands for it, which leaves the expectation as it is. A stretch is at most the
    share `stride` of the steps before it, because the quantity falls fastest at first. With 0, every iterate counts.
    """

    first: int  # 1 if the mean is over x_1 … x_K, and 0 if it is over x_0 … x_(K−1)
    stride: float
    random: np.random.Generator
    total: float = 0.0

    def advance_to(self, period: int) -> None:
        runner = self.runner
        goal = period * (runner.epoch_length or 1)
        while runner.steps < goal and not runner.diverged:
            length = min(goal - runner.steps, max(1, int(self.stride * runner.steps)))
            before = self.first + int(self.random.integers(length))
            runner.take_steps(before)
            self.total += length * self.gauge.read(runner.state)[1]
            runner.take_steps(length - before)

    def _bounded(self, potential: float, quantity: float) -> float:
        return self.total / self.runner.steps if self.runner.steps and not self.runner.diverged else quantity
