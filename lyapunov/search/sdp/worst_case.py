"""The derivatives of a program's optimal value in the parameters, which the dual gives with no further solve."""

from collections.abc import Collection
from fractions import Fraction
from typing import cast

import numpy as np

from ...classes.rules import Fact
from ...guarantees.obligations import Obligation, Parts
from ...kernel.algebra import combine
from ...kernel.prover import by_scale
from ...language.numbers import Number
from ..numerics.best_number import Attained
from ..numerics.solver import Floats
from ..unknowns import ONE, Column, Multiplier
from .blocks import Block, is_ranged
from .goal import IDLE, Goal
from .program import PointProgram


class WorstCase:
    """Measures what one solution leaves, on the worst case that came with it, at parameters near its own."""

    def __init__(self, goal: Goal, program: PointProgram, attained: Attained) -> None:
        self._blocks, self._weights = program.blocks, program.worst_case(attained.solution)
        found, effects = program.values(attained.solution.unknowns), program.effects(attained)
        self._scale = found.get(ONE, 1.0)
        # Floats are quicker, but a polynomial in the scale of the steps takes none.
        convert = Fraction if goal.claim.guarantee.diminishing else float
        self._number = cast(Fraction, convert(attained.solution.number))
        self._values: dict[Column, Number] = {}
        self._used: dict[Obligation, list[tuple[Number, Fact]]] = {}
        for column, value in found.items():
            self._values[column] = cast(Number, convert(value / self._scale))
            if isinstance(column, Multiplier) and effects[column] > IDLE / 10:
                self._used.setdefault(column.obligation, []).append((-self._values[column], column.fact))

    def value(self, goal: Goal, stretch: Fraction = Fraction(1)) -> float:
        """In `goal`, the knots of the epoch are `stretch` times those of the solution."""
        claim = goal.claim
        obligations = goal.build(self._number, lambda column: self._values.get(column, 0))
        facts = {name: claim.facts[name] for used in self._used.values() for _, name in used}
        for basis in dict.fromkeys(block.basis for block in self._blocks):
            basis.adopt(claim.trace)
        total = 0.0
        for block, weights in zip(self._blocks, self._weights, strict=True):
            own = block.obligation
            parts = obligations[own if stretch == 1 else _counterpart(own, obligations, stretch)]
            parts = parts + [(multiplier, facts[name]) for multiplier, name in self._used.get(own, ())]
            if is_ranged(claim, own.kind):
                parts = [(1, by_scale(combine(parts), always=True)[block.part][1])]
            total += _weighed(block, weights, parts)
        return total * self._scale


def _weighed(block: Block, weights: Floats, parts: Parts) -> float:
    keys, matrix = block.basis.matrix([form for _, form in parts])
    dual = [weights[i] if (i := block.row.get(key)) is not None else 0.0 for key in keys]
    return float(dual @ matrix @ np.array([coefficient for coefficient, _ in parts], dtype=float))


def _counterpart(obligation: Obligation, others: Collection[Obligation], stretch: Fraction) -> Obligation:
    """One at a knot moves with the knot, and so does one at the step before a knot."""
    if obligation.k is None:
        return obligation
    k = Fraction(obligation.k)
    at_knot = Obligation(obligation.kind, cast(int, k * stretch))
    return at_knot if at_knot in others else Obligation(obligation.kind, cast(int, (k + 1) * stretch - 1))
