"""Centring and scaling, in which a row counts as much as its weight, and rounding error is not taken for variation."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..arrays import ROUNDING, Array

# Floats hold every whole number up to this size exactly.
EXACT_UP_TO = 2.0**53
# The standard deviation of a normal distribution, over its median absolute deviation.
NORMAL_SPREAD = 1.4826


class Scaling(NamedTuple):
    centre: Array
    scale: Array
    magnitude: Array  # The size against which each scaled column was rounded.


def is_exact(values: Array) -> bool:
    return bool((values == np.rint(values)).all() and np.abs(values).max() <= EXACT_UP_TO)


def is_constant(values: Array, weights: Array | None) -> bool:
    """Whether the numbers of the rows that count differ by no more than rounding, as 0.3 and 0.1 + 0.2 do."""
    values = values if weights is None else values[weights > 0]
    low, high = float(values.min()), float(values.max())
    return low == high or (high - low <= 2 * ROUNDING * abs(high) and not is_exact(values))


def standardise(matrix: Array, weights: Array | None) -> Scaling:
    """Give each column mean 0 and variance 1, in place."""
    exact = np.array([is_exact(column) for column in matrix.T])
    centre = _mean(matrix, weights)
    matrix -= centre
    scale = np.sqrt(_mean(matrix**2, weights))
    magnitude = np.where(exact, scale, np.hypot(centre, scale))
    # A large centre is itself rounded. What it leaves behind would look like a new direction in the data.
    drift = _mean(matrix, weights)
    drift[np.abs(drift) < ROUNDING * magnitude / 2] = 0.0
    if drift.any():
        matrix -= drift
        centre, scale = centre + drift, np.sqrt(_mean(matrix**2, weights))
    # Squares of very small numbers vanish, and such a column is left as it is.
    scale[scale == 0] = 1.0
    matrix /= scale
    return Scaling(centre, scale, magnitude / scale)


def median(values: Array, weights: Array | None) -> float:
    """Midway between the lower and the upper median, as if each value were repeated as often as its weight."""
    lower, upper = (sign * np.quantile(sign * values, 0.5, weights=weights, method="inverted_cdf") for sign in (1, -1))
    return float(lower + upper) / 2


def robust_spread(values: Array, weights: Array | None) -> float:
    """An estimate of the standard deviation that outliers cannot move, from the median absolute deviation."""
    sizes = np.abs(values - median(values, weights))
    weights = np.ones(len(sizes)) if weights is None else weights
    # Where most values are equal that median is zero, and the others set the scale.
    return NORMAL_SPREAD * (median(sizes, weights) or median(sizes, weights * (sizes > 0)))


def _mean(matrix: Array, weights: Array | None) -> Array:
    return matrix.mean(axis=0) if weights is None else weights @ matrix / weights.sum()
