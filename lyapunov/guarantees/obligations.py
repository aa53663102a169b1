"""The inequalities that a guarantee rests on.

Each is a list of (coefficient, form), built by plain arithmetic on the weights, so that the search can pass unknowns
through the same code.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple, TypeVar

from ..kernel.algebra import Form
from ..kernel.ledger import Ledger, measured
from ..kernel.terms import quantity
from ..kernel.trace import Trace
from ..language.errors import Rejected
from ..language.numbers import Number
from .guarantee import ABSENT, Guarantee, StepInequality

_NAME = re.compile(r"(step|bound|handover|start)(?: ([0-9]{1,101})| (\S+))?(?: of part ([1-9][0-9]{0,2}))?")
K = TypeVar("K")
Position = int | str | None  # a step of the epoch, where there are epochs; a hand proof or a theorem has a name for it


class Kind(Enum):
    STEP = "step"  # the potential falls
    BOUND = "bound"  # it bounds the quantity, or at least is not negative
    HANDOVER = "handover"  # beginning an epoch does not raise it
    START = "start"  # it is bounded where a run begins


class Obligation(NamedTuple):
    kind: Kind
    k: Position = None
    part: int = 0  # of a potential whose parts are each bounded

    def __str__(self) -> str:
        """As files store it."""
        words = [self.kind.value, *([] if self.k is None else [str(self.k)])]
        return " ".join([*words, f"of part {self.part + 1}"] if self.part else words)

    @staticmethod
    def read(name: str) -> Obligation:
        if not (match := _NAME.fullmatch(name)):
            raise Rejected(f"there is a proof of {name[:200]!r}, which is no part of this proof")
        return Obligation(Kind(match[1]), int(match[2]) if match[2] else match[3], int(match[4] or 1) - 1)


STEP, BOUND, START = Obligation(Kind.STEP), Obligation(Kind.BOUND), Obligation(Kind.START)
Weights = Mapping[str, Number]
Parts = list[tuple[Number, Form]]
Obligations = dict[Obligation, Parts]


def weighted(weights: Mapping[K, Number], forms: Mapping[K, Form], scale: Number = 1) -> Parts:
    return [(weight * scale, forms[term]) for term, weight in weights.items()]


@dataclass(frozen=True)
class Schedule:
    """The weights of the potential R_k: the k at which to check a step, and those at which to check R_k itself."""

    steps: Mapping[Position, tuple[Weights, Weights]]  # k: the weights at k, and their change from k to k + 1
    knots: Mapping[Position, Weights]  # the first is at 0 and the last at N

    @staticmethod
    def constant(weights: Weights) -> Schedule:
        return Schedule({None: (weights, {})}, {None: weights})

    @property
    def first(self) -> Weights:
        return next(iter(self.knots.values()))


def obligations(guarantee: Guarantee, numbers: StepInequality, ledger: Ledger, schedule: Schedule) -> Obligations:
    """All that the guarantee asks of a potential."""
    found: Obligations = {}
    paid = [(-1, numbers.now, ledger.quantity), (-1, numbers.ahead, ledger.next_quantity)]
    paid += [(1, numbers.noise, ledger.trace.f.one)]
    if numbers.stale is not ABSENT:
        (snapshot,) = ledger.trace.method.snapshots
        paid += [(1, numbers.stale, ledger.trace.f.gap(ledger.trace.points[snapshot]))]
    for k, (weights, change) in schedule.steps.items():
        after = {term: weights[term] + change.get(term, 0) for term in weights}
        drop = [*weighted(after, ledger.drop), *weighted(change, ledger.now, -1)]
        gains = [(-weights[term], numbers.gain, ledger.now[term]) for term in weights]
        found[Obligation(Kind.STEP, k)] = drop + _present(gains + paid)
    for k, weights in schedule.knots.items():
        below = _present(
            [(-1, numbers.lower, ledger.next_quantity if guarantee.iterates == "new" else ledger.quantity)]
        )
        found[Obligation(Kind.BOUND, k)] = weighted(weights, ledger.now) + below
        if guarantee.has_restarts or (guarantee.varies and k == list(schedule.knots)[-1]):
            renewed = weighted(schedule.first, ledger.reset, -1)
            found[Obligation(Kind.HANDOVER, k)] = weighted(weights, ledger.now) + renewed
    if numbers.start is not ABSENT:
        start = start_of(guarantee, ledger.trace) if guarantee.start else ledger.quantity
        found[START] = [(numbers.start, start), *weighted(schedule.first, ledger.start, -1)]
    return {obligation: found[obligation] for kind in Kind for obligation in found if obligation.kind is kind}


def start_of(guarantee: Guarantee, trace: Trace) -> Form:
    """What the bound is a multiple of."""
    return measured(quantity(trace.method, str(guarantee.start)), trace, trace.start())


def _present(parts: list[tuple[Number, Number, Form]]) -> Parts:
    """Each is a factor, a number of the guarantee and a form."""
    return [(factor * number, form) for factor, number, form in parts if number is not ABSENT]


def piecewise_linear(knots: Sequence[int], weights: Sequence[Weights], length: Number) -> Schedule:
    """On a piece [a, b] every obligation is affine in k, so the steps a and b − 1 prove those between."""
    if list(knots[:1]) != [0] or knots[-1] != length or any(a >= b for a, b in pairwise(knots)):
        if length == 0:
            raise Rejected("this method's potential has one set of weights, at the knot 0")
        raise Rejected(f"the knots must rise from 0 to N = {length}, or a step of the epoch is left uncovered")
    if length == 0:
        return Schedule.constant(weights[0])
    steps: dict[Position, tuple[Weights, Weights]] = {}
    for (a, first), (b, last) in pairwise(zip(knots, weights, strict=True)):
        slope = {term: (last[term] - first[term]) * (Fraction(1) / (b - a)) for term in first}
        for k in (a, b - 1):
            steps[k] = ({term: first[term] + slope[term] * (k - a) for term in first}, slope)
    return Schedule(steps, dict(zip(knots, weights, strict=True)))
