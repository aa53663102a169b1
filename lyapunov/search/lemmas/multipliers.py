"""Finds formulas for the multipliers of a line.

A hand proof uses each fact to cancel something: a value, the noise, or some other term. So floats at a few points
choose the facts, and the terms that can cancel, and the formulas solve those equations exactly.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from math import inf

import numpy as np

from ...certificates.numbers import shorten
from ...kernel.algebra import Form, Key, Value
from ..numerics.solver import Floats
from .program import LineFit, LineProgram
from .quotients import MAX_UNKNOWNS, Field, Place, Point, Poly, Quotient, by_power
from .squares import Remainder, matrices, pivots

Multipliers = dict[Hashable, Quotient]
_AtPoint = tuple[LineProgram, Place]
MAX_TRIES, FEW_TRIES = 80, 25  # equations for one choice of facts: for a proof, and for advice
MAX_WORK = 6000  # facts in the programs that choose among them; a large program counts for more
UNUSED = 1e-5  # a multiplier at unit scale


class Columns:
    """Forms by name, in the search's own arithmetic and at points."""

    def __init__(self, field: Field, forms: Mapping[Hashable, Form]) -> None:
        self.field, self._forms = field, forms
        self._exact: dict[Hashable, Remainder] = {}
        self._floats: dict[Hashable, dict[Key, float]] = {}

    def __getitem__(self, name: Hashable) -> Remainder:
        if name not in self._exact:
            self._exact[name] = {key: self.field.of(c) for key, c in self._forms[name].terms.items()}
        return self._exact[name]

    def at(self, name: Hashable, point: Point) -> dict[Key, float]:
        if (key := (name, *point.values())) not in self._floats:
            place = self.field.coordinates(point)
            self._floats[key] = {term: float(c.at(place)) for term, c in self[name].items()}
        return self._floats[key]


class Cancelling:
    """The search for one slack. The multiplier of the `free` column, if there is one, may have any sign."""

    def __init__(
        self, columns: Columns, slack: Hashable, free: Hashable | None = None, patience: int = MAX_TRIES
    ) -> None:
        self._patience = patience
        self._columns, self._slack, self.field = columns, slack, columns.field
        self.free = [] if free is None else [free]
        self._tries = self.work = 0

    def program(self, names: Sequence[Hashable], point: Point) -> LineProgram:
        facts = [self._columns.at(name, point) for name in (*self.free, *names)]
        return LineProgram(self._columns.at(self._slack, point), facts, len(self.free))

    def holds(self, names: Sequence[Hashable], points: Sequence[Point]) -> bool:
        fits = (self._affords(len(names)) and self.program(names, point).fit() for point in points)
        return all(fit and fit.holds for fit in fits)

    def _affords(self, facts: int) -> bool:
        """Work is counted and not timed, so that every machine gives one answer."""
        self.work += facts + facts**2 // 40
        return self.work < MAX_WORK

    def remainder(self, multipliers: Multipliers) -> Remainder:
        rest = dict(self._columns[self._slack])
        for name, multiplier in multipliers.items():
            for key, coefficient in self._columns[name].items() if multiplier else ():
                rest[key] = rest.get(key, 0) - multiplier * coefficient
        return {key: coefficient for key, coefficient in rest.items() if coefficient}

    def choices(self, prices: Mapping[Hashable, float], points: Sequence[Point]) -> list[list[Hashable]]:
        """Facts that suffice at these points: as few as can be, and then more, whose formulas may be plainer."""
        names, sizes = list(prices), dict[Hashable, float]()
        for point in points:
            if not self.holds(names, [point]):
                return []
            weights = np.array([0.3] * len(self.free) + [prices[n] / (3 if n in sizes else 1) for n in names])
            if not (fit := self.program(names, point).fit(weights)):
                return []
            found = dict(zip(names, fit.multipliers[len(self.free) :], strict=True))
            for least in (UNUSED * 100, UNUSED, -1):
                used = {name: max(size, sizes.get(name, 0)) for name, size in found.items() if size > least}
                if self.holds(list(sizes | used), [point]):
                    break
            sizes |= used
        kept = cheapest = sorted(sizes, key=lambda name: sizes[name] / prices[name] ** 2)
        for name in cheapest[: 4 * MAX_UNKNOWNS]:
            if self.holds(fewer := [other for other in kept if other != name], points):
                kept = fewer
        # One fact may do the work of two, with a multiplier that is no plain formula.
        plain = [name for name in names if prices[name] <= 1 and self._cancels_values(name, kept)]
        every = [kept, cheapest, list(dict.fromkeys(kept + plain))]
        return [each for each in {frozenset(each): each for each in every}.values() if len(each) < MAX_UNKNOWNS]

    def _cancels_values(self, name: Hashable, kept: Sequence[Hashable]) -> bool:
        values = {key for key in self._columns[name] if isinstance(key, Value)}
        return bool(values) and values <= {key for each in (self._slack, *kept) for key in self._columns[each]}

    def solutions_among(
        self, prices: Mapping[Hashable, float], points: Sequence[Point]
    ) -> Iterator[tuple[list[Hashable], Multipliers]]:
        return ((names, found) for names in self.choices(prices, points) for found in self.solutions(names, points))

    def solutions(self, names: Sequence[Hashable], points: Sequence[Point]) -> Iterator[Multipliers]:
        """Formulas for the multipliers of these facts that give a proof at these points."""
        unknown = {name: self.field.unknown(i) for i, name in enumerate((*self.free, *names))}
        programs = [(self.program(names, point), self.field.coordinates(point)) for point in points]
        self._tries = 0
        return self._completions(unknown, list(range(len(unknown))), programs, set())

    def _completions(
        self, multipliers: Multipliers, unknowns: list[int], programs: Sequence[_AtPoint], seen: set[str]
    ) -> Iterator[Multipliers]:
        if not unknowns:
            yield multipliers
            return
        index, last = len(self.field.variables), unknowns == [0]
        # The free multiplier is settled last, and at the least value that will do.
        most = [_nearly_least(multipliers, *program) if self.free and last else inf for program in programs]
        for equation in self._equations(multipliers, unknowns, programs[0]):
            solvable = [u for u in unknowns if _is_linear(equation, index, u) and (u or last or not self.free)]
            if not solvable:
                continue
            unknown = min(solvable, key=lambda u: len(equation.derivative(index + u)))
            rest, slope = by_power(equation, index + unknown)
            change = Quotient(self.field, -rest, slope) - self.field.unknown(unknown)
            narrower = {name: m + m.slope(unknown) * change for name, m in multipliers.items()}
            if (key := repr(narrower.values())) in seen:
                continue
            seen.add(key)
            left, self._tries = [u for u in unknowns if u != unknown], self._tries + 1
            if self._tries > self._patience:
                return
            fits = (_fit_on(narrower, left, *program) for program in programs)
            if all(fit and fit.holds and fit.multipliers[0] <= limit for fit, limit in zip(fits, most, strict=True)):
                yield from self._completions(narrower, left, programs, seen)

    def _equations(self, multipliers: Multipliers, unknowns: list[int], first: _AtPoint) -> Iterator[Poly]:
        """Polynomials that might vanish, the likeliest first."""
        rest, index = self.remainder(multipliers), len(self.field.variables)

        def order(key: Key) -> tuple[int, int]:
            if isinstance(key, Value):
                return 0, len(rest[key])
            return 1 if any((a, a) not in rest for a in key) else 2 if key[0].centred else 3, len(rest[key])

        yield from (rest[key].above for key in sorted(rest, key=order))
        yield from (multiplier.above for multiplier in multipliers.values())
        # A tight proof leaves a singular matrix, and a loose one may leave most room midway between two that are.
        found = [p for _, matrix in matrices(rest) for p, _ in islice(pivots(matrix, bool), 8)]
        factors = [factor for pivot in found if len(pivot) < 400 for factor, _ in pivot.above.factor()[1]]
        yield from factors
        yield from (factor.derivative(index + u) for factor in factors for u in unknowns)
        if not self.free and (fit := _fit_on(multipliers, unknowns, *first)):  # or else a number may do
            size = fit.multipliers[unknowns[0]] * first[0].units[unknowns[0]]
            yield from ((self.field.unknown(unknowns[0]) - shorten(size, digits)).above for digits in (1, 3, 7))


def _is_linear(equation: Poly, first: int, unknown: int) -> bool:
    """Whether it is affine in the unknowns, which begin at `first`, and has this one."""
    return equation.degrees()[first + unknown] == 1 and all(sum(powers[first:]) <= 1 for powers in equation.monoms())


def _fit_on(
    multipliers: Multipliers,
    unknowns: list[int],
    program: LineProgram,
    place: Place,
    prices: Floats | None = None,
) -> LineFit | None:
    with suppress(ZeroDivisionError):
        offset = np.array([float(m.at(place)) for m in multipliers.values()])
        slopes = [[float(m.slope(u).at(place)) for u in unknowns] for m in multipliers.values()]
        return program.fit(prices, (offset, np.array(slopes).reshape(len(offset), len(unknowns))))
    return None


def _nearly_least(multipliers: Multipliers, program: LineProgram, place: Place) -> float:
    """The least value of the free multiplier, with an allowance for the solver's error."""
    fit = _fit_on(multipliers, [0], program, place, np.eye(1, len(multipliers))[0])
    return 1.01 * fit.multipliers[0] + UNUSED if fit else -inf
