"""One semidefinite program for a whole range: each Bernstein coefficient of each block must be semidefinite."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import exp, prod, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ...kernel.bernstein import coefficients, power_coefficients
from ...kernel.polynomials import Monomial, Polynomial, monomial
from ...language.numbers import Exact
from ..failures import SolverFailed
from ..sdp.solver import minimise
from .ansatz import Block, Coefficient, Expansion
from .centre import Array
from .cones import Column, Point
from .frames import Edges
from .symbols import substitute

NO_MARGIN = 1e-6
# Tuning keeps this margin, and would give up this much of the logarithm of the rate for each unit of it.
TUNING_MARGIN, PRICE_OF_MARGIN = 1e-3, 30.0
Fixed = Mapping[Coefficient, Fraction]


class Move(NamedTuple):
    """A change in the logarithm of a constant: what a unit of it is worth in margin, and its limits."""

    gain: float
    least: float
    most: float


@dataclass(frozen=True)
class Solution:
    """`values` are in the units of the unknowns."""

    margin: float
    values: Array
    constants: Point


@dataclass(frozen=True)
class _Placed:
    """A block's rows: `rows[b, i, j]` is that of entry (i, j) in Bernstein coefficient b.

    A vector is `live` in a coefficient unless its whole row there must vanish.
    """

    block: Block
    lowest: Sequence[int]
    degrees: tuple[int, ...]
    rows: NDArray[np.int_]
    live: NDArray[np.bool_]


class Program:
    """Its entries are polynomials in the constant factors of the steps and rates, which `step` can move."""

    def __init__(self, expansion: Expansion, edges: Edges, anchor: Column, signed: Sequence[Column]) -> None:
        self.unknowns, self.anchor = list(expansion.units), Coefficient(anchor, 0)
        self.units = np.array([1.0 if u == self.anchor else unit for u, unit in expansion.units.items()])
        self.signed = np.array([unknown.column in signed for unknown in self.unknowns])
        self._index: dict[Column, int] = {unknown: k for k, unknown in enumerate(self.unknowns)}
        self._box = {name: (0, edges.region.tops[name]) for name in edges.variables}
        self._monomials: dict[Monomial, int] = {}
        self._placed: list[_Placed] = []
        self._height = 0
        parts = [self._place(block) for block in expansion.blocks if any(block.entries.values())]
        self._rows, slots, self._numbers = (np.concatenate(found) for found in zip(*parts, strict=True))
        self._monomial_of, self._columns = np.divmod(slots, len(self.unknowns))
        self._numbers = self._numbers * self.units[self._columns]
        self._used = np.bincount(self._rows, minlength=self._height) > 0
        for placed in self._placed:
            placed.live[:] &= self._used[np.einsum("bii->bi", placed.rows)]
        self._arrange()

    def _place(self, block: Block) -> tuple[NDArray[np.int_], ...]:
        """Convert a block to the Bernstein basis. Returns the row, the slot and the number of each entry."""
        polynomials = [*filter(None, block.references), *(p for row in block.entries.values() for p in row.values())]
        powers = [set().union(*(p.powers(name) for p in polynomials)) for name in self._box]
        lowest, degrees = [min(found) for found in powers], tuple(max(found) - min(found) for found in powers)
        axes = [
            np.array([power_coefficients(power, degree, *ends) for power in range(degree + 1)], dtype=float).T
            for degree, ends in zip(degrees, self._box.values(), strict=True)
        ]
        convert: Array = np.ones((1, 1))
        for axis in axes:
            convert = np.kron(convert, axis).astype(float)
        size = len(block.references)

        def flat(key: Monomial) -> int:
            shifted = [dict(key).get(name, 0) - low for name, low in zip(self._box, lowest, strict=True)]
            return int(np.ravel_multi_index(shifted, np.add(degrees, 1))) if shifted else 0

        references = np.zeros((len(convert), size))
        for i, reference in enumerate(block.references):
            for key, c in reference.terms.items():
                references[:, i] += float(c) * convert[:, flat(key)]
        scales = np.sqrt(np.where(references > 0, references, 1.0) * block.magnitudes)
        rows = np.zeros((len(convert), size, size), dtype=int)
        found = []
        for (i, j), row in block.entries.items():
            rows[:, i, j] = rows[:, j, i] = self._height + np.arange(len(convert))
            self._height += len(convert)
            slots: dict[int, Array] = {}
            for unknown, polynomial in row.items():
                column = self._index[unknown]
                for key, c in polynomial.terms.items():
                    rest = tuple(factor for factor in key if factor[0] not in self._box)
                    slot = self._monomials.setdefault(rest, len(self._monomials)) * len(self.unknowns) + column
                    slots.setdefault(slot, np.zeros(len(convert)))[flat(key)] += float(c)
            by_power = np.array(list(slots.values())).reshape(-1, len(convert)).T
            numbers = convert @ by_power
            b, k = np.nonzero(np.abs(numbers) > 1e-13 * (convert @ np.abs(by_power)))
            found.append(
                (rows[b, i, j], np.array(list(slots), dtype=int)[k], numbers[b, k] / (scales[b, i] * scales[b, j]))
            )
        self._placed.append(_Placed(block, lowest, degrees, rows, references > 0))
        return tuple(np.concatenate(part) for part in zip(*found, strict=True))

    def _arrange(self) -> None:
        """Order the rows as the solver wants them."""
        equalities: list[int] = []
        squares: dict[int, list[Sequence[int]]] = {}
        for placed in self._placed:
            vanishing = ~(placed.live[:, :, None] & placed.live[:, None, :])
            equalities += [row for row in np.unique(placed.rows[vanishing]) if self._used[row]]
            for rows, live in zip(placed.rows, placed.live, strict=True):
                if live.any():
                    squares.setdefault(int(live.sum()), []).append(rows[live][:, live])
        self._squares = {side: np.array(found) for side, found in sorted(squares.items())}
        order, diagonal = [np.array(equalities, dtype=int)], [np.zeros(len(equalities))]
        for side, found in self._squares.items():
            j, i = np.tril_indices(side)
            order.append(found[:, i, j].ravel())
            diagonal.append(np.tile(i == j, len(found)))
        sides = tuple(side for side, found in self._squares.items() if side > 1 for _ in found)
        self._order, self._diagonal = np.concatenate(order), np.concatenate(diagonal)
        self._cone = len(equalities), len(self._squares.get(1, ())), sides

    def matrix(self, constants: Point, derivative: str = "") -> sparse.csr_array:
        """Rows by unknowns, or the derivative of that in the logarithm of one constant."""
        factors = [
            prod(float(constants.get(name, 1)) ** power for name, power in key)
            * dict(key).get(derivative, not derivative)
            for key in self._monomials
        ]
        numbers = self._numbers * np.array(factors)[self._monomial_of]
        return sparse.csr_array((numbers, (self._rows, self._columns)), (self._height, len(self.unknowns)))

    def margin(self, matrix: sparse.csr_array, values: Array) -> float:
        entries = matrix @ values
        least = [np.linalg.eigvalsh(entries[rows]).min() for rows in self._squares.values()]
        return float(min([1.0, *least]))

    def solve(self, constants: Point, fixed: Fixed) -> Solution | None:
        """The widest margin."""
        return self._maximise(constants, fixed, 1.0, {}, np.zeros((self._height, 0)))

    def step(self, last: Solution, gains: Point, room: Mapping[str, tuple[float, float]]) -> Solution | None:
        """Move the logarithms of some constants within `room`, with the program linearised at the last solution."""
        slopes = np.array([self.matrix(last.constants, name) @ last.values for name in room]).T
        moves = {name: Move(gains.get(name, 0.0) / PRICE_OF_MARGIN, *ends) for name, ends in room.items()}
        return self._maximise(last.constants, {}, TUNING_MARGIN, moves, slopes)

    def _maximise(
        self, constants: Point, fixed: Fixed, most: float, moves: Mapping[str, Move], slopes: Array
    ) -> Solution | None:
        known = np.array([float({**fixed, self.anchor: 1}.get(u, np.nan)) for u in self.unknowns]) / self.units
        free, (equalities, scalars, sides) = np.isnan(known), self._cone
        known, count = np.nan_to_num(known), int(free.sum())
        # The solver's variables are the free unknowns, the margin and the moves. It wants √2 off a diagonal.
        weights = sparse.diags_array(np.where(self._diagonal, 1.0, sqrt(2)))
        matrix = weights @ self.matrix(constants)[self._order]
        others = np.column_stack([-self._diagonal, weights @ slopes[self._order]])
        rows, offsets = sparse.hstack([matrix[:, free], sparse.csr_array(others)], format="csr"), matrix @ known
        identity = np.eye(rows.shape[1])
        limits = np.vstack([identity[:count][~self.signed[free]], -identity[count:], identity[count + 1 :]])
        ends = [most, *(move.most for move in moves.values()), *(-move.least for move in moves.values())]
        at = equalities + scalars
        try:
            answer = minimise(
                -np.array([*np.zeros(count), 1.0, *(move.gain for move in moves.values())]),
                -sparse.vstack([rows[:at], sparse.csr_array(limits), rows[at:]]),
                np.insert(offsets, at, [*np.zeros(len(limits) - len(ends)), *ends]),
                equalities,
                scalars + len(limits),
                sides,
                1e-9,
            )
        except SolverFailed:
            return None
        if answer is None:
            return None
        known[free], (margin, *changes) = answer[0][:count], answer[0][count:]
        moved = {name: constants[name] * exp(change) for name, change in zip(moves, changes, strict=True)}
        return Solution(float(margin), known, {**constants, **moved})

    def with_margin(self, constants: Point) -> Solution | None:
        """With no margin, some diagonal entries vanish in every solution. Require that of their whole rows."""
        for _ in range(4):
            solution = self.solve(constants, {})
            if solution is None or abs(solution.margin) > NO_MARGIN:
                return solution if solution and solution.margin > 0 else None
            entries = self.matrix(constants) @ solution.values
            for placed in self._placed:
                placed.live[:] &= entries[np.einsum("bii->bi", placed.rows)] > 30 * NO_MARGIN
            self._arrange()
        return None

    def equalities(self, constants: Mapping[str, Exact]) -> Iterator[dict[Column, Exact]]:
        """The rows that must vanish, exactly."""
        for placed in self._placed:
            shift = Polynomial(
                [(monomial({name: -low for name, low in zip(self._box, placed.lowest, strict=True)}), 1)]
            )
            indices = list(np.ndindex(*np.add(placed.degrees, 1).astype(int)))
            for (i, j), row in placed.block.entries.items():
                vanishing = np.flatnonzero(~(placed.live[:, i] & placed.live[:, j]) & self._used[placed.rows[:, i, j]])
                if len(vanishing):
                    exact = {u: substitute(p, {**constants, "L": 1}) * shift for u, p in row.items()}
                    found = {u: coefficients(p, self._box, placed.degrees) for u, p in exact.items()}
                    yield from ({u: c[indices[b]] for u, c in found.items() if c.get(indices[b])} for b in vanishing)
