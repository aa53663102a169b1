"""Upper bounds on the gap of a linear model that need no optimum, so that a solver can stop on them.

For any numbers s_i, the loss is at least s_i·score − loss*(s_i), where loss* is its conjugate. Minimising that linear
lower bound plus the ridge and h gives a lower bound on the minimum. The best s_i are the slopes at the optimum, so
those at x are used.
"""

from __future__ import annotations

import numpy as np

from ..arrays import Array
from .model import LinearModel
from .penalty import Penalty


def gap_bound(problem: LinearModel, x: Array) -> float:
    """At least `problem.gap(x)`, and zero at the optimum. With a ridge or an l1 norm, it costs one pass or two."""
    penalty = problem.penalty
    if problem.ridge:
        return _with_ridge(problem, x)
    if penalty is not None and _is_plain_l1(penalty, problem.units.intercept):
        return _with_l1(problem, penalty, x)
    # Otherwise the linear bound is not bounded below, and only the optimum will do.
    return problem.gap(x)


def _with_ridge(problem: LinearModel, x: Array) -> float:
    ridge, of_loss = problem.ridge_value, problem.slopes(x) @ problem.rows / problem.n
    lowest = problem.prox(-of_loss / ridge, 1 / ridge)
    gap = ridge * float((x - lowest) @ (x - lowest)) / 2
    if problem.penalty is None:
        return gap
    return gap + problem.penalty.excess(x, lowest, problem.penalty.subgradient(lowest, of_loss + ridge * lowest))


def _is_plain_l1(penalty: Penalty, intercept: bool) -> bool:
    weights = penalty.l1[:-1] if intercept else penalty.l1
    return bool(weights.all() and np.isinf(penalty.lower).all() and np.isinf(penalty.upper).all())


def _with_l1(problem: LinearModel, penalty: Penalty, x: Array) -> float:
    """The slopes are shrunk until the l1 norm outweighs their gradient, so that the lower bound is least at zero."""
    scores = problem.rows @ x
    slopes = problem.slopes_at(scores)
    shrinkage = np.ones(problem.n)
    if problem.units.intercept:  # Nothing outweighs the intercept's gradient, so the slopes must sum to zero.
        rising, falling = slopes[slopes > 0].sum(), -slopes[slopes < 0].sum()
        if rising != falling:
            shrinkage[slopes * (rising - falling) > 0] = min(rising, falling) / max(rising, falling)
    gradient = (shrinkage * slopes) @ problem.rows / problem.n
    penalised = penalty.l1 > 0
    overshoot = np.max(np.abs(gradient[penalised]) / penalty.l1[penalised], initial=1.0)
    of_loss = problem.weights @ problem.tangent_gap(scores, shrinkage / overshoot) / problem.n
    return float(of_loss + penalty.value(x) + gradient @ x / overshoot)
