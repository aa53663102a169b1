"""Convex functions that are not quadratic: each component has the loss of a linear model."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import ClassVar

import numpy as np

from ..arithmetic.intervals import Real, sigmoid, softplus
from ..arithmetic.matrices import Amount, Array
from ..wording import sum_text
from .quadratic import Quadratic


@dataclass(frozen=True, eq=False, repr=False)
class Loss(Quadratic):
    """Component i also has heights[i]·φ(rows[i]·e + offsets[i]), less its tangent at e = 0. Here 0 ≤ φ″ ≤ 1."""

    heights: Array
    rows: Array
    offsets: Array
    curved = True
    shapes = Quadratic.shapes | {"heights": ("kinds",), "rows": ("kinds", "size"), "offsets": ("kinds",)}
    formula: ClassVar[str]

    def loss(self, u: Real) -> Real:
        raise NotImplementedError

    def derivative(self, u: Real) -> Real:
        raise NotImplementedError

    def smooth_gap(self, x: Array) -> Amount:
        terms = zip(self.shares * self.heights, self.rows.dot(self.error(x)), self.offsets, strict=True)
        losses = sum(h * (self.loss(u + t) - self.loss(t) - self.derivative(t) * u) for h, u, t in terms)
        return super().smooth_gap(x) + losses

    def add_curved_gradient(self, gradient: Array, shares: Sequence[Fraction], error: Array, block: str) -> Array:
        for share, height, row, t in zip(shares, self.heights, self.rows, self.offsets, strict=True):
            if share:
                slope = self.derivative(row.dot(error) + t) - self.derivative(t)
                gradient = gradient + row * (share * height * slope)
        return gradient

    def curved_term(self, kind: int, coordinates: Sequence[str]) -> tuple[Fraction, str]:
        margin = sum_text(zip(self.rows[kind], coordinates, strict=True))
        return self.heights[kind], f"D({margin}; {self.offsets[kind]})"

    @property
    def legend(self) -> str:
        return f"where D(u; t) = φ(t + u) − φ(t) − φ′(t)·u and φ(u) = {self.formula}"

    def curvature_range(self) -> tuple[Array, Array]:
        return self.hessians, self.hessians + np.einsum("k,ki,kj->kij", self.heights, self.rows, self.rows)

    def shares_curved_term(self) -> bool:
        return all((part == part[0]).all() for part in (self.heights, self.rows, self.offsets))


class HuberSum(Loss):
    family = "huber"
    formula = "u²/2 for |u| ≤ 1 and |u| − 1/2 beyond"

    def loss(self, u: Real) -> Real:
        slope = self.derivative(u)
        return slope * (u - slope / 2)

    def derivative(self, u: Real) -> Real:
        return max(Fraction(-1), min(Fraction(1), u))


class LogisticSum(Loss):
    family = "logistic"
    is_rational = False
    formula = "4·log(1 + exp u)"

    def loss(self, u: Real) -> Real:
        return 4 * softplus(u)

    def derivative(self, u: Real) -> Real:
        return 4 * sigmoid(u)
