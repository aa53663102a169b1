"""Obligations as matrices whose entries are formulas times unknowns, and their values in floats at a point."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ...guarantees.obligations import Obligation
from ...kernel.algebra import Atom, Form, Value
from ...kernel.polynomials import Polynomial
from ...kernel.prover import layers
from ...proofs.ranged.formulas import Formula, Region
from .centre import Array, Inequalities

Column = Hashable
Row = dict[Column, Formula]  # a sum of unknowns, each times a formula
Point = Mapping[str, float]


@dataclass(frozen=True, eq=False)
class Cone:
    """A matrix that must be semidefinite: that of some atoms, or with none, the coefficient of one value.

    `entries` holds the upper triangle. With a `layer`, it is the matrix of what that sample reveals of the atoms.
    """

    obligation: Obligation
    entries: dict[tuple[int, int], Row]
    atoms: tuple[Atom, ...] = ()
    layer: int | None = None

    @property
    def size(self) -> int:
        return len(self.atoms) or 1


def cones_of(obligation: Obligation, forms: Mapping[Column, Form], region: Region) -> Iterator[Cone]:
    """What makes Σ unknown·form non-negative."""
    rows: dict[Value | tuple[Atom, Atom], Row] = {}
    for column, form in forms.items():
        for key, coefficient in form.terms.items():
            share = Fraction(1, 2) if isinstance(key, tuple) and key[0] is not key[1] else 1
            rows.setdefault(key, {})[column] = region.formula(coefficient * share)
    yield from (Cone(obligation, {(0, 0): row}) for key, row in rows.items() if isinstance(key, Value))
    atoms = sorted({atom for key in rows if isinstance(key, tuple) for atom in key}, key=lambda atom: atom.index)
    for layer, members in _groups(atoms):
        entries: dict[tuple[int, int], Row] = {}
        for j, second in enumerate(members):
            entries |= {(i, j): rows[a, second] for i, a in enumerate(members[: j + 1]) if (a, second) in rows}
        yield Cone(obligation, entries, tuple(members), layer)


def _groups(atoms: Sequence[Atom]) -> Iterator[tuple[int | None, list[Atom]]]:
    """The kernel's layers. Where no layer mixes a noise with other atoms, whole vectors will do, and read better."""
    for block in sorted({atom.block for atom in atoms}):
        found = [(time, members) for time, members in layers(atoms) if members[0].block == block]
        if any(len({atom.centred for atom in members}) > 1 for _, members in found):
            yield from found
        else:
            yield from ((None, members) for time, members in found if time == 0 or members[0].centred)


class Evaluator:
    """The cones in floats, at any point."""

    def __init__(self, cones: Sequence[Cone], columns: Sequence[Column], signed: set[Column]) -> None:
        self.cones, self.columns = cones, list(columns)
        self._signed = np.array([column in signed for column in columns])
        self._starts = np.cumsum([0, *(len(columns) * cone.size**2 for cone in cones)])
        place = {column: k for k, column in enumerate(columns)}
        factors: dict[str | Polynomial, int] = {}
        slots, coefficients, powers = [], [], []
        for start, cone in zip(self._starts, cones, strict=False):
            for (i, j), row in cone.entries.items():
                for column, formula in row.items():
                    below: list[tuple[str | Polynomial, int]] = [(f, -power) for f, power in formula.below.items()]
                    for key, coefficient in formula.above.terms.items():
                        slots.append(start + (place[column] * cone.size + i) * cone.size + j)
                        coefficients.append(float(coefficient))
                        powers.append({factors.setdefault(f, len(factors)): power for f, power in [*below, *key]})
        self._factors, self._slots, self._coefficients = list(factors), np.array(slots), np.array(coefficients)
        self._powers = np.zeros((len(slots), len(factors)))
        for term, found in enumerate(powers):
            self._powers[term, list(found)] = list(found.values())

    def matrices(self, point: Point) -> list[Array]:
        """For each cone, one matrix for each unknown."""
        bases = [point[factor] if isinstance(factor, str) else value_at(factor, point) for factor in self._factors]
        terms = self._coefficients * np.prod(np.array(bases) ** self._powers, axis=1)
        flat, sizes = (np.bincount(self._slots, parts, self._starts[-1]) for parts in (terms, np.abs(terms)))
        flat[np.abs(flat) < 1e-15 * sizes] = 0  # terms that cancel at this point
        found: list[Array] = []
        for cone, part in zip(self.cones, np.split(flat, self._starts[1:-1]), strict=True):
            upper = part.reshape(-1, cone.size, cone.size).astype(float)
            found.append(upper + np.triu(upper, 1).transpose(0, 2, 1))
        return found

    def inequalities(self, point: Point) -> Inequalities:
        matrices = self.matrices(point)
        scalars = np.array([matrix[:, 0, 0] for matrix in matrices if matrix.shape[1] == 1])
        larger = [matrix for matrix in matrices if matrix.shape[1] > 1]
        return Inequalities(larger, scalars.reshape(-1, len(self.columns)), self._signed)


def value_at(number: Polynomial | Formula, point: Point) -> float:
    return float(number.at({name: Fraction(value) for name, value in point.items()}))
