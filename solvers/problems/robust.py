"""Robust least squares: f_i(x, y) = (a_i·x − y_i)² − ρ·(y_i − b_i)²."""

from __future__ import annotations

from fractions import Fraction
from functools import cached_property
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, Index, Matrix, MatrixLike, as_matrix, as_vector, as_weights, scale_rows
from ..errors import InputError, Numeral, exact
from ..units import Units
from .base import Constants, Minimax, Pair
from .linear import LeastSquares
from .spectrum import MAX_FORMED, SecondMoment
from .widening import down, up

# Along a direction whose eigenvalue is a smaller share of the largest, no run in floats would ever move.
LEAST_SHARE = 1e-13


class RobustLeastSquares(Minimax):
    """An adversary moves the targets y away from b at a price ρ > 1. `start` is x, or a tuple (x, y).

    A weight w_i multiplies f_i. It is absorbed by scaling a_i, b_i and y_i by √w_i, which keeps μ_y = L_yy.
    The optimal x is that of ordinary least squares, so it does not resist outliers; `Huber` does.
    """

    def __init__(
        self,
        X: MatrixLike,
        y: ArrayLike,
        rho: Numeral = 2,
        *,
        weights: ArrayLike | None = None,
        start: ArrayLike | tuple[ArrayLike, ArrayLike] | None = None,
        sampling: str = "uniform",
        units: Units | None = None,
    ) -> None:
        self.rho = exact("rho", rho)
        if self.rho <= 1:
            raise InputError(f"rho must exceed 1, or the inner maximum is infinite; it is {rho}")
        self.rows = as_matrix(X)
        self.n, self.entries = self.rows.shape[0], self.rows.size
        self.targets = as_vector("the target", y, self.n)
        self.objective = f"min_x max_y mean_i (a_i·x − y_i)² − {self.rho}·(y_i − b_i)²"
        self._as_given = self.rows, self.targets, weights
        if weights is not None:
            roots = np.sqrt(as_weights(weights, self.n))
            self.rows, self.targets = scale_rows(self.rows, roots), self.targets * roots
            self.objective += ", with a_i and b_i scaled by √w_i"
        x_start, y_start = _blocks(start, self.n)
        # g(x) is 2ρ/(ρ − 1) times this least-squares objective.
        self._fit = fit = LeastSquares(self.rows, self.targets, 0, start=x_start, sampling=sampling, units=units)
        self.units, self.sampling, self.chances, self.draw_scales = fit.units, sampling, fit.chances, fit.draw_scales
        self._rho, self._gain = float(self.rho), float(self.rho / (self.rho - 1))
        self.start = (fit.start, as_vector("the start of y", y_start, self.n))

    def value(self, x: Array, y: Array) -> float:
        return float(np.mean((self.rows @ x - y) ** 2 - self._rho * (y - self.targets) ** 2))

    def grad_x(self, x: Array, y: Array) -> Array:
        return (self.rows @ x - y) @ self.rows * (2 / self.n)

    def grad_y(self, x: Array, y: Array) -> Array:
        return self._pull(self.rows @ x, y, self.targets) / self.n

    def component_grad_x(self, i: Index, x: Array, y: Array) -> Array:
        i = np.atleast_1d(i)
        rows = self.rows[i]
        return (self.draw_scales[i] * (rows @ x - y[i])) @ rows * (2 / len(i))

    def component_grad_y(self, i: Index, x: Array, y: Array) -> Array:
        i = np.atleast_1d(i)
        return np.bincount(i, self._pull(self.rows[i] @ x, y[i], self.targets[i]) / len(i), self.n)

    def _pull(self, scores: Array, y: Array, targets: Array) -> Array:
        return 2 * (y - scores) - 2 * self._rho * (y - targets)

    def best_response(self, x: Array) -> Array:
        return (self._rho * self.targets - self.rows @ x) / (self._rho - 1)

    def primal_gap(self, x: Array) -> float:
        return 2 * self._gain * self._fit.gap(x)

    def dual_gap(self, x: Array, y: Array) -> float:
        offset = y - self.best_response(x)
        return float((self._rho - 1) * (offset @ offset) / self.n)

    def quality(self, x: Array) -> dict[str, float]:
        """That of the weighted least squares that has the same optimal x."""
        rows, targets, weights = self._as_given
        return LeastSquares(rows, targets, 0, weights=weights, units=self.units).quality(x)

    @cached_property
    def columns(self) -> Matrix:
        """The transposed data, laid out for passes over it."""
        return np.ascontiguousarray(self.rows.T) if isinstance(self.rows, np.ndarray) else self.rows.T.tocsr()

    @cached_property
    def optimum(self) -> Pair:
        return self._fit.optimum, self.best_response(self._fit.optimum)

    @cached_property
    def constants(self) -> Constants:
        """The v come from (p + q)² ≤ 2p² + 2q². An uneven split gained at most 1% on real data."""
        least, largest, concavity = self._least_eigenvalue, self.second_moment.largest, self.rho - 1
        return {
            "mu_g": down(2 * self._gain * least),
            "mu_y": down(2 * concavity / self.n),
            "L_g": up(2 * self._gain * largest),
            "L_xx": up(2 * largest),
            "L_xy": up(2 * (largest / self.n) ** 0.5),
            "L_yy": up(2 * concavity / self.n),
            "v_xx": up(8 * self._fourth_moment.largest),
            "v_xy": up(8 * float(self._fit.drawn_norms.max()) / self.n),
            "v_yx": up(8 * largest),
            "v_yy": up(8 * concavity**2 / self.n),
        }

    @cached_property
    def noise(self) -> Constants:
        """Var ∇x f_i ≤ sigma2 + v_A·A + v_B·B at every point, and likewise for y. See docs/problems.md."""
        norms, residuals = self._fit.drawn_norms, self._fit.optimal_slopes
        reach = min(norms.max(), self._fourth_moment.largest / self._least_eigenvalue)
        return {
            "sigma2": up(12 * self._gain**2 * np.mean(norms * residuals**2)),
            "v_A": up(12 * self._gain * reach),
            "v_B": up(12 * norms.max() / (self._rho - 1)),
            "sigma2_y": Fraction(0),
            "v_A_y": Fraction(0),
            "v_B_y": up(4 * (self.rho - 1)),
        }

    @property
    def second_moment(self) -> SecondMoment:
        return self._fit.second_moment

    @property
    def spectrum(self) -> Constants | None:
        of_rows = self._fit.spectrum
        return of_rows and of_rows | {"rho": self.rho}

    @property
    def monotonicity(self) -> Fraction:
        return min(down(2 * self.second_moment.least), self.constants["mu_y"])

    def notes(self) -> list[str]:
        return self._fit.notes("the gradient in x (the draw for y stays uniform)")

    @cached_property
    def _fourth_moment(self) -> SecondMoment:
        return SecondMoment(self.rows, self._fit.drawn_norms)

    @property
    def _least_eigenvalue(self) -> float:
        moment = self.second_moment
        if not moment.formed:
            raise InputError(f"μ_g can be measured for at most {MAX_FORMED} features; this data has {moment.size}")
        if not moment.rank:
            raise InputError("every feature is zero")
        if moment.least_nonzero < LEAST_SHARE * moment.largest:
            raise InputError(f"μ_g is too small to use: {moment.why_too_small()}")
        return moment.least_nonzero


def _blocks(start: ArrayLike | tuple[ArrayLike, ArrayLike] | None, n: int) -> tuple[ArrayLike | None, ArrayLike]:
    """A tuple of two numbers is an x with two features, and not a pair (x, y)."""
    if isinstance(start, tuple) and len(start) == 2 and np.ndim(start[1]) > 0:
        return start[0], start[1]
    return (None if start is None else as_vector("the start", cast(ArrayLike, start))), np.zeros(n)
