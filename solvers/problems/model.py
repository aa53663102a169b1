"""What the problems f_i(x) = w_i·loss(a_i·x, b_i) + ridge/2·‖x‖² have in common, whatever the loss."""

from __future__ import annotations

from abc import abstractmethod
from collections import deque
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, Index, MatrixLike, as_matrix, as_vector, as_weights, squared_row_norms
from ..errors import InputError, Numeral, exact
from ..units import Units
from .base import Constants, Minimisation
from .newton import newton_iterates
from .penalty import read_penalty
from .sampling import draws, sampling_notes
from .spectrum import SecondMoment
from .widening import down, up


class LinearModel(Minimisation):
    """X is dense or sparse, and is used as it is. Weights are scaled to mean 1. The ridge is 1/n unless given.

    `l1` adds l1·‖x‖₁, and `lower` and `upper` bound the coefficients. `units` says how X came from the user's columns.
    """

    loss_text: str
    curvature_range: tuple[float, float]  # The least and the largest second derivative of the loss.

    def __init__(
        self,
        X: MatrixLike,
        y: ArrayLike,
        ridge: Numeral | None = None,
        *,
        weights: ArrayLike | None = None,
        start: ArrayLike | None = None,
        l1: Numeral | None = None,
        lower: ArrayLike | None = None,
        upper: ArrayLike | None = None,
        sampling: str = "uniform",
        units: Units | None = None,
    ) -> None:
        self.rows, self.units = as_matrix(X), units or Units()
        self.n, size = self.rows.shape
        self.entries = self.rows.size
        self.targets = as_vector("the target", self._encode(y), self.n)
        self.weights = as_weights(weights, self.n)
        self.ridge = Fraction(1, self.n) if ridge is None else exact("the ridge", ridge)
        self.ridge_value = float(self.ridge)
        self.row_norms = squared_row_norms(self.rows)  # ‖a_i‖²
        self.sampling = sampling
        self.chances, self.draw_scales = draws(sampling, self.weights * self.row_norms)
        self.penalty, penalty_text = read_penalty(size, self.units, l1, lower, upper)
        self.start = self._read_start(start, size)
        mean = "mean_i" if weights is None else "mean_i w_i·"
        ridge_text = f" + {self.ridge_value:.6g}·‖x‖²/2" if self.ridge else ""
        self.objective = f"{mean} {self.loss_text}{ridge_text}{penalty_text}"

    def _read_start(self, given: ArrayLike | None, size: int) -> Array:
        if given is None:
            return self.prox(np.zeros(size), 0.0)
        start = as_vector("the start", given)
        if self.units.intercept and len(start) == size - 1:
            start = np.append(start, 0.0)
        start = as_vector("the start", start, size)
        if self.penalty is not None and not self.penalty.allows(start):
            raise InputError("the start lies outside the bounds")
        return self.prox(start, 0.0)

    def value(self, x: Array) -> float:
        return self.mean_loss(self.rows @ x) + self.ridge_value * float(x @ x) / 2

    def mean_loss(self, scores: Array) -> float:
        return float(self.weights @ self._loss(scores) / self.n)

    def slopes(self, x: Array) -> Array:
        """The numbers s_i with ∇f(x) = mean_i s_i·a_i + ridge·x."""
        return self.slopes_at(self.rows @ x)

    def slopes_at(self, scores: Array) -> Array:
        return self.weights * self._slope(scores, self.targets)

    def curvatures_at(self, scores: Array) -> Array:
        return self.weights * self._curvature(scores)

    def grad(self, x: Array) -> Array:
        return self.rows.T @ self.slopes(x) / self.n + self.ridge_value * x

    def component_grad(self, i: Index, x: Array) -> Array:
        i = np.atleast_1d(i)
        rows = self.rows[i]
        slopes = self.draw_scales[i] * self.weights[i] * self._slope(rows @ x, self.targets[i])
        return (slopes / len(i)) @ rows + self.ridge_value * x

    def gap(self, x: Array) -> float:
        return self.smooth_gap(x) + self.penalty_gap(x)

    def smooth_gap(self, x: Array) -> float:
        # A Bregman distance is a sum of non-negative terms, so it keeps its digits near the optimum.
        offset = x - self.optimum
        return float(self.weights @ self._excess(self.rows @ offset) / self.n + self.ridge_value * offset @ offset / 2)

    def penalty_gap(self, x: Array) -> float:
        return 0.0 if self.penalty is None else self.penalty.excess(x, self.optimum, self._optimal_subgradient)

    def variance(self, a: Array, b: Array) -> float:
        # The ridge is the same in every component, so it adds no variance.
        change = self._slopes_or_optimal(a) - self._slopes_or_optimal(b)
        mean = change @ self.rows / self.n
        return float(change**2 @ self.drawn_norms / self.n - mean @ mean)

    def _slopes_or_optimal(self, x: Array) -> Array:
        return self.optimal_slopes if x is vars(self).get("optimum") else self.slopes(x)

    @cached_property
    def drawn_norms(self) -> Array:
        """‖a_i‖²/(n·q_i). The mean over i of s_i² times this is the mean square of a drawn gradient s_i·a_i/(n·q_i)."""
        return self.row_norms * self.draw_scales

    @cached_property
    def second_moment(self) -> SecondMoment:
        return SecondMoment(self.rows, self.weights, self.units)

    @cached_property
    def component_smoothness(self) -> Fraction:
        return up(self.curvature_range[1] * (self.weights * self.drawn_norms).max() + self.ridge_value)

    @cached_property
    def smoothness(self) -> Fraction:
        from_data = self.curvature_range[1] * self.second_moment.largest
        return min(up(from_data + self.ridge_value), self.component_smoothness)

    @cached_property
    def strong_convexity(self) -> Fraction:
        from_data = self.curvature_range[0] and self.curvature_range[0] * self.second_moment.least
        return max(down(from_data + self.ridge_value), self.component_strong_convexity)

    @cached_property
    def component_strong_convexity(self) -> Fraction:
        return down(self.ridge)

    @cached_property
    def noise(self) -> Constants:
        """Var ∇f_i(x) ≤ sigma2 + v_A·gap(x), from the variance at the optimum and cocoercivity."""
        # The ridge's gradient is the same for every i, and leaving out the squared mean only adds to the variance.
        at_optimum = np.mean(self.optimal_slopes**2 * self.drawn_norms)
        return {"sigma2": up(2 * at_optimum), "v_A": up(4 * self.component_smoothness)}

    def notes(self, gradient: str = "the gradient of the loss") -> list[str]:
        each = self.curvature_range[1] * self.weights * self.row_norms + self.ridge_value
        return self.second_moment.notes() + sampling_notes(self.sampling, each, gradient)

    @cached_property
    def optimum(self) -> Array:
        """Without a ridge or an h, the minimiser that is nearest to the start."""
        try:
            return self._minimise()
        except ArithmeticError:
            raise InputError("no minimiser was found, as the problem is too ill-conditioned; add a ridge") from None

    def _minimise(self) -> Array:
        x, _ = deque(newton_iterates(self), maxlen=1).pop()
        return x

    @cached_property
    def optimal_scores(self) -> Array:
        return self.rows @ self.optimum

    @cached_property
    def optimal_slopes(self) -> Array:
        return self.slopes_at(self.optimal_scores)

    @cached_property
    def _optimal_subgradient(self) -> Array:
        """−∇f(x*), less the rounding error that would keep it from being a subgradient of h."""
        assert self.penalty is not None
        return self.penalty.subgradient(self.optimum, self.grad(self.optimum))

    def _encode(self, y: ArrayLike) -> ArrayLike:
        return y

    @abstractmethod
    def tangent_gap(self, scores: Array, shrinkage: Array) -> Array:
        """Each loss above that tangent of it whose slope is `shrinkage`, in [0, 1], times the slope at the score."""

    @abstractmethod
    def _loss(self, scores: Array) -> Array: ...

    @abstractmethod
    def _slope(self, scores: Array, targets: Array) -> Array: ...

    @abstractmethod
    def _curvature(self, scores: Array) -> Array: ...

    @abstractmethod
    def _excess(self, change: Array) -> Array:
        """Each loss above its tangent at the optimum, when its score has moved by `change` from there."""
