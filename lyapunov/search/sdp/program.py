"""Stacks blocks into one semidefinite program, with its rows and columns scaled to about 1."""

from collections.abc import Collection, Hashable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from math import isqrt, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ...guarantees.obligations import Kind
from ...kernel.algebra import Atom, Key, Value
from .blocks import Block
from .conic import Cone, Conic, Solution
from .increments import Item
from .pruning import matrices, prune
from .solver import Floats
from .unknowns import LOWER, ONE, Column, Multiplier, subject


class _Row(NamedTuple):
    """A row of the cone: the stacked row that it copies, its factor, and its share of the margin."""

    source: int
    factor: float
    share: float = 0.0


class _Rows(NamedTuple):
    equalities: list[_Row]
    values: list[_Row]
    triangles: list[list[_Row]]


class Program:
    """Scaled for a number near `guess`. The unknowns in `free` may be negative.

    It is `hopeless` if signs alone show that it has no solution, and then it has no `conic`.
    """

    def __init__(self, blocks: Sequence[Block], free: Collection[Column], guess: float) -> None:
        self.free, self._guess = free, guess
        self.blocks, removed = prune(blocks, free)
        self.hopeless = bool(removed & {ONE, LOWER})
        # The multipliers of each block come first, so that a change of frame keeps the blocks apart.
        every = dict.fromkeys(column for block in self.blocks for column in block.columns)
        self.columns = sorted(every, key=lambda column: not isinstance(column, Multiplier))
        self._index = {column: j for j, column in enumerate(self.columns)}
        self._starts = [0, *accumulate(len(block.keys) for block in self.blocks)]
        self._units = np.zeros(len(self.columns))
        self._matrices: dict[Hashable, list[list[Atom]]] = {}
        self.lower_row: int | None = None
        if not self.hopeless:
            self.conic = self._assemble()

    def without(self, columns: Collection[Column]) -> "Program":
        return Program([block.without(columns) for block in self.blocks], self.free, self._guess)

    def values(self, unknowns: Floats) -> dict[Column, float]:
        """The conic's unknowns in the units of the proof."""
        return dict(zip(self.columns, (unknowns * self._units).tolist(), strict=True))

    def effects(self, conic: Conic, solution: Solution) -> dict[Column, float]:
        """How much each unknown moves the rows."""
        return dict(zip(self.columns, (abs(solution.unknowns) * conic.reach(solution.number)).tolist(), strict=True))

    def worst_case(self, solution: Solution) -> list[list[float]]:
        """For each block, the weight that the dual gives each row."""
        weights = (solution.dual @ self._selection).tolist()
        return [weights[start:end] for start, end in pairwise(self._starts)]

    @cached_property
    def anchor(self) -> Floats:
        """The scale that sets the constant to 1 or, where there is none, the potential's lower bound."""
        return np.array([float(column == (ONE if ONE in self._index else LOWER)) for column in self.columns])

    def _places(self, block: Block) -> NDArray[np.int64]:
        return np.array([self._index[column] for column in block.columns], dtype=np.int64)

    def _sizes(self, block: Block) -> Floats:
        return np.maximum(abs(block.table[0]), abs(block.table[1]) * self._guess)

    def _assemble(self) -> Conic:
        largest = np.zeros(len(self.columns))
        for block in self.blocks:
            if block.is_step and block.keys:
                np.maximum.at(largest, self._places(block), self._sizes(block).max(axis=0))
        np.divide(1, largest, out=self._units, where=largest > 0)
        parts = [self._rows(block, start) for block, start in zip(self.blocks, self._starts, strict=False)]
        zero = [row for part in parts for row in part.equalities]
        positive = [row for part in parts for row in part.values]
        for j, column in enumerate(self.columns):
            if column == LOWER:
                self.lower_row = len(zero) + len(positive)
            if column not in self.free:
                positive.append(_Row(self._starts[-1] + j, 1 / self._units[j], float(column == LOWER)))
        triangles = [triangle for part in parts for triangle in part.triangles]
        rows = [*zero, *positive, *(row for triangle in triangles for row in triangle)]
        self._selection, (constant, slope) = self._select(rows), self._stack()
        obligations = list(dict.fromkeys(block.obligation for block in self.blocks))
        return Conic(
            self._selection @ constant,
            self._selection @ slope,
            Cone(len(zero), len(positive), tuple(isqrt(2 * len(triangle)) for triangle in triangles)),
            shares=np.array([row.share for row in rows]),
            scale=self.anchor if ONE in self._index else self._potential_size(parts, constant),
            groups=np.array(
                [obligations.index(c.obligation) if isinstance(c, Multiplier) else -1 for c in self.columns]
            ),
        )

    def _potential_size(self, parts: Sequence[_Rows], stacked: sparse.csr_array) -> Floats:
        """The potential is the remainder of its bound, plus the facts used there, plus a multiple of the quantity."""
        bound, part = next(pair for pair in zip(self.blocks, parts, strict=True) if not pair[0].is_step)
        diagonal = [row for rows in (part.values, *part.triangles) for row in rows if row.share]
        rest = [c == LOWER or (isinstance(c, Multiplier) and c.obligation == bound.obligation) for c in self.columns]
        return ((self._select(diagonal) @ stacked).sum(axis=0) + rest) / max(1, len(diagonal))

    def _stack(self) -> list[sparse.csr_array]:
        """The constant part and the slope of each block's rows, and then of a row for each unknown itself."""
        count, total = len(self.columns), self._starts[-1]
        parts = [(np.zeros(count, dtype=np.int64), total + np.arange(count), np.arange(count), np.ones(count))]
        for block, start in zip(self.blocks, self._starts, strict=False):
            power, row, column = np.nonzero(block.table)
            parts.append((power, start + row, self._places(block)[column], block.table[power, row, column]))
        power, row, column, entry = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
        entry, shape = entry * self._units[column], (total + count, count)
        return [sparse.csr_array((entry[at], (row[at], column[at])), shape) for at in (power == 0, power == 1)]

    def _select(self, rows: Sequence[_Row]) -> sparse.csr_array:
        entries = [row.factor for row in rows], [row.source for row in rows], np.arange(len(rows) + 1)
        return sparse.csr_array(entries, (len(rows), self._starts[-1] + len(self.columns)))

    def _side_factors(self, block: Block) -> list[float]:
        """A side condition has no natural size, so each of its rows takes that of the potential's terms in it."""
        places, sizes = self._places(block), self._sizes(block)
        weights = [j for j, c in enumerate(block.columns) if not isinstance(c, Multiplier) and c != LOWER]
        self._units[places[weights][self._units[places[weights]] == 0]] = 1.0
        weighed = (sizes[:, weights] * self._units[places[weights]]).tolist()
        # A handover can spend only what one epoch gains, which may be a tiny part of the potential.
        pick = min if block.obligation.kind is Kind.HANDOVER else max
        diagonal: dict[Item, Key] = {key: key for key in block.keys if isinstance(key, Value)}
        diagonal |= {atom: (atom, atom) for atom in block.atoms}
        rows = {item: [size for size in weighed[block.row[key]] if size] for item, key in diagonal.items()}
        found = {item: pick(row) for item, row in rows.items() if row}
        scales = dict.fromkeys(block.basis.line, min(found.values(), default=1.0)) | found
        factors = [1 / (scales[k] if isinstance(k, Value) else sqrt(scales[k[0]] * scales[k[1]])) for k in block.keys]
        new = self._units[places] == 0
        self._units[places[new]] = 1 / (sizes * np.array(factors)[:, None]).max(axis=0)[new]
        return factors

    def _rows(self, block: Block, start: int) -> _Rows:
        factors = [1.0] * len(block.keys) if block.is_step or not block.keys else self._side_factors(block)

        def row(key: Key, share: float, weight: float = 1.0) -> _Row:
            i = block.row.get(key)
            return _Row(0, 0.0) if i is None else _Row(start + i, factors[i] * weight, share)

        def triangle(atoms: Sequence[Atom]) -> Iterator[_Row]:
            for j, b in enumerate(atoms):
                yield from (row((a, b), 0.0, sqrt(2)) for a in atoms[:j])
                yield row((b, b), 1.0)

        # Blocks with the same rows, terms and facts, as those of an epoch have, split into the same matrices.
        pattern = tuple(block.keys), frozenset(map(subject, block.columns))
        if pattern not in self._matrices:
            self._matrices[pattern] = matrices(block)
        groups = self._matrices[pattern]
        single = [row((atoms[0], atoms[0]), 1.0) for atoms in groups if len(atoms) == 1]
        return _Rows(
            [row(key, 0.0) for key in block.equalities],
            [row(value, 1.0) for value in block.values] + single,
            [list(triangle(atoms)) for atoms in groups if len(atoms) > 1],
        )
