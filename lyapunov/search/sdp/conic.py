"""A family of semidefinite programs in floats, which knows nothing of proofs.

The rows (constant + number·slope)·x must lie in a cone. They are homogeneous in x, so one more row fixes its scale.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse

from .solver import Floats, minimise, triangle_basis


@dataclass(frozen=True)
class Cone:
    """The order of the rows: those that vanish, those that are non-negative, and a triangle for each matrix."""

    equalities: int
    inequalities: int
    sides: tuple[int, ...]

    @property
    def scalars(self) -> int:
        return self.equalities + self.inequalities

    @property
    def triangles(self) -> list[tuple[slice, int]]:
        found, start = [], self.scalars
        for side in self.sides:
            end = start + side * (side + 1) // 2
            found.append((slice(start, end), side))
            start = end
        return found


@dataclass(frozen=True)
class Solution:
    """What the solver made largest is `room`. `dual` weighs the rows, and stands for the worst case that it found."""

    number: float
    room: float
    unknowns: Floats
    dual: Floats
    pull: Floats  # pull·x is the derivative of the room in ln(number)
    toll: float  # the room that may have been lost, to the margin and to the solver's tolerance

    @property
    def slope(self) -> float:
        return float(self.pull @ self.unknowns)

    @property
    def scale(self) -> Floats:
        """Measures a potential on the worst case, where that of this solution is 1."""
        return self.pull / self.slope


@dataclass(frozen=True)
class Frame:
    """The solver sees `rows` times the rows, and the unknowns y with x = `columns`·y."""

    rows: sparse.csr_array
    columns: sparse.csr_array


@dataclass(frozen=True)
class Conic:
    constant: sparse.csr_array
    slope: sparse.csr_array
    cone: Cone
    shares: Floats  # how much of the margin each row must leave
    scale: Floats  # scale·x = 1
    groups: NDArray[np.int64]  # unknowns of different groups meet in no row; those of group −1 come last, and meet any
    frame: Frame | None = None

    @cached_property
    def _framed(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        if self.frame is None:
            return self.constant, self.slope
        rows, columns = self.frame.rows, self.frame.columns
        return rows @ self.constant @ columns, rows @ self.slope @ columns

    def _in_rows(self, rows: sparse.csr_array | Floats) -> sparse.csr_array | Floats:
        return self.frame.rows @ rows if self.frame else rows

    def reach(self, number: float) -> Floats:
        """The most that a unit of each unknown moves a row, as the solver sees the rows."""
        rows = sparse.csr_array(self._in_rows(self.constant + number * self.slope))
        return np.maximum(abs(rows).max(axis=0).toarray().ravel(), 1e-300)

    def widest(self, number: float, tolerance: float, scale: Floats | None = None) -> Solution | None:
        """The room is the widest margin, which is negative if no unknowns fit."""
        return self._solve(number, self.shares, 0.0, self.scale if scale is None else scale, 1.0, tolerance)

    def favouring(self, row: int, widest: Solution, tolerance: float, scale: Floats | None) -> Solution | None:
        """With half the margin of `widest`, the unknowns that make one row largest. The room is that margin."""
        direction, margin = self._in_rows(np.eye(1, len(self.shares), row)[0]), widest.room / 2
        found = self._solve(widest.number, direction, margin, self.scale if scale is None else scale, 1e3, tolerance)
        return replace(found, room=margin) if found else None

    def furthest(self, near: Solution, number: float, sign: int, margin: float) -> Solution | None:
        """The room is the relative change of the number that would leave just `margin`, linearised about `near`.

        With the potential held to its size on the worst case, this is a step of Newton's method, whatever the frame.
        """
        along = -sign * number * self._in_rows(self.slope @ near.unknowns)
        # The small part in every row tells how far off a program is that no number can satisfy.
        return self._solve(number, along + 1e-6 * self.shares, margin, near.scale, 10.0, margin / 30)

    def _solve(
        self, number: float, direction: Floats, margin: float, scale: Floats, most: float, tolerance: float
    ) -> Solution | None:
        """The largest room, up to `most`, for which rows − margin·shares − room·direction lies in the cone."""
        constant, slope = self._framed
        first, size = self.cone.equalities, len(scale)
        rows = sparse.hstack([-(constant + number * slope), sparse.csr_array(direction[:, None])], format="csr")
        added = np.zeros((2, size + 1))
        added[0, :size], added[1, size] = scale @ self.frame.columns if self.frame else scale, 1.0
        # The scale is the last of the equalities, and the cap on the room is the first of the inequalities.
        matrix = sparse.vstack([rows[:first], sparse.csr_array(added), rows[first:]], format="csr")
        right = np.insert(-margin * self.shares, first, [1.0, most])
        counts = first + 1, self.cone.inequalities + 1, self.cone.sides
        found = minimise(-added[1], matrix, right, *counts, tolerance, scaled=True)
        if found is None:
            return None
        unknowns, dual = found[0][:size], np.delete(found[1], [first, first + 1])
        # The dual bounds the room only up to its own residual, times the size of the unknowns.
        residual = abs(found[1] @ matrix - added[1]).max()
        toll = margin * float(dual @ self.shares) + float(residual * abs(unknowns).max())
        if self.frame:
            unknowns, dual = self.frame.columns @ unknowns, dual @ self.frame.rows
        return Solution(number, float(found[0][size]), unknowns, dual, number * (dual @ self.slope), toll)

    def recentred(self, solution: Solution, floor: float) -> Conic:
        """The same program in the frame in which `solution` leaves the identity, but for what is under `floor`.

        A margin that was lost in the solver's tolerance, through a poor guess at the natural sizes or because large
        terms must nearly cancel, is wide in that frame.
        """
        left = self._in_rows((self.constant + solution.number * self.slope) @ solution.unknowns)
        lengths = np.maximum(left[: self.cone.scalars], 0) + floor
        maps = [_whitening(left[place], side, floor) for place, side in self.cone.triangles]
        change = sparse.csr_array(sparse.block_diag([sparse.diags_array(1 / lengths), *maps]))
        return self._framed_by(change @ self.frame.rows if self.frame else change, solution)

    def like(self, other: Conic, near: Solution) -> Conic | None:
        """In the frame of a nearby program, of which `near` is a solution. None if the two differ in shape."""
        if (self.cone, self.constant.shape) != (other.cone, other.constant.shape):
            return None
        return self._framed_by(other.frame.rows, near) if other.frame else self

    def _framed_by(self, change: sparse.csr_array, solution: Solution) -> Conic:
        rows = (change @ (self.constant + solution.number * self.slope)).toarray()
        # A row that leaves no margin has no size of its own, so it takes that of the unknowns in it.
        level = np.flatnonzero(self.shares[: self.cone.scalars] == 0)
        reach = abs(np.delete(rows, level, axis=0)).max(axis=0)
        sizes = abs(solution.unknowns) + 1 / np.where(reach > 0, reach, 1.0)
        factors = np.ones(len(rows))
        factors[level] = 1 / np.maximum((abs(rows[level]) * sizes).max(axis=1), 1e-300)
        rows *= factors[:, None]
        trace = self.shares @ rows
        frame = Frame(sparse.csr_array(sparse.diags_array(factors) @ change), _orthonormalising(rows, self.groups))
        return replace(self, scale=trace / abs(trace @ solution.unknowns), frame=frame)


def _whitening(triangle: Floats, side: int, floor: float) -> Floats:
    """The map M ↦ TMT on triangles, for T = (the given matrix + floor)^(−1/2)."""
    basis = triangle_basis(side)
    values, vectors = np.linalg.eigh((triangle @ basis).reshape(side, side))
    root = vectors / np.sqrt(np.maximum(values, 0) + floor) @ vectors.T
    return basis @ np.kron(root, root) @ basis.T


def _orthonormalising(matrix: Floats, groups: NDArray[np.int64]) -> sparse.csr_array:
    """The inverse of R in matrix = QR."""
    lengths, identity = np.maximum(np.linalg.norm(matrix, axis=0), 1e-300), np.eye(len(groups))
    # The tiny ridge keeps a column that depends on others from being scaled without bound.
    triangle = np.linalg.qr(np.vstack([matrix / lengths, 1e-11 * identity]), mode="r")
    meet = (groups[:, None] == groups[None, :]) | (groups[None, :] < 0)
    return sparse.csr_array(linalg.solve_triangular(triangle * meet, identity) / lengths[:, None])
