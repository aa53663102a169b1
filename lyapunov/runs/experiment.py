"""A method at given parameters on one problem: what runs it, what is measured, and what is claimed."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, takewhile

import numpy as np

from solvers import DeclaredSum, Problem, Runner
from solvers.costs import PYTHON_CALL, gradient_nanoseconds, measure_nanoseconds

from ..certificates.accounts import Account
from ..certificates.numbers import shorten
from ..certificates.wording import quantity_name, weight_text
from ..certificates.work import epoch_gradients, first_epoch, growing_lengths
from ..guarantees.claim import Claim
from ..guarantees.guarantee import Chaining
from ..language.declarations import Table
from ..language.errors import InputError
from ..language.numbers import Exact
from ..proofs.every_step import EveryStep
from ..proofs.ranged.cost import step_gradients
from ..proofs.recursion import Backward
from ..proofs.searched import Searched
from ..proofs.spectral.proof import Spectral
from .counting import EveryStepPotential
from .potentials import ArrayMeasures, OfRecursion, RunPotential, at_start
from .solver import choose_solver
from .spectral import SpectralPotential
from .trials import Gauge, MeanRun, SeededRun

POTENTIALS = {Searched: RunPotential, Backward: OfRecursion, Spectral: SpectralPotential, EveryStep: EveryStepPotential}
# Runs in doubles stall near V/V_0 = 1e-25, or sooner from a start that is close to the optimum.
LEAST_RATIO = 1e-20
# The relative distance from the optimum below which a gap cannot be trusted.
ACCURACY, ESTIMATED_ACCURACY = 1e-10, 1e-6
MAX_STEPS = 2**60
# The shortest stretch of steps, as a share of those before it, for which one iterate stands in a running mean.
LEAST_STRIDE = 1 / 8
# The nanoseconds that it takes to stop a runner after one step, and to copy its state.
SINGLE_STEP = 12 * PYTHON_CALL


class Experiment:
    """A claim with no bounds is run as it is, and only its quantity is measured."""

    def __init__(self, claim: Claim, problem: Problem, pins: dict[str, Exact] | None = None) -> None:
        if isinstance(problem, DeclaredSum):
            problem = problem.at_rest_under(claim.step.map(float))
        self.claim, self.problem, self.certified, guarantee = claim, problem, bool(claim.bounds), claim.guarantee
        self.account, self.potential = Account(claim), POTENTIALS[type(claim.proof)](claim, problem)
        self.is_mean = self.certified and guarantee.chaining is Chaining.TELESCOPE
        self.potential_name = f"running mean of {quantity_name(claim)}" if self.is_mean else "potential"
        if self.certified and guarantee.counter:
            self.potential_name = f"potential over {weight_text(claim)}"
        self.parameters = self._parameters() | (pins or {})
        # Top-k stands for a biased compressor, and it draws nothing.
        draws = any(o.sample and not o.operator.biased for path in claim.step.paths for o in path.operations)
        self.random = "T" in self.parameters or draws or len(claim.trace.outcomes) > 1
        self._build = choose_solver(claim, problem, self.parameters)
        self.gauge = Gauge(claim, problem, self.potential)
        self.unmoved = self.runner(0, restarts=False)
        self.first = self.gauge.read(self.unmoved)
        self.start = self.first.potential
        if not np.isfinite(self.start):
            raise InputError(f"{quantity_name(claim)} is not finite at the start; give one that meets every constraint")
        # What the bound is a multiple of.
        self._origin = self._at_start(claim.start) if self.certified and guarantee.from_a_start else self.start
        # What would be measured in the end if the method never moved. Only a bound below this says anything. As epochs
        # grow, the rest of V falls whatever the iterates do.
        self.still = self.first.quantity if guarantee.grows else self.start

    def runner(self, seed: int | Sequence[int], *, restarts: bool = True) -> Runner:
        return self._build(self.problem, {**self.parameters, **({} if restarts else {"T": None})}, seed)

    def trial(self, seed: Sequence[int], periods: int, readings: float) -> SeededRun:
        """One seed's run of that many periods, with time for about that many readings."""
        if not self.is_mean:
            return SeededRun(self.runner(seed), self.gauge)
        steps = max(1, periods * self.claim.length)
        stride = max(LEAST_STRIDE, steps ** (1 / readings) - 1) if self.random else 0
        first = int(self.claim.guarantee.iterates == "new")
        return MeanRun(self.runner(seed), self.gauge, first, stride, np.random.default_rng(seed))

    def bound(self, periods: int) -> float:
        """Before the first step there is no mean. The first quantity is shown, under the bound for K = 1."""
        if self.is_mean and not periods:
            return max(self.start, float(self.claim.bounds["constant"]) * self._origin, self.bound(1))
        return self.account.bound(self._origin, max(periods, 1) if self.claim.guarantee.counter else periods)

    @property
    def reference(self) -> float:
        """The part of the first bound that shrinks, to which `eps` is relative."""
        return self.bound(0) if self.claim.guarantee.diminishing else self.start

    def periods_to_shrink(self, factor: float) -> int:
        """After this many, the bound, apart from any noise floor, is that share of `reference`."""
        return self.account.periods(shorten(factor * (self.start / self._origin), 6))

    @cached_property
    def floor(self) -> float:
        """The potential below which a reading is rounding error."""
        estimated = self.problem.provenance["optimum"] == "estimated"
        error = self.gauge.near_rest(self.unmoved.state, ESTIMATED_ACCURACY if estimated else ACCURACY)
        error = error if np.isfinite(error) else 0.0  # that error can leave a constraint
        return self.start * max(LEAST_RATIO, error / self.first.quantity) if self.first.quantity > 0 else self.start

    def passes(self, periods: int) -> float:
        """The expected work of that many periods."""
        if self.claim.guarantee.grows:
            return self._growing_passes[periods] if periods < len(self._growing_passes) else math.inf
        once, each = self._passes_once_and_each
        return once + periods * each

    def periods_within(self, passes: float) -> int:
        most = MAX_STEPS // (self.claim.length * int(self.parameters.get("T", 1)))
        return bisect_right(range(1, most + 1), passes, key=self.passes)

    def budget_for(self, periods: int) -> str:
        passes = self.passes(periods)
        return f"{float(shorten(passes * 1.001, 2, 1)):g}" if math.isfinite(passes) else "beyond any limit"

    @property
    def pass_nanoseconds(self) -> float:
        claim, step = self.claim, self.unmoved.step_nanoseconds(self.problem, self.parameters)
        if self.is_mean and not self.random:  # Every iterate is measured.
            step += self.reading_nanoseconds + SINGLE_STEP
        gradients = epoch_gradients(claim, claim.length) if claim.guarantee.has_length else step_gradients(claim)
        return self.problem.n * (gradient_nanoseconds(self.problem) + step * claim.length / max(float(gradients), 1))

    @cached_property
    def reading_nanoseconds(self) -> float:
        f = ArrayMeasures(self.problem)
        self.gauge.read(self.unmoved, f)
        # Each table is measured against the optimum, and perhaps against the iterate too.
        tables = 2 * len(self.claim.method.named(Table))
        return (1 + len(f.known) + tables + self.potential.extra_passes) * measure_nanoseconds(self.problem)

    def _parameters(self) -> dict[str, Exact]:
        """Those of the method and its loop. A runner restarts if it is given T, so only a restart's run gets one."""
        claim, guarantee = self.claim, self.claim.guarantee
        unused = () if guarantee.period == "restart" else ("T",)
        names = {*claim.method.parameters, *guarantee.loop_parameters, "batch"}.difference(unused)
        parameters = {name: value for name, value in claim.parameters.items() if name in names}
        if guarantee.diminishing:
            parameters["decay"] = claim.bounds["gamma"]
        if guarantee.grows:
            parameters["m0"] = first_epoch(float(claim.known["L"]), self._at_start("distance"), self._at_start("gap"))
        return parameters

    def _at_start(self, name: str) -> float:
        numbers = {name: float(number) for name, number in self.claim.numbers.items()}
        state = {} if self.claim.guarantee.grows else self.unmoved.state
        return at_start(self.claim.method, name, self.problem, {**numbers, **state})

    @cached_property
    def _passes_once_and_each(self) -> tuple[float, float]:
        once, each = self.account.gradients(0), self.account.period_gradients
        return float(once) / self.problem.n, max(float(each), 1) / self.problem.n

    @cached_property
    def _growing_passes(self) -> list[float]:
        lengths = growing_lengths(int(self.parameters["m0"]), self.parameters["growth"])
        gradients = (float(epoch_gradients(self.claim, steps)) for steps in takewhile(lambda m: m < MAX_STEPS, lengths))
        return [total / self.problem.n for total in accumulate(gradients, initial=0.0)]
