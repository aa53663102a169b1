"""The analytic centre of a set of matrix inequalities, by Newton's method.

At the centre each unknown, and each direction of each matrix, is within a constant factor of the largest that it can
be. So its order in κ and n can be read from the centres at two points, which a solver's optimum does not allow.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.lapack import dgeqrf, dpotrf, dtrtri

from ..numerics.solver import Floats

# This much of the identity is added to each matrix, since some directions are zero in every proof.
TOLERANCE = 1e-12
NEARLY_ZERO = 5e-10
MAX_STEPS = 200
PRICE = 0.1
_SHORT_STEPS, _LONG_STEPS = np.linspace(0, 1, 32), np.linspace(0.6, 0.9, 4)


class Barrier:
    """A point u at which each Σ u_k·matrix[k] + shift·I is definite, with u_k + shift > 0 unless it is `signed`.

    The unknown `fixed` is 1, and its place among the variables is taken by the shift. The coefficients are kept in
    coordinates in which each matrix is now the identity, so that eigenvalues twelve orders apart lose no accuracy.
    """

    def __init__(self, matrices: Sequence[Floats], signed: NDArray[np.bool_], fixed: int) -> None:
        matrices = [matrix[:, used][:, :, used] for matrix in matrices if (used := matrix.any(axis=(0, 1))).any()]
        self._fixed, self._original = fixed, [matrix for matrix in matrices if matrix.shape[1] > 1]
        unsigned = ~signed & (np.arange(len(signed)) != fixed)
        scalars = [matrix[:, 0, 0] for matrix in matrices if matrix.shape[1] == 1]
        self._original_scalars = np.vstack([*scalars, np.eye(len(signed))[unsigned]])
        # Σ traces is positive wherever the inequalities hold, and bounds the signed unknowns too.
        self._traces = self._original_scalars.sum(axis=0) + sum(np.einsum("kii->k", m) for m in self._original)
        self._order = len(self._original_scalars) + sum(matrix.shape[1] for matrix in self._original)
        self._point, self._radii = unsigned * 1.0, np.zeros(len(unsigned))
        self._point[fixed] = 1.0
        # Large numbers leave larger rounding errors.
        self._tolerance = TOLERANCE * float(np.clip(abs(self._traces[fixed]) / 4, 1.0, 1e3)) ** 2
        self._whiten()

    def _whiten(self) -> None:
        """From the original numbers, which drops the rounding errors of larger shifts. The shift grows if it must."""
        now = [np.tensordot(self.values, matrix, 1) for matrix in self._original]
        values = self._original_scalars @ self.values
        least = min([values.min(initial=0.0), *(np.linalg.eigvalsh(value)[0] for value in now)])
        if self._point[self._fixed] < -1.01 * least:
            self._point[self._fixed] = -2 * least
        shift, self._matrices = self._point[self._fixed], []
        self._scalars = self._original_scalars / (values + shift)[:, None]
        self._scalars[:, self._fixed] = 1 / (values + shift)
        for matrix, value in zip(self._original, now, strict=True):
            shifted = matrix.copy()
            shifted[self._fixed] = np.eye(len(value))
            self._matrices.append(_whitened(shifted, value + shift * shifted[self._fixed]))

    @property
    def values(self) -> Floats:
        return np.where(np.arange(len(self._point)) == self._fixed, 1.0, self._point)

    @property
    def sizes(self) -> Floats:
        """Each unknown's size, with how far it can move: a signed one may be near zero by chance."""
        return np.abs(self.values) + self._radii

    def reach_feasibility(self, enough: float = NEARLY_ZERO) -> bool:
        """Drive the shift down to the tolerance. A price on the traces keeps the unknowns bounded.

        With no strictly feasible point, rounding errors may stop it short. So a shift of `enough` will do, if it is
        within the duality gap of zero.
        """
        # Where the constant part is large, the unknowns must be able to grow as large, and early on.
        price = PRICE / max(1.0, abs(self._traces[self._fixed]) / 4)
        cost = self._traces * price
        cost[self._fixed] = self._order * (price + 1 / self._point[self._fixed])
        moving = np.ones(len(cost), dtype=bool)
        for _ in range(MAX_STEPS):
            decrement = self._step(cost, moving)
            shift = self._point[self._fixed]
            if shift <= self._tolerance * 1.01:
                return True
            if decrement < 0.9:  # only below 1 is the centre known to be near
                if shift <= enough and shift * cost[self._fixed] <= self._order:
                    return True
                if shift * cost[self._fixed] > 1e4 * self._order:
                    return False  # that is far more than the duality gap
                cost[self._fixed] *= 30
                if shift > 1e4 * self._tolerance:
                    self._whiten()
        return False

    def reach_centre(self) -> None:
        moving = np.arange(len(self._point)) != self._fixed
        for _ in range(MAX_STEPS if moving.any() else 0):
            if self._step(self._traces * 1e-12, moving) < 1e-3:
                return

    def _step(self, cost: Floats, moving: NDArray[np.bool_]) -> float:
        """One step on cost·u − Σ log det, with a line search. Returns Newton's decrement."""
        rows = np.vstack([self._scalars, *(matrix.reshape(len(matrix), -1).T for matrix in self._matrices)])
        descent = self._scalars.sum(axis=0) + sum(np.einsum("kii->k", matrix) for matrix in self._matrices) - cost
        norms = np.linalg.norm(rows[:, moving], axis=0) + 1e-300
        triangle = dgeqrf(np.vstack([rows[:, moving] / norms, 1e-14 * np.eye(len(norms))]))[0]
        inverse = np.triu(dtrtri(triangle[: len(norms)])[0]) / norms[:, None]
        whitened_descent = inverse.T @ descent[moving]
        direction = np.zeros(len(cost))
        direction[moving], self._radii[moving] = inverse @ whitened_descent, np.linalg.norm(inverse, axis=1)
        changes = [np.einsum("k,kij->ij", direction, matrix) for matrix in self._matrices]
        scalar_changes = self._scalars @ direction
        length = _best_length(
            np.concatenate([scalar_changes, *map(np.linalg.eigvalsh, changes)]), float(cost @ direction)
        )
        if direction[self._fixed] < 0:
            length = min(length, (self._tolerance - self._point[self._fixed]) / direction[self._fixed])
        self._point += length * direction
        self._scalars /= (1 + length * scalar_changes)[:, None]
        self._matrices = [
            _whitened(matrix, np.eye(len(change)) + length * change)
            for matrix, change in zip(self._matrices, changes, strict=True)
        ]
        return float(np.linalg.norm(whitened_descent))


def _whitened(matrix: Floats, value: Floats) -> Floats:
    inverse = dtrtri(dpotrf(value, lower=True)[0], lower=True)[0]
    whitened: Floats = inverse @ matrix @ inverse.T
    return (whitened + whitened.transpose(0, 2, 1)) / 2


def _best_length(changes: Floats, cost: float) -> float:
    """Roughly minimises cost·s − Σ log(1 + s·change)."""
    longest = 1 / max(-changes.min(), 1e-3)
    shortest = 0.1 / (1 + np.abs(changes).max())
    lengths = np.concatenate([shortest * (longest / 2 / shortest) ** _SHORT_STEPS, longest * _LONG_STEPS])
    return float(lengths[np.argmin(cost * lengths - np.log1p(np.outer(lengths, changes)).sum(axis=1))])
