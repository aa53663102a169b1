"""How a problem's coordinates relate to the columns of the user's data."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np

from .arrays import Array


class Solution(TypedDict):
    """With several classes, each entry maps the classes to their numbers."""

    intercept: Any
    coefficients: dict[str, Any]


@dataclass(frozen=True)
class Units:
    """The problem sees (column − centre)/scale, and likewise for the target.

    With `intercept`, the problem has one more coordinate than the data has columns: the last, whose column is all ones.
    """

    names: tuple[str, ...] = ()  # By default the columns are numbered, from `first_number`.
    first_number: int = 1
    centre: Array | float = 0.0
    scale: Array | float = 1.0
    target_centre: float = 0.0
    target_scale: float = 1.0
    intercept: bool = False
    # The size against which each scaled column was rounded. Centring 1000.1, 1000.2, … magnifies their rounding.
    magnitude: Array | float = 0.0

    def restore(self, x: Array) -> Solution:
        slopes, constant = (x[:-1], x[-1]) if self.intercept else (x, 0.0)
        coefficients = slopes * self.target_scale / self.scale
        return {
            "intercept": float(self.target_centre + constant * self.target_scale - np.sum(coefficients * self.centre)),
            "coefficients": dict(zip(self.named(range(len(slopes)), len(x)), coefficients.tolist(), strict=True)),
        }

    def scaled(self, coefficients: Array) -> Array:
        """Coefficients of the user's columns as the problem sees them."""
        return coefficients * self.scale / self.target_scale

    def named(self, coordinates: Iterable[int], size: int) -> list[str]:
        """The names of some of a problem's `size` coordinates."""
        names = []
        for j in coordinates:
            if self.intercept and j == size - 1:
                names.append("the intercept")
            else:
                names.append(self.names[j] if self.names else str(j + self.first_number))
        return names

    def for_coordinates(self, values: Array | float, size: int, at_intercept: float) -> Array:
        """One value for each of `size` coordinates, from values for the user's columns."""
        spread = np.full(size, at_intercept, dtype=float)
        spread[: size - self.intercept] = values
        return spread
