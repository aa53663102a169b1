"""Writes each unknown as its natural size times a polynomial, and each cone as a matrix of polynomials."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import combinations_with_replacement, product
from math import prod
from operator import or_
from typing import Any, NamedTuple

from ...guarantees.obligations import Obligation
from ...kernel.bernstein import Box
from ...kernel.polynomials import Polynomial
from ...kernel.prover import Squares
from ...kernel.trace import Trace
from ...language.numbers import Exact
from ...proofs.ranged.evidence import atom_name
from ...proofs.ranged.formulas import Formula
from ..unknowns import LOWER, Column, Multiplier
from .cones import Row
from .frames import Edges, ScaledBasis, Size, inverse
from .symbols import expanded, quotient, settled, simplified

Entries = Mapping[tuple[int, int], Row]


class BernsteinUnknown(NamedTuple):
    """One Bernstein coefficient of a column's polynomial."""

    column: Column
    number: int


class PolynomialMatrix(NamedTuple):
    """Its entries are polynomials times unknowns. Its margin is measured against a diagonal of magnitude·reference."""

    entries: Mapping[tuple[int, int], Mapping[Any, Polynomial]]
    references: Sequence[Polynomial]
    magnitudes: Sequence[float]


class Expansion(NamedTuple):
    """`rows` gives each column in terms of the unknowns, and `units` the rough size of each unknown."""

    rows: Mapping[Column, Row]
    units: Mapping[BernsteinUnknown, float]
    matrices: Sequence[PolynomialMatrix]
    box: Box
    anchor: Column


class Ansatz:
    """Function values and lone noise terms must cancel almost exactly, so each fixes one multiplier.

    That multiplier is then a formula in the others, and its own column stands for what is left over.
    """

    def __init__(
        self, edges: Edges, sizes: Mapping[Column, Size], frames: Sequence[ScaledBasis], anchor: Column
    ) -> None:
        self.edges, self._sizes, self._anchor = edges, sizes, anchor
        self._free: dict[Column, Size] = dict(sizes)
        self._rows: dict[Column, Row] = {
            column: {column: edges.monomial(size.powers)} for column, size in sizes.items()
        }
        self._entries = {frame: self._in_basis(frame) for frame in frames}
        self._eliminated: set[Column] = set()
        # One that is a function value, or the square of a single noise, has just one entry.
        lone = {
            f: rows[0] for f in frames if all(a.centred for a in f.cone.atoms) and (rows := _lone(self._entries[f]))
        }

        def choices(frame: ScaledBasis) -> int:
            return sum(isinstance(c, Multiplier) and c not in self._eliminated for c in lone[frame])

        self._open = [frame for frame in frames if frame not in lone]
        while solved := next((f for f in sorted(lone, key=choices) if self._eliminate(f, lone[f])), None):
            del lone[solved]
        self._open += lone

    def _in_basis(self, frame: ScaledBasis) -> Entries:
        found, basis, formula = {}, frame.basis, self.edges.region.formula
        for k, m in combinations_with_replacement(range(frame.cone.size), 2):
            shares = {
                (i, j): int(basis[i, k] * basis[j, m] + (basis[j, k] * basis[i, m] if i != j else 0))
                for i, j in frame.cone.entries
            }
            found[k, m] = expanded({at: formula(share) for at, share in shares.items() if share}, frame.cone.entries)
        return found

    def _eliminate(self, frame: ScaledBasis, lone: Row) -> bool:
        """Solve for a multiplier that is as large as anything else in the row, and whose coefficient divides all."""
        row, slack = expanded(lone, self._rows), next(filter(None, frame.sizes), None)
        for column in reversed([c for c in row if isinstance(c, Multiplier) and c not in self._eliminated]):
            pivot = row[column]
            ratios = ((other, _ratio(entry, pivot)) for other, entry in row.items() if other != column)
            solution = {other: -ratio for other, ratio in ratios if ratio and self.edges.is_bounded(ratio)}
            signs = [sign for sign in (1, -1) if self.edges.region.is_nonnegative(pivot * sign)]
            if not signs or len(solution) < len(row) - 1:
                continue
            del self._free[column]
            if slack is not None:
                share = Size(slack.powers - self.edges.powers_of(pivot), slack.magnitude)
                solution[column], self._free[column] = self.edges.monomial(share.powers) * signs[0], share
            self._rows = {name: expanded(old, {column: solution}) for name, old in self._rows.items()}
            self._eliminated.add(column)
            return True
        return False

    def expand(self, weights_degree: int, multipliers_degree: int) -> Expansion:
        shapes: dict[Column, Row] = {}
        units: dict[BernsteinUnknown, float] = {}
        for column, size in self._free.items():
            degree = multipliers_degree if isinstance(column, Multiplier) else weights_degree
            is_constant = column == self._anchor or (column == LOWER and degree < 2)
            found = self._shapes(0 if is_constant else degree)
            shapes[column] = {BernsteinUnknown(column, j): shape for j, shape in enumerate(found)}
            units |= {BernsteinUnknown(column, j): size.magnitude for j in range(len(found))}
        rows = {column: expanded(row, shapes) for column, row in self._rows.items()}
        matrices, edges = [self._matrix(frame, rows) for frame in self._open], self.edges
        for column in (c for c in rows if c in self._eliminated or c == LOWER):  # these must not be negative
            unit = 1 / edges.monomial(self._sizes[column].powers)
            entry = expanded({column: unit}, rows)
            matrices.append(_cleared({(0, 0): entry}, [edges.region.formula(1)], [self._sizes[column].magnitude]))
        box = {name: edges.region.box[name] for name in edges.variables}
        return Expansion(rows, units, matrices, box, self._anchor)

    def _shapes(self, degree: int) -> list[Formula]:
        """Non-negative functions that span the polynomials of a degree in each variable."""
        region, sets = self.edges.region, []
        for name in self.edges.variables if degree else ():
            bottom, top = region.box[name]
            share = region.formula(Polynomial.variable(name) - bottom) / (top - bottom)
            sets.append([share**j * (1 - share) ** (degree - j) for j in range(degree + 1)])
        for factor in self.edges.factors if degree else ():
            if len(factor.terms) > 1:
                sets.append(
                    [region.formula(Polynomial([term])) / region.formula(factor) for term in factor.terms.items()]
                )
        return [prod(choice, start=region.formula(1)) for choice in product(*sets)]

    def _matrix(self, frame: ScaledBasis, rows: Mapping[Column, Row]) -> PolynomialMatrix:
        references = [
            self.edges.monomial(size.powers - frame.common - 2 * half) if size else self.edges.region.formula(0)
            for size, half in zip(frame.sizes, frame.halves, strict=True)
        ]
        entries = {at: expanded(row, rows) for at, row in self._scaled(frame)}
        return _cleared(entries, references, [size.magnitude if size else 1.0 for size in frame.sizes])

    def _scaled(self, frame: ScaledBasis) -> Iterator[tuple[tuple[int, int], Row]]:
        """The cone's entries in the frame's basis, with each vector at its natural size."""
        for (k, m), row in self._entries[frame].items():
            unit = self.edges.monomial(-frame.common - frame.halves[k] - frame.halves[m])
            yield (k, m), {column: simplified(entry * unit) for column, entry in row.items()}

    def squares(
        self, obligation: Obligation, trace: Trace, values: Mapping[Column, Formula], constants: Mapping[str, Exact]
    ) -> Iterator[Squares[Mapping[str, Formula]]]:
        """Those of the proof of an obligation, once every number is known."""
        region = self.edges.region
        for frame in (f for f in self._entries if f.cone.obligation == obligation and f.cone.atoms):
            entries = {}
            for (k, m), row in self._scaled(frame):
                total = sum((settled(entry, constants) * values[c] for c, entry in row.items()), region.formula(0))
                entries[k, m] = entries[m, k] = simplified(total)
            if not (used := sorted({k for (k, _), entry in entries.items() if entry})):
                continue
            below = _denominator(entries.values())
            polynomials = {at: entry.over(below) for at, entry in entries.items()}
            content = region.common_monomial(Polynomial((key, 1) for p in polynomials.values() for key in p.terms))
            names, shares = [atom_name(trace, atom) for atom in frame.cone.atoms], inverse(frame.basis)
            units = {k: self.edges.monomial(frame.halves[k]) for k in used}
            vectors = [{name: units[k] * c for name, c in zip(names, shares[k], strict=True) if c} for k in used]
            matrix = [[region.formula(polynomials[k, m] / content) for m in used] for k in used]
            scale = simplified(Formula(region, content, below) * self.edges.monomial(frame.common))
            yield Squares(scale, vectors, matrix, frame.cone.layer)


def _lone(entries: Entries) -> list[Row]:
    """Its entry on the diagonal, if it has no other."""
    filled = [at for at, row in entries.items() if row]
    return [entries[k, m] for k, m in filled if k == m and len(filled) == 1]


def _cleared(entries: Entries, references: Sequence[Formula], magnitudes: Sequence[float]) -> PolynomialMatrix:
    """Over one denominator."""
    below = _denominator([*references, *(entry for row in entries.values() for entry in row.values())])
    polynomials = {at: {unknown: entry.over(below) for unknown, entry in row.items()} for at, row in entries.items()}
    return PolynomialMatrix(polynomials, [reference.over(below) for reference in references], magnitudes)


def _ratio(entry: Formula, pivot: Formula) -> Formula | None:
    """entry/pivot, if that brings no new denominator but those that the pivot's scale already has."""
    above = quotient(entry.above, pivot.above)
    if above is None:
        return entry / pivot if pivot.region.is_positive(pivot * pivot) and entry.below | pivot.below else None
    return simplified(Formula(entry.region, prod(pivot.below.elements(), start=above), entry.below))


def _denominator(formulas: Iterable[Formula]) -> Counter[Polynomial]:
    return reduce(or_, (formula.below for formula in formulas), Counter())
