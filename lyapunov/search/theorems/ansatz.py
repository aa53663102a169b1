"""Writes each unknown as its natural size times a polynomial, and each cone as a matrix of polynomials."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations_with_replacement, product
from math import prod
from operator import or_
from typing import NamedTuple, TypeVar

import numpy as np

from ...guarantees.obligations import BOUND
from ...kernel.polynomials import Polynomial, monomial
from ...kernel.prover import Squares
from ...kernel.trace import Trace
from ...language.numbers import Exact
from ...proofs.ranged.formulas import Formula
from ...proofs.ranged.statement import atom_name
from .cones import Column, Cone, Row
from .frames import Edges, Frame, Powers, Size, inverse
from .problem import LOWER, Multiplier
from .symbols import quotient, settled, simplified

Key = TypeVar("Key", bound=Column)


class Coefficient(NamedTuple):
    """One Bernstein coefficient of a column's polynomial."""

    column: Column
    number: int


@dataclass(frozen=True)
class Block:
    """A matrix of polynomials times unknowns. Its margin is measured against a diagonal of magnitude·reference."""

    entries: Mapping[tuple[int, int], Mapping[Column, Polynomial]]
    references: Sequence[Polynomial]
    magnitudes: Sequence[float]


class Ansatz:
    """Function values and lone noise terms must cancel almost exactly, so each fixes one multiplier.

    That multiplier is then a formula in the others, and its own column stands for what is left over.
    """

    def __init__(self, edges: Edges, sizes: Mapping[Column, Size], frames: Sequence[Frame], anchor: Column) -> None:
        self.edges, self.frames, self.anchor, self._sizes = edges, frames, anchor, sizes
        self._scales = {column: edges.monomial(size.powers) for column, size in sizes.items()}
        self._free: dict[Column, Size] = dict(sizes)
        self._rows: dict[Column, Row] = {column: {column: scale} for column, scale in self._scales.items()}
        self.eliminated: set[Column] = set()
        waiting = [frame for frame in frames if _lone_row(frame) is not None]
        self._open = [frame for frame in frames if frame not in waiting]
        while waiting:
            solved = next((frame for frame in sorted(waiting, key=self._choices) if self._eliminate(frame)), None)
            if solved is None:
                break
            waiting.remove(solved)
        self._open += waiting

    def _choices(self, frame: Frame) -> int:
        return sum(isinstance(c, Multiplier) and c not in self.eliminated for c in _lone_row(frame) or ())

    def _eliminate(self, frame: Frame) -> bool:
        """Solve for a multiplier that is as large as anything else in the row, and whose coefficient divides all."""
        row, slack = _expand(_lone_row(frame) or {}, self._rows), next(filter(None, frame.sizes), None)
        for column in reversed([c for c in row if isinstance(c, Multiplier) and c not in self.eliminated]):
            pivot = row[column]
            ratios = {other: _ratio(entry, pivot) for other, entry in row.items() if other != column}
            signs = [sign for sign in (1, -1) if self.edges.region.is_nonnegative(pivot * sign)]
            if not signs or not all(r is not None and self.edges.is_bounded(r) for r in ratios.values()):
                continue
            solution = {other: -ratio for other, ratio in ratios.items() if ratio is not None}
            del self._free[column]
            if slack is not None:
                share = Size(slack.powers - self.edges.powers_of(pivot), slack.magnitude)
                solution[column], self._free[column] = self.edges.monomial(share.powers) * signs[0], share
            one = self.edges.region.formula(1)
            change = {other: {other: one} for other in self._rows} | {column: solution}
            self._rows = {name: _expand(old, change) for name, old in self._rows.items()}
            self.eliminated.add(column)
            return True
        return False

    def expand(self, weights_degree: int, multipliers_degree: int) -> Expansion:
        shapes: dict[Column, Row] = {}
        units: dict[Coefficient, float] = {}
        for column, size in self._free.items():
            degree = multipliers_degree if isinstance(column, Multiplier) else weights_degree
            found = self._shapes(0 if column in (self.anchor, LOWER) else degree)
            shapes[column] = {Coefficient(column, j): shape for j, shape in enumerate(found)}
            units |= {Coefficient(column, j): size.magnitude for j in range(len(found))}
        rows = {column: _expand(row, shapes) for column, row in self._rows.items()}
        blocks = [self._block(frame, rows) for frame in self._open]
        for column in (c for c in rows if c in self.eliminated or c == LOWER):
            sign = Cone(BOUND, {(0, 0): {column: self.edges.region.formula(1)}})
            blocks.append(self._block(Frame(sign, np.eye(1, dtype=int), [self._sizes[column]]), rows))
        return Expansion(rows, units, blocks)

    def _shapes(self, degree: int) -> list[Formula]:
        """Non-negative functions that span the polynomials of a degree in each variable."""
        region, sets = self.edges.region, []
        for name in self.edges.variables if degree else ():
            share = region.formula(Polynomial.variable(name)) / region.tops[name]
            sets.append([share**j * (1 - share) ** (degree - j) for j in range(degree + 1)])
        for factor in self.edges.factors if degree else ():
            if len(factor.terms) > 1:
                sets.append(
                    [region.formula(Polynomial([term])) / region.formula(factor) for term in factor.terms.items()]
                )
        return [prod(choice, start=region.formula(1)) for choice in product(*sets)]

    def _block(self, frame: Frame, rows: Mapping[Column, Row]) -> Block:
        common, halves = _split(frame, len(self.edges.factors))
        entries = {at: _expand(row, rows) for at, row in self._scaled(frame).items()}
        zero = self.edges.region.formula(0)
        references = [
            self.edges.monomial(size.powers - common - 2 * half) if size else zero
            for size, half in zip(frame.sizes, halves, strict=True)
        ]
        below = _denominator([*references, *(entry for row in entries.values() for entry in row.values())])
        return Block(
            {at: {unknown: entry.over(below) for unknown, entry in row.items()} for at, row in entries.items()},
            [reference.over(below) for reference in references],
            [size.magnitude if size else 1.0 for size in frame.sizes],
        )

    def _scaled(self, frame: Frame) -> dict[tuple[int, int], Row]:
        """The cone's matrix in the frame's basis, with each vector at its natural size."""
        common, halves = _split(frame, len(self.edges.factors))
        found = {}
        for (k, m), row in _in_basis(frame).items():
            unit = self.edges.monomial(-common - halves[k] - halves[m])
            found[k, m] = {column: simplified(entry * unit) for column, entry in row.items()}
        return found

    def squares(
        self, frame: Frame, trace: Trace, values: Mapping[Column, Formula], constants: Mapping[str, Exact]
    ) -> Squares | None:
        """A cone's block of the proof, once every number is known."""
        region, size = self.edges.region, frame.cone.size
        upper = {}
        for at, row in self._scaled(frame).items():
            total = sum((settled(entry, constants) * values[c] for c, entry in row.items()), region.formula(0))
            upper[at] = simplified(total)
        used = [k for k in range(size) if any(upper[min(k, m), max(k, m)] for m in range(size))]
        if not frame.cone.atoms or not used:
            return None
        below = _denominator(upper.values())
        polynomials = {at: entry.over(below) for at, entry in upper.items()}
        content = _content([p for p in polynomials.values() if p], region.with_zero)
        common, halves = _split(frame, len(self.edges.factors))
        names, vectors = [atom_name(trace, atom) for atom in frame.cone.atoms], []
        for k in used:
            unit, shares = self.edges.monomial(halves[k]), inverse(frame.basis)[k]
            vectors.append({name: unit * share for name, share in zip(names, shares, strict=True) if share})
        matrix = [[region.formula(polynomials[min(k, m), max(k, m)] / content) for m in used] for k in used]
        scale = simplified(Formula(region, content, below) * self.edges.monomial(common))
        return Squares(scale, vectors, matrix, frame.cone.layer)


@dataclass(frozen=True)
class Expansion:
    """`rows` gives each column in terms of the unknowns, and `units` the rough size of each unknown."""

    rows: Mapping[Column, Row]
    units: Mapping[Coefficient, float]
    blocks: Sequence[Block]


def _expand(row: Mapping[Key, Formula], meanings: Mapping[Key, Row]) -> Row:
    total: Row = {}
    for column, coefficient in row.items():
        for unknown, share in meanings[column].items():
            total[unknown] = total.get(unknown, 0) + coefficient * share
    return {unknown: simplified(entry) for unknown, entry in total.items() if entry}


def _in_basis(frame: Frame) -> dict[tuple[int, int], Row]:
    found, basis = {}, frame.basis
    region = next(entry.region for row in frame.cone.entries.values() for entry in row.values())
    for k, m in combinations_with_replacement(range(frame.cone.size), 2):
        shares = {}
        for i, j in frame.cone.entries:
            shares[i, j] = region.formula(int(basis[i, k] * basis[j, m] + basis[j, k] * basis[i, m] * (i != j)))
        found[k, m] = _expand({at: share for at, share in shares.items() if share}, frame.cone.entries)
    return found


def _lone_row(frame: Frame) -> Row | None:
    """The one entry of a cone that is a function value, or the square of a single noise."""
    if not all(atom.centred for atom in frame.cone.atoms):
        return None
    rows = {at: row for at, row in _in_basis(frame).items() if row}
    return next((row for (k, m), row in rows.items() if k == m), None) if len(rows) == 1 else None


def _ratio(entry: Formula, pivot: Formula) -> Formula | None:
    """entry/pivot, if that brings no new denominator but those that the pivot's scale already has."""
    above = quotient(entry.above, pivot.above)
    if above is None:
        return entry / pivot if pivot.region.is_positive(pivot * pivot) and entry.below | pivot.below else None
    return simplified(Formula(entry.region, prod(pivot.below.elements(), start=above), entry.below))


def _denominator(formulas: Iterable[Formula]) -> Counter[Polynomial]:
    return reduce(or_, (formula.below for formula in formulas), Counter())


def _split(frame: Frame, factors: int) -> tuple[Powers, list[Powers]]:
    """Powers with size_k ≈ common·half_k², where the first vector that is not null has half 0."""
    known = [size.powers for size in frame.sizes if size]
    common = known[0] if known else np.zeros(factors, dtype=int)
    return common, [(size.powers - common) // 2 if size else common * 0 for size in frame.sizes]


def _content(polynomials: Sequence[Polynomial], with_zero: frozenset[str]) -> Polynomial:
    """The greatest positive monomial that divides all of them."""
    names = set().union(*(p.free_symbols for p in polynomials)) - with_zero
    least = {name: min(min(p.powers(name)) for p in polynomials) for name in names}
    return Polynomial([(monomial(least), 1)])
