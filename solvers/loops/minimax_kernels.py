"""Alternating steps on robust least squares and on the sin² problem.

Within an epoch VR-AGDA holds x = x_snap + dx and y = y_snap + dy + position·β·full_y. The part of a step that touches
all of y is then a change of `position` alone. `draws[k, 0]` is step k's batch for x, and `draws[k, 1]` that for y.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from ..problems import nonconvex
from ..problems.base import Array
from .rows import LOOK_AHEAD, add, dot, fetch, kernel, prefetch

mean_slope_x = kernel(nonconvex.mean_slope_x)
mean_slope_y = kernel(nonconvex.mean_slope_y)


@kernel
def end_epoch(state: Any, drift: float) -> None:
    x_snap, y_snap, dx, dy, _, full_y = state
    for j in range(len(dx)):
        x_snap[j] += dx[j]
        dx[j] = 0.0
    for i in range(len(dy)):
        y_snap[i] += dy[i] + drift * full_y[i]
        dy[i] = 0.0


@kernel
def robust_full_gradient(model: Any, state: Any) -> None:
    """By columns, which vectorises however few features there are."""
    _, targets, rho, columns = model
    x_snap, y_snap, _, _, full_x, full_y = state
    share = 2.0 / len(targets)
    residuals = full_y
    for i in range(len(targets)):
        residuals[i] = -y_snap[i]
    for j in range(len(x_snap)):
        add(columns, j, x_snap[j], residuals)
    for j in range(len(x_snap)):
        full_x[j] = share * dot(columns, j, residuals)
    for i in range(len(targets)):
        full_y[i] = -share * (residuals[i] + rho * (y_snap[i] - targets[i]))


@kernel
def robust_vr(model: Any, state: Any, draws: Array, position: int, length: int, alpha: float, beta: float) -> None:
    rows, _, rho, _ = model
    _, _, dx, dy, full_x, full_y = state
    count, _, batch = draws.shape
    changes = np.empty(batch)
    for k in range(count):
        if position == 0:
            robust_full_gradient(model, state)
        for block in range(2):
            later = draws[min(k + LOOK_AHEAD, count - 1), block, 0]
            fetch(rows, later)
            prefetch(dy, later)
            prefetch(full_y, later)
        drift = position * beta
        for b in range(batch):
            i = draws[k, 0, b]
            changes[b] = dot(rows, i, dx) - (dy[i] + drift * full_y[i])
        for j in range(len(dx)):
            dx[j] -= alpha * full_x[j]
        for b in range(batch):
            add(rows, draws[k, 0, b], -2 * alpha / batch * changes[b], dx)
        for b in range(batch):
            i = draws[k, 1, b]
            changes[b] = dot(rows, i, dx) + (rho - 1) * (dy[i] + drift * full_y[i])
        for b in range(batch):
            dy[draws[k, 1, b]] -= 2 * beta / batch * changes[b]
        position += 1
        if position == length:
            end_epoch(state, length * beta)
            position = 0


@kernel
def robust_stochastic(model: Any, x: Array, y: Array, draws: Array, alphas: Array, betas: Array) -> None:
    rows, targets, rho = model
    count, _, batch = draws.shape
    slopes = np.empty(batch)
    for k in range(count):
        for block in range(2):
            fetch(rows, draws[min(k + LOOK_AHEAD, count - 1), block, 0])
        for b in range(batch):
            i = draws[k, 0, b]
            slopes[b] = dot(rows, i, x) - y[i]
        for b in range(batch):
            add(rows, draws[k, 0, b], -2 * alphas[k] / batch * slopes[b], x)
        for b in range(batch):
            i = draws[k, 1, b]
            slopes[b] = y[i] - dot(rows, i, x) - rho * (y[i] - targets[i])
        for b in range(batch):
            y[draws[k, 1, b]] += 2 * betas[k] / batch * slopes[b]


@kernel
def batch_means(model: Any, draws: Array, k: int, block: int) -> tuple[float, float]:
    a = b = 0.0
    batch = draws.shape[2]
    for member in range(batch):
        a += model[0][draws[k, block, member]]
        b += model[1][draws[k, block, member]]
    return a / batch, b / batch


@kernel
def sine_vr(model: Any, state: Any, draws: Array, position: int, length: int, alpha: float, beta: float) -> None:
    """The mean's gradient at the snapshot cancels from both estimates, so `full_y` stays zero."""
    x_snap, y_snap, dx, dy, _, _ = state
    for k in range(len(draws)):
        a, b = batch_means(model, draws, k, 0)
        dx[0] -= alpha * (mean_slope_x(x_snap[0] + dx[0], y_snap[0] + dy[0]) + a * dx[0] + b * dy[0])
        a, b = batch_means(model, draws, k, 1)
        dy[0] += beta * (mean_slope_y(x_snap[0] + dx[0], y_snap[0] + dy[0]) - a * dy[0] + b * dx[0])
        position += 1
        if position == length:
            end_epoch(state, 0.0)
            position = 0


@kernel
def sine_stochastic(model: Any, x: Array, y: Array, draws: Array, alphas: Array, betas: Array) -> None:
    for k in range(len(draws)):
        a, b = batch_means(model, draws, k, 0)
        x[0] -= alphas[k] * (mean_slope_x(x[0], y[0]) + a * (x[0] + 1) + b * y[0])
        a, b = batch_means(model, draws, k, 1)
        y[0] += betas[k] * (mean_slope_y(x[0], y[0]) - a * y[0] + b * (x[0] + 1))
