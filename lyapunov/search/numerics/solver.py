"""Packs matrices into cones, and makes the one call to the numerical solver, Clarabel."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import clarabel
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.float64]


def triangle_size(side: int) -> int:
    return side * (side + 1) // 2


@cache
def triangle(side: int) -> tuple[NDArray[np.int_], NDArray[np.int_]]:
    """The row and the column of each entry of a symmetric matrix as it is packed: the lower triangle, by rows."""
    return np.tril_indices(side)


@cache
def on_diagonal(side: int) -> NDArray[np.bool_]:
    return np.equal(*triangle(side))


class Cone(NamedTuple):
    """The order of some rows: those that vanish, those that are non-negative, and a triangle for each matrix."""

    equalities: int = 0
    inequalities: int = 0
    sides: tuple[int, ...] = ()

    @property
    def scalars(self) -> int:
        return self.equalities + self.inequalities

    @property
    def starts(self) -> NDArray[np.int_]:
        """The first row of each triangle, and then the number of rows."""
        return np.cumsum([self.scalars, *map(triangle_size, self.sides)])

    @property
    def identity(self) -> Floats:
        """The point of the cone along which a margin is measured."""
        return np.concatenate([np.zeros(self.equalities), np.ones(self.inequalities), *map(on_diagonal, self.sides)])

    @property
    def weights(self) -> Floats:
        """The solver takes each entry off a diagonal times √2, which keeps inner products."""
        return np.sqrt(np.r_[np.ones(self.scalars), 2 - self.identity[self.scalars :]])


class Constraint(NamedTuple):
    """rows·x + offset lies in the cone. Both already have its weights."""

    cone: Cone
    rows: sparse.sparray | Floats
    offset: Floats | Sequence[float]

    @staticmethod
    def between(least: Floats | Sequence[float], greatest: Floats | Sequence[float]) -> "Constraint":
        """Bounds on each unknown, which may be infinite."""
        offset, identity = np.r_[np.negative(least), greatest], sparse.eye_array(len(least))
        (finite,) = np.nonzero(np.isfinite(offset))
        return Constraint(Cone(0, len(finite)), sparse.vstack([identity, -identity], "csr")[finite], offset[finite])


class Optimum(NamedTuple):
    """`dual` weighs the rows of the constraints in turn, and fails its own equations by `residual`."""

    point: Floats
    dual: Floats
    residual: float


def minimise(
    objective: Floats, constraints: Sequence[Constraint], tolerance: float, **changes: float
) -> Optimum | None:
    """None if the solver gives no usable point, which does not show that none fits. `changes` are to its settings."""
    cones, turn = _solver_cones(tuple(constraint.cone for constraint in constraints))
    rows = sparse.vstack([sparse.csr_array(constraint.rows) for constraint in constraints], format="csr")
    offset = np.concatenate([constraint.offset for constraint in constraints])
    settings, no_squares = clarabel.DefaultSettings(), sparse.csc_array((len(objective), len(objective)))
    changes = dict.fromkeys(("tol_feas", "tol_gap_abs", "tol_gap_rel"), tolerance) | changes
    for name, value in {"verbose": False, "max_threads": 1, "chordal_decomposition_enable": False, **changes}.items():
        setattr(settings, name, value)
    try:
        matrix = sparse.csc_array(-turn @ rows)
        answer = clarabel.DefaultSolver(no_squares, objective, matrix, turn @ offset, cones, settings).solve()
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # a panic in Clarabel is not an Exception
        return None
    status, point, dual = str(answer.status), np.array(answer.x), np.array(answer.z) @ turn
    usable = status.endswith("Solved") or (answer.r_prim <= 1e-6 and not status.endswith("PrimalInfeasible"))
    if not (usable and np.isfinite(point).all() and np.isfinite(dual).all()):
        return None
    return Optimum(point, dual, float(abs(dual @ rows - objective).max()))


@lru_cache(maxsize=16)
def _solver_cones(cones: tuple[Cone, ...]) -> tuple[list[object], sparse.csr_array]:
    """With the rotation that takes each 2 × 2 triangle to a second-order cone, which is far quicker to solve in."""
    kinds, first, half = [], 0, np.sqrt(0.5)
    turn = sparse.eye_array(sum(cone.starts[-1] for cone in cones), format="lil")
    for cone in cones:
        kinds += [clarabel.ZeroConeT(cone.equalities), clarabel.NonnegativeConeT(cone.inequalities)]
        for at, side in zip(first + cone.starts, cone.sides, strict=False):
            kinds.append(clarabel.SecondOrderConeT(3) if side == 2 else clarabel.PSDTriangleConeT(side))
            if side == 2:
                turn[at, at] = turn[at, at + 2] = turn[at + 2, at] = half
                turn[at + 2, at + 2] = -half
        first += cone.starts[-1]
    return kinds, turn.tocsr()
