"""Rates with no μ: the mean of the quantity Q over K steps is at most constant·start/K, plus any noise."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..kernel.terms import quantity
from ..language.errors import Rejected
from ..language.numbers import Exact
from .guarantee import Bounds, Guarantee
from .obligations import BOUND, START, STEP, Kind, Obligation, Obligations, Parts, Schedule, weighted

if TYPE_CHECKING:
    from .claim import Claim


@dataclass(frozen=True)
class MeanOverSteps(Guarantee):
    """E V⁺ ≤ V − E Q + noise, V ≥ 0 and V_0 ≤ constant·start. The sum over K steps telescopes.

    `start` is the first "gap" or the first squared "distance". `iterates` says where Q is taken: at the "new" iterates
    x_1 … x_K, or at the "old" ones x_0 … x_(K−1).
    """

    start: str
    iterates: str
    noisy: bool

    variant = "average"
    rate = "constant"
    larger_is_better = False
    factor_period = None

    @property
    def labels(self) -> dict[str, str]:
        return super().labels | {"start": self.start, "iterates": self.iterates}

    @property
    def searched(self) -> tuple[str, ...]:
        return ("noise",) if self.noisy else ()

    def obligations(self, claim: Claim, bounds: Bounds, schedule: Schedule) -> Obligations:
        ledger = claim.ledger
        return {
            STEP: weighted(schedule.first, ledger.drop) + self._paid(claim, bounds),
            BOUND: weighted(schedule.first, ledger.now),
            START: self._started(claim, bounds, schedule),
        }

    def _paid(self, claim: Claim, bounds: Bounds) -> Parts:
        ledger = claim.ledger
        measured = ledger.next_quantity if self.iterates == "new" else ledger.quantity
        return [(-1, measured), (bounds.get("noise", 0), ledger.trace.f.one)]

    def _started(self, claim: Claim, bounds: Bounds, schedule: Schedule) -> Parts:
        start = quantity(claim.method, self.start)(claim.trace.f, claim.trace.state)
        return [(bounds["constant"], start), *weighted(schedule.first, claim.ledger.start, -1)]

    def check_bounds(self, claim: Claim) -> None:
        if claim.bounds["constant"] <= 0:
            raise Rejected("the constant must be positive")


class MeanOverEpochs(MeanOverSteps):
    """The same with a potential R_k that varies over an epoch, and that beginning an epoch does not raise."""

    loop_parameters = ("N",)
    period = "epoch"

    def span(self, parameters: Mapping[str, Exact]) -> Exact:
        return parameters["N"]

    def obligations(self, claim: Claim, bounds: Bounds, schedule: Schedule) -> Obligations:
        ledger, last = claim.ledger, list(schedule.knots)[-1]
        steps = {Obligation(Kind.STEP, k): schedule.drop(ledger, k) + self._paid(claim, bounds) for k in schedule.steps}
        signs = {Obligation(Kind.BOUND, k): weighted(weights, ledger.now) for k, weights in schedule.knots.items()}
        ends = {Obligation(Kind.HANDOVER, last): schedule.handover(ledger, last)}
        return steps | signs | ends | {START: self._started(claim, bounds, schedule)}
