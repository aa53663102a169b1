"""What is left of one obligation for every k, as a matrix of polynomials in s, in a basis that can be changed.

As s → 0 some multipliers and directions of the matrix must vanish, each at its own order. Until those are taken out,
no proof has a margin, and so none survives rounding.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import chain
from math import comb, prod
from operator import mul
from typing import NamedTuple

from flint import fmpq, fmpq_poly

from ...classes.rules import Fact
from ...guarantees.obligations import Obligation, Parts
from ...kernel.algebra import Atom, Form, Key, Value
from ...kernel.polynomials import Polynomial
from ...language.numbers import Number
from ...proofs.every_step import REGION
from ..classes.visits import atoms_in
from ..failures import NotSearched
from ..numerics.rounding import to_flint
from ..unknowns import Column, LinearSum

# Every polynomial here is s^SHIFT times the one that it stands for, which may have negative powers.
SHIFT = 24
FIRST_ORDER, LAST_ORDER = -2, 5  # whatever vanishes faster than the last is taken to be zero
ZERO, UNIT = fmpq_poly(), fmpq_poly([1])
Row = dict[Column, fmpq]


class Rational(NamedTuple):
    """A function of s, in lowest terms."""

    above: fmpq_poly
    below: fmpq_poly  # it is 1 at s = 0


def _laurent(polynomial: Polynomial, shift: int) -> fmpq_poly:
    if not polynomial.free_symbols <= {"s"}:
        raise NotSearched(
            "a point at which the update takes a gradient depends on theta_next; keep that point in the state, as in "
            '{"x": x_new, "y": x_new + (theta - 1) / theta_next * (x_new - x)}'
        )
    terms = (fmpq_poly([to_flint(c)]).left_shift(shift + dict(key).get("s", 0)) for key, c in polynomial.terms.items())
    return sum(terms, ZERO)


def _rational(number: Number) -> Rational:
    formula = REGION.formula(number)
    above = _laurent(formula.above, SHIFT)
    below = prod((_laurent(factor, 0) for factor in formula.below.elements()), start=UNIT)
    common = above.gcd(below)
    common *= (below // common)[0]
    return Rational(above // common, below // common)


def _lcm(polynomials: Sequence[fmpq_poly]) -> fmpq_poly:
    found = reduce(lambda a, b: a * b // a.gcd(b), polynomials, UNIT)
    return found / found[0]


def _lowest(polynomial: fmpq_poly) -> tuple[fmpq, int]:
    """The coefficient and the power of the term that is largest as s → 0."""
    return next((c, power - SHIFT) for power, c in enumerate(polynomial.coeffs()) if c)


def _times_power(polynomial: fmpq_poly, power: int) -> fmpq_poly:
    return polynomial.left_shift(power) if power >= 0 else polynomial.right_shift(-power)


class Remainder:
    """`divisor`·(the slack less the facts), for unknown weights and multipliers.

    The multiplier of a fact, or of a value that is left over, is s^order times a polynomial over `multiplier_divisor`.
    The unknowns of that polynomial are its Bernstein coefficients. The square of a basis vector has an order too.
    """

    def __init__(
        self,
        obligation: Obligation,
        parts: Parts,
        facts: Mapping[Fact, Form],
        unit: Callable[[Key | Atom], Fraction],
        degree: int | None,
    ) -> None:
        """With no `degree` the obligation does not depend on s."""
        self.obligation, self.is_constant, self._unit = obligation, degree is None, unit
        forms: dict[Hashable, Form] = {}
        for coefficient, form in parts:
            for column, factor in LinearSum.of(coefficient).coefficients.items():
                forms[column] = forms.get(column, Form({})) + form * factor
        self.weights = list(forms)
        keys = [key for form in (*forms.values(), *facts.values()) for key in form.terms]
        signs: dict[Hashable, Form] = dict([*facts.items(), *((k, Form({k: 1})) for k in keys if isinstance(k, Value))])
        forms |= {name: -form for name, form in signs.items()}
        sums = {name: {key: _rational(c * unit(key)) for key, c in form.terms.items()} for name, form in forms.items()}
        self.scales = {
            name: 1 / max(abs(_lowest(q.above)[0]) for q in sums[name].values()) for name in signs if sums[name]
        }
        of_facts = _lcm([entry.below for name in self.scales for entry in sums[name].values()])
        self.divisor = _lcm([of_facts, *(entry.below for name in self.weights for entry in sums[name].values())])
        self.multiplier_divisor = self.divisor // of_facts
        self.degree = (degree or 0) + self.multiplier_divisor.degree()
        self._tabulate({name: sums[name] for name in (*self.weights, *self.scales)}, of_facts)
        first = 0 if self.is_constant else FIRST_ORDER
        self.orders: dict[Hashable, int] = dict.fromkeys([*self.scales, *range(len(self.atoms))], first)
        # Each basis vector in the atoms, and each atom in the basis.
        side = range(len(self.atoms))
        self.basis = [[UNIT.left_shift(SHIFT) if a == b else ZERO for b in side] for a in side]
        self._inverse = list(map(list, self.basis))

    def _tabulate(self, sums: Mapping[Hashable, Mapping[Key, Rational]], of_facts: fmpq_poly) -> None:
        keys = dict.fromkeys(key for form in sums.values() for key in form)
        self.atoms = atoms_in(keys)
        self._names, values = list(sums), [key for key in keys if isinstance(key, Value)]
        self._matrices = [[[ZERO] * len(self.atoms) for _ in self.atoms] for _ in sums]
        self._values = [[ZERO] * len(values) for _ in sums]
        for i, (name, form) in enumerate(sums.items()):
            for key, (above, below) in form.items():
                entry = above * (of_facts * self.scales[name] if name in self.scales else self.divisor) // below
                if isinstance(key, Value):
                    self._values[i][values.index(key)] = entry
                else:
                    a, b = map(self.atoms.index, key)
                    self._matrices[i][a][b] = self._matrices[i][b][a] = entry if a == b else entry / 2

    def shear(self, a: int, b: int, share: fmpq, power: int) -> None:
        """Add share·s^power times basis vector b to basis vector a."""
        self.basis[a] = [x + _times_power(y, power) * share for x, y in zip(self.basis[a], self.basis[b], strict=True)]
        for matrix in self._matrices:
            matrix[b] = [x - _times_power(y, power) * share for x, y in zip(matrix[b], matrix[a], strict=True)]
        for row in chain(self._inverse, *self._matrices):
            row[b] = row[b] - _times_power(row[a], power) * share

    def adopt(self, terms: Mapping[Atom, Number], atom: Atom) -> None:
        """Let a vector that is likely to be small, as it is for large k, take the place of one of its atoms."""
        if not terms.keys() <= set(self.atoms):
            return
        shares = [_rational(terms.get(each, 0) * self._unit(each)).above for each in self.atoms]
        found = [sum(map(mul, shares, column), ZERO).right_shift(SHIFT) for column in zip(*self._inverse, strict=True)]
        if found[a := self.atoms.index(atom)]:
            pivot, least = _lowest(found[a])
            for b, entry in enumerate(found):
                if entry and b != a:
                    self.shear(a, b, _lowest(entry)[0] / pivot, _lowest(entry)[1] - least)

    def lower(self, item: Hashable) -> None:
        """Its first coefficient must vanish."""
        self.orders[item] += 1
        if self.is_constant or self.orders[item] > LAST_ORDER:
            del self.orders[item]

    def multiples(self, name: Hashable) -> dict[Column, fmpq_poly]:
        """The unknowns of a multiplier, each with its polynomial, apart from the power of s."""
        d, rest = self.degree, fmpq_poly([1, -1])
        return {(self.obligation, name, j): (rest ** (d - j) * comb(d, j)).left_shift(j) for j in range(d + 1)}

    @property
    def multiplied(self) -> list[Hashable]:
        return [name for name in self.scales if name in self.orders]

    def _columns(self) -> Iterator[tuple[int, Column, fmpq_poly, int]]:
        for i, name in enumerate(self._names):
            if name not in self.scales:
                yield i, name, UNIT, 0
            elif name in self.orders:
                yield from ((i, column, factor, self.orders[name]) for column, factor in self.multiples(name).items())

    def rows(self) -> tuple[list[Row], dict[tuple[int, int, int], Row]]:
        """Those that must vanish, and by (a, b, power) the coefficients of the matrix once its orders are taken out."""
        found: dict[tuple[int, int, int], Row] = {}
        for i, column, factor, order in self._columns():
            rows = *((a, row[a:]) for a, row in enumerate(self._matrices[i])), (-1, self._values[i])
            present = [(a, b, entry) for a, row in rows for b, entry in enumerate(row, a) if entry]
            for a, b, entry in present:
                for power, c in enumerate((entry * factor).right_shift(SHIFT // 2).coeffs(), order - SHIFT // 2):
                    if c:
                        found.setdefault((a, b, power), {})[column] = c
        equalities, entries, orders = [], {}, self.orders
        for (a, b, power), row in found.items():
            if a not in orders or b not in orders or 2 * power < orders[a] + orders[b]:
                equalities.append(row)
            else:
                entries[a, b, power - orders[a] // 2 - orders[b] // 2] = row
        return equalities, entries
