"""Variance-reduced steps on a linear model with no prox, at a cost of one row each.

Every such step is x ← (1 − η·ridge)·x − η·mean − η·c·a_i, where `mean` averages the stored slopes times their rows.
The iterate is held as x = s·z + t·mean, so the first two terms change only the numbers s and t, and the third only the
entries of z where a_i is not zero. Likewise the sum of an epoch's iterates is total + s_sum·z + t_sum·mean.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..jit import borrowed, helper, kernel, prefetch
from ..problems.base import Array
from .models import Model, fetch_component, loss_slope
from .rows import LOOK_AHEAD, add, add_twice, dot_mix

# s is folded into z before it is so far from 1 that the sum of the iterates would lose digits.
SMALLEST_SCALE = 1e-4


class Estimator(NamedTuple):
    """The stored slopes, and how a step uses them."""

    slopes: Array
    mean: Array
    eta: float
    stores: bool  # whether each step replaces its stored slope, as SAGA does
    averages: bool  # whether the iterates are summed; no method does both


class ScaledIterate(NamedTuple):
    z: Array
    total: Array
    scales: Array  # s, t, s_sum and t_sum

    @classmethod
    def at(cls, x: Array) -> ScaledIterate:
        return cls(x.copy(), np.zeros(len(x)), np.array([1.0, 0.0, 0.0, 0.0]))

    def moved_to(self, x: Array) -> ScaledIterate:
        return self.at(x)

    def read(self, estimator: Estimator) -> Array:
        return self.scales[0] * self.z + self.scales[1] * estimator.mean

    def read_total(self, estimator: Estimator) -> Array:
        return self.total + self.scales[2] * self.z + self.scales[3] * estimator.mean

    def take(self, model: Model, estimator: Estimator, draws: Array) -> None:
        take_steps(model, estimator, self, draws)


@helper
def slope_change(model: Model, estimator: Estimator, i: int, score: float) -> float:
    """Component i's slope at this score less its stored one, with its weight."""
    fresh = loss_slope(model.family, model.constant, score, model.targets[i])
    change = model.drawn_weights[i] * (fresh - estimator.slopes[i])
    if estimator.stores:
        estimator.slopes[i] = fresh
    return change


@helper
def fetch_later(model: Model, estimator: Estimator, draws: Array, k: int, member: int) -> None:
    later = draws[min(k + LOOK_AHEAD, len(draws) - 1), member]
    fetch_component(model, later)
    prefetch(estimator.slopes, later)


@kernel
def take_steps(model: Model, estimator: Estimator, iterate: ScaledIterate, draws: Array) -> None:
    """One step for each row of `draws`."""
    model, estimator, iterate, draws = borrowed(model), borrowed(estimator), borrowed(iterate), borrowed(draws)
    rows, mean, eta = model.rows, estimator.mean, estimator.eta
    z, total, scales = iterate
    s, t, s_sum, t_sum = scales
    count, batch = draws.shape
    shrink, share = 1.0 - eta * model.ridge, 1.0 / len(model.targets)
    changes = np.empty(batch)
    for k in range(count):
        for b in range(batch):
            fetch_later(model, estimator, draws, k, b)
            changes[b] = slope_change(model, estimator, draws[k, b], dot_mix(rows, draws[k, b], s, z, t, mean))
        s, t = shrink * s, shrink * t - eta
        if not SMALLEST_SCALE < abs(s) < 1 / SMALLEST_SCALE:
            for j in range(len(z)):
                total[j] += s_sum * z[j] + t_sum * mean[j]
                z[j] = s * z[j] + t * mean[j]
            s, t, s_sum, t_sum = 1.0, 0.0, 0.0, 0.0
        # Storing moves the mean, and z makes up for that so that x does not move with it.
        rate = -(eta / batch + (t * share if estimator.stores else 0.0)) / s
        for b in range(batch):
            i, move = draws[k, b], rate * changes[b]
            if estimator.stores:
                add_twice(rows, i, move, z, share * changes[b], mean)
            elif estimator.averages:
                add_twice(rows, i, move, z, -s_sum * move, total)
            else:
                add(rows, i, move, z)
        if estimator.averages:
            s_sum, t_sum = s_sum + s, t_sum + t
    scales[0], scales[1], scales[2], scales[3] = s, t, s_sum, t_sum
