"""Proofs with few terms, few facts and small fractions, at a number that leaves room for them."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from fractions import Fraction
from itertools import combinations
from math import comb, floor

from ...certificates.numbers import shorten, write_number
from .goal import Goal, Proved
from .program import Program
from .rounding import Values, mended
from .unknowns import ONE, Column, Multiplier, Weight

TOLERANCES = (Fraction(1, 4), Fraction(1, 10), Fraction(1, 30), Fraction(1, 100), Fraction(1, 1000), Fraction(1, 10**5))
MOST_SUBSETS = 250
MOST_POLISHED = 40  # unknowns; each is tried alone only in a proof this small


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The number that is shortest to write: the fraction of least denominator, or a decimal of few digits."""
    if low <= 0 <= high:
        return Fraction(0)
    if high < 0:
        return -simplest_between(-high, -low)
    decimals = (shorten((low + high) / 2, digits) for digits in range(1, 30))
    decimal = next((number for number in decimals if low <= number <= high), low)
    return min(_least_denominator(low, high), decimal, key=_length)


def _least_denominator(low: Fraction, high: Fraction) -> Fraction:
    whole = floor(low)
    if whole == low or whole + 1 <= high:
        return Fraction(whole if whole == low else whole + 1)
    return whole + 1 / _least_denominator(1 / (high - whole), 1 / (low - whole))


def _length(number: Fraction) -> int:
    return len(str(write_number(number)))


def _near(value: Fraction, tolerance: Fraction) -> Fraction:
    return simplest_between(value - abs(value) * tolerance, value + abs(value) * tolerance)


def terms_of(program: Program) -> dict[Hashable, set[Column]]:
    groups: dict[Hashable, set[Column]] = {}
    for column in program.columns:
        if isinstance(column, Weight):
            groups.setdefault(column.term, set()).add(column)
    return groups


def facts_of(program: Program) -> dict[Hashable, set[Column]]:
    """A fact that is used at several steps of an epoch is written once."""
    groups: dict[Hashable, set[Column]] = {}
    for column in program.columns:
        if isinstance(column, Multiplier):
            groups.setdefault((column.obligation.kind, column.fact), set()).add(column)
    return groups


def thinned(goal: Goal, program: Program, groups: Iterable[Collection[Column]], number: float) -> Program:
    """Without each group of unknowns in turn, wherever the number can still be proved."""
    for group in groups:
        if any(column in group for column in program.columns):
            smaller = program.without(group)
            program = smaller if goal.holds(smaller, number) else program
    return program


def smallest_subset(goal: Goal, program: Program, number: float, fewer_than: int) -> Program | None:
    """With as few terms as prove the number, where there are few enough sets of terms to try them all."""
    terms = terms_of(program)
    for size in range(1, fewer_than):
        if comb(len(terms), size) > MOST_SUBSETS:
            break
        for kept in combinations(terms, size):
            smaller = program.without({column for term in terms.keys() - kept for column in terms[term]})
            if goal.holds(smaller, number):
                return smaller
    return None


def least_used_first(
    goal: Goal, program: Program, groups: Mapping[Hashable, set[Column]], number: float
) -> list[set[Column]]:
    """As they are used at the best number, where the solver keeps no unknown for the sake of a margin."""
    attained = goal.estimate(program, number, 10)
    effects = program.effects(attained.conic, attained.solution) if attained else {}
    return sorted(groups.values(), key=lambda group: max(effects.get(column, 0.0) for column in group))


def brief_proof(goal: Goal, program: Program, number: Fraction) -> Proved | None:
    """With the terms of this program, the fewest facts and the smallest fractions that prove the number."""
    attained = goal.estimate(program, float(number), 10)
    if attained is None:
        return None
    # Some of the room is kept for the fractions.
    kept = float(number) + (attained.number - float(number)) / 4
    program = thinned(goal, program, least_used_first(goal, program, facts_of(program), kept), kept)
    inside = goal.holds(program, float(number))
    proved = goal.at(program, inside, number) if inside else None
    return _with_small_fractions(goal, program, proved) if proved else None


def _with_small_fractions(goal: Goal, program: Program, proved: Proved) -> Proved:
    values = proved.values
    if ONE not in program.columns:  # the scale is free, so the first weight can be 1
        first = next(abs(value) for column, value in values.items() if isinstance(column, Weight) and value)
        values = {column: value if column == ONE else value / first for column, value in values.items()}
    units = {column: abs(float(value)) for column, value in values.items()}

    def checked(candidate: Values) -> Proved | None:
        return goal.checked(mended(program, candidate, proved.number, units), proved.number)

    together = (
        checked({column: _near(value, tolerance) for column, value in values.items()}) for tolerance in TOLERANCES
    )
    best = next(filter(None, together), proved)
    for column in values if len(values) <= MOST_POLISHED else ():
        for tolerance in TOLERANCES[:4] if column != ONE else ():
            simpler = _near(best.values[column], tolerance)
            found = checked(best.values | {column: simpler}) if simpler != best.values[column] else None
            if found and sum(map(_length, found.values.values())) < sum(map(_length, best.values.values())):
                best = found
    return best
