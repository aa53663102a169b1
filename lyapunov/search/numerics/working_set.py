"""Solves a program with few unknowns and hundreds of small matrices, of which few ever bind."""

from collections.abc import Mapping, Sequence

import numpy as np

from .solver import Cone, Constraint, Floats, Integers, Optimum, minimise, triangle

FEW_ROWS = 400
ADDED_AT_ONCE = 8  # of each side


class WorkingSet:
    """The `equalities` are rows that must vanish. `squares[side][m]` has the row of each entry of one matrix.

    The solver sees only the matrices that some earlier answer has failed.
    """

    def __init__(self, equalities: Sequence[int], squares: Mapping[int, Integers], *, at_once: bool) -> None:
        self.equalities, self._squares = equalities, squares
        at_once = at_once or sum(rows.size for rows in squares.values()) < FEW_ROWS
        self._seen = {side: np.full(len(rows), at_once or side == 1) for side, rows in squares.items()}

    def diagonal(self, count: int) -> Floats:
        """Which of that many rows are on the diagonal of a matrix."""
        found = np.zeros(count)
        for rows in self._squares.values():
            found[np.einsum("mii->mi", rows)] = 1
        return found

    def least_eigenvalues(self, entries: Floats) -> dict[int, Floats]:
        return {side: np.linalg.eigvalsh(entries[rows])[:, 0].astype(float) for side, rows in self._squares.items()}

    def minimise(
        self, objective: Floats, rows: Floats, offset: Floats, bounds: Constraint, tolerance: float, **changes: float
    ) -> Optimum | None:
        while True:
            seen = {side: squares[self._seen[side]] for side, squares in self._squares.items()}
            sides = tuple(side for side, squares in seen.items() if side > 1 for _ in squares)
            cone = Cone(len(self.equalities), len(seen.get(1, ())), sides)
            order = [*self.equalities, *(r for side, squares in seen.items() for r in squares[:, *triangle(side)].flat)]
            constraint = Constraint(cone, rows[order] * cone.weights[:, None], offset[order] * cone.weights)
            found = minimise(objective, [constraint, bounds], tolerance, **changes)
            if not (found and self._grows(rows @ found.point + offset, tolerance)):
                return found

    def _grows(self, entries: Floats, tolerance: float) -> bool:
        before = sum(seen.sum() for seen in self._seen.values())
        for side, least in self.least_eigenvalues(entries).items():
            (failing,) = np.nonzero((least < -tolerance) & ~self._seen[side])
            self._seen[side][failing[np.argsort(least[failing])[:ADDED_AT_ONCE]]] = True
        return bool(sum(seen.sum() for seen in self._seen.values()) > before)
