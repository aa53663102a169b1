"""The best value of one number at which some obligations can be proved: estimated in floats, and then exactly."""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from math import inf

from ...certificates.numbers import shorten
from ...classes.rules import Fact
from ...guarantees.claim import Claim
from ...guarantees.obligations import Obligation, Obligations
from ...language.errors import Rejected
from ...language.numbers import Exact
from ..failures import SolverFailed
from .best_number import NOISE, Attained, NumberSearch
from .blocks import make_blocks
from .conic import Solution
from .program import Program
from .rounding import Values, exact_values
from .unknowns import LOWER, ONE, Column, Multiplier, Unknowns, Weight, unknown

Build = Callable[[Exact, Unknowns], Obligations]  # affine in the number
MARGINS = (2e-8, 1e-6, 1e-5, 1e-4)
FINE = 1e-10
IDLE = 1e-4
LARGE = 150  # unknowns; in a program with more, a change of frame is slow enough to be worth 0.1% of the number


@dataclass(frozen=True)
class Proved:
    number: Fraction
    values: Values

    @property
    def multipliers(self) -> dict[Obligation, dict[Fact, Fraction]]:
        found: dict[Obligation, dict[Fact, Fraction]] = {}
        for column, value in self.values.items():
            if isinstance(column, Multiplier) and value:
                found.setdefault(column.obligation, {})[column.fact] = value
        return found


@dataclass(frozen=True)
class Goal:
    """Make the argument of `build` as large (`sign` 1) or as small (−1) as can be proved, and keep it under `limit`."""

    claim: Claim
    build: Build
    sign: int
    free: Collection[Column] = ()
    limit: float = inf

    def program(self, guess: float, like: Program | None = None) -> Program:
        at_zero, at_one = self.build(0, unknown), self.build(1, unknown)
        return Program(make_blocks(self.claim, at_zero, at_one, like.blocks if like else ()), self.free, guess)

    def estimate(self, program: Program, start: float, reach: float, precision: float = 1e-3) -> Attained | None:
        """Roughly the best number. None if none within a factor `reach` of the start has a margin."""
        return (
            None
            if program.hopeless
            else NumberSearch(self.sign, self.limit, precision, 2e-3, reach).run(program.conic, start)
        )

    def holds(self, program: Program, number: float) -> Attained | None:
        """A solution with a margin at this very number."""
        with suppress(SolverFailed):
            return (
                None
                if program.hopeless
                else NumberSearch(self.sign, self.limit, 1e-3, 2e-3, 1).inside(program.conic, number)
            )
        return None

    def prove(self, guess: float, digits: int, slack: float = 0.0) -> Proved | None:
        """None means that there seems to be no proof of this shape. `slack` is the share of the number to give up."""
        program = self.program(guess)
        if program.hopeless:
            return None
        loss = 1e-3 if len(program.columns) > LARGE else max(10.0**-digits, 1e-6) * 10
        conic = program.conic
        for least in MARGINS:
            search = NumberSearch(self.sign, self.limit, 10.0**-digits, loss, 1e6, least)
            attained = search.run(conic, guess * (1 - self.sign * 0.1))
            if attained is None:
                if least == MARGINS[0]:
                    return None
                break
            number = shorten(attained.number * (1 - self.sign * slack), digits, -self.sign)
            if proved := self._without_idle(program, attained, search, number, digits) or self.at(
                program, attained, number
            ):
                return proved
            guess, conic = attained.number, attained.conic
        raise SolverFailed("the SDP solver's answer could not be made exact")

    def _without_idle(
        self, program: Program, attained: Attained, search: NumberSearch, number: Fraction, digits: int
    ) -> Proved | None:
        """The solver uses a trace of every fact and term. A proof without those is far shorter to read."""
        effects = program.effects(attained.conic, attained.solution)
        idle = {c for c, effect in effects.items() if effect < IDLE and isinstance(c, Weight | Multiplier)}
        if len(idle) <= len(effects) / 20:
            return None
        smaller = program.without(idle)
        with suppress(SolverFailed):
            if not smaller.hopeless and (found := search.run(smaller.conic, attained.number * (1 - self.sign * 0.1))):
                kept = shorten(found.number, digits, -self.sign)
                if self.sign * (kept / number - 1) > -search.loss / 5:
                    return self.at(smaller, found, min(kept, number) if self.sign > 0 else max(kept, number))
        return None

    def at(self, program: Program, attained: Attained, number: Fraction) -> Proved | None:
        """An exact proof at a number inside the edge, if rounding leaves one."""
        scale = attained.solution.scale if abs(attained.solution.slope) > NOISE else None
        in_epochs = ONE not in program.columns and any(block.obligation.k for block in program.blocks)
        solutions: list[Solution | None] = []
        with suppress(SolverFailed):
            solutions.append(widest := attained.conic.widest(float(number), FINE, scale))
            # Over an epoch the widest margin leaves the potential nearly flat, so it bounds the quantity poorly.
            if widest and widest.room > NOISE / 100 and program.lower_row is not None and in_epochs:
                solutions.insert(0, attained.conic.favouring(program.lower_row, widest, FINE, scale))
        for solution in solutions:
            usable = solution and solution.room > 1e-12 and program.anchor @ solution.unknowns > 0
            if (
                solution
                and usable
                and (proved := self.checked(exact_values(program, attained.conic, solution, number), number))
            ):
                return proved
        return None

    def checked(self, values: Values, number: Fraction) -> Proved | None:
        proved = Proved(number, values)
        if any(value < 0 for column, value in values.items() if column not in self.free) or values.get(LOWER) == 0:
            return None
        try:
            self.claim.identities(self.build(number, lambda column: values.get(column, 0)), proved.multipliers)
        except Rejected:
            return None
        return proved
