"""Epochs whose next snapshot is the mean of their new iterates. Δ is the gap, and x̃ the snapshot."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING

from ..kernel.domains import Domain, Rationals
from ..language.errors import Rejected
from ..language.numbers import Exact, Number
from .guarantee import Bounds, Guarantee
from .obligations import BOUND, START, STEP, Obligations, Schedule, weighted

if TYPE_CHECKING:
    from .claim import Claim


def jensen(domain: Domain, convex: bool, count: Number, weight: Number) -> None:
    """Allow Δ(Σ weight·x_k) ≤ Σ weight·Δ(x_k), over `count` points."""
    if not convex:
        raise Rejected("a mean of iterates is only as good as they are if f is convex", "Jensen")
    if not (domain.is_nonnegative(weight) and domain.is_zero(count * weight - 1)):
        raise Rejected("the weights of the snapshot are not those of a mean", "Jensen", count * weight - 1)


class _MeanSnapshot(Guarantee):
    """E[P⁺ + Δ(x⁺)] ≤ P + θ·Δ(x̃) and P ≥ 0. Summed over m steps, with Jensen, E[Δ(x̃⁺) + P_m/m] ≤ θ·Δ(x̃) + P_0/m."""

    period = "epoch"
    factor_period = "epoch"
    quantities = ("gap",)

    def obligations(self, claim: Claim, bounds: Bounds, schedule: Schedule) -> Obligations:
        jensen(Rationals(), claim.setting.convex, 1, 1)
        ledger, weights = claim.ledger, schedule.first
        (snapshot,) = claim.method.snapshots
        stale = ledger.trace.f.gap(ledger.trace.points[snapshot])
        step = [*weighted(weights, ledger.drop), (bounds["theta"], stale), (-1, ledger.next_quantity)]
        return {STEP: step, BOUND: weighted(weights, ledger.now)}


class Growing(_MeanSnapshot):
    """If P does not depend on the snapshot, V = Δ(x̃) + P/(θm) has E V⁺ ≤ max(θ, m/m⁺)·V."""

    variant = "average"
    loop_parameters = ("growth",)
    rate = "theta"
    larger_is_better = False

    @property
    def searched(self) -> tuple[str, ...]:
        return ()

    def obligations(self, claim: Claim, bounds: Bounds, schedule: Schedule) -> Obligations:
        if any((claim.ledger.now[term] - claim.ledger.reset[term]).terms for term in schedule.first):
            raise Rejected("the potential of growing epochs must not depend on the snapshot")
        return super().obligations(claim, bounds, schedule)

    def shrinkage(self, claim: Claim) -> tuple[Fraction, Exact]:
        return max(claim.bounds["theta"], Fraction(1) / claim.parameters["growth"]), 1


class Averaged(_MeanSnapshot):
    """Each epoch starts afresh at x̃, where P ≤ N(1 − γ − θ)·Δ(x̃). So an epoch gives E Δ(x̃⁺) ≤ (1 − γ)·Δ(x̃)."""

    variant = "averaged-snapshot"
    loop_parameters = ("N",)

    @property
    def searched(self) -> tuple[str, ...]:
        return ("theta",)

    def obligations(self, claim: Claim, bounds: Bounds, schedule: Schedule) -> Obligations:
        ledger, N = claim.ledger, claim.parameters["N"]
        allowed = [((1 - bounds["gamma"]) * N, ledger.quantity), (-bounds["theta"] * N, ledger.quantity)]
        return super().obligations(claim, bounds, schedule) | {
            START: allowed + weighted(schedule.first, ledger.start, -1)
        }
