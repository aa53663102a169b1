"""One semidefinite program for a whole range: each Bernstein coefficient of each matrix must be semidefinite."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, reduce
from math import exp, prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ...kernel.bernstein import coefficients, power_coefficients
from ...kernel.polynomials import Monomial, Polynomial, monomial
from ...language.numbers import Exact
from ..numerics.rounding import Values
from ..numerics.solver import Cone, Constraint, Floats, minimise
from .ansatz import BernsteinUnknown, Expansion, PolynomialMatrix
from .cones import Point
from .symbols import substitute

NO_MARGIN = 1e-6
# Tuning keeps this margin, and would give up this much of the logarithm of the rate for each unit of it.
TUNING_MARGIN, PRICE_OF_MARGIN = 1e-3, 30.0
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

    matrix: PolynomialMatrix
    lowest: Mapping[str, int]
    degrees: tuple[int, ...]
    rows: NDArray[np.int_]
    live: NDArray[np.bool_]


class RangeProgram:
    """Its entries are polynomials in the constant factors of the steps and rates, which `step` can move."""

    def __init__(self, expansion: Expansion) -> None:
        self.expansion, self.unknowns, self._box = expansion, list(expansion.units), expansion.box
        self.anchor = BernsteinUnknown(expansion.anchor, 0)
        self.units = np.array([1.0 if u == self.anchor else unit for u, unit in expansion.units.items()])
        self.signed = np.array([unknown.column in expansion.signed for unknown in self.unknowns])
        self._monomials: dict[Monomial, int] = {}
        self._placed: list[_Placed] = []
        self._height = 0
        parts = [part for matrix in expansion.matrices if any(matrix.entries.values()) for part in self._place(matrix)]
        self._rows, self._columns, self._monomial_of, self._numbers = map(np.concatenate, zip(*parts, strict=True))
        self._used = np.bincount(self._rows, minlength=self._height) > 0
        self._keep_live(self._used)

    def _place(self, matrix: PolynomialMatrix) -> Iterator[tuple[NDArray[np.generic], ...]]:
        """Converts to the Bernstein basis. Gives the row, the column, the monomial and the number of each entry."""
        polynomials = [*matrix.references, *(p for row in matrix.entries.values() for p in row.values())]
        powers = {name: set().union(*(p.powers(name) for p in polynomials)) for name in self._box}
        lowest = {name: min(found) for name, found in powers.items()}
        degrees = tuple(max(found) - min(found) for found in powers.values())

        @cache
        def bernstein(key: Monomial) -> Floats:
            shifted = (dict(key).get(name, 0) - low for name, low in lowest.items())
            axes = (
                power_coefficients(*of, *ends) for *of, ends in zip(shifted, degrees, self._box.values(), strict=True)
            )
            return reduce(np.multiply.outer, (np.array(axis, dtype=float) for axis in axes), np.ones(1)).ravel()

        count, size = prod(degree + 1 for degree in degrees), len(matrix.references)
        terms = ((float(c) * bernstein(key) for key, c in p.terms.items()) for p in matrix.references)
        references = np.array([sum(found, np.zeros(count)) for found in terms]).T
        scales = np.sqrt(np.where(references > 0, references, 1.0) * matrix.magnitudes)
        rows, index = np.zeros((count, size, size), dtype=int), {u: k for k, u in enumerate(self.unknowns)}
        for (i, j), row in matrix.entries.items():
            rows[:, i, j] = rows[:, j, i] = self._height + np.arange(count)
            self._height += count
            slots: dict[tuple[int, int], list[Floats]] = {}
            for unknown, polynomial in row.items():
                for key, c in polynomial.terms.items():
                    rest = tuple(factor for factor in key if factor[0] not in self._box)
                    slot = index[unknown], self._monomials.setdefault(rest, len(self._monomials))
                    slots.setdefault(slot, []).append(float(c) * bernstein(key))
            for (column, of), parts in slots.items():
                total = np.sum(parts, axis=0)
                (b,) = np.nonzero(abs(total) > 1e-13 * np.abs(parts).sum(axis=0))  # the rest cancel
                numbers = total[b] * self.units[column] / (scales[b, i] * scales[b, j])
                yield rows[b, i, j], np.full(len(b), column), np.full(len(b), of), numbers
        self._placed.append(_Placed(matrix, lowest, degrees, rows, references > 0))

    def _keep_live(self, positive: NDArray[np.bool_]) -> None:
        """Only vectors whose diagonal entry is among `positive` stay live. Then orders the rows for the solver."""
        order: list[int] = []
        squares: dict[int, list[Sequence[int]]] = {}
        for *_, rows, live in self._placed:
            live &= positive[np.einsum("bii->bi", rows)]
            order += [row for row in np.unique(rows[~(live[:, :, None] & live[:, None, :])]) if self._used[row]]
            for b in np.flatnonzero(live.any(axis=1)):
                squares.setdefault(int(live[b].sum()), []).append(rows[b][live[b]][:, live[b]])
        self._squares = {side: np.array(found) for side, found in sorted(squares.items())}
        sides = tuple(side for side, found in self._squares.items() if side > 1 for _ in found)
        self._cone = Cone(len(order), len(squares.get(1, ())), sides)
        self._order = order + [
            r for side, found in self._squares.items() for r in found[:, *np.tril_indices(side)].flat
        ]

    def matrix(self, constants: Point, derivative: str | None = None) -> sparse.csr_array:
        """Rows by unknowns, or the derivative of that in the logarithm of one constant."""
        factors = np.array([prod(constants.get(name, 1.0) ** power for name, power in key) for key in self._monomials])
        if derivative:
            factors = factors * [dict(key).get(derivative, 0) for key in self._monomials]
        numbers = self._numbers * factors[self._monomial_of]
        return sparse.csr_array((numbers, (self._rows, self._columns)), (self._height, len(self.unknowns)))

    def margin(self, matrix: sparse.csr_array, values: Floats) -> float:
        entries = matrix @ values
        return float(min([1.0, *(np.linalg.eigvalsh(entries[rows]).min() for rows in self._squares.values())]))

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
        free, cone, matrix = np.isnan(known), self._cone, self.matrix(constants)[self._order]
        known, count = np.nan_to_num(known), int(free.sum())
        # The solver's variables are the free unknowns, the margin and the moves.
        others = sparse.csr_array(np.column_stack([-cone.identity, *(slope[self._order] for slope in slopes)]))
        rows = sparse.diags_array(cone.weights) @ sparse.hstack([matrix[:, free], others])
        least = [*np.where(self.signed[free], -np.inf, 0), -np.inf, *(low for low, _ in moves.values())]
        greatest = [*np.full(count, np.inf), most, *(high for _, high in moves.values())]
        objective = -np.array([*np.zeros(count), 1.0, *(gains.get(name, 0.0) / PRICE_OF_MARGIN for name in moves)])
        constraints = Constraint(cone, rows, cone.weights * (matrix @ known)), Constraint.between(least, greatest)
        if not (found := minimise(objective, constraints, 1e-9)):
            return None
        known[free], (margin, *changes) = found.point[:count], found.point[count:]
        moved = {name: constants[name] * exp(change) for name, change in zip(moves, changes, strict=True)}
        return RangeSolution(float(margin), known, {**constants, **moved})

    def with_margin(self, constants: Point) -> RangeSolution | None:
        """With no margin, some diagonal entries vanish in every solution. Require that of their whole rows."""
        for _ in range(4):
            solution = self.solve(constants, {})
            if solution is None or abs(solution.margin) > NO_MARGIN:
                return solution if solution and solution.margin > 0 else None
            self._keep_live(self.matrix(constants) @ solution.values > 30 * NO_MARGIN)
        return None

    def equalities(self, constants: Mapping[str, Exact]) -> Iterator[Values]:
        """The rows that must vanish, exactly."""
        for matrix, lowest, degrees, rows, live in self._placed:
            unit, indices = Polynomial([(monomial(lowest), 1)]), list(np.ndindex(*(d + 1 for d in degrees)))
            for (i, j), row in matrix.entries.items():
                if vanishing := [
                    indices[b] for b in np.flatnonzero(~(live[:, i] & live[:, j]) & self._used[rows[:, i, j]])
                ]:
                    exact = {u: substitute(p, {**constants, "L": 1}) / unit for u, p in row.items()}
                    found = {u: coefficients(p, self._box, degrees) for u, p in exact.items()}
                    yield from ({u: Fraction(c[b]) for u, c in found.items() if c.get(b)} for b in vanishing)
