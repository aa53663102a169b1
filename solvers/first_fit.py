"""Huber's regression, with defaults that come from a first fit to the same data."""

from __future__ import annotations

from typing import Any

import numpy as np

from .arrays import Array, as_matrix, as_weights
from .data.dataset import Dataset
from .data.scaling import is_constant, robust_spread
from .problems.linear import Huber
from .problems.spectrum import SecondMoment

# Huber's δ, in standard deviations of the noise, which keeps 95% of the efficiency of least squares on normal noise.
EFFICIENT_DELTA = 1.345
# The least δ, as a share of the target's spread. An exact fit would otherwise take δ and the ridge to zero.
LEAST_DELTA = 1e-6
# The least ridge, as a share of 1/n, which keeps nearly dependent columns solvable.
LEAST_RIDGE = 1e-9
MAX_FITS = 30


def huber_with_defaults(data: Dataset, given: dict[str, Any]) -> tuple[Huber, str]:
    """The problem, and a note on where its defaults came from. The first fit obeys the settings that are `given`."""
    count, width = data.features.shape
    weights = as_weights(data.weights, count)
    moment = SecondMoment(as_matrix(data.features), weights, data.units)

    def problem(**defaults: Any) -> Huber:
        huber = Huber(data.features, data.target, units=data.units, **defaults | given)
        huber.second_moment = moment  # It is the same for all of them, and on wide data the largest cost.
        return huber

    delta = spread = _spread(data.target, weights) or 1.0
    if 2 * width >= count:  # Half of the rows can be fitted exactly, so the median residual says nothing of the noise.
        return problem(delta=f"{delta:.4g}"), "too few rows to measure the noise: the default δ is the target's spread"
    ridge = 1 / count
    # A smaller δ frees the fit further from the outliers, and a smaller ridge from zero. Both shrink the residuals.
    for _ in range(MAX_FITS):
        fit = problem(delta=delta, ridge=ridge)
        noise = _spread(fit.optimal_scores - fit.targets, weights)
        wanted = float(fit.delta) if "delta" in given else max(EFFICIENT_DELTA * noise, LEAST_DELTA * spread)
        # The loss pulls no harder than δ, so a ridge of 1/n would outpull it on coefficients much larger than δ.
        pulled = np.divide(fit.optimum, fit.lengths, out=np.zeros(width), where=(fit.lengths > 0) & ~fit.intercepts)
        allowed = max(wanted / max(wanted, np.sqrt(np.mean(pulled**2))), LEAST_RIDGE) / count
        is_settled = wanted > 0.9 * delta and allowed > ridge / 2
        delta, ridge = wanted, allowed
        if is_settled:
            break
    # From zero, steps of size δ would take too long. The fit itself may be the optimum, which leaves nothing to run.
    shortfall = delta / max(delta, np.sqrt(weights @ fit.optimal_scores**2 / count))
    start = fit.prox((1 - shortfall) * fit.optimum, 0.0)
    note = "δ, the ridge and the start, unless given, come from a first fit by Newton's method"
    return problem(delta=f"{delta:.4g}", ridge=f"{ridge:.2g}", start=start), note


def _spread(values: Array, weights: Array) -> float:
    return 0.0 if is_constant(values, weights) else robust_spread(values, weights)
