"""The best value of one number, such as γ, at which obligations can be proved: estimated, and then exactly."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from math import sqrt

from ..certificates.numbers import shorten
from ..guarantees.claim import Claim
from ..kernel.algebra import combine
from ..kernel.domains import Rationals
from ..kernel.prover import Prover
from ..language.errors import Rejected
from .blocks import Build, Multiplier, make_blocks
from .program import Program, Solution
from .question import SolverFailed
from .rounding import Values, exact_values
from .unknowns import Column, Linear

MARGINS = (3e-8, 1e-6, 1e-5, 1e-4)
MAX_SOLVES = 40
FINE = 1e-10
IDLE = 1e-4
Multipliers = dict[str, dict[str, Fraction]]


@dataclass(frozen=True)
class Proved:
    number: Fraction
    values: Values
    multipliers: Multipliers


@dataclass(frozen=True)
class Probe:
    """One solve, and where Newton's method points from it."""

    number: float
    solution: Solution
    target: float | None

    @property
    def steepness(self) -> float:
        return abs(self.solution.slope) * self.number


@dataclass(frozen=True)
class Goal:
    """Make the argument of `build` as large (`sign` 1) or as small (−1) as can be proved, and keep it under `limit`."""

    claim: Claim
    build: Build
    sign: int
    free: Collection[Column] = ()
    limit: float = float("inf")

    def program(self, guess: float, without: Collection[Column] = ()) -> Program:
        blocks = make_blocks(self.claim, self.build)
        for block in blocks if without else ():
            block.remove(without)
        return Program(blocks, self.free, guess)

    def estimate(self, program: Program, start: float, margin: float, precision: float, reach: float) -> Probe | None:
        """Where the margin falls to `margin`, by Newton's method. None if nothing within `reach` of start has it."""
        good: Probe | None = None
        bad: Probe | None = None
        number, failures = min(start, self.limit), 0
        for _ in range(MAX_SOLVES):
            try:
                solution = program.solve(number, min(1e-7, margin / 100))
            except SolverFailed:
                failures += 1
                if failures > 2 and good is None:
                    raise
                solution = Solution(0.0, 0.0, {})
            # Past the edge a degenerate potential can hold the margin near zero, and then its slope says nothing.
            steep = -self.sign * solution.slope * number > max(1e3 * margin, 0.1 * good.steepness if good else 0)
            probe = Probe(number, solution, number + (margin - solution.margin) / solution.slope if steep else None)
            if probe.target is not None and abs(probe.target - number) < precision * number:
                if solution.margin >= margin / 2:
                    return Probe(min(probe.target, self.limit), solution, None)
                # From outside, Newton's method can point at an edge that another constraint has taken away.
                probe = Probe(number, solution, probe.target * (1 - self.sign * precision / 4))
            good, bad = (probe, bad) if solution.margin >= margin else (good, probe)
            if good and ((bad and abs(good.number / bad.number - 1) < precision) or self._at_end(good, start)):
                return good
            if not good and (not 1 / reach < number / start < reach or (self.sign < 0 and number >= self.limit)):
                return None
            number = min(self._next(probe, good, bad), self.limit)
        return good

    def _at_end(self, good: Probe, start: float) -> bool:
        return good.number >= self.limit if self.sign > 0 else good.number < start / 1e12

    def _next(self, last: Probe, good: Probe | None, bad: Probe | None) -> float:
        if good and bad:
            low, high = sorted((good.number, bad.number))
            if last.target is not None and low < last.target < high:
                return last.target
            # Newton's step from inside overshoots by little, so if that was the last one, step back by little.
            return 0.1 * good.number + 0.9 * bad.number if bad.number == good.target else sqrt(low * high)
        if last.target is None:
            return last.number * 5 ** (self.sign if good else -self.sign)
        return min(max(last.target, last.number / 30), last.number * 30)

    def prove(self, guess: float, digits: int, slack: float = 0.0) -> Proved | None:
        """None means that there seems to be no proof of this shape."""
        program = self.program(guess)
        for attempt, margin in enumerate(MARGINS):
            found = self.estimate(program, guess, margin, 10.0**-digits, 1e9)
            if found and not 0.1 < found.number / guess < 10:
                guess, program = found.number, self.program(found.number)
                found = self.estimate(program, guess, margin, 10.0**-digits, 1e3)
            if found is None:
                if attempt == 0:
                    return None
                break
            guess = found.number
            number = shorten(guess * (1 - self.sign * slack), digits, -self.sign)
            solution = program.solve(float(number), FINE)
            if proved := self._with_fewer_facts(solution, number) or self._exactly(program, solution, number):
                return proved
        raise SolverFailed("the SDP solver's answer could not be made exact")

    def _with_fewer_facts(self, solution: Solution, number: Fraction) -> Proved | None:
        """The solver uses a trace of every fact and term. A proof without those is far shorter to read."""
        idle = {
            column
            for column, size in solution.scaled.items()
            if abs(size) < IDLE and isinstance(column, tuple | Multiplier)
        }
        if not idle:
            return None
        program = self.program(float(number), idle)
        with suppress(SolverFailed):
            return self._exactly(program, program.solve(float(number), FINE), number)
        return None

    def _exactly(self, program: Program, solution: Solution, number: Fraction) -> Proved | None:
        if solution.margin <= 1e-12:
            return None
        values, obligations = exact_values(program, solution, number), self.build(number)
        multipliers: Multipliers = {obligation.name: {} for obligation in obligations}
        for column, value in values.items():
            if isinstance(column, Multiplier) and value:
                multipliers[column.obligation.name][column.fact] = value
        prover = Prover(Rationals(), self.claim.facts)
        try:
            for obligation, parts in obligations.items():
                name = obligation.name
                prover.prove(name, combine((Linear.of(c).at(values), form) for c, form in parts), multipliers[name])
        except Rejected:
            return None
        return Proved(number, values, multipliers)
