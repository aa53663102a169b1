"""The derivatives of a program's room in the parameters, which the dual gives with no further solve."""

from collections.abc import Collection, Mapping
from fractions import Fraction
from typing import cast

from ...guarantees.obligations import Obligation
from .blocks import Entry, blocks_of
from .edge import Edge
from .goal import IDLE, Goal
from .program import Program
from .unknowns import ONE, Column, Multiplier


class WorstCase:
    """Measures what one solution leaves, on the worst case that came with it, at parameters near its own."""

    def __init__(self, program: Program, edge: Edge) -> None:
        self._program, self._number = program, Fraction(edge.solution.number)
        self._weights = program.worst_case(edge.solution)
        found, effects = program.values(edge.solution.unknowns), program.effects(edge.conic, edge.solution)
        self._scale = found.get(ONE, 1.0)
        used = {c: value for c, value in found.items() if effects[c] > IDLE / 10 or not isinstance(c, Multiplier)}
        self._values: Mapping[Column, Fraction] = {c: Fraction(value / self._scale) for c, value in used.items()}

    def room(self, goal: Goal, stretch: Fraction = Fraction(1)) -> float:
        """In `goal`, the knots of the epoch are `stretch` times those of the solution."""
        claim, blocks = goal.claim, self._program.blocks
        obligations = goal.build(self._number, lambda column: self._values.get(column, 0))
        facts = {c: claim.facts[c.fact] for c in self._values if isinstance(c, Multiplier)}
        for basis in dict.fromkeys(block.basis for block in blocks):
            basis.adopt(claim.trace)
        total, rebuilt = 0.0, {}
        for block, weights in zip(blocks, self._weights, strict=True):
            if block.obligation not in rebuilt:
                parts = obligations[_counterpart(block.obligation, obligations, stretch)]
                parts = parts + [
                    (-self._values[c], form) for c, form in facts.items() if c.obligation == block.obligation
                ]
                entries = [Entry(ONE, coefficient, 0, form) for coefficient, form in parts]
                rebuilt[block.obligation] = blocks_of(claim, block.obligation, block.basis, entries)
            other = rebuilt[block.obligation][block.part]
            total += sum(
                weights.get(key, 0.0) * left for key, left in zip(other.keys, other.table[0].ravel(), strict=True)
            )
        return float(total) * self._scale


def _counterpart(obligation: Obligation, others: Collection[Obligation], stretch: Fraction) -> Obligation:
    """One at a knot moves with the knot, and so does one at the step before a knot."""
    if obligation.k is None:
        return obligation
    k = Fraction(obligation.k)
    moved = [Obligation(obligation.kind, cast(int, at)) for at in (k * stretch, (k + 1) * stretch - 1)]
    return next(candidate for candidate in moved if candidate in others)
