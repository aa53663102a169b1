"""Checks the proof's own step along a run: R_k − E R_(k+1) against the drop that the proof promises.

That drop can be a millionth of R_k, far below the scatter of one sampled step. So from each sample we take away
the part that is linear in each draw's noise. That part has mean zero, and what is left is of second order.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from solvers.arrays import Array
from solvers.costs import measure_nanoseconds
from solvers.description import needs_network
from solvers.gradients import Point, SampleOracle, gradient_of
from solvers.sampling import Rows, RowSampler

from ..kernel.terms import State
from ..language.oracle import H
from ..language.step import Replay
from .experiment import Experiment
from .potentials import ArrayMeasures

STANDARD_ERRORS = 4
# The noise is scaled by ± this to find the slope of R_(k+1) along it.
NUDGE = 1 / 16
MOST_SAMPLES, FEWEST_SAMPLES = 48, 8
# The estimated time that the check may take. On larger data it has fewer samples, then fewer points, and then none.
NANOSECONDS = 3e9
# The epochs that are checked, as shares of the run.
PLACES = (0, 1 / 20, 1 / 4)


@dataclass(frozen=True)
class StepPoint:
    """At step k of that epoch, R_k is `potential`, and R_k − E R_(k+1) is `drop`, give or take `allowance`."""

    epoch: int
    k: int
    potential: float
    promised: float
    drop: float
    allowance: float

    @property
    def passed(self) -> bool:
        return self.drop + self.allowance >= self.promised

    @property
    def unit(self) -> tuple[float, str]:
        """What the drop is shown as a multiple of. A proof may promise none, or with noise allow a rise."""
        return (self.promised, "the promised one") if self.promised > 0 else (self.potential, "R_k")


@dataclass(frozen=True)
class StepCheck:
    passed: bool
    points: list[StepPoint]

    @property
    def summary(self) -> str:
        worst = min(self.points, key=lambda point: (point.passed, point.drop / point.unit[0]))
        unit, name = worst.unit
        ratio = f"{worst.drop / unit:.3g} ± {worst.allowance / unit:.2g} times {name}"
        if self.passed:
            return f"passed at {len(self.points)} points; the least expected drop of R_k is {ratio}"
        return f"failed at step {worst.k} of epoch {worst.epoch}, where the expected drop of R_k is {ratio}"


def _mixture(f: ArrayMeasures, share: float, block: str, at: Point, rows: Rows) -> Array:
    """The full gradient, plus that share of the noise of one draw."""
    sampled = gradient_of(f.problem, block, at, rows[block])
    return sampled if share == 1 else share * sampled + (1 - share) * f.gradient(block, at)


def check_steps(experiment: Experiment, periods: int, seed: int) -> StepCheck | None:
    """For a contraction over epochs. None where a coin, a prox or a compressor would bias it, or if it is too slow."""
    claim, potential = experiment.claim, experiment.potential
    is_biased = len(claim.step.paths) > 1 or claim.step.uses(H) or needs_network(claim.step)
    if experiment.is_mean or not claim.guarantee.varies or is_biased:
        return None
    places, samples = _affordable(experiment, periods)
    points = []
    for epoch, k, state in _states(experiment, places, seed):
        f = ArrayMeasures(experiment.problem)
        now = potential.at(k)(f, state)
        if not now > experiment.floor:
            break
        after, error = expected_next(experiment, k, state, samples, [seed, epoch, k])
        if not math.isfinite(after + error):
            break
        rounding = 1e-3 * math.sqrt(now * experiment.floor) + 1e-13 * now
        promised = potential.promised_drop(k, now, f, state) - float(claim.bounds.get("noise", 0))
        points.append(StepPoint(epoch, k, now, promised, now - after, STANDARD_ERRORS * error + rounding))
    return StepCheck(all(point.passed for point in points), points) if points else None


def expected_next(
    experiment: Experiment, k: int, state: State, samples: int, seed: Sequence[int]
) -> tuple[float, float]:
    """An estimate of E R_(k+1) from this state, and its standard error."""
    problem, following = experiment.problem, experiment.potential.at(k + 1)
    (path,) = experiment.claim.step.map(float).paths
    sampler, batch = RowSampler(problem, np.random.default_rng(seed)), int(experiment.parameters.get("batch", 1))

    def after(draws: Sequence[Rows], shares: Sequence[float]) -> float:
        f = ArrayMeasures(problem)
        mixtures = [SampleOracle(partial(_mixture, f, shares[j]), rows, None) for j, rows in enumerate(draws)]
        return following(f, {**state, **Replay(path, f, state, mixtures).changed()})

    values = []
    with np.errstate(over="ignore", invalid="ignore"):
        for _ in range(samples):
            draws = [sampler.draw(batch) for _ in range(path.samples)]
            value = after(draws, [1] * path.samples)
            for nudged in range(path.samples):
                # Earlier draws keep their noise and later ones have none, so given the past this slope has mean zero.
                earlier, later = [1.0] * nudged, [0.0] * (path.samples - nudged - 1)
                up, down = (after(draws, [*earlier, share, *later]) for share in (NUDGE, -NUDGE))
                value -= (up - down) / (2 * NUDGE)
            values.append(value)
        return float(np.mean(values)), float(np.std(values, ddof=1) / math.sqrt(samples))


def _affordable(experiment: Experiment, periods: int) -> tuple[list[tuple[int, int]], int]:
    """The first, middle and last steps of a few epochs, as (epoch, k), and the number of samples at each."""
    (path,) = experiment.claim.step.paths
    length, epochs = experiment.claim.length, periods * int(experiment.parameters.get("T", 1))
    places = sorted(product({int(share * epochs) for share in PLACES}, {0, length // 2, length - 1}))
    gradients = sum(operation.is_gradient for operation in path.operations)
    one_step = experiment.reading_nanoseconds + gradients * measure_nanoseconds(experiment.problem)
    samples = int(NANOSECONDS / (one_step * (1 + 2 * path.samples)))
    places = places[: samples // FEWEST_SAMPLES]
    return places, min(MOST_SAMPLES, samples // max(1, len(places)))


def _states(experiment: Experiment, places: list[tuple[int, int]], seed: int) -> Iterator[tuple[int, int, State]]:
    """The step's inequality holds anywhere, so this run makes no restarts."""
    runner = experiment.runner(seed, restarts=False)
    for epoch, k in places:
        runner.take_steps(epoch * runner.epoch_length + k - runner.steps)
        if runner.diverged:
            return
        yield epoch, k, runner.state
