"""Eigenvalues of mean_i w_i·a_i·a_iᵀ, without making sparse rows a_i dense."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, eigsh

from .arrays import scale_rows
from .base import Array

# Up to this many features the matrix is formed. Past it only products with it are used.
MAX_FORMED = 3000
BLOCK_ENTRIES = 2**21
EPSILON = float(np.finfo(float).eps)


class SecondMoment:
    def __init__(self, rows: Any, weights: Array) -> None:
        self._rows, self._weights = rows, weights / len(weights)
        self.size: int = rows.shape[1]
        self.formed = self.size <= MAX_FORMED

    def operator(self, ridge: float = 0.0) -> LinearOperator:
        def times(v: Array) -> Array:
            return self._rows.T @ (self._weights * (self._rows @ v)) + ridge * v

        return LinearOperator((self.size, self.size), matvec=times, dtype=float)

    @cached_property
    def matrix(self) -> Array:
        if sparse.issparse(self._rows):
            return (self._rows.T @ scale_rows(self._rows, self._weights)).toarray()
        total, block = np.zeros((self.size, self.size)), BLOCK_ENTRIES // self.size
        for first in range(0, len(self._weights), block):
            part = scale_rows(self._rows[first : first + block], np.sqrt(self._weights[first : first + block]))
            total += part.T @ part
        return total

    @cached_property
    def largest(self) -> float:
        if self.formed:
            return float(self._eigen[0][-1])
        operator, guess = self.operator(), np.random.default_rng(0).normal(size=self.size)
        if not (operator @ guess).any():
            return 0.0
        (value,), vectors = eigsh(operator, k=1, which="LA", v0=guess, tol=1e-8)
        # Lanczos approaches from below, and an eigenvalue lies within the residual of its answer.
        return float(value + np.linalg.norm(operator @ vectors[:, 0] - value * vectors[:, 0]))

    @cached_property
    def rank(self) -> int:
        """Decided with every column at unit length, so that a column of small numbers is not taken for zero."""
        lengths = np.sqrt(np.diag(self.matrix))
        lengths[lengths == 0] = 1
        values = np.linalg.eigvalsh(self.matrix / np.outer(lengths, lengths))
        return int((values > self._resolution * values[-1]).sum())

    @property
    def least_nonzero(self) -> float:
        """A lower bound, which is 0 where floats cannot resolve the eigenvalue."""
        return max(0.0, float(self._eigen[0][-self.rank]) - self._resolution * self.largest)

    @property
    def least(self) -> float:
        """A lower bound."""
        return self.least_nonzero if self.formed and self.rank == self.size else 0.0

    @property
    def span(self) -> Array:
        """Orthonormal columns that span the rows."""
        return np.eye(self.size) if self.rank == self.size else self._eigen[1][:, self.size - self.rank :]

    @property
    def _resolution(self) -> float:
        return 4 * EPSILON * (self.size + len(self._weights) ** 0.5)

    @cached_property
    def _eigen(self) -> tuple[Array, Array]:
        return np.linalg.eigh(self.matrix)
