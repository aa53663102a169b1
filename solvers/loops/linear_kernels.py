"""Variance-reduced steps on a linear model with no prox, at a cost of one row each.

Every such step is x ← (1 − η·ridge)·x − η·mean − η·c·a_i, where `mean` averages the stored slopes times their rows,
plus the tilt. The iterate is held as x = s·z + t·mean, so the first two terms change only the numbers s and t, and the
third only the entries of z where a_i is not zero. The sum of an epoch's iterates is total + s_sum·z + t_sum·mean.
"""

from __future__ import annotations

from typing import NamedTuple

from ..jit import borrowed, helper, kernel, prefetch
from ..problems.base import Array
from .models import Model, class_count, fetch_component, of_class, scores_to_slopes
from .rows import LOOK_AHEAD, add, dot_mix

# s is folded into z before it is so far from 1 that the sum of the iterates would lose digits.
SMALLEST_SCALE = 1e-4


class Estimator(NamedTuple):
    """The stored slopes, and how a step uses them."""

    slopes: Array
    mean: Array
    changes: Array  # room for a step's scores, with a row for each member of the batch and a column for each class
    eta: float
    stores: bool  # whether each step replaces its stored slope, as SAGA does
    averages: bool  # whether the iterates are summed; no method does both


class ScaledIterate(NamedTuple):
    z: Array
    total: Array
    scales: Array  # s, t, s_sum and t_sum

    def read(self, estimator: Estimator) -> Array:
        return self.scales[0] * self.z + self.scales[1] * estimator.mean

    def read_total(self, estimator: Estimator) -> Array:
        return self.total + self.scales[2] * self.z + self.scales[3] * estimator.mean

    @kernel
    def take(self, model: Model, estimator: Estimator, draws: Array) -> None:
        """One step for each row of `draws`."""
        (z, total, scales), model, estimator, draws = borrowed((self, model, estimator, draws))
        rows, mean, eta = model.rows, estimator.mean, estimator.eta
        s, t, s_sum, t_sum = scales
        count, batch = draws.shape
        shrink, share = 1.0 - eta * model.ridge, 1.0 / len(model.targets)
        classes, changes = model.classes, estimator.changes
        for k in range(count):
            for b in range(batch):
                fetch_later(model, estimator, draws, k, b)
                for c in range(class_count(classes)):
                    of_z, of_mean = of_class(classes, z, c), of_class(classes, mean, c)
                    changes[b, c] = dot_mix(rows, draws[k, b], s, of_z, t, of_mean)
                scores_to_changes(model, estimator, draws[k, b], changes[b])
            s, t = shrink * s, shrink * t - eta
            if not SMALLEST_SCALE < abs(s) < 1 / SMALLEST_SCALE:
                for j in range(len(z)):
                    total[j] += s_sum * z[j] + t_sum * mean[j]
                    z[j] = s * z[j] + t * mean[j]
                s, t, s_sum, t_sum = 1.0, 0.0, 0.0, 0.0
            # Storing moves the mean, and z makes up for that so that x does not move with it.
            rate = -(eta / batch + (t * share if estimator.stores else 0.0)) / s
            add_changes(model, changes, draws[k], rate, z)
            if estimator.stores:
                add_changes(model, changes, draws[k], share, mean)
            if estimator.averages:
                add_changes(model, changes, draws[k], -s_sum * rate, total)
                s_sum, t_sum = s_sum + s, t_sum + t
        scales[0], scales[1], scales[2], scales[3] = s, t, s_sum, t_sum


@helper
def scores_to_changes(model: Model, estimator: Estimator, i: int, scores: Array) -> None:
    """In place: component i's slopes at these scores less its stored ones, with its weight."""
    classes = class_count(model.classes)
    scores_to_slopes(model.classes, model, i, scores)
    for c in range(classes):
        fresh = scores[c]
        scores[c] = model.drawn_weights[i] * (fresh - estimator.slopes[i * classes + c])
        if estimator.stores:
            estimator.slopes[i * classes + c] = fresh


@helper
def add_changes(model: Model, changes: Array, drawn: Array, factor: float, u: Array) -> None:
    """Add to u each drawn row, times its change of slope and the factor."""
    for b in range(len(drawn)):
        for c in range(class_count(model.classes)):
            add(model.rows, drawn[b], factor * changes[b, c], of_class(model.classes, u, c))


@helper
def fetch_later(model: Model, estimator: Estimator, draws: Array, k: int, member: int) -> None:
    later = draws[min(k + LOOK_AHEAD, len(draws) - 1), member]
    fetch_component(model, later)
    prefetch(estimator.slopes, later * class_count(model.classes))
