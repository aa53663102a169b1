"""The tables of the compiled loops, as a runner's `state` shows them."""

from __future__ import annotations

import numpy as np

from ..gradients import part
from ..jit import borrowed, kernel
from ..problems.base import Array, Problem
from .models import BLOCKS, Model, X, add_direction, class_count, model_of, slope, slopes_of
from .rows import squared_norm


class CompiledTable:
    """If the table's shift is the ridge, `entries` has the slopes of each component. Otherwise it has vectors."""

    def __init__(self, problem: Problem, block: str, shift: float, entries: Array, mean: Array) -> None:
        self._problem, self._block, self._shift, self._entries, self._mean = problem, block, shift, entries, mean

    def mean(self) -> Array:
        return self._mean

    def spread(self, *point: Array) -> float:
        problem, model, block = self._problem, model_of(self._problem), BLOCKS[self._block]
        at = tuple(np.array(vector, dtype=float) for vector in point or problem.points(problem.optimum))
        if self._entries.ndim == 1:
            return squared_distance(model, block, at[0], at[-1], self._entries) / problem.n
        rest = self._entries - (model.ridge - self._shift) * part(at, self._block)
        rest[:, : len(model.tilt)] -= model.tilt
        take_off_slopes(model, block, at[0], at[-1], rest)
        return float(np.vdot(rest, rest) / problem.n)


@kernel
def squared_distance(model: Model, block: int, x: Array, y: Array, stored: Array) -> float:
    model, x, y = borrowed(model), borrowed(x), borrowed(y)
    total, fresh = 0.0, np.empty(class_count(model.classes))
    for i in range(len(model.weights)):
        slopes_of(model.classes, model, block, i, x, y, fresh)
        size = model.weights[i] ** 2 * (squared_norm(model.rows, i) if block == X else 1.0)
        for c in range(len(fresh)):
            total += size * (stored[i * len(fresh) + c] - fresh[c]) ** 2
    return total


@kernel
def take_off_slopes(model: Model, block: int, x: Array, y: Array, vectors: Array) -> None:
    model, x, y, vectors = borrowed(model), borrowed(x), borrowed(y), borrowed(vectors)
    for i in range(len(vectors)):
        add_direction(model, block, i, -model.weights[i] * slope(model, block, i, x, y), vectors[i])
