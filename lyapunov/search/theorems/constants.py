"""Tunes the constant factors of steps and rates, and rounds them and every unknown to simple fractions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from math import inf, log

import numpy as np

from .ansatz import Coefficient
from .cones import Column, Point
from .problem import LOWER, Multiplier
from .program import NO_MARGIN, Program, Solution
from .symbols import simple_neighbours, tidiest

# How far the logarithm of a constant may move in each step of the tuning.
FIRST_RADII = (0.7, 0.7, 0.5, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01)
LATER_RADII = (0.15, 0.08, 0.03, 0.01)
Exacts = dict[str, Fraction]


@dataclass(frozen=True)
class Objective:
    """Make Σ price/rate least, by moving the `rates` and the `steps`, of which some have `limits`.

    Rounding may give up the share `slack` of that. A rate below its floor has a far higher price.
    """

    rates: Mapping[str, float]
    steps: Sequence[str] = ()
    limits: Mapping[str, float] | None = None
    slack: float = 0.02
    floors: Mapping[str, float] | None = None

    def cost(self, constants: Point) -> float:
        return sum(self.price(name, constants[name]) / constants[name] for name in self.rates)

    def price(self, name: str, rate: float) -> float:
        return self.rates[name] * (1 if rate > 0.999 * self.floor(name) else 10)

    def floor(self, name: str) -> float:
        return (self.floors or {}).get(name, 0.0)

    def room(self, name: str, now: float, radius: float) -> tuple[float, float]:
        """For the logarithm of a constant. A rate that has reached its floor stays there or above."""
        down = log(self.floor(name) / now) if now > 0.999 * self.floor(name) > 0 else -radius
        return max(-radius, down), min(radius, log(self.limit(name) / now))

    def limit(self, name: str) -> float:
        return (self.limits or {}).get(name, inf)


def tune(program: Program, start: Solution, aim: Objective, steps: Sequence[str], radii: Sequence[float]) -> Solution:
    """Sequential semidefinite programming. A radius is kept for as long as the cost falls as fast as it allows."""
    solution, moving = start, [*aim.rates, *steps]
    for radius in radii if moving else ():
        for _ in range(6):
            now, before = solution.constants, aim.cost(solution.constants)
            gains = {name: aim.price(name, now[name]) / now[name] / before for name in aim.rates}
            room = {name: aim.room(name, now[name], radius) for name in moving}
            solution = program.step(solution, gains, room) or solution
            if not before or abs(log(before / aim.cost(solution.constants))) < radius / 2:
                break
    return solution


def round_steps(program: Program, best: Solution, aim: Objective) -> tuple[Solution, Exacts]:
    """Each step in turn takes the simplest value from which the others can be tuned back near the best."""
    solution, exact = best, {}
    for index, name in enumerate(aim.steps):
        allowed = aim.cost(best.constants) * (1 + aim.slack * (index + 1) / len(aim.steps))
        for value in (v for v in simple_neighbours(solution.constants[name], 0.16) if v <= aim.limit(name)):
            moved = Solution(0.0, solution.values, {**solution.constants, name: float(value)})
            tuned = tune(program, moved, aim, aim.steps[index + 1 :], LATER_RADII)
            if tuned.margin > 0 and aim.cost(tuned.constants) <= allowed:
                break
        solution, exact[name] = tuned, value
    return solution, exact


def rounded_rates(best: Solution, aim: Objective) -> Iterator[Exacts]:
    """First any simple fraction at the very edge, where a tight proof has no margin, and then ones ever further in."""
    for low, high in ((1 - aim.slack, 1.01), (1 - aim.slack, 1.0), (0.93, 0.98), (0.7, 0.9)):
        ends = {
            name: (best.constants[name] * low, min(best.constants[name] * high, aim.limit(name))) for name in aim.rates
        }
        yield {name: tidiest(*map(Fraction, pair)) for name, pair in ends.items()}


def round_unknowns(program: Program, constants: Exacts) -> dict[Coefficient, Fraction] | None:
    """The weights come first, each with the rest solved for again. The equalities then fix some multipliers."""
    floats = {name: float(value) for name, value in constants.items()}
    solution, fixed = program.solve(floats, {}), {program.anchor: Fraction(1)}
    if solution is None or solution.margin < -NO_MARGIN:
        return None
    for k, unknown in enumerate(program.unknowns):
        if unknown not in fixed and not isinstance(unknown.column, Multiplier) and unknown.column != LOWER:
            for value in _candidates(program, k, solution.values[k]):
                trial = program.solve(floats, fixed | {unknown: value})
                if trial and trial.margin > min(solution.margin / 4, solution.margin - NO_MARGIN / 10):
                    solution, fixed[unknown] = trial, value
                    break
    return _Mending(program, constants, solution, fixed).rounded()


def _candidates(program: Program, k: int, scaled: float) -> list[Fraction]:
    value = scaled * program.units[k]
    nearby = islice(simple_neighbours(value), 10) if abs(scaled) > 1e-7 else ()
    return [Fraction(0), *(near for near in nearby if near > 0 or program.signed[k])]


class _Mending:
    """Solves the exact equalities for the largest unknowns, so that any values of the others satisfy them."""

    def __init__(
        self, program: Program, constants: Exacts, solution: Solution, fixed: dict[Coefficient, Fraction]
    ) -> None:
        self._program, self._matrix = program, program.matrix(solution.constants)
        self._values = dict(zip(program.unknowns, map(Fraction, solution.values * program.units), strict=True)) | fixed
        self._pivots: dict[Column, dict[Column, Fraction]] = {}
        scaled: dict[Column, float] = dict(zip(program.unknowns, np.abs(solution.values), strict=True))
        for equality in program.equalities(constants):
            row = {unknown: Fraction(c) for unknown, c in equality.items()}
            for pivot, solved in self._pivots.items():
                row = _without(row, pivot, solved)
            if choices := [unknown for unknown in row if unknown != program.anchor]:
                pivot = max(choices, key=lambda unknown: (unknown not in fixed, scaled[unknown]))
                solved = {unknown: c / row[pivot] for unknown, c in row.items()}
                self._pivots = {p: _without(old, pivot, solved) for p, old in self._pivots.items()} | {pivot: solved}
        self._free = [k for k, u in enumerate(program.unknowns) if u not in fixed and u not in self._pivots]

    def _margin(self) -> float:
        """At the present values, with the pivots brought up to date. A negative multiplier counts against it."""
        program, values = self._program, self._values
        for unknown in program.unknowns:
            if row := self._pivots.get(unknown):
                values[unknown] = -sum(
                    (row.get(u, 0) * values[u] for u in values if u != unknown and u in row), Fraction(0)
                )
        scaled = np.array([float(values[unknown]) for unknown in program.unknowns]) / program.units
        return float(min(program.margin(self._matrix, scaled), *scaled[~program.signed & (scaled < -1e-6)], 1.0))

    def rounded(self) -> dict[Coefficient, Fraction]:
        program, first = self._program, self._margin()
        for done, k in enumerate(self._free):
            unknown, now = program.unknowns[k], self._margin()
            value = self._values[unknown]
            needed = min(first * (1 - (done + 1) / (len(self._free) + 1)) / 2, now - 1e-10)
            for candidate in _candidates(program, k, float(value) / program.units[k]):
                self._values[unknown] = candidate
                # With no margin, the solver's answer is near the one exact solution, and no other will do.
                near = first < NO_MARGIN and abs(candidate - value) < 1e-3 * program.units[k]
                if near or self._margin() >= needed:
                    break
        self._margin()
        return self._values


def _without(row: dict[Column, Fraction], pivot: Column, solved: dict[Column, Fraction]) -> dict[Column, Fraction]:
    if pivot not in row:
        return row
    combined = {unknown: row.get(unknown, 0) - row[pivot] * solved.get(unknown, 0) for unknown in row | solved}
    return {unknown: c for unknown, c in combined.items() if c}
