"""Checks the proof's own step along a run: R_k − E R_(k+1) against the drop that the proof promises.

That drop can be a millionth of R_k, far below the scatter of one sampled step. So from each sample we take away
the part that is linear in each draw's noise. That part has mean zero, and what is left is of second order.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from solvers.driver import Gradients, Vector

from ..kernel.terms import State
from ..proofs.recursion import Recursion
from .experiment import Experiment

STANDARD_ERRORS = 4
# The noise is scaled by ± this to find the slope of R_(k+1) along it.
NUDGE = 1 / 16
MOST_SAMPLES, FEWEST_SAMPLES = 48, 8
# Passes over the data are the cost of a sample. These many entries of it are read for each point.
ENTRIES = 2e6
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


@dataclass(frozen=True)
class StepCheck:
    passed: bool
    points: list[StepPoint]

    @property
    def summary(self) -> str:
        worst = min(self.points, key=lambda point: (point.passed, point.drop / point.promised))
        ratio = f"{worst.drop / worst.promised:.3g} ± {worst.allowance / worst.promised:.2g} times the promised one"
        if self.passed:
            return f"passed at {len(self.points)} points; the least expected drop of R_k is {ratio}"
        return f"failed at step {worst.k} of epoch {worst.epoch}, where the expected drop of R_k is {ratio}"


class _Mixture(Gradients):
    """The full gradient, plus `share` of the noise of one draw."""

    def __init__(self, problem: Any, indices: np.ndarray | None = None, share: float = 0) -> None:
        self._problem, self._indices, self._share = problem, indices, share

    def _gradient(self, name: str, at: tuple[np.ndarray, ...]) -> np.ndarray:
        at = tuple(map(np.asarray, at))
        gradient: Any = 0
        if self._share != 1:
            gradient = (1 - self._share) * getattr(self._problem, name)(*at)
        if self._share:
            gradient = gradient + self._share * getattr(self._problem, f"component_{name}")(self._indices, *at)
        return gradient.view(Vector)


class _Oracle(_Mixture):
    """An `f` whose draws are fixed by a seed. The first have these shares of their noise, and the rest have `rest`."""

    def __init__(self, problem: Any, batch: int, seed: Sequence[int], shares: Sequence[float], rest: float) -> None:
        super().__init__(problem)
        self._random, self._batch, self._shares, self._rest = np.random.default_rng(seed), batch, shares, rest
        self.draws = 0

    def sample(self) -> _Mixture:
        share = self._shares[self.draws] if self.draws < len(self._shares) else self._rest
        self.draws += 1
        return _Mixture(self._problem, self._random.integers(self._problem.n, size=self._batch), share)


def check_steps(experiment: Experiment, periods: int, seed: int) -> StepCheck | None:
    """None unless the method has epochs of a fixed length, and no coin."""
    claim, problem = experiment.claim, experiment.problem
    if not claim.guarantee.span(claim.parameters) or "gamma" not in claim.bounds or len(claim.trace.outcomes) > 1:
        return None
    entries = problem.rows.size if hasattr(problem, "rows") else 0
    if problem.provenance["constants"] == "declared":
        entries = ENTRIES
    samples = int(np.clip(ENTRIES / max(entries, 1), FEWEST_SAMPLES, MOST_SAMPLES))
    points = []
    for epoch, k, state in _states(experiment, periods, seed):
        now = experiment.gauge.weigh(problem, claim.weights(k), state)
        if not now > experiment.floor:
            break
        after, error = expected_next(experiment, k, state, samples, [seed, epoch, k])
        if not math.isfinite(after + error):
            break
        promised = experiment.gauge.weigh(problem, _promised(experiment, k), state)
        rounding = 1e-3 * math.sqrt(now * experiment.floor) + 1e-13 * now
        points.append(StepPoint(epoch, k, now, promised, now - after, STANDARD_ERRORS * error + rounding))
    return StepCheck(all(point.passed for point in points), points) if points else None


def expected_next(
    experiment: Experiment, k: int, state: State, samples: int, seed: Sequence[int]
) -> tuple[float, float]:
    """An estimate of E R_(k+1) from this state, and its standard error."""
    claim, gauge, problem = experiment.claim, experiment.gauge, experiment.problem
    weights, batch = claim.weights(k + 1), int(claim.parameters.get("batch", 1))
    arguments = {name: gauge.parameters[name] for name in claim.method.parameters}
    arguments |= {name: part.view(Vector) for name, part in state.items()}

    def after(sample: int, shares: Sequence[float], rest: float) -> tuple[float, int]:
        f = _Oracle(problem, batch, [*seed, sample], shares, rest)
        changed = claim.method.update(f, **arguments)
        return gauge.weigh(problem, weights, {**state, **{name: np.asarray(v) for name, v in changed.items()}}), f.draws

    values = []
    with np.errstate(over="ignore", invalid="ignore"):
        for sample in range(samples):
            value, draws = after(sample, (), 1)
            for draw in range(draws):
                # Earlier draws keep their noise and later ones have none, so given the past this slope has mean zero.
                up, down = (after(sample, [1] * draw + [share], 0)[0] for share in (NUDGE, -NUDGE))
                value -= (up - down) / (2 * NUDGE)
            values.append(value)
        return float(np.mean(values)), float(np.std(values, ddof=1) / math.sqrt(samples))


def _promised(experiment: Experiment, k: int) -> dict[str, Any]:
    """The drop at step k, as weights on the terms of the potential."""
    claim = experiment.claim
    if isinstance(claim.proof, Recursion) and claim.proof.drop_at:
        return dict(claim.proof.drop_at(claim.known, k))
    return {name: claim.bounds["gamma"] * weight for name, weight in claim.weights(k).items()}


def _states(experiment: Experiment, periods: int, seed: int) -> Iterator[tuple[int, int, State]]:
    """The first, middle and last steps of a few epochs. The step's inequality holds anywhere, so none restarts."""
    length, epochs = int(experiment.parameters["N"]), periods * int(experiment.parameters.get("T", 1))
    runner = experiment.runner(seed, restarts=False)
    for epoch in sorted({int(share * epochs) for share in PLACES}):
        for k in sorted({0, length // 2, length - 1}):
            runner.take_steps(epoch * length + k - runner.steps)
            if runner.diverged:
                return
            yield epoch, k, runner.state
