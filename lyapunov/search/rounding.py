"""From the solver's floats to short fractions that satisfy every equality exactly."""

from fractions import Fraction
from math import floor, log10

from .program import LOWER, Program, Solution
from .unknowns import ONE, Column

Values = dict[Column, Fraction]
SHARE_OF_MARGIN = 0.01


def exact_values(program: Program, solution: Solution, number: Fraction) -> Values:
    """Each unknown is rounded as coarsely as the margin allows. The kernel then decides whether the result holds."""
    # With no constant the scale is free, and is chosen so that the potential is about as large as what it bounds.
    scale = 1 / (solution.scaled[ONE] * program.unit[ONE] if ONE in program.unit else program.unit[LOWER])
    values: Values = {}
    for column, scaled in solution.scaled.items():
        unit = program.unit[column] * scale
        quantum = Fraction(10) ** floor(log10(solution.margin * SHARE_OF_MARGIN * unit))
        rounded = round(Fraction(scaled * unit) / quantum) * quantum
        values[column] = rounded if column in program.free else max(rounded, Fraction(0))
    values[ONE] = Fraction(1)
    _mend(program, values, number, scale)
    return values


def _mend(program: Program, values: Values, number: Fraction, scale: float) -> None:
    """Gaussian elimination, in which each equality is solved for the unknown that can best absorb its error."""

    def room(column: Column, coefficient: Fraction) -> float:
        if column in program.free:  # a weight, best left short
            return abs(float(coefficient)) * program.unit[column] * scale * 1e-4
        return 0.0 if column == ONE else abs(float(coefficient * values[column]))

    solved: list[tuple[Column, dict[Column, Fraction]]] = []
    for block in program.blocks:
        for key in (key for key in block.rows if key in block.equalities):
            row = {column: c for column, c in block.exact_row(key, number).items() if c and column in values}
            for pivot, earlier in solved:
                if factor := row.get(pivot):
                    row = {c: v for c in row | earlier if (v := row.get(c, 0) - factor * earlier.get(c, 0))}
            rooms = {column: room(column, c) for column, c in row.items()}
            if any(rooms.values()):
                pivot = max(rooms, key=rooms.__getitem__)
                solved.append((pivot, {column: c / row[pivot] for column, c in row.items()}))
    for pivot, row in reversed(solved):
        values[pivot] -= sum(c * values[column] for column, c in row.items())
