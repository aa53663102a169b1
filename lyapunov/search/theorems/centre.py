"""The analytic centre of a set of matrix inequalities, by Newton's method.

At the centre each unknown, and each direction of each matrix, is within a constant factor of the largest that it can
be. So its order in κ and n can be read from the centres at two points, which a solver's optimum does not allow.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import sqrt

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.lapack import dtpqrt, dtrtri

from ..numerics.solver import Cone, Floats, packed, triangle

# This much of the identity is added to each matrix, since some directions are zero in every proof.
TOLERANCE = 1e-12
NEARLY_ZERO = 5e-10
MAX_STEPS = 200
GROWTH, PATIENCE = 30.0, 12  # of the shift's cost from one centre to the next, and the steps allowed to reach it
PRICE = 0.1
_SHORT_STEPS, _LONG_STEPS = np.linspace(0, 1, 32), np.linspace(0.6, 0.9, 4)


class Barrier:
    """A point u at which each Σ u_k·matrix[k] + shift·I is definite, with u_k + shift > 0 unless it is `signed`.

    The unknown `fixed` is 1, and its place among the variables is taken by the shift. The coefficients are kept in
    coordinates in which each matrix is now the identity, so that eigenvalues twelve orders apart lose no accuracy.
    """

    def __init__(self, matrices: Sequence[Floats], signed: NDArray[np.bool_], fixed: int) -> None:
        matrices = [matrix[:, used][:, :, used] for matrix in matrices if (used := matrix.any(axis=(0, 1))).any()]
        unsigned = ~signed & (np.arange(len(signed)) != fixed)
        cone, rows = packed([*matrices, *np.eye(len(signed))[unsigned, :, None, None]])
        self._fixed, self._stack, self._original = fixed, _stack(cone), np.vstack([rows, np.zeros(len(signed))])
        # Σ traces is positive wherever the inequalities hold, and bounds the signed unknowns too.
        self._traces, self._order = self._stack.identity @ self._original, self._stack.identity.sum()
        self._point = unsigned * 1.0
        self._point[fixed] = 1.0
        # Large numbers leave larger rounding errors.
        self._tolerance = TOLERANCE * float(np.clip(abs(self._traces[fixed]) / 4, 1.0, 1e3)) ** 2
        self._whiten()

    def _whiten(self) -> None:
        """From the original numbers, which drops the rounding errors of larger shifts. The shift grows if it must."""
        stack, now = self._stack, self._original @ self.values
        scalars, matrices = now[: stack.scalars], now[stack.places]
        least = min(scalars.min(initial=0.0), np.linalg.eigvalsh(matrices).min(initial=0.0))
        if self._point[self._fixed] < -1.01 * least:
            self._point[self._fixed] = -2 * least
        shift, self._rows = self._point[self._fixed], self._original.copy()
        self._rows[:, self._fixed] = stack.identity
        roots = np.linalg.cholesky(matrices + shift * np.eye(matrices.shape[1]))
        stack.transform(self._rows, scalars + shift, np.linalg.inv(roots))

    @property
    def values(self) -> Floats:
        return np.where(np.arange(len(self._point)) == self._fixed, 1.0, self._point)

    @property
    def sizes(self) -> Floats:
        """Each unknown's size, with how far it can move: a signed one may be near zero by chance."""
        sizes, (moving, inverse) = np.abs(self.values), self._inverse
        sizes[moving] += np.linalg.norm(inverse, axis=1)
        return sizes

    def reach_feasibility(self, enough: float = NEARLY_ZERO) -> bool:
        """Drive the shift down to the tolerance. A price on the traces keeps the unknowns bounded.

        With no strictly feasible point, rounding errors may stop it short. So a shift of `enough` will do, if it is
        within the duality gap of zero.
        """
        # Where the constant part is large, the unknowns must be able to grow as large, and early on.
        price = PRICE / max(1.0, abs(self._traces[self._fixed]) / 4)
        cost = self._traces * price
        cost[self._fixed] = self._order * (price + 1 / self._point[self._fixed])
        moving, growth, steps = np.ones(len(cost), dtype=bool), GROWTH, 0
        for _ in range(MAX_STEPS):
            decrement = self._step(cost, moving)
            shift, steps = self._point[self._fixed], steps + 1
            if shift <= self._tolerance * 1.01:
                return True
            if decrement < 0.9:  # only below 1 is the centre known to be near
                if shift <= enough and shift * cost[self._fixed] <= self._order:
                    return True
                if shift * cost[self._fixed] > 1e4 * self._order:
                    return False  # that is far more than the duality gap
                growth, steps = min(growth**2, GROWTH) if steps <= PATIENCE / 2 else growth, 0
                cost[self._fixed] *= growth
                if shift > 1e4 * self._tolerance:
                    self._whiten()
            elif steps > PATIENCE and growth > 2:  # far from a path that bends, Newton's method crawls along the edge
                growth, steps = sqrt(growth), 0
                cost[self._fixed] /= growth
        return False

    def reach_centre(self) -> None:
        moving = np.arange(len(self._point)) != self._fixed
        for _ in range(MAX_STEPS if moving.any() else 0):
            if self._step(self._traces * 1e-12, moving) < 1e-3:
                return

    def _step(self, cost: Floats, moving: NDArray[np.bool_]) -> float:
        """One step on cost·u − Σ log det, with a line search. Returns Newton's decrement."""
        stack, rows = self._stack, self._rows[:, moving] * self._stack.weights
        descent, norms = stack.identity @ self._rows - cost, np.sqrt(np.einsum("ij,ij->j", rows, rows)) + 1e-300
        # The ridge keeps a column that depends on others from moving without bound.
        ridge = 1e-14 * np.eye(len(norms))
        inverse = dtrtri(dtpqrt(0, min(len(norms), 8), ridge, rows / norms)[0])[0] / norms[:, None]
        whitened_descent = descent[moving] @ inverse
        direction = np.zeros(len(cost))
        direction[moving], self._inverse = inverse @ whitened_descent, (moving, inverse)
        changes = self._rows @ direction
        scalars, (values, vectors) = changes[: stack.scalars], np.linalg.eigh(changes[stack.places])
        length = _best_length(np.concatenate([scalars, values.ravel()]), float(cost @ direction))
        if direction[self._fixed] < 0:
            length = min(length, (self._tolerance - self._point[self._fixed]) / direction[self._fixed])
        self._point += length * direction
        roots = vectors / np.sqrt(1 + length * values[:, None, :]) @ vectors.mT
        stack.transform(self._rows, 1 + length * scalars, roots)
        return sqrt(whitened_descent @ whitened_descent)


class _Stack:
    """Rows that hold scalars, the triangle of each matrix, and a last zero, with which all are padded to one side.

    The matrices are small, so one call for all of them is far quicker than one for each.
    """

    def __init__(self, cone: Cone) -> None:
        self.scalars, side = cone.scalars, max(cone.sides, default=1)
        self.identity, self.weights = np.r_[cone.identity, 0], np.r_[cone.weights, 0][:, None]
        self.places = np.full((len(cone.sides), side, side), -1)
        for places, start, own in zip(self.places, cone.starts, cone.sides, strict=False):
            i, j = triangle(own)
            places[i, j] = places[j, i] = start + np.arange(len(i))
        self._entries = np.flatnonzero(np.tril(self.places >= 0))

    def transform(self, rows: Floats, divisors: Floats, maps: Floats) -> None:
        """In place. Each matrix M becomes map·M·mapᵀ."""
        (count, side, _), width = maps.shape, rows.shape[1]
        half = (maps @ rows[self.places].reshape(count, side, side * width)).reshape(count, side, side, width)
        rows[self.scalars : -1] = (maps[:, None] @ half).reshape(-1, width)[self._entries]
        rows[: self.scalars] /= divisors[:, None]


_stack = lru_cache(maxsize=64)(_Stack)


def _best_length(changes: Floats, cost: float) -> float:
    """Roughly minimises cost·s − Σ log(1 + s·change)."""
    longest = 1 / max(-changes.min(), 1e-3)
    shortest = 0.1 / (1 + np.abs(changes).max())
    lengths = np.concatenate([shortest * (longest / 2 / shortest) ** _SHORT_STEPS, longest * _LONG_STEPS])
    return float(lengths[np.argmin(cost * lengths - np.log1p(np.outer(lengths, changes)).sum(axis=1))])
