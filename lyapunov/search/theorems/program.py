"""One semidefinite program for a whole range: each Bernstein coefficient of each matrix must be semidefinite."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from math import exp, prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernel.bernstein import Box, Index, coefficients, power_coefficients
from ...kernel.polynomials import Monomial, Polynomial, monomial
from ...language.numbers import Exact
from ...proofs.ranged.formulas import SMOOTHNESS
from ..numerics.rounding import Values
from ..numerics.solver import Constraint, Floats, Integers
from ..numerics.working_set import WorkingSet
from ..unknowns import Column
from .ansatz import BernsteinUnknown, Expansion, PolynomialMatrix
from .cones import Point
from .symbols import substituted

NO_MARGIN = 1e-6
CANCELLED = 1e-13  # of the sum of the sizes of its terms, below which a number is taken to be zero
# Tuning keeps this margin, and would give up this much of the logarithm of the rate for each unit of it.
TUNING_MARGIN, PRICE_OF_MARGIN = 1e-3, 30.0
ROUGH = {"tolerance": 1e-6, "iterative_refinement_enable": False}
Moves = Mapping[str, tuple[float, float]]  # the least and the greatest change in the logarithm of each constant


@dataclass(frozen=True)
class RangeSolution:
    """`values` are in the units of the unknowns."""

    margin: float
    values: Floats
    constants: Point


class _Placed(NamedTuple):
    """A matrix's rows: `rows[b, i, j]` is that of entry (i, j) in Bernstein coefficient b.

    A vector is `live` in a coefficient unless its whole row there must vanish.
    """

    rows: Integers
    live: NDArray[np.bool_]


class _Basis:
    """The Bernstein polynomials that hold the entries of a matrix, less the powers that all of those have."""

    def __init__(self, polynomials: Sequence[Polynomial], box: Box) -> None:
        powers = {name: set().union(*(p.powers(name) for p in polynomials)) for name in box}
        self._box, self._lowest = box, {name: min(found) for name, found in powers.items()}
        self._degrees = tuple(max(found) - min(found) for found in powers.values())
        self.indices = list(np.ndindex(*(degree + 1 for degree in self._degrees)))
        self.count, self._of_term = len(self.indices), cache(self._split)

    def _split(self, key: Monomial) -> tuple[Monomial, Floats]:
        powers, numbers = dict(key), np.ones(1)
        for (name, ends), degree in zip(self._box.items(), self._degrees, strict=True):
            own = power_coefficients(powers.pop(name, 0) - self._lowest[name], degree, *ends)
            numbers = np.outer(numbers, np.array(own, dtype=float)).ravel()
        return monomial(powers), numbers

    def floats(self, polynomial: Polynomial) -> dict[Monomial, Floats]:
        """The coefficients of what multiplies each monomial in the variables that the box does not bound."""
        parts: dict[Monomial, list[Floats]] = {}
        for key, coefficient in polynomial.terms.items():
            rest, numbers = self._of_term(key)
            parts.setdefault(rest, []).append(float(coefficient) * numbers)
        sums = ((rest, np.sum(terms, axis=0), np.abs(terms).sum(axis=0)) for rest, terms in parts.items())
        return {rest: np.where(abs(total) > CANCELLED * size, total, 0) for rest, total, size in sums}

    def exact(self, polynomial: Polynomial) -> dict[Index, Exact]:
        return coefficients(polynomial / Polynomial([(monomial(self._lowest), 1)]), self._box, self._degrees)


@dataclass(frozen=True, eq=False)
class _Entry:
    row: Mapping[BernsteinUnknown, Polynomial]
    basis: _Basis


class RangeProgram:
    """Its entries are polynomials in the constant factors of the steps and rates, which `step` can move."""

    def __init__(self, expansion: Expansion, signed: Collection[Column]) -> None:
        self.expansion, self.unknowns = expansion, list(expansion.units)
        self.anchor = BernsteinUnknown(expansion.anchor, 0)
        self.units = np.array([1.0 if u == self.anchor else unit for u, unit in expansion.units.items()])
        self.signed = np.array([unknown.column in signed for unknown in self.unknowns])
        self._entries: list[tuple[_Entry, Index]] = []  # what each row of the program is a coefficient of
        self._terms: list[tuple[Integers, int, Monomial, Floats]] = []
        self._placed = [self._place(matrix) for matrix in expansion.matrices if any(matrix.entries.values())]
        rows, columns, keys, numbers = zip(*self._terms, strict=True)
        counts, factors = list(map(len, rows)), list(map(dict, keys))
        self._rows, self._columns = np.concatenate(rows), np.repeat(columns, counts)
        self._numbers = np.concatenate(numbers) * self.units[self._columns]
        names = sorted(set().union(*factors))
        self._powers = {name: np.repeat([key.get(name, 0) for key in factors], counts) for name in names}
        self._filled = np.bincount(self._rows, minlength=len(self._entries)) > 0
        self._keep_live(self._filled)

    def _place(self, matrix: PolynomialMatrix) -> _Placed:
        """Adds a row for each Bernstein coefficient of each entry, at its natural size."""
        polynomials = [*matrix.references, *(p for row in matrix.entries.values() for p in row.values())]
        basis, size = _Basis(polynomials, self.expansion.box), len(matrix.references)
        references = np.array([sum(basis.floats(p).values(), np.zeros(basis.count)) for p in matrix.references]).T
        scales = np.sqrt(np.where(references > 0, references, 1.0) * matrix.magnitudes)
        rows, place = np.zeros((basis.count, size, size), dtype=int), {u: k for k, u in enumerate(self.unknowns)}
        for (i, j), row in matrix.entries.items():
            rows[:, i, j] = rows[:, j, i] = len(self._entries) + np.arange(basis.count)
            entry, scale = _Entry(row, basis), scales[:, i] * scales[:, j]
            self._entries += ((entry, index) for index in basis.indices)
            for unknown, polynomial in row.items():
                for key, numbers in basis.floats(polynomial).items():
                    (used,) = numbers.nonzero()
                    self._terms.append((rows[used, i, j], place[unknown], key, numbers[used] / scale[used]))
        return _Placed(rows, references > 0)

    def _keep_live(self, positive: NDArray[np.bool_], *, at_once: bool = False) -> None:
        """Only vectors whose diagonal entry is among `positive` stay live."""
        order: list[int] = []
        squares: dict[int, list[Sequence[int]]] = {}
        for rows, live in self._placed:
            live &= positive[np.einsum("bii->bi", rows)]
            order += [row for row in np.unique(rows[~(live[:, :, None] & live[:, None, :])]) if self._filled[row]]
            for b in np.flatnonzero(live.any(axis=1)):
                squares.setdefault(int(live[b].sum()), []).append(rows[b][live[b]][:, live[b]])
        by_side = {side: np.array(found) for side, found in sorted(squares.items())}
        self._cones = WorkingSet(order, by_side, at_once=at_once)

    def matrix(self, constants: Point, derivative: str | None = None) -> Floats:
        """Rows by unknowns, or the derivative of that in the logarithm of one constant."""
        numbers = prod((constants.get(name, 1.0) ** power for name, power in self._powers.items()), start=self._numbers)
        if derivative:
            numbers = numbers * self._powers.get(derivative, 0)
        count = len(self.unknowns)
        sums = np.bincount(self._rows * count + self._columns, numbers, len(self._entries) * count)
        return sums.astype(float, copy=False).reshape(-1, count)

    def margin(self, matrix: Floats, values: Floats) -> float:
        return float(min([1.0, *map(min, self._cones.least_eigenvalues(matrix @ values).values())]))

    def solve(self, constants: Point, fixed: Values) -> RangeSolution | None:
        """The widest margin."""
        return self._maximise(constants, fixed, 1.0, {}, {}, [])

    def step(self, last: RangeSolution, gains: Point, moves: Moves) -> RangeSolution | None:
        """Moves some constants, with the program linearised at the last solution."""
        slopes = [self.matrix(last.constants, name) @ last.values for name in moves]
        return self._maximise(last.constants, {}, TUNING_MARGIN, gains, moves, slopes)

    def _maximise(
        self, constants: Point, fixed: Values, most: float, gains: Point, moves: Moves, slopes: Sequence[Floats]
    ) -> RangeSolution | None:
        known = np.array([float(fixed.get(u, 1 if u == self.anchor else np.nan)) for u in self.unknowns]) / self.units
        free, matrix = np.isnan(known), self.matrix(constants)
        known, count = np.nan_to_num(known), int(free.sum())
        # The solver's variables are the free unknowns, the margin and the moves.
        rows = np.column_stack([matrix[:, free], -self._cones.diagonal(len(matrix)), *slopes])
        least = [*np.where(self.signed[free], -np.inf, 0), -np.inf, *(low for low, _ in moves.values())]
        greatest = [*np.full(count, np.inf), most, *(high for _, high in moves.values())]
        objective = -np.array([*np.zeros(count), 1.0, *(gains.get(name, 0.0) / PRICE_OF_MARGIN for name in moves)])
        bounds, settings = Constraint.between(least, greatest), ROUGH if moves else {"tolerance": 1e-9}
        if not (found := self._cones.minimise(objective, rows, matrix @ known, bounds, **settings)):
            return None
        known[free], (margin, *changes) = found.point[:count], found.point[count:]
        moved = {name: constants[name] * exp(change) for name, change in zip(moves, changes, strict=True)}
        return RangeSolution(float(margin), known, {**constants, **moved})

    def with_margin(self, constants: Point) -> RangeSolution | None:
        """With no margin, some diagonal entries vanish in every solution. Require that of their whole rows."""
        for tries in range(5):
            solution = self.solve(constants, {})
            if solution is None or abs(solution.margin) > NO_MARGIN:
                return solution if solution and solution.margin > 0 else None
            # Only a solver that sees every matrix leaves none of them near zero by chance.
            positive = self.matrix(constants) @ solution.values > 30 * NO_MARGIN if tries else self._filled
            self._keep_live(positive, at_once=True)
        return None

    def equalities(self, constants: Mapping[str, Exact]) -> Iterator[Values]:
        """The rows that must vanish, exactly."""
        point, known = {**constants, SMOOTHNESS: 1}, {}
        for entry, index in (self._entries[row] for row in self._cones.equalities):
            if entry not in known:
                known[entry] = {u: entry.basis.exact(substituted(p, point)) for u, p in entry.row.items()}
            yield {unknown: Fraction(found[index]) for unknown, found in known[entry].items() if found.get(index)}
