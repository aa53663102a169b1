"""The linear program of a pencil proof. Its unknowns are the coefficients of monomials that are given."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from fractions import Fraction
from itertools import permutations, product
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import coo_array

from ....certificates.pencil import LEFT, Pair, outweighs, polynomial
from ....guarantees.obligations import Obligation
from ....kernel.algebra import Form
from ....kernel.polynomials import Monomial, Polynomial, monomial, times

YOUNG_FACTORS = [digit * Fraction(10) ** power for power in range(-2, 3) for digit in (1, 2, 5)]
Limits = Mapping["Unknown", tuple[float | None, float | None]]
Forms = Mapping[Obligation, Form]
_TOLERANCES = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}


class Unknown(NamedTuple):
    """The coefficient of one monomial in a formula, which is never negative as a whole."""

    formula: Any
    monomial: Monomial


class YoungBound(NamedTuple):
    """The formula that bounds the coefficient of an inner product, which is then split with this weight."""

    obligation: Obligation
    pair: Pair
    weight: Monomial
    factor: Fraction


def leading(monomials: Iterable[Monomial], depth: int = 1) -> list[Monomial]:
    """Those that no other outweighs; and with more `depth`, the same among the rest."""
    rest = sorted(set(monomials))
    first = [key for key in rest if not any(outweighs(other, key) for other in rest if other != key)]
    return first + (leading(set(rest) - set(first), depth - 1) if depth > 1 else [])


def _inverse(key: Monomial) -> Monomial:
    return tuple((name, -power) for name, power in key)


class Program:
    """Each row of sums is one polynomial, whose negative terms must be paid for by terms that outweigh them."""

    def __init__(self, fixed: Forms, columns: Mapping[Unknown, Forms], may_vanish: Collection[str]) -> None:
        self._sums: dict[Any, dict[Monomial, dict[Unknown | None, float]]] = defaultdict(dict)
        for unknown, forms in [(None, fixed), *columns.items()]:
            for obligation, form in forms.items():
                for key, coefficient in form.terms.items():
                    signs = (1, -1) if isinstance(key, tuple) and key[0] is not key[1] else (1,)
                    for (power, c), sign in product(polynomial(coefficient).terms.items(), signs):
                        place = times(power, unknown.monomial if unknown else ())
                        self._add((obligation, key, sign), place, unknown, sign * c)
        for unknown in columns:
            self._add(unknown.formula, unknown.monomial, unknown, 1)
        self.youngs = list(self._youngs({LEFT, *may_vanish}))
        for unknown in self.youngs:
            (obligation, (a, b), weight, factor), bound = unknown
            for sign in 1, -1:
                self._add((obligation, (a, b), sign), bound, unknown, 1)
            self._add((obligation, (a, a), 1), times(bound, weight), unknown, -factor / 2)
            self._add((obligation, (b, b), 1), times(bound, _inverse(weight)), unknown, -1 / (2 * factor))
        self.unknowns = [*columns, *self.youngs]
        self._assemble()

    def _add(self, row: Hashable, place: Monomial, unknown: Unknown | None, number: Fraction | int) -> None:
        entries = self._sums[row].setdefault(place, {})
        entries[unknown] = entries.get(unknown, 0) + float(number)

    def _youngs(self, may_vanish: set[str]) -> Iterator[Unknown]:
        """A weight moves the bound onto a large term of one of the two squares."""

        def largest(*row: Hashable) -> list[Monomial]:
            keys = self._sums.get(row, ())
            return leading((monomial({v: p for v, p in key if v not in may_vanish}) for key in keys), 2)

        for obligation, (a, b), _ in [row for row in self._sums if type(row) is tuple and row[-1] == -1]:
            bounds = largest(obligation, (a, b), 1)
            weights = [times(key, _inverse(bound)) for key in largest(obligation, (a, a), 1) for bound in bounds]
            weights += [times(bound, _inverse(key)) for key in largest(obligation, (b, b), 1) for bound in bounds]
            for weight, factor, bound in product(dict.fromkeys(weights), YOUNG_FACTORS, bounds):
                yield Unknown(YoungBound(obligation, (a, b), weight, factor), bound)

    def _assemble(self) -> None:
        """A further variable carries what is left of each term to each of the next smaller ones."""
        index = {unknown: i for i, unknown in enumerate(self.unknowns)}
        self._free: list[float] = []
        entries, width = [], len(index)
        for terms in self._sums.values():
            rows = {key: len(self._free) + i for i, key in enumerate(terms)}
            self._free += [shares.get(None, 0) for shares in terms.values()]
            entries += [(rows[key], index[u], -c) for key, shares in terms.items() for u, c in shares.items() if u]
            below = defaultdict(list)
            for large, small in (pair for pair in permutations(terms, 2) if outweighs(*pair)):
                below[large].append(small)
            for large, smaller in list(below.items()):
                for small in sorted(set(smaller).difference(*(below[key] for key in smaller))):
                    entries += [(rows[large], width, 1), (rows[small], width, -1)]
                    width += 1
        row, column, number = zip(*entries, strict=True)
        self._matrix = coo_array((number, (row, column)), shape=(len(self._free), width)).tocsc()

    def solve(self, limits: Limits, prices: Mapping[Unknown, float] | None = None) -> dict[Unknown, float] | None:
        """A point at the least price, or None."""
        carriers = self._matrix.shape[1] - len(self.unknowns)
        usual = [(0 if isinstance(unknown.formula, YoungBound) else None, None) for unknown in self.unknowns]
        bounds = [limits.get(unknown, each) for unknown, each in zip(self.unknowns, usual, strict=True)]
        bounds += [(0, None)] * carriers
        kept = np.flatnonzero([each != (0, 0) for each in bounds])
        costs = np.array([(prices or {}).get(unknown, 0) for unknown in self.unknowns] + [0] * carriers, float)
        found = linprog(
            costs[kept], self._matrix[:, kept], self._free, bounds=[bounds[i] for i in kept], options=_TOLERANCES
        )
        if found.status:
            return None
        values = np.zeros(len(bounds))
        values[kept] = found.x
        return dict(zip(self.unknowns, map(float, values), strict=False))


def formulas(values: Mapping[Unknown, Fraction]) -> dict[Hashable, Polynomial]:
    found: dict[Hashable, Polynomial] = defaultdict(Polynomial)
    for (formula, key), number in values.items():
        found[formula] += Polynomial([(key, number)])
    return {formula: total for formula, total in found.items() if total}
