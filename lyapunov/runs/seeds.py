"""Advances every seed through the same checkpoints, and stops them together."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from solvers import Runner

from .experiment import Experiment
from .gauge import Gauge
from .plan import Plan
from .workers import each

CHECKPOINTS = 60
ROUNDS = 10
# A potential this many times above both its start and its bound has diverged.
BLOW_UP = 1e12


@dataclass(frozen=True)
class Reading:
    gradients: int
    potential: float
    quantity: float
    x: np.ndarray | None  # kept for the first seed alone


@dataclass(frozen=True)
class Curves:
    """One row for each checkpoint, and one column for each seed. `end` is planned, reached, floor or diverged."""

    periods: list[int]
    passes: np.ndarray
    potential: np.ndarray
    quantity: np.ndarray
    x: np.ndarray
    end: str


def run_seeds(experiment: Experiment, plan: Plan, workers: int | None, progress: Callable[[float], None]) -> Curves:
    periods, end = [0], "planned"
    rows = [[_read(experiment.runner(0, restarts=False), experiment.gauge, True)] * plan.seeds]
    for period, row in _checkpoints(experiment, plan, workers, progress):
        mean = sum(reading.potential for reading in row) / plan.seeds
        end = _end(experiment, plan, period, mean)
        # A point under the floor is rounding error, and is shown only if there is no other.
        if np.isfinite(mean) and (end != "floor" or len(rows) == 1):
            periods.append(period)
            rows.append(row)
        if end != "planned":
            break
    gradients, potential, quantity = (
        np.array([[getattr(reading, name) for reading in row] for row in rows], dtype=float)
        for name in ("gradients", "potential", "quantity")
    )
    x = rows[-1][0].x
    assert x is not None
    return Curves(periods, gradients.mean(axis=1) / experiment.problem.n, potential, quantity, x, end)


def _end(experiment: Experiment, plan: Plan, period: int, mean: float) -> str:
    if mean > BLOW_UP * max(experiment.start, experiment.bound(period) if experiment.certified else 0):
        return "diverged"
    if mean < experiment.floor:
        return "floor"
    return "reached" if not experiment.certified and mean <= plan.eps * experiment.start else "planned"


def _checkpoints(
    experiment: Experiment, plan: Plan, workers: int | None, progress: Callable[[float], None]
) -> Iterator[tuple[int, list[Reading]]]:
    runners = [experiment.runner([plan.seed, index]) for index in range(plan.seeds) if plan.periods]
    before = 0.0
    for stops in _rounds(experiment, plan):
        tasks = [(runner, experiment.gauge, stops, index == 0) for index, runner in enumerate(runners)]
        after, columns = experiment.passes(stops[-1]) / plan.passes, []
        # Compiled loops release the interpreter's lock, and threads share the data.
        for index, (runner, readings) in enumerate(each(_advance, tasks, workers, threads=experiment.compiled)):
            runners[index] = runner
            columns.append(readings)
            progress(before + (after - before) * len(columns) / plan.seeds)
        before = after
        yield from zip(stops, map(list, zip(*columns, strict=True)), strict=True)


def _rounds(experiment: Experiment, plan: Plan) -> Iterator[list[int]]:
    """Checkpoints and rounds start small, because a run may converge or diverge long before its plan ends."""
    total = experiment.passes(plan.periods)
    longest = max(1, plan.periods // CHECKPOINTS)
    shortest = min(longest, max(1, experiment.periods_within(1)))
    period, stops, begun = 0, [], 0.0
    while period < plan.periods:
        period = min(plan.periods, period + min(longest, max(shortest, period // 6)))
        stops.append(period)
        passes = experiment.passes(period)
        if period == plan.periods or passes >= min(4 * begun, begun + total / ROUNDS):
            yield stops
            stops, begun = [], passes


def _advance(runner: Runner, gauge: Gauge, stops: list[int], first: bool) -> tuple[Runner, list[Reading]]:
    readings = []
    for period in stops:
        runner.advance(period - runner.periods)
        readings.append(_read(runner, gauge, first))
    return runner, readings


def _read(runner: Runner, gauge: Gauge, first: bool) -> Reading:
    x = next(iter(gauge.answer(runner.state).values())) if first else None
    return Reading(runner.gradients, *gauge.read(runner), x)
