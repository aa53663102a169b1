"""Bounds on the eigenvalues of M = mean_i w_i·a_i·a_iᵀ, and the directions that the rows a_i span.

Forming M squares the condition number, so its small eigenvalues are rounding error. M therefore settles only the
directions that stand well clear of that error. Each other direction is measured again, on the rows themselves.
"""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import (
    EPSILON,
    ROUNDING,
    Array,
    Matrix,
    column_lengths,
    scale_rows,
    squared_row_norms,
    without_empty_columns,
)
from ..errors import InputError, listed
from ..units import Units
from . import largest_eigenvalue

# M is decomposed if the data has at most this many non-empty columns, or at most its square in cells.
MAX_FORMED = 3000
# Sparse data with entries of both signs is worth a dense matrix of this size, for a tight largest eigenvalue.
MAX_SPARSE_GRAM = 6000
BLOCK_ENTRIES = 2**19
# A Gram matrix is summed over blocks that are small enough to stay in the cache.
GRAM_BLOCK_ENTRIES = 2**16
# An eigenvalue is settled once it is this many times the worst rounding error of the matrix that it comes from.
CLEARANCE = 1000
# Columns are called nearly dependent below this eigenvalue, with each of them at unit length.
NEARLY_DEPENDENT = 1e-10
# Rows whose weighted squared lengths differ by less than this factor cannot hide each other.
UNEVEN = 1e12


def weighted_gram(rows: Matrix, weights: Array, basis: Array | None = None) -> Array:
    """Σ w_i·c_i·c_iᵀ, where c_i is row i or, with a basis, its products with the columns of that."""
    if basis is None and not isinstance(rows, np.ndarray):
        return (rows.T @ scale_rows(rows, weights)).toarray()
    size = rows.shape[1] if basis is None else basis.shape[1]
    total, block = np.zeros((size, size)), max(size, GRAM_BLOCK_ENTRIES // max(size, 1))
    for first in range(0, len(weights), block):
        part = rows[first : first + block]
        part = scale_rows(part if basis is None else part @ basis, np.sqrt(weights[first : first + block]))
        total += part.T @ part
    return total


class Directions(NamedTuple):
    whitening: Array  # Columns T, one for each direction in which the rows vary, with TᵀMT = I up to `error`.
    error: float
    null: Array  # Columns along which every row is zero, up to the rounding of its numbers.
    weak: Array  # Columns along which the rows vary, but hardly.


class SecondMoment:
    """Empty columns are set aside at once: every matrix here has a row for each of the `used` columns only."""

    def __init__(self, rows: Matrix, weights: Array, units: Units | None = None) -> None:
        self.size: int = rows.shape[1]
        self._units = units or Units()
        self._counted = counted = weights > 0
        self.rows, self.used = without_empty_columns(rows if counted.all() else rows[counted])
        self._weights = weights[counted] / len(weights)
        count, width = self.rows.shape
        self._wide = count < width
        self.formed = width <= MAX_FORMED or (self._wide and count * width <= MAX_FORMED**2)

    @cached_property
    def matrix(self) -> Array:
        return weighted_gram(self.rows, self._weights)

    @cached_property
    def lengths(self) -> Array:
        """The root mean square of each column."""
        return np.maximum(column_lengths(self.rows, self._weights), np.finfo(float).tiny ** 0.5)

    @cached_property
    def largest(self) -> float:
        """An upper bound on the eigenvalues."""
        if not len(self.used):
            return 0.0
        if not isinstance(self.rows, np.ndarray):
            most = MAX_FORMED if self.rows.min() >= 0 else MAX_SPARSE_GRAM
            if min(self.rows.shape) > most:
                return largest_eigenvalue.of_magnitudes(self.rows, self._weights)
        if self._wide:
            # The rows' products with each other are a smaller matrix with the same non-zero eigenvalues.
            gram = weighted_gram(scale_rows(self.rows, np.sqrt(self._weights)).T, np.ones(len(self.used)))
        else:
            gram = self.matrix
        return largest_eigenvalue.of_gram(gram) + self._rounding_error(gram)

    @property
    def rank(self) -> int:
        return self._directions.whitening.shape[1]

    @cached_property
    def least_nonzero(self) -> float:
        """A lower bound on the non-zero eigenvalues, which is 0 where it cannot be measured."""
        if not self.formed or not self.rank or self._too_coarse or self._swamping:
            return 0.0
        # Columns of very different sizes blur the span. Not projecting on it only lowers the bound.
        blur = len(self.used) * EPSILON * min(self.lengths.max() / self.lengths.min(), 1e10) ** 2
        basis, error = self._directions.whitening, self._directions.error
        if self.rank < len(self.used) and blur < 0.01:
            basis, error = self.whitening, error + blur
        return max(0.0, 1 - error) / float(np.linalg.eigvalsh(basis.T @ basis)[-1])

    @property
    def least(self) -> float:
        """A lower bound on all the eigenvalues."""
        could_be_full = self.formed and not self._wide and len(self.used) == self.size
        return self.least_nonzero if could_be_full and self.rank == self.size else 0.0

    @cached_property
    def whitening(self) -> Array:
        """A basis T of the span of the rows, with TᵀMT near I."""
        return self.projected(self._directions.whitening)

    @property
    def ill_conditioned(self) -> bool:
        """Whether a matrix such as M, once formed, has lost some of the directions."""
        return bool(self._directions.weak.size)

    def projected(self, vectors: Array) -> Array:
        """The part of the vectors that lies in the span of the rows."""
        along = self._orthonormal @ (self._orthonormal.T @ vectors)
        return along if self._wide else vectors - along

    @cached_property
    def _orthonormal(self) -> Array:
        """A basis of the span of wide data, or else of its complement: whichever is cheap."""
        if self._wide:
            return np.linalg.qr(self._directions.whitening * self.lengths[:, None] ** 2)[0]
        return np.linalg.qr(self._directions.null)[0]

    @cached_property
    def _directions(self) -> Directions:
        rest, moment = self._candidates()
        whitening, weak, error = rest[:, :0], rest[:, :0], 0.0
        while rest.size:
            values, vectors = np.linalg.eigh(moment)
            rest, noise = rest @ vectors, self._rounding_error(moment)
            settled = values > np.maximum(CLEARANCE * noise, (self._rounding @ np.abs(rest)) ** 2)
            if not settled.any():
                break
            found = rest[:, settled] / np.sqrt(values[settled])
            # Both the matrix and the products with the rows are rounded, and the weakest direction feels it most.
            error += noise / values[settled].min() + 4 * EPSILON * (self.lengths @ np.abs(found)).max()
            weak = np.hstack([weak, rest[:, settled & (values < NEARLY_DEPENDENT)]])
            whitening, rest = np.hstack([whitening, found]), rest[:, ~settled]
            for _ in range(2):  # Take out what rounding mixed in of the settled directions. It would hide the rest.
                rest = rest - whitening @ (whitening.T @ self._times(rest))
            moment = weighted_gram(self.rows, self._weights, rest)
        return Directions(whitening, error, rest, weak)

    def _candidates(self) -> tuple[Array, Array]:
        """Columns that span the rows, and M in that basis. No feature counts for less because its numbers are small."""
        if not self._wide:
            return np.diag(1 / self.lengths), self.matrix / np.outer(self.lengths, self.lengths)
        dense = self.rows if isinstance(self.rows, np.ndarray) else self.rows.toarray()
        basis = np.linalg.qr((dense / self.lengths).T)[0] / self.lengths[:, None]
        return basis, weighted_gram(dense, self._weights, basis)

    def _times(self, vectors: Array) -> Array:
        """M times a matrix, from the rows."""
        total, block = np.zeros_like(vectors), max(1, BLOCK_ENTRIES // max(vectors.shape[1], 1))
        for first in range(0, len(self._weights) if vectors.size else 0, block):
            part = self.rows[first : first + block]
            total += part.T @ scale_rows(part @ vectors, self._weights[first : first + block])
        return total

    def _rounding_error(self, gram: Array) -> float:
        """The most by which rounding can have moved an eigenvalue of a matrix that was summed over the data."""
        return EPSILON * sum(self.rows.shape) * float(np.trace(gram))

    @cached_property
    def _rounding(self) -> Array:
        """How far each column may be from the numbers that it stands for."""
        magnitude = self._units.for_coordinates(self._units.magnitude, self.size, 0.0)[self.used]
        return ROUNDING * np.maximum(self.lengths, magnitude)

    @property
    def _too_coarse(self) -> bool:
        """Whether dependent columns are so large, as nanoseconds are, that rounding could hide a difference of 1."""
        scale = self._units.for_coordinates(self._units.scale, self.size, 1.0)[self.used]
        return bool((self._rounding * scale > 0.01)[self._involved(self._directions.null)].any())

    @cached_property
    def _swamping(self) -> str | None:
        """What is wrong, if one row is so large that a direction in which the others vary is lost in its rounding."""
        norms = squared_row_norms(self.rows)
        sizes = self._weights * norms
        # Centring can leave a row that is nothing but rounding error, so a table is checked as it is read instead.
        if not self.formed or np.any(self._units.magnitude) or not norms.any():
            return None
        if sizes.max() < UNEVEN * sizes[norms > 0].min() or self.rank == min(self.rows.shape):
            return None
        at_equal_length = SecondMoment(self.rows, np.divide(1, norms, out=np.zeros_like(norms), where=norms > 1e-300))
        if at_equal_length.rank <= self.rank:
            return None
        row = np.flatnonzero(self._counted)[sizes.argmax()] + 1
        return f"row {row} is so large that the other rows are lost in its rounding; mend it, or leave it out"

    def require_every_direction(self) -> None:
        """A minimiser that ignores a lost direction is far from the true one."""
        if self._swamping:
            raise InputError(self._swamping)

    def _involved(self, directions: Array) -> Array:
        """Which columns take part in any of these directions."""
        shares = np.abs(directions) * self.lengths[:, None]
        return (shares > 1e-3 * shares.max(axis=0, initial=0)).any(axis=1)

    def _names(self, directions: Array) -> str:
        return listed(self._units.named(self.used[self._involved(directions)], self.size))

    def notes(self) -> list[str]:
        """Any rank deficiency, exact or near, in words."""
        count, width = self.rows.shape
        if not self.formed:
            fewer = min(count, width)
            return [f"rank deficient: {self.size} columns have rank at most {fewer}"] if fewer < self.size else []
        if self._swamping:
            return [self._swamping]
        notes = []
        if self.rank < self.size:
            causes = [f"{self.size - width} are zero in every row"] if width < self.size else []
            if self._wide:
                causes.append(f"there are only {count} rows")
            elif self.rank < width:
                causes.append(f"{self._names(self._directions.null)} are linearly dependent, up to rounding")
            notes.append(f"rank deficient: {self.size} columns have rank {self.rank}, as {' and '.join(causes)}")
        if self.ill_conditioned:
            notes.append(f"the columns {self._names(self._directions.weak)} are nearly, but not exactly, dependent")
        return notes

    def why_too_small(self) -> str:
        """The cause of a least non-zero eigenvalue that is far below the largest, and its remedy."""
        if self._swamping:
            return self._swamping
        if self._too_coarse:
            names = self._names(self._directions.null)
            return f"the columns {names} are too large to tell if they differ; drop one, or use their differences"
        if self.ill_conditioned:
            names = self._names(self._directions.weak)
            return f"the columns {names} are nearly, but not exactly, dependent; drop one, or use their differences"
        return "the columns differ hugely in scale, so standardise them"
