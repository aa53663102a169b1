"""Linear rates for epochs of N steps. The potential R_k varies over an epoch, and V is R_0 as an epoch begins."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, ClassVar

from ..language.numbers import Exact
from .guarantee import Bounds, Guarantee
from .obligations import Kind, Obligation, Obligations, Schedule, dominates, weighted

if TYPE_CHECKING:
    from .claim import Claim


def restart_factor(N: Exact, T: Exact, gamma: Fraction) -> Fraction:
    return 1 / (N * T * gamma)


class PerEpoch(Guarantee):
    """E R_(k+1) ≤ (1 − γ)R_k, R_k ≥ lower·Q and R_N ≥ V. So an epoch gives E V ≤ (1 − γ)^N·V_0."""

    variant = "last-iterate"
    loop_parameters: ClassVar[tuple[str, ...]] = ("N",)
    period = "epoch"
    factor_period = "epoch"

    def span(self, parameters: Mapping[str, Exact]) -> Exact:
        return parameters["N"]

    def obligations(self, claim: Claim, bounds: Bounds, schedule: Schedule) -> Obligations:
        ledger, found = claim.ledger, {}
        for k, (weights, _) in schedule.steps.items():
            paid = weighted(weights, ledger.now, -bounds["gamma"])
            found[Obligation(Kind.STEP, k)] = [*schedule.drop(ledger, k), *paid]
        for k, weights in schedule.knots.items():
            found[Obligation(Kind.BOUND, k)] = dominates(ledger, weights, bounds["lower"])
        for k in self._handovers(schedule):
            found[Obligation(Kind.HANDOVER, k)] = schedule.handover(ledger, k)
        return found

    def _handovers(self, schedule: Schedule) -> list[int | str]:
        return list(schedule.knots)[-1:]

    def shrinkage(self, claim: Claim) -> tuple[Fraction, Exact]:
        return 1 - claim.bounds["gamma"], claim.parameters["N"]


class Restartable(PerEpoch):
    """As `PerEpoch`, and R_k ≥ V at every k. It is run with no restarts, and its factor is that of `PerRestart`."""

    loop_parameters = ("N", "T")
    factor_period = "restart"

    def _handovers(self, schedule: Schedule) -> list[int | str]:
        return list(schedule.knots)

    def factor(self, claim: Claim) -> Fraction:
        return restart_factor(claim.parameters["N"], claim.parameters["T"], claim.bounds["gamma"])

    def supports(self, claim: Claim, factor: Fraction) -> bool:
        return self.factor(claim) <= factor


class PerRestart(Restartable):
    """R_k ≥ V gives E R_(k+1) ≤ R_k − γV. Summed over T epochs, that is γ·Σ E V ≤ V_0.

    So a uniform draw from the N·T points at which a step began gives E V ≤ V_0/(NTγ).
    """

    variant = "restart"
    period = "restart"

    def least_obligations(self, claim: Claim, bounds: Bounds, schedule: Schedule) -> Obligations:
        """With the weaker step E R_(k+1) ≤ R_k − γV, which says nothing of the last iterate."""
        paid = weighted(schedule.first, claim.ledger.reset, -bounds["gamma"])
        steps = {Obligation(Kind.STEP, k): [*schedule.drop(claim.ledger, k), *paid] for k in schedule.steps}
        return self.obligations(claim, bounds, schedule) | steps

    def shrinkage(self, claim: Claim) -> tuple[Fraction, Exact]:
        return self.factor(claim), 1
