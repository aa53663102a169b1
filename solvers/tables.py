"""Tables of stored gradients. Entry i is ∇f_i − shift·(the point of its block), as they were when it was stored."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np

from .errors import InputError
from .gradients import Point, gradient_of, part, protected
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
        self._mean = protected(self.entries.mean(axis=0))
        self._pending: tuple[Array, Array] | None = None
        self._at_optimum: list[Array] = []  # Filled on first use, and shared with every copy.

    def __getitem__(self, fi: Any) -> Array:
        return protected(self.entries[fi.drawn[self.block]].mean(axis=0))

    def mean(self) -> Array:
        return self._mean

    def store(self, fi: Any, *at: Array) -> VectorTable:
        """The entries stay as they were until the step is over, as a proof assumes."""
        if self._pending:
            raise InputError("a table takes one new entry in a step")
        table, entry = copy.copy(self), fi.gradient(self.block, at) - self.shift * part(at, self.block)
        rows = fi.drawn[self.block]
        table._pending = rows, self._filled(at, rows) if len(rows) > 1 else entry
        table._mean = protected(self._mean + (entry - self[fi]) * len(rows) / self._problem.n)
        return table

    def settled(self) -> VectorTable:
        if self._pending:
            (i, entry), self._pending = self._pending, None
            self.entries = np.require(self.entries, requirements="W")  # joblib's workers get read-only maps.
            self.entries[i] = entry
        return self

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

    def _filled(self, point: Point, rows: Array | None = None) -> Array:
        chosen = range(self._problem.n) if rows is None else rows
        gradients = [gradient_of(self._problem, self.block, point, i) for i in chosen]
        return np.array(gradients) - self.shift * part(point, self.block)
