"""The semidefinite program: make the least margin of every block as large as it can be."""

from collections.abc import Collection
from dataclasses import dataclass
from math import sqrt

import clarabel
import numpy as np
from scipy import sparse

from ..guarantees.obligations import Kind
from ..kernel.algebra import Value
from ..kernel.prover import layers
from .blocks import Block, Multiplier, prune
from .increments import Item, Key
from .question import SolverFailed
from .unknowns import ONE, Column

LOWER: Column = "lower"
Row = dict[Column, tuple[float, float]]
Scaled = tuple[Row, float, float]  # a row, what to multiply it by, and how much of the margin it must leave


@dataclass(frozen=True)
class Solution:
    """`slope` is the derivative of the margin in the number being made best, and `scaled` is in the solver's units."""

    margin: float
    slope: float
    scaled: dict[Column, float]


class Program:
    """Scaled for a number near `guess`. The unknowns in `free` may be negative."""

    def __init__(self, blocks: list[Block], free: Collection[Column], guess: float) -> None:
        self.blocks, self.free, self._guess = blocks, free, guess
        self.hopeless = bool(prune(blocks, free) & {ONE, LOWER})
        self.unit: dict[Column, float] = {}
        if self.hopeless:
            return
        self._set_units([(row, 1.0, 0.0) for block in blocks if block.is_step for row in block.rows.values()])
        zero, positive, matrices = [], [], []
        for block in blocks:
            equal, values, cones = self._cones(block)
            self._set_units([*equal, *values, *(row for cone in cones for row in cone)])
            zero += equal
            positive += values + [cone[0] for cone in cones if len(cone) == 1]
            matrices += [cone for cone in cones if len(cone) > 1]
        positive += [({c: (1.0, 0.0)}, 1 / unit, float(c == LOWER)) for c, unit in self.unit.items() if c not in free]
        self._assemble(zero, positive, matrices)

    def _size(self, entry: tuple[float, float]) -> float:
        return max(abs(entry[0]), abs(entry[1]) * self._guess)

    def _set_units(self, rows: list[Scaled]) -> None:
        """Scale each new column so that its largest entry is 1."""
        largest: dict[Column, float] = {}
        for row, factor, _ in rows:
            for column, entry in row.items():
                if column not in self.unit:
                    largest[column] = max(largest.get(column, 0.0), self._size(entry) * factor)
        self.unit |= {column: 1 / size for column, size in largest.items()}

    def _row_scales(self, block: Block) -> dict[Item, float]:
        """A side condition has no natural size, so each of its rows takes that of the potential's terms in it."""
        items: dict[Item, Key] = {key: key for key in block.rows if isinstance(key, Value)}
        items |= {atom: (atom, atom) for atom in block.atoms}
        # A handover has only what one epoch gains to spare, which may be a tiny part of the potential.
        found, pick = {}, min if block.name.kind is Kind.HANDOVER else max
        for item, key in items.items():
            weights = [(c, e) for c, e in block.rows[key].items() if not isinstance(c, Multiplier) and c != LOWER]
            if weights and not block.is_step:
                found[item] = pick(self._size(entry) * self.unit.setdefault(column, 1.0) for column, entry in weights)
        return dict.fromkeys(block.basis.line, min(found.values(), default=1.0)) | found

    def _cones(self, block: Block) -> tuple[list[Scaled], list[Scaled], list[list[Scaled]]]:
        scales = self._row_scales(block)

        def scaled(key: Key) -> Scaled:
            row = block.rows.get(key, {})
            if isinstance(key, Value):
                return row, 1 / scales[key], 1.0
            a, b = key
            # Clarabel takes the upper triangle by columns, with the entries off the diagonal times √2.
            return row, (1 if a is b else sqrt(2)) / sqrt(scales[a] * scales[b]), float(a is b)

        equal = [(*scaled(key)[:2], 0.0) for key in block.rows if key in block.equalities]
        values = [scaled(key) for key in block.rows if isinstance(key, Value) and key not in block.equalities]
        groups = [members for _, members in layers(block.atoms)]
        cones = [[scaled((a, b)) for j, b in enumerate(members) for a in members[: j + 1]] for members in groups]
        return equal, values, cones

    def _dense(self, rows: list[Scaled]) -> np.ndarray:
        """The constant part and the slope of the rows."""
        index, matrix = {column: j for j, column in enumerate(self.unit)}, np.zeros((2, len(rows), len(self.unit)))
        for i, (row, factor, _) in enumerate(rows):
            for column, (constant, slope) in row.items():
                scale = factor * self.unit[column]
                matrix[0, i, index[column]], matrix[1, i, index[column]] = constant * scale, slope * scale
        return matrix

    def _scale(self) -> np.ndarray:
        """Every constraint is homogeneous, so this row is set to 1: the constant, or else the size of the potential."""
        if ONE in self.unit:
            return np.array([float(column == ONE) for column in self.unit])
        bound = next(block for block in self.blocks if not block.is_step)
        _, values, cones = self._cones(bound)
        diagonal = [row for row in (*values, *(row for cone in cones for row in cone)) if row[2]]
        # The potential is its remainder, plus the facts used, plus a multiple of the quantity.
        rest = [c == LOWER or (isinstance(c, Multiplier) and c.obligation == bound.name) for c in self.unit]
        return (self._dense(diagonal)[0].sum(axis=0) + rest) / len(diagonal)

    def _assemble(self, zero: list[Scaled], positive: list[Scaled], matrices: list[list[Scaled]]) -> None:
        rows = [*zero, *positive, *(row for cone in matrices for row in cone)]
        constant, self._slope = self._dense(rows)
        margins = np.array([[share] for _, _, share in rows])
        cap = np.append(np.zeros(len(self.unit)), 1.0)
        # The order of the rows: the scale, the equalities, the inequalities with margin ≤ 1 first, and the matrices.
        self._at = np.r_[1 : 1 + len(zero), 2 + len(zero) : 2 + len(rows)]
        self._matrix, self._right = np.zeros((len(rows) + 2, len(cap))), np.zeros(len(rows) + 2)
        self._matrix[self._at] = np.hstack([-constant, margins])
        self._matrix[0, :-1], self._matrix[1 + len(zero)] = self._scale(), cap
        self._right[[0, 1 + len(zero)]] = 1.0
        self._kinds = [clarabel.ZeroConeT(1 + len(zero)), clarabel.NonnegativeConeT(1 + len(positive))]
        self._kinds += [clarabel.PSDTriangleConeT(int(sqrt(2 * len(cone)))) for cone in matrices]

    def solve(self, number: float, tolerance: float) -> Solution:
        if self.hopeless:
            return Solution(-1.0, 0.0, {})
        matrix, size = self._matrix.copy(), len(self.unit) + 1
        matrix[self._at, :-1] -= number * self._slope
        settings = clarabel.DefaultSettings()
        settings.verbose, settings.max_threads, settings.chordal_decomposition_enable = False, 1, False
        settings.tol_feas = settings.tol_gap_abs = settings.tol_gap_rel = tolerance
        objective = np.append(np.zeros(size - 1), -1.0)
        try:
            answer = clarabel.DefaultSolver(
                sparse.csc_matrix((size, size)),
                objective,
                sparse.csc_matrix(matrix),
                self._right,
                self._kinds,
                settings,
            ).solve()
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # a panic in Clarabel is not an Exception
            raise SolverFailed(f"the SDP solver failed ({type(error).__name__})") from error
        status = clarabel.SolverStatus
        if answer.status in (status.PrimalInfeasible, status.AlmostPrimalInfeasible):
            return Solution(-1.0, 0.0, {})
        x = np.array(answer.x)
        if not np.isfinite(x).all() or (
            answer.status not in (status.Solved, status.AlmostSolved) and answer.r_prim > 1e-6
        ):
            raise SolverFailed(f"the SDP solver failed ({answer.status})")
        slope = float(np.array(answer.z)[self._at] @ self._slope @ x[:-1])
        return Solution(float(x[-1]), slope, dict(zip(self.unit, x[:-1].tolist(), strict=True)))
