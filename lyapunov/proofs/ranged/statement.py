"""What a theorem asserts, and the inequalities that it rests on.

They are those of the ordinary guarantee, with formulas for numbers, and three additions.

One rate for the whole potential would be a minimum, such as min(μ/(6L), p/2), which is no formula. So the potential is
a sum of parts V_g ≥ 0, and E V⁺ ≤ V − Σ γ_g·V_g. That gives the guarantee with γ = min γ_g.

An epoch has a whole number of steps, and its formula N need not be whole. So the weights are linear in k from 0 to a
horizon H ≥ ⌈N⌉, and an epoch uses the last ⌈N⌉ steps of that. Every obligation is affine in the number of steps that
it skips, so it is enough to add those of an epoch that skips them all. An epoch that averages is only the
better for being longer.

Epochs that double have a cost only once their first potential is bounded: P_0 ≤ upper·(gap + L·squared distance).
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import cast

from ...classes.catalogue import class_of
from ...classes.setting import Setting
from ...guarantees.claim import Claim
from ...guarantees.guarantee import Guarantee, Numbers
from ...guarantees.obligations import START, Kind, Obligation, Obligations, Position, Schedule, Weights, weighted
from ...kernel.terms import quantity
from ...language.method import Method
from ...language.numbers import Exact
from ..searched import Searched
from .formulas import Formula
from .ranges import Range

FIRST, LAST_STEP, END, EMPTY = 0, "N-1", "N", "empty"


@dataclass(frozen=True)
class Part:
    """Terms that shrink at one `rate`, if the guarantee has a γ. At step k a term weighs weight + k·slope."""

    rate: Formula | None
    weights: Mapping[str, Formula]
    slopes: Mapping[str, Formula] = field(default_factory=dict)

    def at(self, k: Formula | Exact) -> dict[str, Formula]:
        return {term: weight + self.slopes.get(term, 0) * k for term, weight in self.weights.items()}


@dataclass(frozen=True)
class Statement:
    """For a linear rate, `bounds` has `lower`, with V ≥ lower·Q, and may have `upper`, with V_0 ≤ upper·Q_0.

    For a 1/K guarantee it has the `constant`, and for epochs that average, `theta`. With noise it has `noise`.
    """

    method: Method
    assumptions: tuple[str, ...]
    range: Range
    parameters: Mapping[str, Formula]
    guarantee: Guarantee
    quantity: str
    parts: Sequence[Part] = ()
    bounds: Mapping[str, Formula] = field(default_factory=dict)

    @cached_property
    def setting(self) -> Setting:
        return Setting(class_of(self.method), self.assumptions, cast(Mapping[str, Exact], self.range.constants))

    @cached_property
    def claim(self) -> Claim:
        """The ordinary claim, with formulas for its numbers."""
        terms = Searched.of_terms([term for part in self.parts for term in part.weights])
        parameters = cast(Mapping[str, Exact], self.parameters)
        domain = self.range.region
        return Claim(self.method, self.setting, parameters, self.guarantee, terms, self.quantity, domain=domain)

    @property
    def pinned(self) -> dict[str, Formula]:
        """The parameters that have a formula, and no range of their own."""
        ranged = *self.range.free, "batch"
        return {name: formula for name, formula in self.parameters.items() if name not in ranged}

    @property
    def horizon(self) -> Formula | None:
        N = self.parameters["N"] if self.guarantee.varies else None
        return N if N is None or self.range.is_whole(N) else N + 1

    @property
    def skips_steps(self) -> bool:
        """Whether an epoch may begin at a k above 0, namely N + 1 − ⌈N⌉."""
        return self.guarantee.varies and self.horizon != self.parameters["N"]

    def obligations(self, parts: Sequence[Part], bounds: Mapping[str, Formula]) -> Obligations:
        """Each part has its own sign, and the first bounds Q. The other obligations are summed over the parts."""
        found: Obligations = {}
        for index, part in enumerate(parts):
            numbers = {name: 0 if index else bound for name, bound in bounds.items()} | {"gamma": part.rate}
            for obligation, summands in self._of_part(part, numbers).items():
                own = obligation._replace(part=index) if obligation.kind is Kind.BOUND else obligation
                found.setdefault(own, []).extend(summands)
        return found

    def _of_part(self, part: Part, bounds: Numbers) -> Obligations:
        horizon = self.horizon
        if horizon is None:
            found = self.claim.obligations(bounds, Schedule.constant(part.weights))
            return found | self._start_of_growth(part, bounds["upper"]) if self.guarantee.grows else found
        slopes = {term: part.slopes.get(term, 0) for term in part.weights}
        steps: dict[Position, tuple[Weights, Weights]] = {FIRST: (part.weights, slopes)}
        steps[LAST_STEP] = part.at(horizon - 1), slopes
        found = self.claim.obligations(bounds, Schedule(steps, {FIRST: part.weights, END: part.at(horizon)}))
        empty = self.claim.obligations(bounds, Schedule({}, {EMPTY: part.at(horizon)}))
        return found | {Obligation(kind, EMPTY): parts for (kind, *_), parts in empty.items() if kind != Kind.BOUND}

    def _start_of_growth(self, part: Part, upper: Formula) -> Obligations:
        ledger = self.claim.ledger
        distance = quantity(self.method, "distance")(ledger.trace.f, ledger.trace.state)
        allowed = [(upper, ledger.quantity), (upper * self.range.symbols["L"], distance)]
        return {START: [*allowed, *weighted(part.weights, ledger.start, -1)]}
