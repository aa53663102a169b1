"""A finite sum that is neither convex in x nor concave in y. Its constants are proved in docs/problems.md."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, Index, as_vector
from ..errors import InputError
from .base import Minimax

# These are exact in floats, with mean 0.
LEVELS = np.arange(-9, 10, 2) / 4
VARIANCE = Fraction(33, 16)
Real = TypeVar("Real", float, Array)


class NonconvexPL(Minimax):
    """f_i = F + a_i·((x² − y²)/2 + x) + b_i·(x + 1)·y, where (a_i, b_i) runs over a centred 10 × 10 grid.

    The mean is F = x² + 3·sin²x·sin²y − 4y² − 10·sin²y, whose saddle point is (0, 0).
    """

    objective = "min_x max_y x² + 3·sin²x·sin²y − 4y² − 10·sin²y, as a mean of 100 perturbed copies"

    def __init__(self, *, start: Sequence[ArrayLike] | Array = (2, 2)) -> None:
        if len(start) != 2:
            raise InputError("the start of nonconvex-pl is a pair of numbers (x, y)")
        self.a, self.b = np.repeat(LEVELS, len(LEVELS)), np.tile(LEVELS, len(LEVELS))
        self.n = self.entries = len(self.a)
        self.start = as_vector("the start", start[0], 1), as_vector("the start", start[1], 1)
        self.optimum = (np.zeros(1), np.zeros(1))
        self.provenance = {"constants": "proved", "optimum": "exact"}
        curvatures = {"mu_g": 2, "mu_y": 1, "L_g": 2, "L_xx": 8, "L_xy": 3, "L_yy": 28}
        self.constants = {name: Fraction(value) for name, value in curvatures.items()}
        self.constants |= dict.fromkeys(("v_xx", "v_xy", "v_yx", "v_yy"), VARIANCE)
        noise = {"sigma2": 2 * VARIANCE, "v_A": 2 * VARIANCE, "v_B": VARIANCE / 4}
        self.noise = noise | {f"{name}_y": value for name, value in noise.items()}

    def value(self, x: Array, y: Array) -> float:
        return self.primal_gap(x) - self.dual_gap(x, y)

    def grad_x(self, x: Array, y: Array) -> Array:
        return mean_slope_x(x, y)

    def grad_y(self, x: Array, y: Array) -> Array:
        return mean_slope_y(x, y)

    def component_grad_x(self, i: Index, x: Array, y: Array) -> Array:
        return mean_slope_x(x, y) + self.a[i].mean() * (x + 1) + self.b[i].mean() * y

    def component_grad_y(self, i: Index, x: Array, y: Array) -> Array:
        return mean_slope_y(x, y) - self.a[i].mean() * y + self.b[i].mean() * (x + 1)

    def best_response(self, x: Array) -> Array:
        return np.zeros(1)

    def primal_gap(self, x: Array) -> float:
        return float(x @ x)

    def dual_gap(self, x: Array, y: Array) -> float:
        return float(np.sum(4 * y**2 + (10 - 3 * np.sin(x) ** 2) * np.sin(y) ** 2))


def mean_slope_x(x: Real, y: Real) -> Real:
    return 2 * x + 3 * np.sin(2 * x) * np.sin(y) ** 2


def mean_slope_y(x: Real, y: Real) -> Real:
    return -8 * y - (10 - 3 * np.sin(x) ** 2) * np.sin(2 * y)
