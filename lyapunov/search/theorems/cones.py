"""Obligations as matrices whose entries are formulas times unknowns, and their values in floats at a point."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, compress

import numpy as np

from ...guarantees.obligations import Obligation
from ...kernel.algebra import Atom, Form, Key, Value
from ...kernel.polynomials import Polynomial
from ...kernel.prover import apart, layers
from ...proofs.ranged.formulas import Formula, Region
from ..classes.visits import atoms_in
from ..numerics.solver import Constraint, Floats, minimise, packed
from ..unknowns import LOWER, ONE, Column
from .centre import Barrier
from .potentials import Forms, OpenTheorem

Row = dict[Column, Formula]  # a sum of unknowns, each times a formula
Point = Mapping[str, float]


@dataclass(frozen=True, eq=False)
class FormulaMatrix:
    """One that must be semidefinite: that of some atoms, or with none, the coefficient of one value.

    `entries` holds the upper triangle. With a `layer`, it is the matrix of what that sample reveals of the atoms.
    """

    obligation: Obligation
    entries: dict[tuple[int, int], Row]
    atoms: tuple[Atom, ...] = ()
    layer: int | None = None

    @property
    def size(self) -> int:
        return len(self.atoms) or 1


def _cones_of(obligation: Obligation, forms: Mapping[Column, Form], region: Region) -> Iterator[FormulaMatrix]:
    """What makes Σ unknown·form non-negative."""
    rows: dict[Key, Row] = {}
    for column, form in forms.items():
        for key, coefficient in form.terms.items():
            share = Fraction(1, 2) if isinstance(key, tuple) and key[0] is not key[1] else 1
            rows.setdefault(key, {})[column] = region.formula(coefficient * share)
    yield from (FormulaMatrix(obligation, {(0, 0): row}) for key, row in rows.items() if isinstance(key, Value))
    for layer, members in _groups(atoms_in(rows)):
        entries = {(i, j): rows[a, b] for j, b in enumerate(members) for i, a in enumerate(members) if (a, b) in rows}
        yield FormulaMatrix(obligation, entries, tuple(members), layer)


def _groups(atoms: Sequence[Atom]) -> Iterator[tuple[int | None, list[Atom]]]:
    """The kernel's layers. Where no layer mixes a noise with other atoms, whole vectors will do, and read better."""
    for group in apart(atoms):
        found = [(time, members) for time, members in layers(atoms) if members[0] in group]
        if any(len({atom.centred for atom in members}) > 1 for _, members in found):
            yield from found
        else:
            yield from ((None, members) for time, members in found if time == 0 or members[0].centred)


class Evaluator:
    """The cones in floats, at any point."""

    def __init__(self, theorem: OpenTheorem, forms: Forms) -> None:
        region, used = theorem.statement.range.region, [column for found in forms.values() for column in found]
        self.cones = cones = [cone for item in forms.items() for cone in _cones_of(*item, region)]
        self.columns = columns = [c for c in dict.fromkeys([ONE, *theorem.shapes, LOWER, *used]) if c in used]
        self._signed = np.array([column in theorem.signed for column in columns])
        self._starts = np.cumsum([0, *(len(columns) * cone.size**2 for cone in cones)])
        place = {column: k for k, column in enumerate(columns)}
        terms = [
            (
                start + (place[column] * cone.size + i) * cone.size + j,
                float(coefficient),
                {factor: -power for factor, power in formula.below.items()} | dict(key),
            )
            for start, cone in zip(self._starts, cones, strict=False)
            for (i, j), row in cone.entries.items()
            for column, formula in row.items()
            for key, coefficient in formula.above.terms.items()
        ]
        self._slots, self._coefficients, powers = map(np.array, zip(*terms, strict=True))
        self._factors = list(dict.fromkeys(chain(*powers)))
        self._powers = np.array([[found.get(factor, 0) for factor in self._factors] for found in powers], dtype=float)

    def matrices(self, point: Point) -> list[Floats]:
        """For each cone, one matrix for each unknown."""
        bases = [point[factor] if isinstance(factor, str) else value_at(factor, point) for factor in self._factors]
        terms = self._coefficients * np.prod(np.array(bases) ** self._powers, axis=1)
        flat, sizes = (np.bincount(self._slots, parts, self._starts[-1]) for parts in (terms, np.abs(terms)))
        flat[np.abs(flat) < 1e-15 * sizes] = 0  # terms that cancel at this point
        parts = zip(self.cones, np.split(flat.astype(float), self._starts[1:-1]), strict=True)
        uppers = (part.reshape(-1, cone.size, cone.size) for cone, part in parts)
        return [upper + np.triu(upper, 1).transpose(0, 2, 1) for upper in uppers]

    def barrier(self, point: Point, fixed: Column, without: Collection[Column] = ()) -> Barrier:
        kept = np.array([column not in without for column in self.columns])
        place = int(kept[: self.columns.index(fixed)].sum())
        return Barrier([matrix[kept] for matrix in self.matrices(point)], self._signed[kept], place)

    def cheapest(self, point: Point, fixed: Column, prices: Floats) -> set[Column] | None:
        """The unknowns of a proof that uses few. Quicker than a barrier, but only to be trusted at moderate sizes."""
        cone, rows = packed(self.matrices(point))
        rows = rows * cone.weights[:, None]
        rows /= np.maximum(abs(rows).max(axis=0), 1e-300)
        free = np.array([column != fixed for column in self.columns])
        signs = Constraint.between(np.where(self._signed[free], -np.inf, 0), np.full(free.sum(), np.inf))
        proof = Constraint(cone, rows[:, free], rows[:, ~free][:, 0] + 1e-8 * cone.identity)
        if not (found := minimise(prices[free], [proof, signs], 1e-7)):
            return None
        return set(compress(compress(self.columns, free), abs(found.point) > 1e-5 * abs(found.point).max()))


def value_at(number: Polynomial | Formula, point: Point) -> float:
    return float(number.at({name: Fraction(value) for name, value in point.items()}))
