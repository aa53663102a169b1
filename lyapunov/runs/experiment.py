"""A method at given parameters on one problem: what runs it, what is measured, and what is claimed."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import ClassVar

import numpy as np

from solvers import Problem, Runner
from solvers.costs import gradient_nanoseconds, measure_nanoseconds

from ..certificates.accounts import Account
from ..certificates.numbers import shorten
from ..certificates.work import epoch_gradients, step_gradients
from ..guarantees.claim import Claim
from ..kernel.terms import quantity
from ..language.declarations import Table
from ..language.numbers import Exact
from .gauge import Gauge, Measure, Measures
from .proofs import potential_of
from .solver import choose_solver
from .trials import SeededRun

# Runs in doubles stall near V/V_0 = 1e-25, or sooner from a start that is close to the optimum.
LEAST_RATIO = 1e-20
# The relative distance from the optimum below which a gap cannot be trusted.
ACCURACY, ESTIMATED_ACCURACY = 1e-10, 1e-6
MAX_STEPS = 2**60


class Experiment:
    """That of a potential that shrinks in each period. `guarantees.py` has what differs for the other guarantees.

    A claim with no bounds is run as it is, and only its quantity is measured.
    """

    run_parameters: ClassVar[tuple[str, ...]] = ()  # those that can be pinned for a run, and that no certificate has
    from_rate: ClassVar[tuple[str, ...]] = ()  # those that follow from a certified rate, unless they are pinned
    loop_parameters: ClassVar[tuple[str, ...]] = ()  # those of the claim that the outer loop takes
    checks_steps: ClassVar[bool] = False  # whether the proof promises a drop of R_k at each step of an epoch
    draws: ClassVar[bool] = False  # whether the outer loop is random
    decays: ClassVar[bool] = True  # whether it makes sense to ask how long the potential takes to fall by a factor e

    def __init__(self, claim: Claim, problem: Problem, pins: dict[str, Exact] | None = None) -> None:
        self.claim, self.problem, self.certified = claim, problem, bool(claim.bounds)
        self.account, self.potential = Account(claim), potential_of(claim, problem)
        self.random = self.draws or bool(claim.step.samples) or len(claim.trace.outcomes) > 1
        passed_on = (*claim.method.parameters, *self.loop_parameters, "batch")
        self.parameters = {name: value for name, value in claim.parameters.items() if name in passed_on}
        self.parameters |= self._derived_parameters() | (pins or {})
        self.solver = choose_solver(claim, problem, self.parameters)
        potential = self._measure() if self.certified else None
        self.gauge = Gauge(problem, quantity(claim.method, claim.quantity), self._reported(), potential)
        self._unmoved = self.runner(0, restarts=False)
        self.first = self._trial(self._unmoved).read(with_x=True)
        self.start = self.first.potential

    def runner(self, seed: int | Sequence[int], *, restarts: bool = True) -> Runner:
        return self.solver.build(self.problem, {**self.parameters, **({} if restarts else {"T": None})}, seed)

    def trial(self, seed: Sequence[int], periods: int, readings: float) -> SeededRun:
        """One seed's run of that many periods, with time for about that many readings."""
        return self._trial(self.runner(seed))

    def bound(self, periods: int) -> float:
        return self.account.bound(self.start, periods)

    @property
    def potential_name(self) -> str:
        return "potential"

    @property
    def still(self) -> float:
        """What would be measured in the end if the method never moved. Only a bound below this says anything."""
        return self.start

    @property
    def reference(self) -> float:
        """The part of the first bound that shrinks, to which `eps` is relative."""
        return self.start

    def periods_to_shrink(self, factor: float) -> int:
        """After this many, the bound, apart from any noise floor, is that share of `reference`."""
        return self.account.periods(shorten(factor, 6))

    @cached_property
    def floor(self) -> float:
        """The potential below which a reading is rounding error."""
        estimated = self.problem.provenance["optimum"] == "estimated"
        accuracy, random = ESTIMATED_ACCURACY if estimated else ACCURACY, np.random.default_rng(0)
        f = Measures(self.problem)
        near = [part * (1 + accuracy * random.standard_normal(len(part))) for part in f.optima]
        error = float(self.gauge.quantity(f, dict(zip(self.gauge.reported, near, strict=True))))
        return self.start * max(LEAST_RATIO, error / self.first.quantity) if self.first.quantity > 0 else self.start

    def passes(self, periods: int) -> float:
        """The expected work of that many periods."""
        once, each = self._passes_once_and_each
        return once + periods * each

    def periods_within(self, passes: float) -> int:
        once, each = self._passes_once_and_each
        steps = math.prod(self.parameters[name] for name in self.loop_parameters)
        return max(0, int(min((passes - once) / each, MAX_STEPS // steps)))

    def budget_for(self, periods: int) -> str:
        passes = self.passes(periods)
        return f"{float(shorten(passes * 1.001, 2, 1)):g}" if math.isfinite(passes) else "beyond any limit"

    @property
    def pass_nanoseconds(self) -> float:
        step = self.solver.kind.step_nanoseconds(self.problem, self.parameters)
        return self.problem.n * gradient_nanoseconds(self.problem) + self._steps_per_pass * step

    @cached_property
    def reading_nanoseconds(self) -> float:
        f = Measures(self.problem)
        self.gauge.read(self._unmoved.state, f)
        # Each table is measured against the optimum, and perhaps against the iterate too.
        tables = 2 * len(self.claim.method.named(Table))
        return (1 + f.passes + tables + self.potential.extra_passes) * measure_nanoseconds(self.problem)

    def _trial(self, runner: Runner) -> SeededRun:
        return SeededRun(runner, self.gauge)

    def _measure(self) -> Measure | None:
        return self.potential.at(0)

    def _reported(self) -> dict[str, str]:
        return {name: name for name in self.claim.method.iterates.values()}

    def _derived_parameters(self) -> dict[str, Exact]:
        return {}

    @property
    def _steps_per_pass(self) -> float:
        return float(self.problem.n / max(step_gradients(self.claim), Fraction(1)))

    @cached_property
    def _passes_once_and_each(self) -> tuple[float, float]:
        none, one = (self.account.gradients(periods) for periods in (0, 1))
        return float(none / self.problem.n), float(max(one - none, Fraction(1)) / self.problem.n)


class InEpochs(Experiment):
    loop_parameters: ClassVar[tuple[str, ...]] = ("N",)
    checks_steps = True

    @property
    def _steps_per_pass(self) -> float:
        length = self.parameters["N"]
        return float(self.problem.n * length / max(epoch_gradients(self.claim, length), Fraction(1)))
