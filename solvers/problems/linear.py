"""The losses of a linear model: squared, logistic and Huber's."""

from __future__ import annotations

from abc import abstractmethod
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from ..arrays import Array, Matrix, MatrixLike, as_signs, scale_rows
from ..data.scaling import median
from ..errors import InputError, Numeral, exact, listed
from .base import Constants
from .curvature import Curvature
from .model import LinearModel
from .newton import newton_iterates
from .separation import separating_direction
from .widening import down

NO_MINIMISER = "so without a ridge the logistic loss has no minimiser; give a positive ridge"


class LeastSquares(LinearModel):
    """mean (X·x − y)²/2 + ridge/2·‖x‖²."""

    loss_text = "(a_i·x − b_i)²/2"
    curvature_range = (1.0, 1.0)
    # How far the scores can move before a slope that follows the curvature is one that the loss never has.
    reach = np.inf

    @property
    def spectrum(self) -> Constants | None:
        """The Hessian's non-zero eigenvalues lie in [sigma_min, sigma_max]. A drawn component's are at most R."""
        least = self.strong_convexity if self.ridge else down(self.second_moment.least_nonzero)
        if self.penalty or not least or not self.second_moment.formed:
            return None
        return {"sigma_min": least, "sigma_max": self.smoothness, "R": self.component_smoothness, "ridge": self.ridge}

    def curvature_at(self, scores: Array) -> Curvature:
        return Curvature(self.weights / self.n)

    def shrinking_cost(self, scores: Array, share: float) -> Array:
        """At least how far each loss lies above its tangent whose slope is 1 − `share` times that at the score."""
        return share**2 * self._loss(scores)

    def _loss(self, scores: Array) -> Array:
        return (scores - self.targets) ** 2 / 2

    def _slope(self, scores: Array, targets: Array) -> Array:
        return scores - targets

    def _excess(self, change: Array) -> Array:
        return change**2 / 2


class Huber(LinearModel):
    """Least squares in which a residual r beyond ±delta costs only delta·(|r| − delta/2), so outliers pull less."""

    curvature_range = (0.0, 1.0)

    def __init__(
        self, X: MatrixLike, y: ArrayLike, ridge: Numeral | None = None, *, delta: Numeral = 1, **options: Any
    ) -> None:
        """The `options` are those of LinearModel."""
        self.delta = exact("delta", delta, positive=True)
        self._delta = float(self.delta)
        self.loss_text = f"huber(a_i·x − b_i; δ = {self._delta:.6g})"
        super().__init__(X, y, ridge, **options)

    def curvature_at(self, scores: Array) -> Curvature:
        return Curvature(np.where(np.abs(scores - self.targets) <= self._delta, self.weights / self.n, 0.0))

    def _figures(self, scores: Array) -> dict[str, float]:
        """Outliers dominate R², however well the other rows are fitted."""
        error = median(np.abs(scores - self.targets), self.weights)
        return super()._figures(scores) | {"median_error": error * self.units.target_scale}

    def _loss(self, scores: Array) -> Array:
        slopes = self._slope(scores, self.targets)
        return slopes * (scores - self.targets - slopes / 2)

    def _slope(self, scores: Array, targets: Array) -> Array:
        return np.clip(scores - targets, -self._delta, self._delta)

    def _excess(self, change: Array) -> Array:
        # The slope turns by t while the residual is within ±delta, and then keeps that turn for the rest of the move.
        residuals = self.optimal_scores - self.targets
        slopes = np.clip(residuals, -self._delta, self._delta)
        past_entry = residuals - slopes + change
        turn = np.clip(past_entry, -self._delta - slopes, self._delta - slopes)
        return turn * (past_entry - turn / 2)


class Classification(LinearModel):
    """A loss that is minus the log of the probability of a row's class. A margin is that class's lead over another."""

    classes: tuple[object, ...]
    reach = 0.5

    def _figures(self, scores: Array) -> dict[str, float]:
        """A tie goes to the first class."""
        predicted = scores.argmax(axis=0) if self.outputs > 1 else np.where(scores > 0, 1, -1)
        return {"accuracy": float(self.weights @ (predicted == self.targets) / self.n)}

    def shrinking_cost(self, scores: Array, share: float) -> Array:
        """It is a relative entropy, which is convex and at most the χ² distance."""
        losses = self._loss(scores)
        return np.where(losses < 40, np.minimum(losses, share * np.expm1(np.minimum(losses, 40))), losses) * share

    def require_minimiser(self) -> None:
        if self.units.intercept and not self._class_weights.all():
            label = self.classes[self._class_weights.argmin()]
            raise InputError(f"the class {label!r} has weight zero, so no intercept is the best")
        if not self._is_held:
            _ = self.optimum

    @property
    def log_odds(self) -> Array:
        """The best intercepts of a model with no other coefficients."""
        logs = np.log(self._class_weights)
        return logs - logs.mean() if self.outputs == len(logs) else np.diff(logs)

    @cached_property
    def _class_weights(self) -> Array:
        return np.bincount(self.targets.clip(0).astype(int), self.weights)

    @property
    def _is_held(self) -> bool:
        """Whether a ridge or an l1 norm keeps the coefficients from growing for ever."""
        return bool(self.ridge or (self.penalty and self.penalty.l1.any()))

    def _minimise(self) -> Array:
        if self._is_held:
            self.require_minimiser()
            return super()._minimise()
        for x, scores in newton_iterates(self):  # noqa: B007
            margins = self._margins(scores)
            if self.penalty is None and (margins[:, self.weights > 0] > 0).all():
                raise InputError(f"the classes are separable, {NO_MINIMISER}")
        weights, size = np.tile(self.weights, len(margins)), self.rows.shape[1]
        direction = separating_direction(self._margin_rows(), weights, self.penalty, margins.ravel())
        if direction is not None:
            columns = np.unique(np.flatnonzero(np.abs(direction) > 1e-6 * np.abs(direction).max()) % size)
            names = listed(self.units.named(columns, size))
            raise InputError(f"some rows are separable by class, through the columns {names}, {NO_MINIMISER}")
        return x

    @abstractmethod
    def _margins(self, scores: Array) -> Array:
        """An array with a column for each row, and a row for each of its other classes."""

    @abstractmethod
    def _margin_rows(self) -> Matrix:
        """The matrix that takes x to the flattened margins."""


class Logistic(Classification):
    """mean log(1 + exp(−y·X·x)) + ridge/2·‖x‖². Any two labels work: `classes` holds those read as −1 and +1."""

    loss_text = "log(1 + exp(−b_i·a_i·x))"
    curvature_range = (0.0, 0.25)

    def curvature_at(self, scores: Array) -> Curvature:
        odds = np.exp(-np.abs(scores))
        return Curvature(self.weights / self.n * odds / (1 + odds) ** 2)

    def _encode(self, y: ArrayLike) -> Array:
        signs, self.classes = as_signs(y)
        return signs

    def _margins(self, scores: Array) -> Array:
        return (self.targets * scores)[None]

    def _margin_rows(self) -> Matrix:
        return scale_rows(self.rows, self.targets)

    def _loss(self, scores: Array) -> Array:
        return np.maximum(-self.targets * scores, 0) + np.log1p(np.exp(-np.abs(scores)))

    def _slope(self, scores: Array, targets: Array) -> Array:
        return -targets * expit(-targets * scores)

    @cached_property
    def _less_likely(self) -> tuple[Array, Array]:
        """The sign and the probability of each row's less likely class, at the optimum."""
        return np.where(self.optimal_scores > 0, -1.0, 1.0), expit(-np.abs(self.optimal_scores))

    def _excess(self, change: Array) -> Array:
        # If the score of a class with probability p rises by t, the excess is log(1 + p·(eᵗ − 1)) − p·t.
        sign, p = self._less_likely
        t = sign * change
        excess = np.log1p(p * np.expm1(np.minimum(t, 30))) - p * t
        # Near zero those two terms cancel, and the Taylor series takes over.
        near = np.flatnonzero(np.abs(t) < 1e-3)
        excess[near] = _series(p[near], t[near])
        far = np.flatnonzero(t > 30)
        scores = -np.abs(self.optimal_scores[far])
        excess[far] = np.logaddexp(0, scores + t[far]) - np.logaddexp(0, scores) - p[far] * t[far]
        return excess


def _series(p: Array, t: Array) -> Array:
    """log(1 + p·(eᵗ − 1)) − p·t, up to t⁴."""
    variance = p * (1 - p)
    return variance * t * t * (1 / 2 + t * ((1 - 2 * p) / 6 + t * (1 - 6 * variance) / 24))
