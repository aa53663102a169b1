"""Tunes the constant factors of steps and rates, and rounds them and every unknown to simple fractions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import islice
from math import inf, log

import numpy as np

from ..numerics.rounding import Equalities, Values, tidiest_between, tidy_neighbours
from ..unknowns import LOWER, Column, Multiplier
from .cones import Point
from .program import NO_MARGIN, RangeProgram, RangeSolution

FIRST_RADIUS, LATER_RADIUS = 0.6, 0.1  # how far the logarithm of a constant may move in one step of the tuning
MAX_STEPS = 30
SETTLED = 0.02  # a move after which the linearisation is as good as exact
MOST_TIDY_WEIGHTS = 12  # each costs several solves, and with more of them the potential is no short formula anyway
Exacts = dict[str, Fraction]


@dataclass(frozen=True)
class RateCost:
    """Make Σ price/rate least, by moving the `rates` and the `steps`, of which some have `limits`.

    Rounding may give up the share `slack` of that. A rate below its floor has a far higher price.
    """

    rates: Mapping[str, float]
    steps: Sequence[str] = ()
    limits: Mapping[str, float] = field(default_factory=dict)
    slack: float = 0.02
    floors: Mapping[str, float] = field(default_factory=dict)

    def shares(self, constants: Point) -> dict[str, float]:
        """What each rate adds to the cost."""
        low = {name for name, floor in self.floors.items() if constants.get(name, inf) <= 0.999 * floor}
        return {name: price * (10 if name in low else 1) / constants[name] for name, price in self.rates.items()}

    def cost(self, constants: Point) -> float:
        return sum(self.shares(constants).values())

    def moves(self, name: str, now: float, radius: float) -> tuple[float, float]:
        """The least and the greatest for the logarithm of a constant. A rate that has reached its floor stays there."""
        floor = self.floors.get(name, inf)
        down = log(floor / now) if now > 0.999 * floor else -radius
        return max(-radius, down), min(radius, log(self.limits.get(name, inf) / now))


def tune(
    program: RangeProgram, solution: RangeSolution, aim: RateCost, steps: Sequence[str], radius: float
) -> RangeSolution:
    """Sequential semidefinite programming. A constant's radius shrinks when it turns back, and grows as it goes on."""
    names = (*aim.rates, *steps)
    radii, last = np.full(len(names), radius), np.zeros(len(names))
    for _ in range(MAX_STEPS if aim.rates else 0):
        now, before = solution.constants, aim.cost(solution.constants)
        gains = {name: share / before for name, share in aim.shares(now).items()}
        moves = {name: aim.moves(name, now[name], own) for name, own in zip(names, radii, strict=True)}
        solution = program.step(solution, gains, moves) or solution
        move = np.log([solution.constants[name] / now[name] for name in names])
        if abs(move).max() < SETTLED:
            break
        radii, last = np.minimum(radii * np.where(move * last < 0, 0.4, 1.3), radius), move
    return solution


def round_steps(program: RangeProgram, best: RangeSolution, aim: RateCost) -> tuple[RangeSolution, Exacts]:
    """Each step in turn takes the simplest value from which the others can be tuned back near the best."""
    solution, exact = best, {}
    for index, name in enumerate(aim.steps):
        allowed = aim.cost(best.constants) * (1 + aim.slack * (index + 1) / len(aim.steps))
        for value in (v for v in tidy_neighbours(solution.constants[name], 0.16) if v <= aim.limits.get(name, inf)):
            moved = replace(solution, margin=0.0, constants={**solution.constants, name: float(value)})
            tuned = tune(program, moved, aim, aim.steps[index + 1 :], LATER_RADIUS)
            if tuned.margin > 0 and aim.cost(tuned.constants) <= allowed:
                break
        solution, exact[name] = tuned, value
    return solution, exact


def rounded_rates(best: Point, aim: RateCost) -> Iterator[Exacts]:
    """First any simple fraction at the very edge, where a tight proof has no margin, and then ones ever further in."""
    tried = []
    for low, high in ((1 - aim.slack, 1.01), (1 - aim.slack, 1.0), (0.93, 0.98), (0.7, 0.9)):
        ends = {name: (best[name] * low, min(best[name] * high, aim.limits.get(name, inf))) for name in aim.rates}
        if (rates := {name: tidiest_between(*map(Fraction, pair)) for name, pair in ends.items()}) not in tried:
            tried.append(rates)
            yield rates


def round_unknowns(program: RangeProgram, constants: Exacts) -> Values | None:
    """The weights come first, each with the rest solved for again. The equalities then fix some multipliers."""
    floats, fixed = {name: float(value) for name, value in constants.items()}, Values({program.anchor: Fraction(1)})
    solution = program.solve(floats, fixed)
    if solution is None or solution.margin < -NO_MARGIN:
        return None
    weights = [(k, u) for k, u in enumerate(program.unknowns) if not isinstance(u.column, Multiplier)]
    weights = [(k, u) for k, u in weights if u not in fixed and u.column != LOWER]
    for k, unknown in weights if len(weights) <= MOST_TIDY_WEIGHTS else ():
        for value in _candidates(program, k, solution.values[k]):
            trial = program.solve(floats, fixed | {unknown: value})
            if trial and trial.margin > min(solution.margin / 4, solution.margin - NO_MARGIN / 10):
                solution, fixed[unknown] = trial, value
                break
    return _round_the_rest(program, constants, solution, fixed)


def _candidates(program: RangeProgram, k: int, scaled: float) -> Iterator[Fraction]:
    """Zero first, but for the only coefficient of a term that thinning has kept."""
    column = program.unknowns[k].column
    if isinstance(column, Multiplier) or len(program.expansion.rows[column]) > 1 or abs(scaled) < 0.1:
        yield Fraction(0)
    nearby = islice(tidy_neighbours(scaled * program.units[k]), 10) if abs(scaled) > 1e-7 else ()
    yield from (near for near in nearby if near > 0 or program.signed[k])


def _round_the_rest(program: RangeProgram, constants: Exacts, solution: RangeSolution, fixed: Values) -> Values:
    """The largest unknowns follow from the equalities. Each other one may use up its share of the margin."""
    matrix = program.matrix(solution.constants)
    sizes: dict[Column, float] = dict(zip(program.unknowns, abs(solution.values) + 1e-6, strict=True))
    sizes |= {unknown: 1e-12 * sizes[unknown] for unknown in fixed} | {program.anchor: 0.0}
    equalities = Equalities(program.equalities(constants), lambda unknown, _: sizes[unknown])

    def margin(values: Values) -> float:
        """A negative multiplier counts against it."""
        scaled = np.array([float(values[unknown]) for unknown in program.unknowns]) / program.units
        return float(min([program.margin(matrix, scaled), *scaled[~program.signed & (scaled < -1e-6)]]))

    values = equalities.mended(Values(zip(sizes, map(Fraction, solution.values * program.units), strict=True)) | fixed)
    free = [(k, u) for k, u in enumerate(program.unknowns) if u not in fixed and u not in equalities.solved]
    first = margin(values)
    for done, (k, unknown) in enumerate(free, start=1):
        value, needed = values[unknown], min(first * (1 - done / (len(free) + 1)) / 2, margin(values) - 1e-10)
        for candidate in _candidates(program, k, float(value) / program.units[k]):
            values = equalities.mended(values | {unknown: candidate})
            # With no margin, the solver's answer is near the one exact solution, and no other will do.
            if (first < NO_MARGIN and abs(candidate - value) < 1e-3 * program.units[k]) or margin(values) >= needed:
                break
    return values
