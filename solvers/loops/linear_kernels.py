"""Variance-reduced steps on a linear model, at a cost of one row each.

Every such step is x ← (1 − η·ridge)·x − η·mean − η·c·a_i, where `mean` averages the stored slopes times their rows.
The iterate is held as x = s·z + t·mean, so the first two terms change only the numbers s and t, and the third only the
entries of z where a_i is not zero. Likewise the sum of an epoch's iterates is total + s_sum·z + t_sum·mean.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..problems.base import Array
from .rows import LOOK_AHEAD, add, dot, dot_mix, fetch, kernel, prefetch

# s is folded into z before it is so far from 1 that the sum of the iterates would lose digits.
SMALLEST_SCALE = 1e-4


@kernel
def slope(logistic: bool, score: float, target: float) -> float:
    return -target / (1.0 + math.exp(target * score)) if logistic else score - target


@kernel
def fill(model: Any, x: Array, slopes: Array, mean: Array) -> None:
    """Store every component's slope at x, and their mean gradient, in one pass over the data."""
    rows, targets, weights, logistic = model
    n = len(targets)
    mean[:] = 0.0
    for i in range(n):
        slopes[i] = weights[i] * slope(logistic, dot(rows, i, x), targets[i])
        add(rows, i, slopes[i], mean)
    mean /= n


@kernel
def take_steps(model: Any, state: Any, draws: Array, eta: float, ridge: float, store: bool, average: bool) -> None:
    """One step per row of `draws`. With `store` each step replaces its stored slope, as SAGA does."""
    rows, targets, weights, logistic = model
    z, mean, slopes, total, scales = state
    s, t, s_sum, t_sum = scales
    count, batch = draws.shape
    shrink, share = 1.0 - eta * ridge, 1.0 / len(targets)
    changes = np.empty(batch)
    for k in range(count):
        for b in range(batch):
            later = draws[min(k + LOOK_AHEAD, count - 1), b]
            fetch(rows, later)
            prefetch(targets, later)
            prefetch(weights, later)
            prefetch(slopes, later)
            i = draws[k, b]
            fresh = weights[i] * slope(logistic, dot_mix(rows, i, s, z, t, mean), targets[i])
            changes[b] = fresh - slopes[i]
            if store:
                slopes[i] = fresh
        s, t = shrink * s, shrink * t - eta
        if not SMALLEST_SCALE < abs(s) < 1 / SMALLEST_SCALE:
            for j in range(len(z)):
                total[j] += s_sum * z[j] + t_sum * mean[j]
                z[j] = s * z[j] + t * mean[j]
            s, t, s_sum, t_sum = 1.0, 0.0, 0.0, 0.0
        # Storing moves the mean, and z makes up for that so that x does not move with it.
        rate = -(eta / batch + (t * share if store else 0.0)) / s
        for b in range(batch):
            i = draws[k, b]
            add(rows, i, rate * changes[b], z)
            if store:
                add(rows, i, share * changes[b], mean)
            if average:
                add(rows, i, -s_sum * rate * changes[b], total)
        if average:
            s_sum, t_sum = s_sum + s, t_sum + t
    scales[0], scales[1], scales[2], scales[3] = s, t, s_sum, t_sum
