"""Packs matrices into cones, and makes the one call to the numerical solver, Clarabel."""

from collections.abc import Sequence
from functools import cache, lru_cache
from math import isqrt, sqrt
from typing import NamedTuple

import clarabel
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int_]


def triangle_size(side: int) -> int:
    return side * (side + 1) // 2


@cache
def triangle(side: int) -> tuple[Integers, Integers]:
    """The row and the column of each entry of a symmetric matrix as it is packed: the lower triangle, by rows."""
    return np.tril_indices(side)


@cache
def on_diagonal(side: int) -> NDArray[np.bool_]:
    return np.equal(*triangle(side))


def unpacked(packed: Floats) -> Floats:
    """The symmetric matrix with this triangle, or one for each of its columns."""
    rows, columns = triangle(side := isqrt(2 * len(packed)))
    matrices = np.zeros((*packed.shape[1:], side, side))
    matrices[..., rows, columns] = matrices[..., columns, rows] = packed.T
    return matrices


class Cone(NamedTuple):
    """The order of some rows: those that vanish, those that are non-negative, and a triangle for each matrix."""

    equalities: int = 0
    inequalities: int = 0
    sides: tuple[int, ...] = ()

    @property
    def scalars(self) -> int:
        return self.equalities + self.inequalities

    @property
    def starts(self) -> Integers:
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


def packed(stacks: Sequence[Floats]) -> tuple[Cone, Floats]:
    """A cone and its rows, still without its weights. Each stack has one symmetric matrix for each unknown."""
    scalars, matrices = [m[:, 0, 0] for m in stacks if m.shape[1] == 1], [m for m in stacks if m.shape[1] > 1]
    rows = np.vstack([*scalars, *(m[:, *triangle(m.shape[1])].T for m in matrices)])
    return Cone(0, len(scalars), tuple(m.shape[1] for m in matrices)), rows


class Constraint(NamedTuple):
    """rows·x + offset lies in the cone. Both already have its weights. The rows may be for some `columns` of x only."""

    cone: Cone
    rows: Floats
    offset: Floats | Sequence[float]
    columns: Integers | slice = slice(None)

    @staticmethod
    def between(least: Floats | Sequence[float], greatest: Floats | Sequence[float]) -> "Constraint":
        """Bounds on each unknown, which may be infinite."""
        offset, identity = np.concatenate([np.negative(least), greatest]), np.eye(len(least))
        finite = np.isfinite(offset)
        return Constraint(Cone(0, int(finite.sum())), np.vstack([identity, -identity])[finite], offset[finite])


class Optimum(NamedTuple):
    """`dual` weighs the rows of the constraints in turn, and fails its own equations by `residual`."""

    point: Floats
    dual: Floats
    residual: float


def minimise(
    objective: Floats, constraints: Sequence[Constraint], tolerance: float, **changes: float
) -> Optimum | None:
    """None if the solver gives no usable point, which does not show that none fits. `changes` are to its settings."""
    cones = [kind for constraint in constraints for kind in _solver_cones(constraint.cone)[0]]
    right = np.concatenate([_turned(np.array(each.offset, dtype=float), each.cone) for each in constraints])
    no_squares = _Columns((len(objective),) * 2, [0] * (len(objective) + 1), [], [])
    settings = clarabel.DefaultSettings()
    changes = dict.fromkeys(("tol_feas", "tol_gap_abs", "tol_gap_rel"), tolerance) | changes
    for name, value in {"verbose": False, "max_threads": 1, "chordal_decomposition_enable": False, **changes}.items():
        setattr(settings, name, value)
    try:
        matrix = _stacked(constraints, len(objective))
        answer = clarabel.DefaultSolver(no_squares, objective.tolist(), matrix, right.tolist(), cones, settings).solve()
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # a panic in Clarabel is not an Exception
        return None
    status, point, dual = str(answer.status), np.array(answer.x), np.array(answer.z)
    usable = status.endswith("Solved") or (answer.r_prim <= 1e-6 and not status.endswith("PrimalInfeasible"))
    if not (usable and np.isfinite(point).all() and np.isfinite(dual).all()):
        return None
    residual, first = np.negative(objective, dtype=float), 0
    for cone, rows, _, columns in constraints:
        residual[columns] += _turned(dual[first : first + len(rows)], cone) @ rows
        first += len(rows)
    return Optimum(point, dual, float(abs(residual).max()))


class _Columns(NamedTuple):
    """What Clarabel reads of a sparse matrix. SciPy's own takes longer to make than a small program does to solve."""

    shape: tuple[int, ...]
    indptr: list[int]
    indices: list[int]
    data: list[float]
    has_canonical_format: bool = True


def _stacked(constraints: Sequence[Constraint], count: int) -> _Columns:
    parts, first = [], 0
    for cone, rows, _, columns in constraints:
        turned = _turned(np.negative(rows, dtype=float), cone)
        row, column = np.divmod(np.flatnonzero(turned != 0), max(1, turned.shape[1]))
        parts.append((first + row, np.arange(count)[columns][column], turned[row, column]))
        first += len(rows)
    row, column, entries = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(column, kind="stable")
    starts = np.searchsorted(column[order], np.arange(count + 1))
    return _Columns((first, count), starts.tolist(), row[order].tolist(), entries[order].tolist())


def _turned(rows: Floats, cone: Cone) -> Floats:
    """In place. This reflection takes each 2 × 2 triangle to a second-order cone, which is far quicker to solve in."""
    if len(corners := _solver_cones(cone)[1]):
        first, last = rows[corners] * sqrt(0.5), rows[corners + 2] * sqrt(0.5)
        rows[corners], rows[corners + 2] = first + last, first - last
    return rows


@lru_cache(maxsize=256)
def _solver_cones(cone: Cone) -> tuple[list[object], Integers]:
    """With the first row of each 2 × 2 triangle."""
    kinds = [clarabel.ZeroConeT(cone.equalities), clarabel.NonnegativeConeT(cone.inequalities)]
    kinds += [clarabel.SecondOrderConeT(3) if side == 2 else clarabel.PSDTriangleConeT(side) for side in cone.sides]
    return kinds, cone.starts[:-1][np.equal(cone.sides, 2)]
