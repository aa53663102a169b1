"""A method at given parameters on one problem: what runs it, what is measured, and what is claimed."""

from __future__ import annotations

import math
import pkgutil
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from solvers import Algorithm, Runner

from ..certificates.accounts import account_of
from ..certificates.certificate import Certificate
from ..certificates.numbers import shorten
from ..certificates.wording import quantity_name
from ..certificates.work import MAX_GROWING_EPOCHS, epoch_gradients, first_epoch, step_gradients
from ..guarantees.claim import Claim
from ..kernel.terms import quantity
from ..language.method import Method
from ..methods.registry import registration
from .gauge import Gauge, floats

# Runs in doubles stall near V/V_0 = 1e-25, or sooner from a start that is close to the optimum.
LEAST_RATIO = 1e-20
# The relative distance from the optimum below which a gap cannot be trusted.
ACCURACY, ESTIMATED_ACCURACY = 1e-10, 1e-6
MAX_STEPS = 2**60


def plain_driver(method: Method) -> Algorithm:
    state = {
        name: (kind.kind, getattr(kind, "shift", method.snapshots.get(name, method.block(name))))
        for name, kind in method.state.items()
    }
    return Algorithm(method.update, state, method.loop.name, tuple(method.steps))


class Experiment:
    """A claim with no bounds is run as it is, and only its quantity is measured. `refusal` says why it has none."""

    def __init__(
        self,
        claim: Claim,
        problem: Any,
        certificate: Certificate | None = None,
        refusal: str | None = None,
        first_epoch: int | None = None,
    ) -> None:
        self.claim, self.problem, self.certificate, self.refusal = claim, problem, certificate, refusal
        self.certified = bool(claim.bounds)
        self.account = account_of(claim)
        self.quantity_name = quantity_name(claim)
        self.random = claim.trace.samples or len(claim.trace.outcomes) > 1 or claim.guarantee.variant == "restart"
        self._growing = claim.method.loop.name == "growing-epochs"
        self.gauge = self._gauge()
        self.parameters: dict[str, Any] = {
            name: value
            for name, value in claim.parameters.items()
            if name in (*claim.method.parameters, "N", "growth", "batch")
            or (name, claim.guarantee.variant) == ("T", "restart")
        }
        if claim.guarantee.variant == "diminishing":
            self.parameters["decay"] = claim.bounds["gamma"]
        if self._growing:
            self.parameters["m0"] = first_epoch or self._first_epoch()
        self._solver = self._choose_solver()
        self.compiled = not isinstance(self._solver, Algorithm)
        self.start, first = self.gauge.read(self.runner(0, restarts=False))
        self.floor = self.start * max(LEAST_RATIO, self._noise_floor() / first) if first > 0 else self.start

    def runner(self, seed: Any, *, restarts: bool = True) -> Runner:
        return self._solver(self.problem, self.parameters | ({} if restarts else {"T": None}), seed)

    def bound(self, periods: int) -> float:
        return self.account.bound(self.start, periods)

    def periods_to_shrink(self, factor: float) -> int:
        """After this many, the bound, apart from any noise floor, has shrunk by that factor."""
        return self.account.periods(shorten(factor, 6))

    def passes(self, periods: int) -> float:
        """The expected work of that many periods."""
        if self._growing:
            return self._growing_passes[periods] if periods < len(self._growing_passes) else math.inf
        once, each = self._passes_once_and_each
        return once + periods * each

    def periods_within(self, passes: float) -> int:
        if self._growing:
            return bisect_right(self._growing_passes, passes) - 1
        once, each = self._passes_once_and_each
        steps = self.parameters.get("N", 1) * self.parameters.get("T", 1)
        return max(0, int(min((passes - once) / each, MAX_STEPS // steps)))

    def budget_for(self, periods: int) -> str:
        passes = self.passes(periods)
        return f"{float(shorten(passes * 1.001, 2, 1)):g}" if math.isfinite(passes) else "beyond any limit"

    @property
    def steps_per_pass(self) -> float:
        length = self.parameters.get("N")
        gradients = epoch_gradients(self.claim, length) / length if length else step_gradients(self.claim)
        return float(self.problem.n / max(gradients, Fraction(1)))

    @cached_property
    def _passes_once_and_each(self) -> tuple[float, float]:
        none, one = (self.account.gradients(periods) for periods in (0, 1))
        return float(none / self.problem.n), float(max(one - none, Fraction(1)) / self.problem.n)

    @cached_property
    def _growing_passes(self) -> list[float]:
        passes, steps = [0.0], self.parameters["m0"]
        while steps < MAX_STEPS and len(passes) <= MAX_GROWING_EPOCHS:
            passes.append(passes[-1] + float(epoch_gradients(self.claim, steps) / self.problem.n))
            steps = math.ceil(self.parameters["growth"] * steps)
        return passes

    def _gauge(self) -> Gauge:
        claim, method = self.claim, self.claim.method
        snapshot_of = {source: name for name, source in method.snapshots.items()} if self._growing else {}
        reported = {name: snapshot_of.get(name, name) for name in method.iterates.values()}
        gauge = Gauge(quantity(method, claim.quantity), reported, floats(claim.parameters))
        if not self.certified:
            return gauge
        terms = claim.read_terms(claim.proof.terms, claim.step.map(float) if claim.trace.lookaheads else None)
        theta = float(claim.bounds["theta"]) if self._growing else None
        return replace(gauge, terms=terms, weights=floats(claim.weights()), theta=theta)

    def _choose_solver(self) -> Callable[..., Runner]:
        if reference := registration(self.claim.method).compiled:
            loop = pkgutil.resolve_name(reference)
            if loop.supports(self.problem, self.parameters):
                return loop
        return plain_driver(self.claim.method)

    def _first_epoch(self) -> int:
        offset, gap = self.problem.start - self.problem.optimum, self.problem.gap(self.problem.start)
        return first_epoch(float(self.claim.known["L"]), offset @ offset, gap)

    def _noise_floor(self) -> float:
        """The quantity at a point that is the optimum, as far as that is known."""
        estimated = self.problem.provenance["optimum"] == "estimated"
        accuracy, random = ESTIMATED_ACCURACY if estimated else ACCURACY, np.random.default_rng(0)
        optimum = self.problem.points(self.problem.optimum)
        near = [part * (1 + accuracy * random.standard_normal(len(part))) for part in optimum]
        return self.gauge.quantity_at(self.problem, dict(zip(self.gauge.reported, near, strict=True)))
