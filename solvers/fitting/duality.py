"""An upper bound on the gap of a linear model that needs no optimum, so that a solver can stop on it.

The objective is the mean loss plus Σ_j ridge_j·x_j²/2 + l1_j·|x_j|, with neither on an intercept. For any slopes s_i,
each loss lies above its tangent of slope s_i, and each coordinate's penalty above its tangent of slope −g_j, where
g = mean s_i·a_i. Those tangents sum to a constant. So the gap is at most the sum of the heights above them.

The slopes at x are nearly right, but a coordinate with no ridge needs |g_j| ≤ l1_j exactly. Two changes give that. The
slopes follow one Newton step in some of the coordinates, which solves for their g_j. Then they all shrink by a factor.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from ..arrays import EPSILON, Array, Matrix
from ..problems.curvature import scores_of, sum_of_rows
from ..problems.linear import Classification, LeastSquares
from .sparse_kernels import fast_columns, fast_gram

Fitted = LeastSquares | Classification
# Rows are summed in blocks of this many, so that the worst rounding error stops growing with their number.
BLOCK = 2**15
# A ridge of this share of a column's mean square is too slight to keep rounding out of a Newton step.
SLIGHT = 1e-8


class Correction(NamedTuple):
    """Slopes that follow a Newton step. Lengths are in the norm of the Hessian."""

    slopes: Array
    solved: Array  # The coordinates in which the step was taken.
    gradient: Array  # The g_j that the step gives those coordinates, and zero in the others.
    length: float = 0.0
    error: float = 0.0  # How far the exact step can be from the computed one.


def l1_weights(problem: Fitted) -> Array:
    return np.zeros(len(problem.start)) if problem.penalty is None else problem.penalty.l1


def objective(problem: Fitted, x: Array) -> float:
    return problem.mean_loss(problem.scores(x)) + float(problem.ridges @ x**2 / 2 + l1_weights(problem) @ np.abs(x))


def score_error(problem: Fitted, x: Array) -> float:
    """The most by which rounding moves the scores, as a root mean square. It moves the root of the loss no further."""
    of_targets = np.sqrt(problem.weights @ problem.targets**2 / problem.n)
    of_rows = np.tile(problem.lengths, problem.outputs) @ np.abs(x)
    return float((problem.rows.shape[1] + 2) * EPSILON * (of_rows + of_targets))


def active(problem: Fitted, x: Array) -> Array:
    """The coordinates in which the objective is smooth at x."""
    return (x != 0) | (l1_weights(problem) == 0)


def gap_bound(problem: Fitted, x: Array, stepped: Array, rank: int | None = None) -> float:
    """`stepped` marks active coordinates, the intercepts among them. With more, the bound is tighter and dearer.

    Dependent columns under no penalty need the `rank` of the rows.
    """
    scores, l1, ridges = problem.scores(x), l1_weights(problem), problem.ridges
    lengths, largest_curvature = np.tile(problem.lengths, problem.outputs), problem.curvature_range[1]
    penalties = ridges * x**2 / 2 + l1 * np.abs(x)
    correction = _correction(problem, x, scores, stepped & (lengths > 0), rank)
    gradient = _mean_row(problem.rows, correction.slopes)
    error = _gradient_error(problem, correction.slopes) + lengths * largest_curvature**0.5 * correction.error
    of_scores = score_error(problem, x)
    rest = ~correction.solved
    if problem.outputs > 1:
        # A column's g_j sum to zero over the classes. So the last unsolved one is known, however large the column.
        known = correction.gradient.reshape(problem.outputs, -1)
        is_last = rest & np.tile(rest.reshape(known.shape).sum(axis=0) == 1, problem.outputs)
        slack = problem.outputs * (EPSILON * np.abs(known).sum(axis=0) + problem.ridge_value**0.5 * correction.error)
        gradient = np.where(is_last, np.tile(-known.sum(axis=0), problem.outputs), gradient)
        error = np.where(is_last, np.tile(slack, problem.outputs), error)

    def with_slopes_times(factor: float) -> float:
        # Each height is convex in g_j, so it is largest at an end of the interval that holds g_j.
        ends = factor * np.array([gradient - error, gradient + error])
        of_penalty = np.maximum(*(_heights(x, end, ridges, l1) for end in ends)).sum(where=rest)
        of_penalty += (1 - factor) * penalties[correction.solved].sum()
        shrinking = problem.weights @ problem.shrinking_cost(scores, 1 - factor) / problem.n if factor < 1 else 0.0
        # The roots of these heights obey the triangle inequality. The step's length covers the solved coordinates too.
        root = correction.length + correction.error + shrinking**0.5 + of_scores
        return float(root**2 + of_penalty)

    sizes = (np.abs(gradient) + error)[rest]
    within_l1 = np.divide(l1[rest], sizes * (1 + 4 * EPSILON), out=np.ones(len(sizes)), where=sizes > l1[rest])
    factor = within_l1.min(initial=1.0)
    factors = {factor, 1.0} if problem.ridge else {factor}
    bounds = [with_slopes_times(each) for each in factors - {0.0}]
    # With no slopes at all, the heights are the losses and the penalties themselves.
    of_none = (problem.mean_loss(scores) ** 0.5 + of_scores) ** 2 + penalties.sum()
    return float(min([of_none, *bounds]) * (1 + (problem.n + len(x)) * EPSILON))


def _heights(x: Array, gradient: Array, ridges: Array, l1: Array) -> Array:
    """Each coordinate's penalty above its tangent of slope −gradient, as a sum of two non-negative terms."""
    of_norm = np.minimum(np.maximum(-gradient, -l1), l1)
    beyond = ridges * x + (gradient + of_norm)
    of_ridge = np.divide(beyond**2, 2 * ridges, out=np.where(beyond != 0, np.inf, 0.0), where=ridges > 0)
    return of_ridge + np.abs(x) * (l1 - np.sign(x) * of_norm)


def _mean_row(rows: Matrix, slopes: Array) -> Array:
    n = rows.shape[0]
    if n <= BLOCK:
        return sum_of_rows(rows, slopes) / n
    return np.sum([sum_of_rows(rows[i : i + BLOCK], slopes[..., i : i + BLOCK]) for i in range(0, n, BLOCK)], 0) / n


def _gradient_error(problem: Fitted, slopes: Array) -> Array:
    """The most by which rounding, in the slopes and in their sum over the rows, moves each g_j."""
    size = np.sqrt(np.vdot(slopes, problem.unweighted(slopes)) / problem.n)
    additions = min(problem.n, BLOCK) + problem.n / BLOCK
    return np.tile(problem.lengths, problem.outputs) * EPSILON * ((additions / 2 + 8) * size + problem.outputs - 1)


def _correction(problem: Fitted, x: Array, scores: Array, stepped: Array, rank: int | None) -> Correction:
    """Where the step is too long to be followed, or there is none, the slopes stay as they are."""
    slopes, l1, width = problem.slopes_at(scores), l1_weights(problem), problem.rows.shape[1]
    unchanged = Correction(slopes, np.zeros(len(x), bool), np.zeros(len(x)))
    free = stepped & (problem.ridges == 0) & (l1 == 0)
    candidates = stepped.copy()
    if problem.outputs > 1:
        # The same move in every class changes no loss. Where no ridge resists it, the last class stays out of the step.
        is_flat = stepped.reshape(-1, width).all(axis=0) & (problem.ridges[-width:] <= SLIGHT * problem.lengths**2)
        candidates[-width:] &= ~is_flat
    if not candidates.any():
        return unchanged
    columns = np.flatnonzero(candidates.reshape(-1, width).any(axis=0))
    near = problem.coordinates(columns)
    rows, curvature = _columns(problem, columns), problem.curvature_at(scores)
    hessian = curvature.gram(rows, fast_gram) + np.diag(problem.ridges[near])
    needed = rank and rank * max(problem.outputs - 1, 1)
    pivots, whitening = _whitening(hessian, candidates[near], free[near], problem.n, needed)
    # A free coordinate that is left out must be a combination of the others, so that its g_j is zero too.
    if not len(pivots) or (np.delete((free & candidates)[near], pivots).any() and len(pivots) != needed):
        return unchanged
    taken, step = near[pivots], np.zeros(len(near))

    def wanted() -> Array:
        return problem.ridges[taken] * (step[pivots] - x[taken]) - l1[taken] * np.sign(x[taken])

    step[pivots] = whitening @ ((_mean_row(rows, slopes)[pivots] - wanted()) @ whitening)
    change = scores_of(rows, step)
    turn = problem.n * curvature.times(change)
    rounding = _gradient_error(problem, slopes) + _gradient_error(problem, turn)
    missed = np.abs(_mean_row(rows, slopes - turn)[pivots] - wanted()) + rounding[taken]
    # The factor 2 is for the rounding of the Hessian itself, which the least pivot stands clear of.
    error = 2 * float(np.linalg.norm(missed @ np.abs(whitening)))
    # A step of length 1 moves no coordinate further than its row of the whitening is long, and an entry of row i is
    # at most √(n/w_i) times its column's root mean square.
    furthest = np.linalg.norm(whitening, axis=1) @ np.tile(problem.lengths, problem.outputs)[taken]
    moves = np.abs(change) + error * furthest * np.sqrt(problem.unweighted(np.full(problem.n, problem.n)))
    if not moves.max(where=problem.weights > 0, initial=0) <= problem.reach:
        return unchanged
    length = np.sqrt(max(np.vdot(change, turn) / problem.n, 0) + problem.ridges[near] @ step**2)
    solved, gradient = free.copy(), np.zeros(len(x))
    solved[taken], gradient[taken] = True, wanted()
    return Correction(slopes - turn, solved, gradient, float(length), error)


def _columns(problem: Fitted, columns: Array) -> Matrix:
    if len(columns) == 1 and problem.intercepts[columns[0]]:
        return np.ones((problem.n, 1))
    if len(columns) == problem.rows.shape[1]:
        return problem.rows
    return fast_columns(problem.rows, columns)


def _whitening(hessian: Array, allowed: Array, first: Array, n: int, most: int | None) -> tuple[Array, Array]:
    """Independent coordinates among the allowed ones, and a matrix T for them with TᵀHT = I."""
    # Cholesky's method pivots on the largest entry, and stops at what is too small to tell from rounding.
    scales = allowed * np.where(first, 1, 1 / 4) / np.sqrt(np.maximum(hessian.diagonal(), 1e-200))
    factor, pivots, rank, _ = lapack.dpstrf(hessian * scales * scales[:, None], tol=4 * (n + len(scales)) * EPSILON)
    pivots = pivots[: min(rank, most or rank)] - 1
    inverse = lapack.dtrtri(factor[: len(pivots), : len(pivots)])[0] if len(pivots) else np.zeros((0, 0))
    return pivots, scales[pivots, None] * np.triu(inverse)
