"""The inequalities that a guarantee rests on.

Each is a list of (coefficient, form), built by plain arithmetic on the weights, so that the search can pass unknowns
through the same code.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from ..kernel.algebra import Form, combine
from ..kernel.ledger import Ledger
from ..kernel.prover import Prover
from ..language.errors import Rejected
from ..language.numbers import Number


class Kind(Enum):
    STEP = "step"  # the potential falls
    BOUND = "bound"  # it bounds the quantity, or at least is not negative
    HANDOVER = "handover"  # beginning an epoch does not raise it
    START = "start"  # it is bounded where a run begins


class Obligation(NamedTuple):
    """`k` is a step of the epoch, where there are epochs. A hand proof has a symbol for it."""

    kind: Kind
    k: int | str | None = None

    @property
    def name(self) -> str:
        """As certificates store it."""
        return self.kind.value if self.k is None else f"{self.kind.value} {self.k}"


STEP, BOUND, START = Obligation(Kind.STEP), Obligation(Kind.BOUND), Obligation(Kind.START)
Weights = Mapping[str, Number]
Parts = list[tuple[Number, Form]]
Obligations = dict[Obligation, Parts]


def weighted(weights: Weights, forms: Mapping[str, Form], scale: Number = 1) -> Parts:
    return [(weight * scale, forms[term]) for term, weight in weights.items()]


def dominates(ledger: Ledger, weights: Weights, lower: Number) -> Parts:
    return [*weighted(weights, ledger.now), (-lower, ledger.quantity)]


@dataclass(frozen=True)
class Schedule:
    """The weights of the potential R_k: the k at which to check a step, and those at which to check R_k itself."""

    steps: Mapping[int | str, tuple[Weights, Weights]]  # k: the weights at k, and their change from k to k + 1
    knots: Mapping[int | str, Weights]  # the first is at 0 and the last at N

    @property
    def first(self) -> Weights:
        return next(iter(self.knots.values()))

    def drop(self, ledger: Ledger, k: int | str) -> Parts:
        """R_k − E R_(k+1)."""
        weights, change = self.steps[k]
        after = {term: weights[term] + change[term] for term in weights}
        return [*weighted(after, ledger.drop), *weighted(change, ledger.now, -1)]

    def handover(self, ledger: Ledger, k: int | str) -> Parts:
        """R_k less V, which is R_0 as it would be if an epoch began here."""
        return [*weighted(self.knots[k], ledger.now), *weighted(self.first, ledger.reset, -1)]


def piecewise_linear(knots: Sequence[int], weights: Sequence[Weights], length: Number) -> Schedule:
    """On a piece [a, b] every obligation is affine in k, so the steps a and b − 1 prove those between."""
    if list(knots[:1]) != [0] or knots[-1] != length or any(a >= b for a, b in pairwise(knots)):
        if length == 0:
            raise Rejected("this method's potential has one set of weights, at the knot 0")
        raise Rejected(f"the knots must rise from 0 to N = {length}, or a step of the epoch is left uncovered")
    steps: dict[int | str, tuple[Weights, Weights]] = {}
    for (a, first), (b, last) in pairwise(zip(knots, weights, strict=True)):
        slope = {term: (last[term] - first[term]) * (Fraction(1) / (b - a)) for term in first}
        for k in (a, b - 1):
            steps[k] = ({term: first[term] + slope[term] * (k - a) for term in first}, slope)
    return Schedule(steps, dict(zip(knots, weights, strict=True)))


def conclude(prover: Prover, obligations: Obligations, positive: Weights) -> None:
    """Accept a guarantee: each obligation was proved under its name, and each of these numbers is positive."""
    for name, number in positive.items():
        if not prover.domain.is_positive(number):
            raise Rejected(f"{name} is not shown to be positive", leftover=number)
    for obligation, parts in obligations.items():
        if obligation.name not in prover.theorems:
            raise Rejected("this is not proved", obligation.name)
        difference = combine(parts) - prover.theorems[obligation.name].claim
        if not all(prover.domain.is_zero(c) for c in difference.terms.values()):
            raise Rejected("what was proved is not what the guarantee needs", obligation.name, difference)
