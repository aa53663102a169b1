"""A bound for every k on a run: steps that depend on k, and a potential whose weights do."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from solvers import Problem
from solvers.description import State
from solvers.driver import Driver
from solvers.runner import Parameters, Seed

from ..guarantees.claim import Claim
from ..kernel.terms import STEP
from ..language.counters import theta_below
from ..language.method import Method
from ..language.numbers import Exact
from ..language.step import StepDescription
from ..proofs.every_step import COUNTS, EveryStep
from ..proofs.ranged.formulas import Formula
from .potentials import ArrayMeasures, Measure, RunPotential


class CountingDriver(Driver):
    """Calls the update itself, with the k of each step. The checker has held that against its trace."""

    def __init__(
        self,
        problem: Problem,
        parameters: Parameters,
        seed: Seed,
        step: StepDescription,
        method: Method,
        numbers: Mapping[str, float],
    ) -> None:
        super().__init__(problem, parameters, seed, step, method.loop)
        self._method, self._numbers, self._counts = method, numbers, {"k": 0.0, "theta": 1.0, "theta_next": _next(1.0)}

    def _step(self, scale: float) -> State:
        counts = self._counts
        self._counts = {"k": counts["k"] + 1, "theta": counts["theta_next"], "theta_next": _next(counts["theta_next"])}
        given = {name: counts[name] for name in self._method.counters}
        return dict(self._method.update(self._f, **self._state, **self._numbers, **given))


def _next(theta: float) -> float:
    return (1 + math.sqrt(1 + 4 * theta**2)) / 2


def _variable(counter: str, k: int) -> float:
    """The s of the proof at step k."""
    if counter == "k":
        return 1 / (k + 1)
    theta = 1.0
    for _ in range(k):
        theta = _next(theta)
    return 2 / (theta + math.sqrt(theta**2 + 1 / 4))


def _at(s: float, number: Any) -> float:
    return float(number.at({"s": cast(Exact, s)}) if isinstance(number, Formula) else number)


def step_at(claim: Claim, k: int) -> StepDescription:
    """In floats."""
    return claim.step.map(partial(_at, _variable(str(claim.guarantee.counter), k)))


@dataclass(frozen=True)
class _AtStep:
    measure: Measure
    step: StepDescription
    weight: float

    def __call__(self, f: ArrayMeasures, state: Mapping[str, Any]) -> float:
        return self.measure(f, {**state, STEP: self.step}) / self.weight


class EveryStepPotential(RunPotential):
    """V_k over the weight of the quantity, so that the bound on one is the bound on the other."""

    def at(self, k: int) -> Measure:
        claim, counter = self.claim, str(self.claim.guarantee.counter)
        s = _variable(counter, k)
        weights = {
            term: _at(s, weight)
            for term, weight in cast(EveryStep, claim.proof).weights_at(counter, COUNTS[counter][0]).items()
        }
        count = max(k, 1) if counter == "k" else theta_below(max(k - 1, 0))
        return _AtStep(self._weighted(weights), step_at(claim, k), float(claim.guarantee.weight(claim.fields, count)))
