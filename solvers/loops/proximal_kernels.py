"""Variance-reduced steps on a linear model, followed by the prox of an l1 penalty with bounds.

A coordinate that a step's row does not touch moves by x_j ← prox((1 − η·ridge)·x_j − η·mean_j), and mean_j stays the
same until a row does touch it. On sparse data such moves are put off until then, and made all at once. A step
only adds a multiple of its row to x, chosen so that the same move completes it.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ..jit import borrowed, helper, kernel
from ..problems.base import Array
from .linear_kernels import Estimator, add_changes, fetch_later, scores_to_changes
from .models import Model, class_count, of_class, prox
from .rows import dot, entry, places

# Catching up on one coordinate costs about as much as moving this many in a vectorised pass.
CATCH_UP_COST = 16
LEAST_HORIZON = 4096
# A lazy step divides by 1 − η·ridge, and would lose digits if that were near zero.
MOST_DECAY = 0.9


class ProximalIterate(NamedTuple):
    """Every step moves every coordinate."""

    x: Array
    total: Array
    penalty: Array  # its rows are the l1 weights and the two bounds
    push: Array  # the sampled part of one step's direction; zero between steps

    def read(self, estimator: Estimator) -> Array:
        return self.x.copy()

    def read_total(self, estimator: Estimator) -> Array:
        return self.total.copy()

    @kernel
    def take(self, model: Model, estimator: Estimator, draws: Array) -> None:
        (x, total, penalty, push), model, estimator, draws = borrowed((self, model, estimator, draws))
        (count, batch), eta, changes = draws.shape, estimator.eta, estimator.changes
        shrink = 1.0 - eta * model.ridge
        for k in range(count):
            for b in range(batch):
                fetch_later(model, estimator, draws, k, b)
                for c in range(class_count(model.classes)):
                    changes[b, c] = dot(model.rows, draws[k, b], of_class(model.classes, x, c))
                scores_to_changes(model, estimator, draws[k, b], changes[b])
            add_changes(model, changes, draws[k], 1.0 / batch, push)
            for j in range(len(x)):
                value, push[j] = shrink * x[j] - eta * (estimator.mean[j] + push[j]), 0.0
                x[j] = prox(value, eta * penalty[0, j], penalty[1, j], penalty[2, j])
            if estimator.stores:
                add_changes(model, changes, draws[k], 1.0 / len(model.targets), estimator.mean)
            if estimator.averages:
                for j in range(len(x)):
                    total[j] += x[j]


class LazyIterate(NamedTuple):
    """Coordinate j has taken `taken[j]` of the `clock[0]` steps so far. The rows must be CSR."""

    x: Array
    total: Array
    penalty: Array
    taken: Array
    clock: Array
    decay: float  # η·ridge, at most MOST_DECAY
    series: Array  # Before the clock runs past its last row, every coordinate catches up and the clock returns to zero.

    def read(self, estimator: Estimator) -> Array:
        return self._caught_up(estimator).x

    def read_total(self, estimator: Estimator) -> Array:
        return self._caught_up(estimator).total

    def _caught_up(self, estimator: Estimator) -> LazyIterate:
        """On a copy, so that looking at a run does not change its rounding."""
        copy = self._replace(x=self.x.copy(), total=self.total.copy(), taken=self.taken.copy(), clock=self.clock.copy())
        catch_up_all(estimator, copy)
        return copy

    @kernel
    def take(self, model: Model, estimator: Estimator, draws: Array) -> None:
        iterate, model, estimator, draws = borrowed((self, model, estimator, draws))
        (count, batch), changes = draws.shape, estimator.changes
        classes, share = class_count(model.classes), 1.0 / len(model.targets)
        width = np.uint64(len(iterate.taken) // classes)
        # The move that is put off will shrink what is added to x, and will find the mean as storing has left it.
        rate = -estimator.eta * (1.0 / batch - (share if estimator.stores else 0.0)) / (1.0 - iterate.decay)
        for k in range(count):
            for b in range(batch):
                fetch_later(model, estimator, draws, k, b)
                i = draws[k, b]
                for c in range(classes):
                    score = 0.0
                    for place in places(model.rows, i):
                        j, value = entry(model.rows, i, place)
                        score += value * catch_up(estimator, iterate, np.uint64(c) * width + j)
                    changes[b, c] = score
                scores_to_changes(model, estimator, i, changes[b])
            add_changes(model, changes, draws[k], rate, iterate.x)
            if estimator.stores:
                add_changes(model, changes, draws[k], share, estimator.mean)
            iterate.clock[0] += 1
            if iterate.clock[0] == len(iterate.series) - 1:
                catch_up_all(estimator, iterate)


def geometric_series(decay: float, width: int) -> Array:
    """With s = 1 − decay, row k has 1 + s + … + s^(k−1), and the sum of that column up to k."""
    sums = np.concatenate([[0.0], np.cumsum((1 - decay) ** np.arange(max(LEAST_HORIZON, width)))])
    return np.column_stack([sums, np.cumsum(sums)])


@kernel
def catch_up_all(estimator: Estimator, iterate: LazyIterate) -> None:
    estimator, iterate = borrowed(estimator), borrowed(iterate)
    for j in range(len(iterate.taken)):
        catch_up(estimator, iterate, j)
        iterate.taken[j] = 0
    iterate.clock[0] = 0


@helper
def catch_up(estimator: Estimator, iterate: LazyIterate, j: int) -> float:
    """Make the moves of coordinate j that were put off, and return its value.

    Nearly always it stays on its side of zero, or comes to rest there. That needs no branch that is hard to predict.
    """
    left = np.uint64(iterate.clock[0] - iterate.taken[j])
    x, mean, l1 = iterate.x[j], estimator.mean[j], iterate.penalty[0, j]
    side = math.copysign(1.0, x if x != 0 else -mean)
    size = abs(x) - (iterate.decay * abs(x) + estimator.eta * (side * mean + l1)) * iterate.series[left, 0]
    moved = side * max(size, 0.0)
    is_inside = (iterate.penalty[1, j] <= min(x, moved)) & (max(x, moved) <= iterate.penalty[2, j])
    if (max(size, l1 - abs(mean)) >= 0) & is_inside and not estimator.averages:
        iterate.x[j], iterate.taken[j] = moved, iterate.clock[0]
    else:
        _catch_up_across_kinks(estimator, iterate, j)
    return iterate.x[j]


@helper
def _catch_up_across_kinks(estimator: Estimator, iterate: LazyIterate, j: int) -> None:
    """The move is an increasing map, so the coordinate travels one way.

    It is affine between the kinks at zero and at the bounds, and there k moves take x to x − speed·series[k]. Each
    round takes one true move, which may cross a kink, and then as many affine ones as stay short of the next.
    """
    series, decay = iterate.series, iterate.decay
    x, left, total = iterate.x[j], iterate.clock[0] - iterate.taken[j], 0.0
    pull, threshold = estimator.eta * estimator.mean[j], estimator.eta * iterate.penalty[0, j]
    lower, upper = iterate.penalty[1, j], iterate.penalty[2, j]
    while left > 0:
        old, x = x, prox((1.0 - decay) * x - pull, threshold, lower, upper)
        if x == old or not math.isfinite(x):
            total += left * x
            break
        total += x
        left -= 1
        if x != 0 and lower < x < upper:
            speed = decay * x + pull + math.copysign(threshold, x)
            room = x - lower if speed > 0 else upper - x
            if (speed > 0) == (x > 0):
                room = min(room, abs(x))
            moves = _most_moves(series, left, abs(speed), room)
            total += moves * x - speed * series[moves, 1]
            x -= speed * series[moves, 0]
            left -= moves
    iterate.x[j], iterate.taken[j] = x, iterate.clock[0]
    if estimator.averages:
        iterate.total[j] += total


@helper
def _most_moves(series: Array, limit: int, speed: float, room: float) -> int:
    if speed * series[limit, 0] < room:
        return limit
    short, far = 0, limit
    while far - short > 1:
        middle = (short + far) >> 1
        if speed * series[middle, 0] < room:
            short = middle
        else:
            far = middle
    return short
