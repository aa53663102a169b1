"""Finite sums with a known optimum, evaluated exactly. They offer all that an update, a rule or a potential uses."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import combinations_with_replacement
from math import comb, factorial, prod
from typing import Any, ClassVar

import numpy as np

from .intervals import sigmoid, sin, softplus
from .matrices import Array, Vector, identity, is_invertible, solve

MAX_LISTED_BATCHES = 10


class OutOfReach(Exception):
    """The two sides of a bound cannot be worked out on this function, so it is left out."""


class Gradients:
    def gradient(self, block: int, at: Sequence[Array]) -> Array:
        raise NotImplementedError

    def grad(self, x: Array) -> Array:
        return self.gradient(0, (x,))

    def grad_x(self, x: Array, y: Array) -> Array:
        return self.gradient(0, (x, y))

    def grad_y(self, x: Array, y: Array) -> Array:
        return self.gradient(1, (x, y))

    def prox(self, point: Array, step: Fraction) -> Array:
        return point

    prox_x = prox_y = prox


class Mixture(Gradients):
    """A weighted mean of the components: one of them, a mini-batch, or the whole function."""

    def __init__(self, function: Quadratic, shares: Sequence[Fraction]) -> None:
        self._function, self.shares = function, shares
        self.hessian, self.slope = (
            sum(share * part for share, part in zip(shares, parts, strict=True) if share)
            for parts in (function.hessians, function.slopes)
        )

    def gradient(self, block: int, at: Sequence[Array]) -> Array:
        f = self._function
        error, rows = f.error(*at), f.blocks[block]
        gradient = self.hessian[rows].dot(error) + self.slope[rows]  # type: ignore[index]
        return f.bend(gradient, self.shares, error, rows).view(Vector)


@dataclass(frozen=True, eq=False)
class Quadratic(Gradients):
    """`counts[i]` components are each ½·eᵀ·hessians[i]·e + slopes[i]·e, where e is the point less `centre`.

    The first `x_size` coordinates are x, and any others are y. The slopes have mean zero, so `centre` is optimal.
    """

    counts: tuple[int, ...]
    x_size: int
    centre: Array
    hessians: Array
    slopes: Array
    # Whether a bound may take `centre` for x*. It may not where it means the nearest of several optima.
    names_optimum: bool = field(default=True, kw_only=True)
    family: ClassVar[str] = "quadratic"

    def smooth_value(self, x: Array) -> Any:
        return self.gap(x)

    @property
    def minimax(self) -> bool:
        return self.x_size < len(self.centre)

    @cached_property
    def blocks(self) -> tuple[slice, ...]:
        return (slice(self.x_size), slice(self.x_size, None))[: 1 + self.minimax]

    @cached_property
    def shares(self) -> list[Fraction]:
        return [Fraction(count, sum(self.counts)) for count in self.counts]

    @cached_property
    def whole(self) -> Mixture:
        return Mixture(self, self.shares)

    @cached_property
    def components(self) -> list[Mixture]:
        """The distinct components, which are drawn with the probabilities `shares`."""
        return [Mixture(self, row) for row in identity(len(self.counts))]

    @cached_property
    def optima(self) -> tuple[Array, ...]:
        return tuple(self.centre[rows].view(Vector) for rows in self.blocks)

    @property
    def optimum(self) -> Any:
        if not self.names_optimum:
            raise OutOfReach("the function has several optima, and the claim does not say which is x*")
        return self.optima if self.minimax else self.optima[0]

    @property
    def is_flat(self) -> bool:
        """Whether it is a quadratic that is constant along some line."""
        return self.family == "quadratic" and not is_invertible(self.hessian)

    @property
    def one(self) -> Any:
        if self.centre.ndim == 1:
            return Fraction(1)
        last = identity(self.centre.shape[1])[-1]
        return np.outer(last, last)

    def lifted(self, size: int) -> Quadratic:
        """This function of affine maps on `size` coordinates, of which the last stands for the number 1."""
        last = identity(size)[-1]
        return replace(self, centre=np.multiply.outer(self.centre, last), slopes=np.multiply.outer(self.slopes, last))

    @property
    def plain(self) -> Quadratic:
        """Undo `lifted`."""
        return replace(self, centre=self.centre[:, -1], slopes=self.slopes[..., -1]) if self.centre.ndim > 1 else self

    def error(self, *at: Array) -> Array:
        return (np.concatenate(at) - self.centre).view(Vector)

    def bend(self, gradient: Array, shares: Sequence[Fraction], error: Array, rows: slice) -> Array:
        """Add the gradient of whatever is not quadratic."""
        return gradient

    def gradient(self, block: int, at: Sequence[Array]) -> Array:
        return self.whole.gradient(block, at)

    def batches(self, size: int) -> list[tuple[Fraction, Mixture]]:
        """Each mini-batch, drawn with replacement, and its probability."""
        kinds = len(self.counts)
        if size == 1 or kinds == 1:
            return list(zip(self.shares, self.components, strict=True))
        if self.family == "quadratic":
            # Only a draw's mean and covariance matter here, and this one has those of the mini-batch.
            return [(p / size, fi) for p, fi in self.batches(1)] + [(1 - Fraction(1, size), self.whole)]
        if comb(size + kinds - 1, size) > MAX_LISTED_BATCHES:
            raise OutOfReach
        return [
            (
                factorial(size) * prod(self.shares[i] ** m / factorial(m) for i, m in drawn.items()),  # type: ignore[misc]
                Mixture(self, [Fraction(drawn[i], size) for i in range(kinds)]),
            )
            for drawn in map(Counter, combinations_with_replacement(range(kinds), size))
        ]

    def variance(self, a: Array, b: Array) -> Any:
        """The variance of ∇f_i(a) − ∇f_i(b) over one component i."""
        mean = self.grad(a) - self.grad(b)
        return sum(p * ((noise := fi.grad(a) - fi.grad(b) - mean) @ noise) for p, fi in self.batches(1))

    def gap(self, x: Array) -> Any:
        """f(x) − min f."""
        error = self.error(x)
        return error @ self.hessian.dot(error) / 2

    @property
    def hessian(self) -> Array:
        return self.whole.hessian

    @cached_property
    def response(self) -> Array | None:
        """The matrix that takes x − x* to y − y* for a y that maximises f(x, ·), if that is concave and bounded."""
        x, y = self.blocks
        return solve(-self.hessian[y, y], self.hessian[y, x])

    @cached_property
    def primal_hessian(self) -> Array:
        x, y = self.blocks
        return self.hessian[x, x] + self.hessian[x, y].dot(self.response)

    def primal_grad(self, x: Array) -> Array:
        """∇g(x), where g(x) = max_y f(x, y)."""
        return self.primal_hessian.dot(x - self.optima[0]).view(Vector)

    def primal_gap(self, x: Array) -> Any:
        """A = g(x) − min g."""
        return self.primal_grad(x) @ (x - self.optima[0]) / 2

    def dual_gap(self, x: Array, y: Array) -> Any:
        """B = g(x) − f(x, y)."""
        error = self.error(x, y)
        return self.primal_gap(x) - error @ self.hessian.dot(error) / 2


@dataclass(frozen=True, eq=False)
class Loss(Quadratic):
    """Component i also has heights[i]·φ(rows[i]·e + offsets[i]), less its tangent at e = 0. Here 0 ≤ φ″ ≤ 1."""

    heights: Array
    rows: Array
    offsets: Array
    formula: ClassVar[str]

    @staticmethod
    def loss(u: Any) -> Any:
        raise NotImplementedError

    @staticmethod
    def derivative(u: Any) -> Any:
        raise NotImplementedError

    @property
    def steepest(self) -> Quadratic:
        """The quadratic that this would be if φ″ were 1 everywhere."""
        extra = [height * np.outer(row, row) for height, row in zip(self.heights, self.rows, strict=True)]
        return Quadratic(self.counts, self.x_size, self.centre, self.hessians + extra, self.slopes)

    def bend(self, gradient: Array, shares: Sequence[Fraction], error: Array, rows: slice) -> Array:
        for share, height, row, t in zip(shares, self.heights, self.rows, self.offsets, strict=True):
            if share:
                gradient = gradient + row * (
                    share * height * (self.derivative(row.dot(error) + t) - self.derivative(t))
                )
        return gradient

    def gap(self, x: Array) -> Any:
        terms = zip(self.shares * self.heights, self.rows.dot(self.error(x)), self.offsets, strict=True)
        return super().gap(x) + sum(h * (self.loss(u + t) - self.loss(t) - self.derivative(t) * u) for h, u, t in terms)


class Huber(Loss):
    family = "huber"
    formula = "u²/2 for |u| ≤ 1 and |u| − 1/2 beyond"

    @staticmethod
    def loss(u: Any) -> Any:
        return u * u / 2 if abs(u) <= 1 else abs(u) - Fraction(1, 2)

    @staticmethod
    def derivative(u: Any) -> Any:
        return max(Fraction(-1), min(Fraction(1), u))


class Logistic(Loss):
    family = "logistic"
    formula = "4·log(1 + exp u)"

    @staticmethod
    def loss(u: Any) -> Any:
        return 4 * softplus(u)

    @staticmethod
    def derivative(u: Any) -> Any:
        return 4 * sigmoid(u)


@dataclass(frozen=True, eq=False)
class Wave(Quadratic):
    """Each component also has heights[0] times a non-convex PL function of e, and the Hessians have mean zero.

    That function is x² + 3·sin²x, or in a game x² + 3·sin²x·sin²y − 4y² − 10·sin²y.
    """

    heights: Array
    family = "nonconvex-pl"

    def bend(self, gradient: Array, shares: Sequence[Fraction], error: Array, rows: slice) -> Array:
        x, y = error[0], error[-1]
        if rows.start:
            slope = -8 * y - (10 - 3 * sin(x) ** 2) * sin(2 * y)
        else:
            slope = 2 * x + 3 * sin(2 * x) * (sin(y) ** 2 if self.minimax else 1)
        return gradient + self.heights[0] * slope

    def gap(self, x: Array) -> Any:
        (u,) = self.error(x)
        return self.heights[0] * (u * u + 3 * sin(u) ** 2)

    @cached_property
    def primal_hessian(self) -> Array:
        return 2 * self.heights.reshape(1, 1)

    def dual_gap(self, x: Array, y: Array) -> Any:
        u, v = self.error(x, y)
        return self.heights[0] * (4 * v * v + (10 - 3 * sin(u) ** 2) * sin(v) ** 2)


FAMILIES: dict[str, type[Quadratic]] = {kind.family: kind for kind in (Quadratic, Huber, Logistic, Wave)}
