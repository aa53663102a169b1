"""From the solver's floats to short fractions that satisfy every equality exactly."""

from collections.abc import Mapping
from fractions import Fraction
from math import floor, log10

import numpy as np

from .conic import Conic, Solution
from .program import Program
from .unknowns import LOWER, ONE, Column

Values = dict[Column, Fraction]
SHARE_OF_MARGIN = 0.01


def exact_values(program: Program, conic: Conic, solution: Solution, number: Fraction) -> Values:
    """Each unknown is rounded as coarsely as the margin allows. The kernel then decides whether the result holds."""
    found = program.values(solution.unknowns)
    # With no constant the scale is free, and is chosen so that the potential is about as large as what it bounds.
    size = float(program.conic.scale @ solution.unknowns)
    scale = 1 / program.values(np.full(len(found), size))[ONE if ONE in found else LOWER]
    units = program.values(abs(scale) / conic.reach(solution.number))
    values: Values = {}
    for column, value in found.items():
        quantum = Fraction(10) ** floor(log10(solution.room * SHARE_OF_MARGIN * units[column]))
        rounded = round(Fraction(value * scale) / quantum) * quantum
        values[column] = rounded if column in program.free else max(rounded, Fraction(0))
    return mended(program, values | {ONE: Fraction(1)}, number, units)


def mended(program: Program, values: Values, number: Fraction, units: Mapping[Column, float]) -> Values:
    """Gaussian elimination, in which each equality is solved for the unknown that can best absorb its error."""

    def room(column: Column, coefficient: Fraction) -> float:
        if column in program.free:  # a weight, best left short
            return abs(float(coefficient)) * units[column] * 1e-4
        return 0.0 if column == ONE else abs(float(coefficient * values[column]))

    solved: list[tuple[Column, dict[Column, Fraction]]] = []
    for block in program.blocks:
        for key in block.equalities:
            row = {column: c for column, c in block.exact_row(key, number).items() if c and column in values}
            for pivot, earlier in solved:
                if factor := row.get(pivot):
                    row = {c: v for c in row | earlier if (v := row.get(c, 0) - factor * earlier.get(c, 0))}
            rooms = {column: room(column, c) for column, c in row.items()}
            if any(rooms.values()):
                pivot = max(rooms, key=rooms.__getitem__)
                solved.append((pivot, {column: c / row[pivot] for column, c in row.items()}))
    values = dict(values)
    for pivot, row in reversed(solved):
        values[pivot] -= sum(c * values[column] for column, c in row.items())
    return values
