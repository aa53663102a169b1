"""Least squares and logistic regression: f_i(x) = w_i·loss(a_i·x, b_i) + ridge/2·‖x‖²."""

from __future__ import annotations

from abc import abstractmethod
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse.linalg import cg
from scipy.special import expit

from ..errors import InputError, exact
from .arrays import as_matrix, as_signs, as_vector, as_weights, squared_row_norms
from .base import Array, Index, Minimisation
from .spectrum import SecondMoment
from .widening import down, up

NEWTON_STEPS = 200


class LinearModel(Minimisation):
    """X is dense or sparse, and is used as it is. Weights are scaled to mean 1. The ridge is 1/n unless given."""

    loss_text: str
    curvature_range: tuple[float, float]

    def __init__(self, X: Any, y: Any, ridge: Any = None, *, weights: Any = None, start: Any = None) -> None:
        self.rows = as_matrix(X)
        self.n, features = self.rows.shape
        self.targets = as_vector("the target", self._encode(y), self.n)
        self.weights = as_weights(weights, self.n)
        self.ridge = Fraction(1, self.n) if ridge is None else exact("the ridge", ridge)
        self._ridge = float(self.ridge)
        self.start = np.zeros(features) if start is None else as_vector("the start", start, features)
        mean = "mean_i" if weights is None else "mean_i w_i·"
        self.objective = f"{mean} {self.loss_text}" + (f" + {self._ridge:.6g}·‖x‖²/2" if self.ridge else "")

    def value(self, x: Array) -> float:
        return float(self.weights @ self._loss(self.rows @ x) / self.n + self._ridge * (x @ x) / 2)

    def slopes(self, x: Array) -> Array:
        """The numbers s_i with ∇f_i(x) = s_i·a_i + ridge·x."""
        return self.weights * self._slope(self.rows @ x, self.targets)

    def grad(self, x: Array) -> Array:
        return self.rows.T @ self.slopes(x) / self.n + self._ridge * x

    def component_grad(self, i: Index, x: Array) -> Array:
        i = np.atleast_1d(i)
        rows = self.rows[i]
        return (self.weights[i] * self._slope(rows @ x, self.targets[i]) / len(i)) @ rows + self._ridge * x

    def gap(self, x: Array) -> float:
        # The gradient vanishes at the optimum, so the gap is a Bregman distance: a sum of non-negative terms.
        offset = x - self.optimum
        return float(self.weights @ self._excess(self.rows @ offset) / self.n + self._ridge * (offset @ offset) / 2)

    @cached_property
    def row_norms(self) -> Array:
        """‖a_i‖²."""
        return squared_row_norms(self.rows)

    @cached_property
    def second_moment(self) -> SecondMoment:
        return SecondMoment(self.rows, self.weights)

    @cached_property
    def component_smoothness(self) -> Fraction:
        return up(self.curvature_range[1] * (self.weights * self.row_norms).max() + self._ridge)

    @cached_property
    def smoothness(self) -> Fraction:
        return min(up(self.curvature_range[1] * self.second_moment.largest + self._ridge), self.component_smoothness)

    @cached_property
    def strong_convexity(self) -> Fraction:
        from_data = self.curvature_range[0] and self.curvature_range[0] * self.second_moment.least
        return max(down(from_data + self._ridge), self.component_strong_convexity)

    @cached_property
    def component_strong_convexity(self) -> Fraction:
        return down(self.ridge)

    @cached_property
    def noise(self) -> dict[str, Fraction]:
        """Var ∇f_i(x) ≤ sigma2 + v_A·gap(x), from the variance at the optimum and cocoercivity."""
        # The ridge's gradient is the same for every i, and leaving out the squared mean only adds to the variance.
        at_optimum = np.mean(self.slopes(self.optimum) ** 2 * self.row_norms)
        return {"sigma2": up(2 * at_optimum), "v_A": up(4 * self.component_smoothness)}

    @cached_property
    def optimum(self) -> Array:
        """By damped Newton steps. Without a ridge they stay in the span of the rows, so end nearest to the start."""
        x = self.start if not self.ridge else np.zeros_like(self.start)
        if not self.ridge and self.second_moment.formed:
            # Far from the data a logistic loss is flat, so only the part of the start that no row sees is kept.
            x = x - self.second_moment.span @ (self.second_moment.span.T @ x)
        for _ in range(NEWTON_STEPS):
            scores, gradient = self.rows @ x, self.grad(x)
            try:
                step = self._newton_step(scores, gradient)
            except np.linalg.LinAlgError:
                break
            if np.abs(self.rows @ step).max() <= 1e-9 * max(np.abs(scores).max(), np.abs(self.targets).max()):
                return x - step
            ceiling, length = self.value(x) * (1 + 1e-12), 1.0
            while length > 1e-12 and not self.value(x - length * step) <= ceiling - length * (gradient @ step) / 4:
                length /= 2
            x = x - length * step
        raise InputError("no minimiser was found: the classes are separable or the columns nearly dependent; add ridge")

    def _newton_step(self, scores: Array, gradient: Array) -> Array:
        hessian = SecondMoment(self.rows, self.weights * self._curvature(scores))
        if not hessian.formed:
            return cg(hessian.operator(self._ridge), gradient, rtol=1e-3, atol=1e-16 * self._gradient_scale)[0]
        if self.ridge:
            return np.linalg.solve(hessian.matrix + self._ridge * np.eye(hessian.size), gradient)
        span = self.second_moment.span
        return span @ np.linalg.solve(span.T @ hessian.matrix @ span, span.T @ gradient)

    @property
    def _gradient_scale(self) -> float:
        """The size of the terms whose rounding errors make up the gradient at the optimum."""
        return float(np.mean(self.weights * np.abs(self.targets) * np.sqrt(self.row_norms)))

    def _encode(self, y: Any) -> Any:
        return y

    @abstractmethod
    def _loss(self, scores: Array) -> Array: ...

    @abstractmethod
    def _slope(self, scores: Array, targets: Array) -> Array: ...

    @abstractmethod
    def _curvature(self, scores: Array) -> Array: ...

    @abstractmethod
    def _excess(self, change: Array) -> Array:
        """Each loss above its tangent at the optimum, when its score has moved by `change` from there."""


class LeastSquares(LinearModel):
    """mean (X·x − y)²/2 + ridge/2·‖x‖²."""

    loss_text = "(a_i·x − b_i)²/2"
    curvature_range = (1.0, 1.0)

    def _loss(self, scores: Array) -> Array:
        return (scores - self.targets) ** 2 / 2

    def _slope(self, scores: Array, targets: Array) -> Array:
        return scores - targets

    def _curvature(self, scores: Array) -> Array:
        return np.ones_like(scores)

    def _excess(self, change: Array) -> Array:
        return change**2 / 2


class Logistic(LinearModel):
    """mean log(1 + exp(−y·X·x)) + ridge/2·‖x‖². Any two labels work: `classes` holds those read as −1 and +1."""

    loss_text = "log(1 + exp(−b_i·a_i·x))"
    curvature_range = (0.0, 0.25)

    def _encode(self, y: Any) -> Array:
        signs, self.classes = as_signs(y)
        return signs

    def _loss(self, scores: Array) -> Array:
        return np.logaddexp(0, -self.targets * scores)

    def _slope(self, scores: Array, targets: Array) -> Array:
        return -targets * expit(-targets * scores)

    def _curvature(self, scores: Array) -> Array:
        return expit(scores) * expit(-scores)

    @cached_property
    def _optimal_scores(self) -> Array:
        return self.rows @ self.optimum

    def _excess(self, change: Array) -> Array:
        # With p the probability at the optimum and q = 1 − p, the excess is log(p·e^(q·change) + q·e^(−p·change)).
        scores = self._optimal_scores
        p, q, near = expit(scores), expit(-scores), np.clip(change, -30, 30)
        excess = np.log1p(p * _exp_remainder(q * near) + q * _exp_remainder(-p * near))
        far = near != change
        excess[far] = np.logaddexp(0, scores[far] + change[far]) - np.logaddexp(0, scores[far]) - p[far] * change[far]
        return excess


def _exp_remainder(t: Array) -> Array:
    """e^t − 1 − t."""
    return np.where(np.abs(t) < 1e-3, t * t * (1 / 2 + t * (1 / 6 + t * (1 / 24 + t / 120))), np.expm1(t) - t)
