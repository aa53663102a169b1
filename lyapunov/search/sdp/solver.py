"""The one call to the numerical solver, Clarabel."""

from collections.abc import Sequence
from functools import cache, lru_cache
from math import sqrt

import clarabel
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..failures import SolverFailed

Floats = NDArray[np.float64]


@cache
def triangle_basis(side: int) -> Floats:
    """A flat symmetric matrix for each row of a triangle: the upper one by columns, with √2 off the diagonal."""
    basis = []
    for j in range(side):
        for i in range(j + 1):
            matrix = np.zeros((side, side))
            matrix[i, j] = matrix[j, i] = 1.0 if i == j else sqrt(0.5)
            basis.append(matrix.ravel())
    return np.array(basis)


@lru_cache(maxsize=16)
def _round_cones(scalars: int, sides: tuple[int, ...]) -> sparse.csr_array:
    """The rotation that takes each 2 × 2 triangle to a second-order cone, which is far quicker to solve in."""
    turn = sparse.eye_array(scalars + sum(side * (side + 1) // 2 for side in sides), format="lil")
    start, half = scalars, sqrt(0.5)
    for side in sides:
        if side == 2:
            turn[start, start] = turn[start, start + 2] = turn[start + 2, start] = half
            turn[start + 2, start + 2] = -half
        start += side * (side + 1) // 2
    return turn.tocsr()


def call_clarabel(
    objective: Floats, matrix: sparse.csc_array, right: Floats, cones: Sequence[object], **changes: float
) -> clarabel.DefaultSolution:
    """`changes` are to Clarabel's settings."""
    settings = clarabel.DefaultSettings()
    for name, value in {"verbose": False, "max_threads": 1, "chordal_decomposition_enable": False, **changes}.items():
        setattr(settings, name, value)
    no_squares = sparse.csc_array((len(objective), len(objective)))
    try:
        return clarabel.DefaultSolver(no_squares, objective, matrix, right, cones, settings).solve()
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in Clarabel is not an Exception
        raise SolverFailed(f"the SDP solver failed ({type(error).__name__})") from error


def minimise(
    objective: Floats,
    matrix: sparse.sparray | Floats,
    right: Floats,
    zero: int,
    nonnegative: int,
    semidefinite: Sequence[int],
    tolerance: float,
    scaled: bool = False,
) -> tuple[Floats, Floats] | None:
    """Minimise objective·x with right − matrix·x in a cone. Returns x and the dual, or None if no x fits.

    The cone has that many rows that vanish, that many that are non-negative, and a triangle for each side given.
    `scaled` says that the rows and columns have been balanced already.
    """
    cones = [clarabel.ZeroConeT(zero), clarabel.NonnegativeConeT(nonnegative)]
    cones += [clarabel.SecondOrderConeT(3) if side == 2 else clarabel.PSDTriangleConeT(side) for side in semidefinite]
    turn = _round_cones(zero + nonnegative, tuple(semidefinite))
    matrix, right = sparse.csc_array(turn @ sparse.csr_array(matrix)), turn @ right
    settings = dict.fromkeys(("tol_feas", "tol_gap_abs", "tol_gap_rel"), tolerance)
    if scaled:
        settings |= {"equilibrate_enable": False, "max_iter": 80, "iterative_refinement_enable": tolerance < 1e-8}
    answer = call_clarabel(objective, matrix, right, cones, **settings)
    status = clarabel.SolverStatus
    if answer.status in (status.PrimalInfeasible, status.AlmostPrimalInfeasible):
        return None
    found, dual = np.array(answer.x), np.array(answer.z) @ turn
    usable = answer.status in (status.Solved, status.AlmostSolved) or answer.r_prim <= 1e-6
    if not (usable and np.isfinite(found).all() and np.isfinite(dual).all()):
        raise SolverFailed(f"the SDP solver failed ({answer.status})")
    return found, dual
