"""Tables of stored gradients. Entry i is ∇f_i − shift·x, taken at the point x where it was stored."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np

from .errors import InputError
from .problems.base import Array

MAX_TABLE_ENTRIES = 200_000_000


class Table:
    """The plain driver's table. `store` leaves this one as it was until the step is over, as a proof assumes."""

    def __init__(self, problem: Any, shift: float, x: Array) -> None:
        if problem.n * len(x) > MAX_TABLE_ENTRIES:
            raise InputError(f"a table holds at most {MAX_TABLE_ENTRIES:,} numbers, not {problem.n} × {len(x)}")
        self._problem, self._shift = problem, shift
        self._entries = self._filled(x)
        self._mean = self._entries.mean(axis=0).view(type(x))
        self._pending: tuple[int, Array] | None = None
        self._optimal: list[Array] = []  # Filled on first use, and shared with every copy.

    def __getitem__(self, fi: Any) -> Array:
        return self._entries[fi.indices[0]].copy().view(type(self._mean))

    def mean(self) -> Array:
        return self._mean

    def store(self, fi: Any, x: Array) -> Table:
        if self._pending:
            raise InputError("a table takes one new entry in a step")
        i, table = fi.indices[0], copy.copy(self)
        entry = fi.grad(x) - self._shift * x
        table._pending, table._mean = (i, entry), self._mean + (entry - self._entries[i]) / self._problem.n
        return table

    def spread(self) -> float:
        """The mean squared distance of the entries from what would be stored at the optimum."""
        if not self._optimal:
            self._optimal.append(self._filled(self._problem.optimum))
        return float(np.sum((self._entries - self._optimal[0]) ** 2) / self._problem.n)

    def commit(self) -> None:
        if self._pending:
            i, entry = self._pending
            self._entries = np.require(self._entries, requirements="W")  # joblib's workers get read-only maps.
            self._entries[i], self._pending = entry, None

    def copy(self) -> Table:
        table = copy.copy(self)
        table._entries = self._entries.copy()
        return table

    def _entry(self, i: int, x: Array) -> Array:
        return self._problem.component_grad(i, np.asarray(x)) - self._shift * x

    def _filled(self, x: Array) -> Array:
        return np.array([self._entry(i, x) for i in range(self._problem.n)])


class SlopeTable:
    """A linear model's table with shift = ridge. Entry i is a multiple of row i, so one number stores it."""

    def __init__(self, problem: Any, slopes: Array, mean: Array) -> None:
        self._problem, self._slopes, self._mean = problem, slopes, mean

    def mean(self) -> Array:
        return self._mean

    def spread(self) -> float:
        problem = self._problem
        return float(np.mean((self._slopes - problem.slopes(problem.optimum)) ** 2 * problem.row_norms))
