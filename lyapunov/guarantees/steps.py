"""Linear rates for a method that repeats one step."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from ..kernel.algebra import Form, Vector
from ..kernel.domains import SCALE, ScalePolynomial
from ..language.errors import Rejected
from ..language.numbers import Number
from .guarantee import Bounds, Guarantee
from .obligations import BOUND, STEP, Obligations, Schedule, dominates, weighted

if TYPE_CHECKING:
    from .claim import Claim

# A proof for diminishing steps may scale a fact by any of these, which are non-negative for 0 ≤ t ≤ 1.
RANGES = {"(1-t)^2 ": (1 - SCALE) * (1 - SCALE), "t(1-t) ": SCALE * (1 - SCALE), "t^2 ": SCALE * SCALE}


class PerStep(Guarantee):
    """E V⁺ ≤ (1 − γ)V and V ≥ lower·Q, so E V_k ≤ (1 − γ)^k·V_0."""

    variant = "last-iterate"

    def obligations(self, claim: Claim, bounds: Bounds, schedule: Schedule) -> Obligations:
        ledger, weights, t = claim.ledger, schedule.first, self.scale
        gamma, noise = bounds["gamma"] * t, bounds.get("noise", 0) * t * t
        step = [*weighted(weights, ledger.drop), *weighted(weights, ledger.now, -gamma), (noise, ledger.trace.f.one)]
        return {STEP: step, BOUND: dominates(ledger, weights, bounds["lower"])}


class ConstantNoise(PerStep):
    """E V⁺ ≤ (1 − γ)V + noise, so E V_k ≤ (1 − γ)^k·V_0 + noise/γ."""

    variant = "constant"

    @property
    def searched(self) -> tuple[str, ...]:
        return ("lower", "noise")


class Diminishing(ConstantNoise):
    """With the steps scaled by any t in (0, 1], E V⁺ ≤ (1 − γt)V + noise·t².

    So t_k = 2/(2 + γk) gives E V_k ≤ t_k·max(V_0, 2·noise/γ), by induction on k.
    """

    variant = "diminishing"
    factor_period = None

    @property
    def scale(self) -> Number:
        return SCALE

    def obligations(self, claim: Claim, bounds: Bounds, schedule: Schedule) -> Obligations:
        if any(_depends_on_scale(claim.ledger.now[term]) for term in schedule.first):
            raise Rejected("the potential of diminishing steps must be the same at every scale, or they do not chain")
        return super().obligations(claim, bounds, schedule)

    def facts(self, facts: Mapping[str, Form]) -> Mapping[str, Form]:
        return _RangedFacts(facts)


def _depends_on_scale(item: Form | Vector) -> bool:
    """Whether t occurs in a coefficient, or in a point at which something is taken."""
    parts = [part for key in item.terms for part in (key if isinstance(key, tuple) else (key,))]
    in_coefficients = any(isinstance(coefficient, ScalePolynomial) for coefficient in item.terms.values())
    return in_coefficients or any(_depends_on_scale(point) for part in parts for point in part.at)


class _RangedFacts(Mapping[str, Form]):
    def __init__(self, facts: Mapping[str, Form]) -> None:
        self._facts = facts

    def __getitem__(self, name: str) -> Form:
        prefix, space, fact = name.partition(" ")
        return self._facts[fact] * RANGES[prefix + space] if space else self._facts[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._facts)

    def __len__(self) -> int:
        return len(self._facts)
