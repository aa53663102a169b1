"""Alternating steps on robust least squares and on the sin² problem.

Within an epoch VR-AGDA holds x = x_snap + dx and y = y_snap + dy + position·β·full_y. The part of a step that touches
all of y is then a change of `position` alone. `draws[k, X]` is step k's batch for x, and `draws[k, Y]` that for y.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..jit import borrowed, helper, kernel, prefetch
from ..problems.base import Array
from .models import Model, X, Y, add_direction, mean_slope_x, mean_slope_y, slope
from .rows import LOOK_AHEAD, Layout, add, dot, fetch


class Epoch(NamedTuple):
    x_snap: Array
    y_snap: Array
    dx: Array
    dy: Array
    full_x: Array
    full_y: Array
    length: int
    alpha: float
    beta: float


@kernel
def end_epoch(epoch: Epoch) -> None:
    for j in range(len(epoch.dx)):
        epoch.x_snap[j] += epoch.dx[j]
        epoch.dx[j] = 0.0
    for i in range(len(epoch.dy)):
        epoch.y_snap[i] += epoch.dy[i] + epoch.length * epoch.beta * epoch.full_y[i]
        epoch.dy[i] = 0.0


@kernel
def robust_full_gradient(model: Model, columns: Layout, epoch: Epoch) -> None:
    """By columns, which vectorises however few features there are."""
    targets, rho, x_snap, y_snap = model.targets, model.constant, epoch.x_snap, epoch.y_snap
    share = 2.0 / len(targets)
    residuals = epoch.full_y
    for i in range(len(targets)):
        residuals[i] = -y_snap[i]
    for j in range(len(x_snap)):
        add(columns, j, x_snap[j], residuals)
    for j in range(len(x_snap)):
        epoch.full_x[j] = share * dot(columns, j, residuals)
    for i in range(len(targets)):
        epoch.full_y[i] = -share * (residuals[i] + rho * (y_snap[i] - targets[i]))


@kernel
def robust_vr(model: Model, columns: Layout, epoch: Epoch, draws: Array, position: int) -> None:
    model, columns, epoch = borrowed(model), borrowed(columns), borrowed(epoch)
    rows, rho = model.rows, model.constant
    _, _, dx, dy, full_x, full_y, length, alpha, beta = epoch
    count, _, batch = draws.shape
    changes = np.empty(batch)
    for k in range(count):
        if position == 0:
            robust_full_gradient(model, columns, epoch)
        ahead = min(k + LOOK_AHEAD, count - 1)
        prefetch(model.drawn_weights, draws[ahead, X, 0])
        for block in (X, Y):
            fetch(rows, draws[ahead, block, 0])
            prefetch(dy, draws[ahead, block, 0])
            prefetch(full_y, draws[ahead, block, 0])
        drift = position * beta
        for b in range(batch):
            i = draws[k, X, b]
            changes[b] = model.drawn_weights[i] * (dot(rows, i, dx) - (dy[i] + drift * full_y[i]))
        for j in range(len(dx)):
            dx[j] -= alpha * full_x[j]
        for b in range(batch):
            add(rows, draws[k, X, b], -2 * alpha / batch * changes[b], dx)
        for b in range(batch):
            i = draws[k, Y, b]
            changes[b] = dot(rows, i, dx) + (rho - 1) * (dy[i] + drift * full_y[i])
        for b in range(batch):
            dy[draws[k, Y, b]] -= 2 * beta / batch * changes[b]
        position += 1
        if position == length:
            end_epoch(epoch)
            position = 0


@helper
def batch_means(model: Model, draws: Array, k: int, block: int) -> tuple[float, float]:
    """The sin² problem's a_i and b_i, averaged over a batch."""
    a = b = 0.0
    batch = draws.shape[2]
    for member in range(batch):
        a += model.targets[draws[k, block, member]]
        b += model.targets[len(model.weights) + draws[k, block, member]]
    return a / batch, b / batch


@kernel
def sine_vr(model: Model, epoch: Epoch, draws: Array, position: int) -> None:
    """The mean's gradient at the snapshot cancels from both estimates, so `full_y` stays zero."""
    model, draws = borrowed(model), borrowed(draws)
    x_snap, y_snap, dx, dy, _, _, length, alpha, beta = epoch
    for k in range(len(draws)):
        a, b = batch_means(model, draws, k, X)
        dx[0] -= alpha * (mean_slope_x(x_snap[0] + dx[0], y_snap[0] + dy[0]) + a * dx[0] + b * dy[0])
        a, b = batch_means(model, draws, k, Y)
        dy[0] += beta * (mean_slope_y(x_snap[0] + dx[0], y_snap[0] + dy[0]) - a * dy[0] + b * dx[0])
        position += 1
        if position == length:
            end_epoch(epoch)
            position = 0


@kernel
def stochastic(model: Model, x: Array, y: Array, draws: Array, alphas: Array, betas: Array) -> None:
    model, x, y = borrowed(model), borrowed(x), borrowed(y)
    count, _, batch = draws.shape
    slopes = np.empty(batch)
    for k in range(count):
        for block in (X, Y):
            fetch(model.rows, draws[min(k + LOOK_AHEAD, count - 1), block, 0])
        for b in range(batch):
            slopes[b] = model.drawn_weights[draws[k, X, b]] * slope(model, X, draws[k, X, b], x, y)
        for b in range(batch):
            add_direction(model, X, draws[k, X, b], -alphas[k] / batch * slopes[b], x)
        for b in range(batch):
            slopes[b] = slope(model, Y, draws[k, Y, b], x, y)
        for b in range(batch):
            add_direction(model, Y, draws[k, Y, b], betas[k] / batch * slopes[b], y)
