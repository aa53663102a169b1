"""What the problems f_i(x) = w_i·loss(a_i·x, b_i) + ridge/2·‖x − anchor‖² have in common, whatever the loss.

An intercept should be under no ridge, but without one the components are not strongly convex. So it is under a ridge
that is centred at the anchor. At the best intercept this ridge does not move the minimiser. The constants are the same
for every anchor, but for the noise at that minimiser.
"""

from __future__ import annotations

from abc import abstractmethod
from collections import deque
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, Index, MatrixLike, as_matrix, as_vector, as_weights, column_lengths, squared_row_norms
from ..errors import InputError, Numeral, exact
from ..units import Units
from .base import Constants, Minimisation
from .curvature import Curvature, scores_of, sum_of_rows
from .newton import newton_iterates
from .penalty import read_penalty
from .sampling import draws, sampling_notes
from .spectrum import SecondMoment
from .widening import down, up

FREE_INTERCEPT = (
    "the intercept is free: x₀ is zero but for the best intercept, found by Newton's method, so the minimiser is that "
    "with no ridge on the intercept; L and μ hold for every x₀, but the noise at the minimiser only for this one"
)


class LinearModel(Minimisation):
    """X is dense or sparse, and is used as it is. Weights are scaled to mean 1. The ridge is 1/n unless given.

    `l1` adds l1·‖x‖₁, and `lower` and `upper` bound the coefficients. `units` says how X came from the user's columns.
    """

    entries: int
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
        self.targets = as_vector("the target", self._encode(y), self.n)
        self.entries = self.rows.size * self.outputs
        self.weights = as_weights(weights, self.n)
        self.ridge = Fraction(1, self.n) if ridge is None else exact("the ridge", ridge)
        self.ridge_value = float(self.ridge)
        self.sampling = sampling
        self.chances, self.draw_scales = draws(sampling, self.n, lambda: self.weights * self.row_norms)
        column_of = np.tile(np.arange(size), self.outputs)
        self.intercepts = (column_of == size - 1) & self.units.intercept
        self.ridges = np.where(self.intercepts, 0.0, self.ridge_value)  # Those of the objective with a free intercept.
        penalty, penalty_text = read_penalty(size, self.units, l1, lower, upper)
        self.penalty = penalty and penalty.at(column_of)
        self.start = self._read_start(start, len(column_of))
        mean = "mean_i" if weights is None else "mean_i w_i·"
        distance = "‖x − x₀‖²" if self.units.intercept else "‖x‖²"
        ridge_text = f" + {self.ridge_value:.6g}·{distance}/2" if self.ridge else ""
        self.objective = f"{mean} {self.loss_text}{ridge_text}{penalty_text}"

    def _read_start(self, given: ArrayLike | None, size: int) -> Array:
        if given is None:
            return self.prox(np.zeros(size), 0.0)
        start = as_vector("the start", given)
        if self.units.intercept and len(start) == size - self.outputs:
            start = np.pad(start.reshape(self.outputs, -1), ((0, 0), (0, 1))).ravel()
        start = as_vector("the start", start, size)
        if self.penalty is not None and not self.penalty.allows(start):
            raise InputError("the start lies outside the bounds")
        return self.prox(start, 0.0)

    @cached_property
    def anchor(self) -> Array:
        """x₀, where the ridge is centred: the best intercept, and zero in every other coordinate."""
        is_needed = self.ridge and self.units.intercept
        return np.where(self.intercepts, self.optimum, 0.0) if is_needed else np.zeros(len(self.start))

    def coordinates(self, columns: Array) -> Array:
        """Where the coefficients of these columns are in x."""
        return (self.rows.shape[1] * np.arange(self.outputs)[:, None] + columns).ravel()

    def scores(self, x: Array) -> Array:
        return scores_of(self.rows, x)

    def value(self, x: Array) -> float:
        offset = x - self.anchor
        return self.mean_loss(self.scores(x)) + self.ridge_value * float(offset @ offset) / 2

    def mean_loss(self, scores: Array) -> float:
        return float(self.weights @ self._loss(scores) / self.n)

    def slopes(self, x: Array) -> Array:
        """The numbers s_i with ∇f(x) = mean_i s_i·a_i + ridge·(x − anchor)."""
        return self.slopes_at(self.scores(x))

    def slopes_at(self, scores: Array) -> Array:
        return self.weights * self._slope(scores, self.targets)

    def unweighted(self, slopes: Array) -> Array:
        """The slopes of the losses themselves, and zero for a row of weight zero."""
        return slopes * self._reciprocal_weights

    @cached_property
    def _reciprocal_weights(self) -> Array:
        return np.divide(1, self.weights, out=np.zeros(self.n), where=self.weights > 1e-300)

    def mean_row(self, slopes: Array) -> Array:
        """mean_i s_i·a_i, which for the slopes at a point is the gradient of the mean loss."""
        return sum_of_rows(self.rows, slopes) / self.n

    def grad(self, x: Array) -> Array:
        return self.mean_row(self.slopes(x)) + self.ridge_value * (x - self.anchor)

    def component_grad(self, i: Index, x: Array) -> Array:
        i = np.atleast_1d(i)
        rows = self.rows[i]
        slopes = self.draw_scales[i] * self.weights[i] * self._slope(scores_of(rows, x), self.targets[i])
        return sum_of_rows(rows, slopes / len(i)) + self.ridge_value * (x - self.anchor)

    def gap(self, x: Array) -> float:
        return self.smooth_gap(x) + self.penalty_gap(x)

    def smooth_gap(self, x: Array) -> float:
        # A Bregman distance is a sum of non-negative terms, so it keeps its digits near the optimum.
        offset = x - self.optimum
        return self.mean_excess(self.scores(offset)) + float(self.ridge_value * offset @ offset / 2)

    def mean_excess(self, change: Array) -> float:
        """Of the losses over their tangents at the optimum, when the scores have moved by `change` from there."""
        return float(self.weights @ self._excess(change) / self.n)

    def penalty_gap(self, x: Array) -> float:
        return 0.0 if self.penalty is None else self.penalty.excess(x, self.optimum, self._optimal_subgradient)

    def variance(self, a: Array, b: Array) -> float:
        # The ridge is the same in every component, so it adds no variance.
        change = self._slopes_or_optimal(a) - self._slopes_or_optimal(b)
        mean = self.mean_row(change)
        return float(np.sum(change**2 @ self.drawn_norms) / self.n - mean @ mean)

    def _slopes_or_optimal(self, x: Array) -> Array:
        return self.optimal_slopes if x is vars(self).get("optimum") else self.slopes(x)

    @cached_property
    def row_norms(self) -> Array:
        """‖a_i‖²."""
        return squared_row_norms(self.rows)

    @cached_property
    def drawn_norms(self) -> Array:
        """‖a_i‖²/(n·q_i). The mean over i of s_i² times this is the mean square of a drawn gradient s_i·a_i/(n·q_i)."""
        return self.row_norms * self.draw_scales

    @cached_property
    def lengths(self) -> Array:
        """The root mean square of each column."""
        return column_lengths(self.rows, self.weights / self.n)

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
        return {"sigma2": up(2 * self._slope_variance), "v_A": up(4 * self.component_smoothness)}

    @cached_property
    def noise_at_optimum(self) -> Fraction:
        return up(self._slope_variance)

    @property
    def _slope_variance(self) -> float:
        # The ridge's gradient is the same for every i, and leaving out the squared mean only adds to the variance.
        return np.sum(self.optimal_slopes**2 @ self.drawn_norms) / self.n

    def notes(self, gradient: str = "the gradient of the loss") -> list[str]:
        each = self.curvature_range[1] * self.weights * self.row_norms + self.ridge_value
        of_intercept = [FREE_INTERCEPT] if self.ridge and self.units.intercept else []
        return of_intercept + self.second_moment.notes() + sampling_notes(self.sampling, each, gradient)

    def quality(self, x: Array) -> dict[str, float]:
        scores = self.scores(x)
        return {"loss": self.mean_loss(scores) * self.units.target_scale**2} | self._figures(scores)

    def _figures(self, scores: Array) -> dict[str, float]:
        """How well these scores fit, besides their loss."""
        variance = self.weights @ (self.targets - np.average(self.targets, weights=self.weights)) ** 2
        return {"r2": float(1 - self.weights @ (scores - self.targets) ** 2 / variance)} if variance else {}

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
        return self.scores(self.optimum)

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
    def curvature_at(self, scores: Array) -> Curvature: ...

    @abstractmethod
    def _loss(self, scores: Array) -> Array: ...

    @abstractmethod
    def _slope(self, scores: Array, targets: Array) -> Array: ...

    @abstractmethod
    def _excess(self, change: Array) -> Array:
        """Each loss above its tangent at the optimum, when its score has moved by `change` from there."""
