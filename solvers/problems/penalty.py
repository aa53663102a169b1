"""The non-smooth part h of an objective: an l1 norm, and bounds on the coefficients."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from ..errors import InputError, Numeral, exact
from ..units import Units

# A mean of points that lie on a bound may miss it by rounding. Up to this relative distance it counts as feasible.
SLACK = 1e-9


@dataclass(frozen=True)
class Penalty:
    """h(x) = Σ l1_j·|x_j| where lower ≤ x ≤ upper, and infinity elsewhere. Each field has an entry for each x_j."""

    l1: Array
    lower: Array
    upper: Array

    def at(self, coordinates: Array) -> Penalty:
        return Penalty(self.l1[coordinates], self.lower[coordinates], self.upper[coordinates])

    def value(self, x: Array) -> float:
        return float(self.l1 @ np.abs(x)) if self.allows(x) else np.inf

    def allows(self, x: Array) -> bool:
        return bool((np.abs(x - self.project(x)) <= SLACK * np.abs(x)).all())

    def project(self, x: Array) -> Array:
        return np.clip(x, self.lower, self.upper)

    def prox(self, v: Array, step: float) -> Array:
        threshold = step * self.l1
        return self.project(v - np.clip(v, -threshold, threshold))

    def subgradient(self, x: Array, gradient: Array) -> Array:
        """The subgradient of h at x that comes nearest to cancelling `gradient`."""
        from_left = np.where(x <= self.lower, -np.inf, np.where(x > 0, self.l1, -self.l1))
        from_right = np.where(x >= self.upper, np.inf, np.where(x < 0, -self.l1, self.l1))
        return np.clip(-gradient, from_left, from_right)

    def least_subgradient(self, x: Array, gradient: Array) -> Array:
        """The shortest subgradient of f + h at x, where f has that gradient."""
        return gradient + self.subgradient(x, gradient)

    def piece(self, x: Array, slope: Array) -> tuple[Array, Array]:
        """The box on which h is linear, and into which x moves against `slope`, its least subgradient.

        A coordinate that rests on a kink or a bound has an interval of one point.
        """
        side = np.where(x == 0, -np.sign(slope), np.sign(x))
        low = np.where((self.l1 > 0) & (side >= 0), np.maximum(self.lower, 0), self.lower)
        high = np.where((self.l1 > 0) & (side <= 0), np.minimum(self.upper, 0), self.upper)
        rests = (slope == 0) & ((x == low) | (x == high))
        return np.where(rests, x, low), np.where(rests, x, high)

    def excess(self, x: Array, optimum: Array, subgradient: Array) -> float:
        """h(x) − h(x*) − ⟨subgradient, x − x*⟩, as a sum of non-negative terms, so that no digits cancel."""
        if not self.allows(x):
            return np.inf
        x = self.project(x)
        of_norm = np.where(optimum == 0, np.clip(subgradient, -self.l1, self.l1), self.l1 * np.sign(optimum))
        of_bounds = subgradient - of_norm
        return float(np.sum(self.l1 * np.abs(x) - of_norm * x) + of_bounds @ (optimum - x))


def read_penalty(
    size: int, units: Units, l1: Numeral | None, lower: ArrayLike | None, upper: ArrayLike | None
) -> tuple[Penalty | None, str]:
    """The penalty on `size` coordinates, if any, and its words for the objective. An intercept is left free."""
    weight = Fraction(0) if l1 is None else exact("l1", l1)
    if not weight and lower is None and upper is None:
        return None, ""
    columns = units.named(range(size - units.intercept), size)
    low, high = _bound("lower", lower, columns, -np.inf), _bound("upper", upper, columns, np.inf)
    if (low > high).any():
        j = int(np.argmax(low > high))
        raise InputError(
            f"the lower bound of {units.named([j], size)[0]!r}, {low[j]:g}, exceeds its upper, {high[j]:g}"
        )
    penalty = Penalty(
        units.for_coordinates(float(weight), size, 0.0),
        units.for_coordinates(units.scaled(low), size, -np.inf),
        units.for_coordinates(units.scaled(high), size, np.inf),
    )
    words = f" + {float(weight):.6g}·‖x‖₁" if weight else ""
    limits = [f"{sign} {_shown(bound)}" for sign, bound in (("≥", low), ("≤", high)) if np.isfinite(bound).any()]
    if limits:
        words += f", with coefficients {' and '.join(limits)}"
    if not words:
        return None, ""
    return penalty, words + (" (the intercept aside)" if units.intercept else "")


def _bound(name: str, given: ArrayLike | None, columns: list[str], absent: float) -> Array:
    labelled = dict(given.items()) if given is not None and hasattr(given, "items") else {}
    if any(isinstance(label, str) for label in labelled):  # a dict or a Series, whose order may not be the table's
        if unknown := labelled.keys() - set(columns):
            raise InputError(f"the {name} bound names {min(map(str, unknown))!r}, which is no feature")
        given = [labelled.get(column, absent) for column in columns]
    try:
        if isinstance(given, str) and "/" in given:
            given = float(Fraction(given))
        bound = np.broadcast_to(np.asarray(absent if given is None else given, dtype=float), len(columns))
    except (TypeError, ValueError, ZeroDivisionError, OverflowError):
        raise InputError(f"the {name} bound must be one number, or one for each of {len(columns)} features") from None
    if not ((np.abs(bound) < 1e60) | (bound == absent)).all():
        raise InputError(f"the {name} bound must be finite, or {absent} where there is none")
    return bound


def _shown(bound: Array) -> str:
    if (bound == bound[0]).all():
        return f"{bound[0]:.6g}"
    return "(" + ", ".join(f"{value:.6g}" for value in bound[:8]) + (", …)" if len(bound) > 8 else ")")
