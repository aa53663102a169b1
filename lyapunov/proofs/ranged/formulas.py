"""Quotients of polynomials on a region, as a number domain for the kernel."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from math import prod
from typing import cast

from ...kernel.bernstein import Box, Matrix, Piece, cover, is_corner
from ...kernel.domains import Domain
from ...kernel.polynomials import Polynomial, monomial
from ...language.arithmetic import Divisible
from ...language.errors import InputError, Rejected
from ...language.numbers import Exact, Number

SMOOTHNESS, VARIANCE = "L", "sigma2"
MAX_COEFFICIENTS = 20_000


class Quotients(Domain):
    """A domain of formulas. Each variable is positive, unless it is among those `with_zero`."""

    with_zero: frozenset[str]
    inside: Mapping[str, Exact]  # a point at which no divisor vanishes
    extent = " on the whole range"

    def formula(self, number: Number | Polynomial) -> Formula:
        return number if isinstance(number, Formula) else Formula(self, Polynomial.of(cast(Exact, number)), Counter())

    def is_zero(self, number: Number) -> bool:
        return not self.formula(number).above

    def is_whole(self, number: Number) -> bool:
        """Only a constant is shown to be."""
        formula = self.formula(number)
        return formula == round(formula.at(self.inside))

    def common_monomial(self, polynomial: Polynomial) -> Polynomial:
        """The greatest monomial that divides a polynomial and is positive everywhere."""
        least = {name: min(polynomial.powers(name)) for name in polynomial.free_symbols - self.with_zero}
        return Polynomial([(monomial(least), 1)])


@dataclass(frozen=True)
class Region(Quotients):
    """Every L > 0 and σ² ≥ 0, and each other variable in (bottom, top]. Those in `with_zero` may also be 0.

    A bottom that is not given is 0. Each answer is True only if it is shown at every point.
    """

    tops: Mapping[str, Exact] = field(default_factory=dict)
    with_zero: frozenset[str] = frozenset([VARIANCE])
    bottoms: Mapping[str, Exact] = field(default_factory=dict)

    @property
    def box(self) -> Box:
        return {name: (self.bottoms.get(name, 0), top) for name, top in self.tops.items()}

    def along(self, name: str, share: Exact) -> Exact:
        """The value that is this share of the way from the bottom to the top."""
        return self.bottoms.get(name, 0) * (1 - share) + self.tops[name] * share

    @property
    def inside(self) -> dict[str, Exact]:  # type: ignore[override]
        return {SMOOTHNESS: 1, VARIANCE: 1, **self.tops}

    def at_arbitrary_point(self, number: Number) -> Fraction:
        """The value at one point inside, whose coordinates have no special relation."""
        point = {name: self.along(name, Fraction(1009, 2003 + 101 * i)) for i, name in enumerate(self.tops)}
        return self.formula(number).at({SMOOTHNESS: Fraction(1019, 1021), VARIANCE: Fraction(1031, 1033), **point})

    def is_nonnegative(self, number: Number) -> bool:
        return all(pieces is not None for pieces in self.sign_covers(number))

    def is_positive(self, number: Number) -> bool:
        quiet = self.sign_covers(self.formula(number).above.coefficient(VARIANCE, 0))
        is_positive = any(pieces and all(map(self._is_positive_on, pieces)) for pieces in quiet)
        return is_positive and self.is_nonnegative(number)

    def is_semidefinite(self, matrix: Sequence[Sequence[Number]]) -> bool:
        """Only one whose entries are polynomials is shown to be."""
        rows = [[self.formula(entry) for entry in row] for row in matrix]
        if any(entry.below or entry != rows[j][i] for i, row in enumerate(rows) for j, entry in enumerate(row)):
            return False
        return self.cover([[entry.above for entry in row] for row in rows]) is not None

    def sign_covers(self, number: Number) -> list[list[Piece] | None]:
        """The Bernstein coefficients of what multiplies each power of L and σ². Denominators are positive."""
        parts = [self.formula(number).above]
        for name in (SMOOTHNESS, VARIANCE):
            parts = [part.coefficient(name, power) for part in parts for power in sorted(part.powers(name))]
        return [self.cover([[part / self.common_monomial(part)]]) for part in parts]

    def _is_positive_on(self, piece: Piece) -> bool:
        """Given coefficients ≥ 0. On (a, b] the last Bernstein polynomial is positive; on [a, b] it or the first is."""
        degrees = max(piece.coefficients)
        for index, ((number,),) in piece.coefficients.items():
            below_top = {name for name, j, degree in zip(piece.box, index, degrees, strict=True) if j < degree}
            if is_corner(index, degrees) and below_top <= self.with_zero and number <= 0:
                return False
        return True

    def cover(self, matrix: Matrix) -> list[Piece] | None:
        """Pieces on which a matrix of polynomials has semidefinite Bernstein coefficients, or None."""
        entries = [Polynomial.of(entry) for row in matrix for entry in row]
        powers = {name: {0}.union(*(entry.powers(name) for entry in entries)) for name in self.tops}
        is_bounded = all(entry.free_symbols <= self.tops.keys() for entry in entries)
        if not is_bounded or any(min(found) < 0 for found in powers.values()):
            return None
        if len(entries) * prod(max(found) + 1 for found in powers.values()) > MAX_COEFFICIENTS:
            raise InputError(f"a matrix of the theorem has more than {MAX_COEFFICIENTS} Bernstein coefficients")
        return cover(matrix, self.box)


@dataclass(frozen=True, eq=False)
class Formula(Divisible):
    """`above` over the product of the factors `below`. Division admits only factors that are positive on the region.

    So a formula has a value at every point, and its sign is that of `above`. `==` says whether two formulas are the
    same everywhere, which is what the kernel asks when it collects terms. An update may not ask it.
    """

    region: Quotients
    above: Polynomial
    below: Counter[Polynomial]

    @property
    def free_symbols(self) -> set[str]:
        return self.above.free_symbols.union(*(factor.free_symbols for factor in self.below))

    def of(self, number: Number) -> Formula:
        return self.region.formula(number)

    def at(self, point: Mapping[str, Exact]) -> Fraction:
        return self.above.at(point) / prod(factor.at(point) for factor in self.below.elements())

    def over(self, factors: Counter[Polynomial]) -> Polynomial:
        """The numerator over a multiple of the denominator."""
        return prod((factors - self.below).elements(), start=self.above)

    def __add__(self, other: Number) -> Formula:
        if not isinstance(other, Formula | Exact):
            return NotImplemented
        addend = self.of(other)
        below = self.below | addend.below
        return Formula(self.region, self.over(below) + addend.over(below), below)

    def __mul__(self, other: Number) -> Formula:
        if not isinstance(other, Formula | Exact):
            return NotImplemented
        factor = self.of(other)
        return Formula(self.region, self.above * factor.above, self.below + factor.below)

    def reciprocal(self) -> Formula:
        if len(self.above.terms) == 1 and not self.above.free_symbols & self.region.with_zero:
            return self.region.formula(prod(self.below.elements(), start=1 / self.above))
        sign = 1 if self.region.is_positive(self) else -1
        if not self.region.is_positive(self * sign):
            raise Rejected("a divisor is not shown to be non-zero on the whole range", leftover=self)
        # Scaled, so that multiples of one divisor count as the same factor.
        unit = self.region.common_monomial(self.above) * (sign * abs(Fraction(self.above.terms[min(self.above.terms)])))
        factor = self.above / unit
        below = Counter([] if factor == 1 else [factor])
        return Formula(self.region, prod(self.below.elements(), start=1 / unit), below)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Formula | Exact) and not (self - other if other else self).above

    def __bool__(self) -> bool:
        return bool(self.above)

    def __hash__(self) -> int:
        return hash(self.at(self.region.inside))
