"""One semidefinite program for a whole range: each Bernstein coefficient of each matrix must be semidefinite."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import exp, prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ...kernel.bernstein import coefficients
from ...kernel.polynomials import Monomial, Polynomial, monomial
from ...language.numbers import Exact
from ...proofs.ranged.formulas import SMOOTHNESS
from ..numerics.rounding import Values
from ..numerics.solver import Cone, Constraint, Floats, minimise
from ..unknowns import Column
from .ansatz import BernsteinUnknown, Expansion, PolynomialMatrix
from .cones import Point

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

    rows: NDArray[np.int_]
    live: NDArray[np.bool_]


class RangeProgram:
    """Its entries are polynomials in the constant factors of the steps and rates, which `step` can move."""

    def __init__(self, expansion: Expansion, signed: Collection[Column]) -> None:
        self.expansion, self.unknowns = expansion, list(expansion.units)
        self.anchor = BernsteinUnknown(expansion.anchor, 0)
        self.units = np.array([1.0 if u == self.anchor else unit for u, unit in expansion.units.items()])
        self.signed = np.array([unknown.column in signed for unknown in self.unknowns])
        self._exact: list[dict[BernsteinUnknown, Polynomial]] = []  # each row of the program
        self._scales: list[float] = []  # and its natural size
        self._placed = [self._place(matrix) for matrix in expansion.matrices if any(matrix.entries.values())]
        terms = [
            (row, column, dict(key), float(c) * self.units[column] / self._scales[row])
            for row, found in enumerate(self._exact)
            for column, unknown in enumerate(self.unknowns)
            if unknown in found
            for key, c in found[unknown].terms.items()
        ]
        self._rows, self._columns, keys, self._numbers = map(np.array, zip(*terms, strict=True))
        self._powers = {name: np.array([key.get(name, 0) for key in keys]) for name in sorted(set().union(*keys))}
        self._keep_live(np.array(self._exact, dtype=bool))

    def _place(self, matrix: PolynomialMatrix) -> _Placed:
        """Adds a row for each Bernstein coefficient of each entry, less the powers that all entries have."""
        polynomials = [*matrix.references, *(p for row in matrix.entries.values() for p in row.values())]
        box = self.expansion.box
        powers = {name: set().union(*(p.powers(name) for p in polynomials)) for name in box}
        lowest = Polynomial([(monomial({name: min(found) for name, found in powers.items()}), 1)])
        degrees, size = tuple(max(found) - min(found) for found in powers.values()), len(matrix.references)
        indices = list(np.ndindex(*(degree + 1 for degree in degrees)))

        def bernstein(polynomial: Polynomial) -> list[Polynomial]:
            """The coefficients are polynomials in the variables that the box does not bound."""
            parts: dict[Monomial, list[tuple[Monomial, Exact]]] = {}
            for key, c in (polynomial / lowest).terms.items():
                rest = tuple(factor for factor in key if factor[0] not in box)
                parts.setdefault(rest, []).append((tuple(factor for factor in key if factor not in rest), c))
            found = {rest: coefficients(Polynomial(terms), box, degrees) for rest, terms in parts.items()}
            return [Polynomial((rest, c[index]) for rest, c in found.items() if index in c) for index in indices]

        references = np.array([[sum(c.terms.values()) for c in bernstein(p)] for p in matrix.references], float).T
        scales = np.sqrt(np.where(references > 0, references, 1.0) * matrix.magnitudes)
        rows = np.zeros((len(indices), size, size), dtype=int)
        for (i, j), row in matrix.entries.items():
            rows[:, i, j] = rows[:, j, i] = len(self._exact) + np.arange(len(indices))
            converted = {unknown: bernstein(polynomial) for unknown, polynomial in row.items()}
            self._exact += ({u: found[b] for u, found in converted.items() if found[b]} for b in range(len(indices)))
            self._scales.extend(scales[:, i] * scales[:, j])
        return _Placed(rows, references > 0)

    def _keep_live(self, positive: NDArray[np.bool_]) -> None:
        """Only vectors whose diagonal entry is among `positive` stay live. Then orders the rows for the solver."""
        order: list[int] = []
        squares: dict[int, list[Sequence[int]]] = {}
        for rows, live in self._placed:
            live &= positive[np.einsum("bii->bi", rows)]
            order += [row for row in np.unique(rows[~(live[:, :, None] & live[:, None, :])]) if self._exact[row]]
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
        numbers = prod((constants.get(name, 1.0) ** power for name, power in self._powers.items()), start=self._numbers)
        if derivative:
            numbers = numbers * self._powers.get(derivative, 0)
        return sparse.csr_array((numbers, (self._rows, self._columns)), (len(self._exact), len(self.unknowns)))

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
        point = {**constants, SMOOTHNESS: 1}
        for row in self._order[: self._cone.equalities]:
            yield {unknown: c for unknown, polynomial in self._exact[row].items() if (c := polynomial.at(point))}
