"""For each kind of outer loop: what must be proved, and what then holds, costs and is planned."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

from ..assumptions.setting import Setting
from ..kernel import chains
from ..kernel.chains import Obligations, Weights
from ..kernel.domains import SCALE, Number, Rationals
from ..kernel.errors import InputError, Rejected
from ..kernel.intervals import power_at_most
from ..kernel.method import Epochs, GrowingEpochs, Method
from ..methods.potentials import quantity_name
from .claim import Claim
from .numbers import shorten
from .work import epoch_gradients, growing_gradients, snapshot_gradients, step_gradients


class PerStep:
    """E V⁺ ≤ (1 − γ)V. The other guarantees override what differs."""

    variants: tuple[str, ...] = ("last-iterate",)
    loop_parameters: tuple[str, ...] = ()
    rate = "gamma"
    searched: tuple[str, ...] = ("lower",)  # the exact fields that a searched proof adds
    factor_period = "step"

    def obligations(
        self, claim: Claim, bounds: Mapping[str, Number], knots: Sequence[int], weights: Sequence[Weights]
    ) -> Obligations:
        t = SCALE if claim.variant == "diminishing" else 1
        gamma, noise = bounds["gamma"] * t, bounds.get("noise", 0) * t * t
        return chains.step_obligations(claim.ledger, _only(knots, weights), gamma, noise, bounds["lower"])

    def factor(self, claim: Claim) -> Fraction | None:
        """A factor that follows from the rate."""
        return 1 - claim.bounds["gamma"]

    def supports(self, claim: Claim, factor: Fraction) -> bool:
        least = self.factor(claim)
        return least is not None and least <= factor

    def period(self, claim: Claim) -> str:
        """The unit in which the variant is run and planned."""
        return self.factor_period

    def shrinkage(self, claim: Claim) -> tuple[Fraction, int]:
        """One period multiplies the bound by base^exponent."""
        return 1 - claim.bounds["gamma"], 1

    def gradients(self, claim: Claim, periods: int) -> Fraction:
        return snapshot_gradients(claim) + periods * step_gradients(claim)

    def log_rate(self, claim: Claim) -> float:
        """−ln of one period's factor."""
        base, exponent = self.shrinkage(claim)
        return -exponent * (math.log1p(float(base - 1)) if base > Fraction(1, 2) else math.log(base))

    def bound(self, claim: Claim, start: float, periods: int) -> float:
        """The bound on E V after that many periods, from V = start."""
        return start * math.exp(-periods * self.log_rate(claim))

    def readings(self, claim: Claim) -> dict[str, float | None]:
        """The floats of the guarantee."""
        return {"cost": float(self.gradients(claim, 2) - self.gradients(claim, 1)) / self.log_rate(claim)}

    def periods(self, claim: Claim, eps: Fraction) -> int:
        base, exponent = self.shrinkage(claim)
        context = Context(prec=700)
        logs = [context.divide(x.numerator, x.denominator).ln(context) for x in (eps, base)]
        periods = max(0, int(context.divide(logs[0], context.multiply(logs[1], Decimal(exponent)))))
        while not power_at_most(base, exponent * periods, eps):
            periods += 1
        return periods

    def plan(self, claim: Claim) -> dict[str, int]:
        periods = self.periods(claim, Fraction(claim.target["eps"]))
        return {self.period(claim) + "s": periods, "gradients": math.ceil(self.gradients(claim, periods))}

    def statement(self, claim: Claim) -> str:
        return f"Each step gives E V⁺ ≤ (1 − γ)·V, where {_potential(claim)}."


class Noisy(PerStep):
    variants = ("constant", "diminishing")
    searched = ("lower", "noise")

    def factor(self, claim: Claim) -> Fraction | None:
        return None if claim.variant == "diminishing" else super().factor(claim)

    def bound(self, claim: Claim, start: float, periods: int) -> float:
        gamma, floor = float(claim.bounds["gamma"]), float(claim.bounds["noise"] / claim.bounds["gamma"])
        if claim.variant == "diminishing":
            return 2 / (2 + gamma * periods) * max(start, 2 * floor)
        return super().bound(claim, start, periods) + floor

    def readings(self, claim: Claim) -> dict[str, float | None]:
        floor = float(claim.bounds["noise"] / claim.bounds["gamma"])
        return {"cost": None} | ({"floor": floor} if claim.variant == "constant" else {})

    def periods(self, claim: Claim, eps: Fraction) -> int:
        if claim.variant == "diminishing":
            return max(0, math.ceil(2 * (1 / eps - 1) / claim.bounds["gamma"]))
        return super().periods(claim, eps)

    def statement(self, claim: Claim) -> str:
        if claim.variant == "diminishing":
            return (
                "With the steps scaled by t_k = 2/(2 + γk) at step k, E V_k ≤ t_k·max(V_0, 2·noise/γ), "
                f"where {_potential(claim)}."
            )
        planned = " The plan shrinks the first term; the floor noise/γ remains." if claim.target else ""
        return f"E V_k ≤ (1 − γ)^k·V_0 + noise/γ after k steps, where {_potential(claim)}.{planned}"


class PerEpoch(PerStep):
    loop_parameters: tuple[str, ...] = ("N",)
    factor_period = "epoch"
    restarts = False

    def obligations(
        self, claim: Claim, bounds: Mapping[str, Number], knots: Sequence[int], weights: Sequence[Weights]
    ) -> Obligations:
        schedule = chains.piecewise_linear(knots, weights, int(claim.parameters["N"]))
        gamma, lower = bounds["gamma"], bounds["lower"]
        return chains.epoch_obligations(claim.ledger, schedule, gamma, lower, restart=self.restarts, last_iterate=True)

    def factor(self, claim: Claim) -> Fraction | None:
        rate = self.log_rate(claim) * (1 - 1e-12)
        return 1 - shorten(-math.expm1(-rate), 8, -1) if rate < 1 else shorten(math.exp(-min(rate, 200)), 8, 1)

    def supports(self, claim: Claim, factor: Fraction) -> bool:
        return power_at_most(*self.shrinkage(claim), factor)

    def shrinkage(self, claim: Claim) -> tuple[Fraction, int]:
        return 1 - claim.bounds["gamma"], int(claim.parameters["N"])

    def gradients(self, claim: Claim, periods: int) -> Fraction:
        return periods * epoch_gradients(claim, int(claim.parameters["N"]))

    def statement(self, claim: Claim) -> str:
        return f"Each epoch gives E V⁺ ≤ (1 − γ)^N·V for the last iterate, where {_potential(claim)}."


class PerRestart(PerEpoch):
    variants = ("last-iterate", "restart")
    loop_parameters = ("N", "T")
    factor_period = "restart"
    restarts = True

    def factor(self, claim: Claim) -> Fraction:
        return chains.restart_factor(claim.parameters["N"], claim.parameters["T"], claim.bounds["gamma"])

    def supports(self, claim: Claim, factor: Fraction) -> bool:
        return self.factor(claim) <= factor

    def period(self, claim: Claim) -> str:
        return "restart" if claim.variant == "restart" else "epoch"

    def shrinkage(self, claim: Claim) -> tuple[Fraction, int]:
        return (self.factor(claim), 1) if claim.variant == "restart" else super().shrinkage(claim)

    def gradients(self, claim: Claim, periods: int) -> Fraction:
        return super().gradients(claim, periods * (int(claim.parameters["T"]) if claim.variant == "restart" else 1))

    def readings(self, claim: Claim) -> dict[str, float | None]:
        return {"NTgamma": float(1 / self.factor(claim))} | super().readings(claim)

    def statement(self, claim: Claim) -> str:
        also = ", and with no restarts each epoch gives E V⁺ ≤ (1 − γ)^N·V" if claim.witness else ""
        return f"Each restart gives E V⁺ ≤ V/(NTγ){also}, where {_potential(claim)}."


class Growing(PerStep):
    variants = ("average",)
    loop_parameters = ("growth",)
    rate = "theta"
    searched = ()
    factor_period = "epoch"

    def obligations(
        self, claim: Claim, bounds: Mapping[str, Number], knots: Sequence[int], weights: Sequence[Weights]
    ) -> Obligations:
        chains.jensen(Rationals(), "convex" in claim.setting.implied, 1, 1)
        return chains.averaging_obligations(claim.ledger, _only(knots, weights), bounds["theta"])

    def factor(self, claim: Claim) -> Fraction:
        return chains.growing_factor(claim.bounds["theta"], Fraction(claim.parameters["growth"]))

    def shrinkage(self, claim: Claim) -> tuple[Fraction, int]:
        return self.factor(claim), 1

    def readings(self, claim: Claim) -> dict[str, float | None]:
        return {"cost": None}

    def plan(self, claim: Claim) -> dict[str, int]:
        """The work to reach a gap of eps, from a gap of at most delta0 and a squared distance of at most Theta."""
        gap, distance, x = claim.target["delta0"], claim.target["Theta"], claim.method.iterates["x"]
        at_start = {f"gap({x})": gap, f"|{x}-x*|^2": distance}
        weights = {term: weight for term, weight in claim.weights().items() if weight}
        if claim.method.potential is not None or not weights.keys() <= at_start.keys():
            raise InputError("--eps needs a potential made of the gap and the distance of the iterate alone")
        first = math.ceil(claim.known["L"] * distance / gap)
        start = gap + sum(max(w, 0) * at_start[term] for term, w in weights.items()) / (claim.bounds["theta"] * first)
        epochs = self.periods(claim, claim.target["eps"] / start)
        gradients = growing_gradients(claim, first, epochs)
        return {"m0": first, "epochs": epochs, "gradients": math.ceil(gradients)}

    def statement(self, claim: Claim) -> str:
        return (
            "Each epoch gives E V⁺ ≤ max(θ, 1/growth)·V, where V = f(x̃) − min f + P/(θm) for an epoch of m steps, "
            f"and P ≥ 0 weighs {_term_list(claim)}."
        )


def guarantee_of(method: Method, setting: Setting) -> PerStep:
    if isinstance(method.loop, GrowingEpochs):
        return Growing()
    if isinstance(method.loop, Epochs):
        return PerRestart() if method.loop.restart else PerEpoch()
    return Noisy() if "variance" in setting.names else PerStep()


def _only(knots: Sequence[int], weights: Sequence[Weights]) -> Any:
    if list(knots) != [0]:
        raise Rejected("this method's potential has one set of weights, at the knot 0")
    return weights[0]


def _term_list(claim: Claim) -> str:
    return ", ".join(term for term, weight in claim.weights().items() if weight) or "nothing"


def _potential(claim: Claim) -> str:
    if "lam" in claim.parameters and len(claim.method.state) == 2 + len(claim.method.snapshots):
        return "V = A + λB, A = g(x) − min g, B = g(x) − f(x, y) and g = max_y f"
    lower = float(shorten(claim.lower, 4, -1))
    return f"V weighs {_term_list(claim)}, and V ≥ {lower:g}·({quantity_name(claim.method)})"
