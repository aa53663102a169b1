"""Whether classes can be separated, in which case logistic regression without a ridge has no minimiser.

A direction d separates them if every margin, such as b_i·a_i·d, is non-negative and one is positive: the loss falls
for ever along it. One rare feature that occurs in a single class is enough.
"""

from __future__ import annotations

import numpy as np
from scipy import optimize, sparse

from ..arrays import Array, Matrix
from .penalty import Penalty
from .spectrum import SecondMoment

# Newton's method drives every margin that a separating direction raises past this, before the loss stops changing.
SATURATED = 12


def separating_direction(rows: Matrix, weights: Array, penalty: Penalty | None, margins: Array) -> Array | None:
    """A separating direction within the bounds, if there is one. `margins` are `rows` times Newton's last point."""
    saturated = (margins > SATURATED) & (weights > 0)
    if not saturated.any():
        return None
    # A separating direction leaves the other margins alone, so those rows must span less than all the rows do.
    every, others = SecondMoment(rows, weights), SecondMoment(rows, weights * ~saturated)
    if every.formed and others.rank == every.rank:
        return None
    low, high = np.full(rows.shape[1], -np.inf), np.full(rows.shape[1], np.inf)
    if penalty is not None:
        low[np.isfinite(penalty.lower)] = 0.0
        high[np.isfinite(penalty.upper)] = 0.0
    counted, used = weights > 0, every.used
    signed = sparse.csr_array(every.rows) @ sparse.diags_array(1 / every.lengths)
    # The sum of the margins, with each held in [0, 1], is 0 at most if nothing separates, and otherwise at least 1.
    within = optimize.LinearConstraint(signed, 0, saturated[counted].astype(float))
    best = optimize.milp(-signed.sum(axis=0), constraints=within, bounds=optimize.Bounds(low[used], high[used]))
    if best.status != 0:
        raise ArithmeticError(best.message)
    if -best.fun < 0.5:
        return None
    direction = np.zeros(rows.shape[1])
    direction[used] = best.x
    return direction
