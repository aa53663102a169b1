"""A user's data as a problem with centred columns, which has the same minimum and is far better conditioned."""

from __future__ import annotations

import math

import numpy as np
from scipy import sparse

from ..arrays import EPSILON, Array, Matrix, squared_row_norms, with_column_of_ones
from ..errors import InputError, Numeral
from ..problems.linear import Classification, LeastSquares
from ..units import Units
from .duality import Fitted, objective, score_error

# A fit that fails is blamed on a row that is this many times as long as the median.
ENORMOUS = 1e6


class Centred:
    """A solution has a row for each score: the coefficients of the user's columns, and last the intercept."""

    def __init__(
        self,
        model: type[Fitted],
        rows: Matrix,
        target: Array,
        weights: Array,
        ridge: Numeral,
        l1: Numeral,
        intercept: bool,
    ) -> None:
        self._rows, self._centre, self._offset = rows, np.zeros(rows.shape[1]), 0.0
        centred, units = rows, Units(intercept=intercept)
        if intercept:
            centred, self._centre = _centred_with_ones(rows, weights)
            if model is LeastSquares:
                self._offset = _centre_of(target[:, None], weights).item()
        self.problem = model(centred, target - self._offset, ridge, weights=weights, l1=l1, units=units)
        self._size = self.problem.rows.shape[1]
        if intercept and isinstance(self.problem, Classification):
            self.problem.start[self.problem.intercepts] = self.problem.log_odds
        self.null_loss = objective(self.problem, self.problem.start)
        # What a tolerance is a share of. With no intercept, the null loss would count the target's offset too.
        self.scale = min(2 * self.null_loss, 1.0)
        if model is LeastSquares:
            variance = np.average((target - _centre_of(target[:, None], weights)) ** 2, weights=weights)
            self.scale = max(float(variance), EPSILON * self.null_loss)
        self.rank = None  # Only a bound with no penalty needs it.
        if not (self.problem.ridge or self.problem.penalty):
            # Centring would round away the rest of a column that has one enormous entry.
            plain = model(with_column_of_ones(rows) if intercept else rows, target, 0, weights=weights, units=units)
            if plain.second_moment.formed:
                plain.second_moment.require_every_direction()
                self.rank = plain.second_moment.rank
            plain.require_minimiser()

    def start_at(self, solution: Array) -> None:
        """If it has the right shape, and is better than the constant model."""
        if solution.shape != (self.problem.outputs, len(self._centre) + 1):
            return
        coefficients, intercepts = solution[:, :-1], solution[:, -1] - self._offset
        x = np.column_stack([coefficients, intercepts + coefficients @ self._centre])[:, : self._size].ravel()
        if objective(self.problem, x) < self.null_loss:
            self.problem.start = x

    def solution(self, x: Array, bound: float, dtype: np.dtype) -> tuple[Array, float]:
        """The solution at x in that type, and a bound on its gap, from one on that of x."""
        problem = self.problem
        blocks = np.pad(x.reshape(-1, self._size), ((0, 0), (0, len(self._centre) + 1 - self._size)))
        shifts = blocks[:, :-1] * self._centre
        for block, shift in zip(blocks, shifts, strict=True):
            block[-1] = math.fsum([block[-1], self._offset, *-shift[shift != 0]])
        rounded = blocks.astype(dtype)
        moved = rounded - blocks
        if moved.any():
            moved[:, -1] += moved[:, :-1] @ self._centre
            near = x + moved[:, : self._size].ravel()
            before, after = objective(problem, x), objective(problem, near)
            of_scores = score_error(problem, x) + score_error(problem, near)
            rounding = (problem.n + len(x)) * EPSILON * after + of_scores * (2 * max(before, after) ** 0.5 + of_scores)
            bound += max(after - before, 0) + rounding
        # A change e in the intercepts adds at most e to the root of the gap, since the curvature is at most 1.
        error = EPSILON * np.linalg.norm(np.abs(shifts).sum(axis=1) + np.abs(blocks[:, -1]))
        return rounded, float((bound**0.5 + error) ** 2)

    def refuse_enormous_row(self) -> None:
        lengths = np.sqrt(squared_row_norms(self._rows)) * (self.problem.weights > 0)
        if lengths.any() and (ratio := lengths.max() / np.median(lengths[lengths > 0])) > ENORMOUS:
            raise InputError(
                f"the fit does not converge, as row {lengths.argmax() + 1} (counting from 1) is {ratio:.0e} times as "
                "long as the median row; if it holds a code for missing values, mend it or drop it"
            )


def _centre_of(values: Matrix, weights: Array) -> Array:
    """The mean of each column, or an entry that is as good, so that a constant column becomes exactly zero."""
    mean, entries = weights @ values / weights.sum(), np.ones(1) @ values[[weights.argmax()]]
    return np.where(np.abs(mean - entries) <= 1e-9 * np.abs(mean), entries, mean)


def _centred_with_ones(rows: Matrix, weights: Array) -> tuple[Matrix, Array]:
    """Of sparse data, only the columns that are over half full are centred. The others are far from constant anyway."""
    (n, width), centre = rows.shape, _centre_of(rows, weights)
    if isinstance(rows, np.ndarray):
        extended = np.empty((n, width + 1))
        extended[:, -1] = 1.0
        np.subtract(rows, centre, out=extended[:, :-1])
        return extended, centre
    centre[np.bincount(rows.indices, minlength=width) <= np.count_nonzero(weights) / 2] = 0.0
    shifts = sparse.csr_array(np.append(-centre, 1.0)[None])
    widened = sparse.csr_array((rows.data, rows.indices, rows.indptr), (n, width + 1))
    return widened + shifts[np.zeros(n, np.int32)], centre
