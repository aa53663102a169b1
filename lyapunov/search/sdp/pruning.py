"""Removes what would keep every solution on the boundary of the cone, where rounding leaves no room."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
from scipy.linalg.lapack import dgeqp3

from ...kernel.algebra import Atom
from ...kernel.prover import layers
from ..unknowns import Column
from .blocks import Block


def prune(blocks: Sequence[Block], free: Collection[Column]) -> tuple[list[Block], set[Column]]:
    """The blocks without the unknowns that can only be zero, and those unknowns.

    A row in which only one free unknown can be positive fixes the sign of that unknown, which may force more zeros.
    """
    signs, removed = dict.fromkeys(free, 0), set[Column]()
    while True:
        known = dict(signs)
        forced = {column for block in blocks for column in _forced_to_zero(block, signs)}
        if not forced and known == signs:
            return list(blocks), removed
        removed |= forced
        blocks = [block.without(forced) for block in blocks]


def _forced_to_zero(block: Block, signs: dict[Column, int]) -> Iterator[Column]:
    """Also records in `signs` those that it finds."""
    equalities = [block.row[key] for key in block.equalities]
    diagonal = [block.row[value] for value in block.values] + [block.row[atom, atom] for atom in block.atoms]
    # Each of these rows must be non-negative.
    table = np.concatenate([block.table[:, diagonal + equalities], -block.table[:, equalities]], axis=1)
    sign = np.array([signs.get(column, 1) for column in block.columns])
    present = (table[0] != 0) | (table[1] != 0)
    may_be_positive = present & ((table * sign > 0).any(axis=0) | (sign == 0))
    positives = may_be_positive.sum(axis=1)
    yield from (block.columns[j] for j in np.flatnonzero(present[positives == 0].any(axis=0)))
    for i, j in zip(*np.nonzero(may_be_positive & (sign == 0) & (positives == 1)[:, None]), strict=True):
        constant, slope = table[:, i, j]
        if constant * slope >= 0:
            signs[block.columns[j]] = 1 if constant + slope > 0 else -1


def split_into_matrices(block: Block) -> list[list[Atom]]:
    """The atoms of each matrix that must be positive definite for the block to hold."""
    return [_independent(block, part) for _, atoms in layers(block.atoms) for part in _connected(block, atoms)]


def _connected(block: Block, atoms: Sequence[Atom]) -> list[list[Atom]]:
    """The atoms in groups with no product between them."""
    groups: list[list[Atom]] = []
    for atom in atoms:
        met = [group for group in groups if any((other, atom) in block.row for other in group)]
        merged = sorted([atom, *(other for group in met for other in group)], key=lambda a: a.index)
        groups = [group for group in groups if group not in met] + [merged]
    return groups


def _independent(block: Block, atoms: list[Atom]) -> list[Atom]:
    """If some atoms only ever occur in fixed combinations, the matrix is singular, and a smaller one decides it."""
    if len(atoms) == 1:
        return atoms
    places = np.array([[block.row.get((a, b) if a.index <= b.index else (b, a), -1) for b in atoms] for a in atoms])
    entries = block.table[:, places] * (places >= 0)[..., None]
    vectors = entries.transpose(1, 0, 2, 3).reshape(len(atoms), -1)
    vectors = vectors[:, vectors.any(axis=0)]
    vectors = vectors / abs(vectors).max(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1)[:, None]
    triangle, order, *_ = dgeqp3(vectors.T)
    return [atoms[i - 1] for i in sorted(order[: np.count_nonzero(abs(triangle.diagonal()) > 1e-13)])]
