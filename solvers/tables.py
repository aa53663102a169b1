"""Tables of stored gradients. Entry i is ∇f_i − shift·(the point of its block), as they were when it was stored."""

from __future__ import annotations

import copy

import numpy as np

from .errors import InputError
from .gradients import Point, component_gradient, part
from .problems.base import Array, Problem

MAX_TABLE_ENTRIES = 200_000_000


def require_room(rows: int, width: int) -> None:
    if rows * width > MAX_TABLE_ENTRIES:
        raise InputError(f"a table holds at most {MAX_TABLE_ENTRIES:,} numbers, not {rows} × {width}")


class VectorTable:
    """The plain driver's table, with a whole vector for each component."""

    def __init__(self, problem: Problem, block: str, shift: float, point: Point) -> None:
        self._problem, self.block, self.shift = problem, block, shift
        require_room(problem.n, len(part(point, block)))
        self.entries = self._filled(point)
        self._mean = self.entries.mean(axis=0)
        self._at_optimum: list[Array] = []  # Filled on first use, and shared with every copy.

    def mean(self) -> Array:
        return self._mean

    def mean_with(self, i: int, entry: Array) -> Array:
        """The mean, if entry i were this one."""
        return self._mean + (entry - self.entries[i]) / self._problem.n

    def store(self, i: int, entry: Array) -> None:
        self._mean = self.mean_with(i, entry)
        self.entries = np.require(self.entries, requirements="W")  # joblib's workers get read-only maps.
        self.entries[i] = entry

    def copy(self) -> VectorTable:
        table = copy.copy(self)
        table.entries = self.entries.copy()
        return table

    def spread(self, *point: Array) -> float:
        """The mean squared distance of the entries from what would be stored at the point, or at the optimum."""
        if not point and not self._at_optimum:
            self._at_optimum.append(self._filled(self._problem.points(self._problem.optimum)))
        target = self._filled(point) if point else self._at_optimum[0]
        return float(np.sum((self.entries - target) ** 2) / self._problem.n)

    def _filled(self, point: Point) -> Array:
        gradients = [component_gradient(self._problem, self.block, i, point) for i in range(self._problem.n)]
        return np.array(gradients) - self.shift * part(point, self.block)
