"""The values of some variables that meet a list of inequalities, as a number domain for the kernel."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from math import prod

from ...kernel.polynomials import Polynomial
from ...language.errors import Rejected
from ...language.numbers import Number
from ..ranged.formulas import Quotients


class Hypotheses(Quotients):
    """A polynomial has a sign by its coefficients, by being supposed to, or by `learn`.

    `teacher(polynomial, strict)` is told of one that has none yet. It is not trusted, and can only call `learn`.
    """

    def __init__(self, variables: Iterable[str]) -> None:
        self.inside = {name: Fraction(100003 + 7919 * i**3, 1000003) for i, name in enumerate(variables)}
        self.with_zero = frozenset(self.inside)
        self.teacher: Callable[[Polynomial, bool], object] = lambda polynomial, strict: None
        self.supposed: dict[Polynomial, bool] = {}  # each is at least zero, or with True more than zero
        self.divisors: list[Polynomial] = []
        self._known: dict[Polynomial, bool] = {}
        self._defining = False

    def suppose(self, number: Number, strict: bool = False) -> None:
        polynomial = self.numerator(number)
        self.supposed[polynomial] = strict or self.supposed.get(polynomial, False)
        self._note(polynomial, strict)
        for name in sorted(polynomial.free_symbols & self.with_zero):  # β ≥ 1/100 makes β a possible divisor
            if len(polynomial.free_symbols) == 1 and not self._has_sign(Polynomial.variable(name), True):
                self._has_sign(Polynomial.variable(name), False)

    @contextmanager
    def defining(self) -> Iterator[None]:
        """A statement speaks only of values at which it is defined. So in this block a divisor is supposed non-zero."""
        self._defining = True
        try:
            yield
        finally:
            self._defining = False

    def numerator(self, number: Number) -> Polynomial:
        """A polynomial with no negative power, and with the sign of the number."""
        above = self.formula(number).above
        return above / self.common_monomial(above)

    def is_nonnegative(self, number: Number) -> bool:
        return self._has_sign(self.numerator(number), False)

    def is_positive(self, number: Number) -> bool:
        polynomial = self.numerator(number)
        if self._has_sign(polynomial, True):
            return True
        if not (self._defining and polynomial and self._has_sign(polynomial, False)):
            return False
        self.divisors.append(polynomial)
        self.suppose(polynomial, strict=True)
        return True

    def is_semidefinite(self, matrix: Sequence[Sequence[Number]]) -> bool:
        """By Schur complements times their pivots. Where a pivot is zero, its complement shows that its row is."""
        if not matrix:
            return True
        (pivot, *row), rest = matrix[0], [line[1:] for line in matrix[1:]]
        if any(not self.is_zero(entry - line[0]) for entry, line in zip(row, matrix[1:], strict=True)):
            return False
        complement = [[pivot * rest[i][j] - a * b for j, b in enumerate(row)] for i, a in enumerate(row)]
        return self.is_nonnegative(pivot) and self.is_semidefinite(rest) and self.is_semidefinite(complement)

    def learn(self, polynomial: Polynomial, times: Polynomial, products: Sequence[Sequence[Polynomial]]) -> None:
        """A positive multiple of the polynomial is a sum of products, whose factors have signs or come in pairs."""
        factors = [times, *(factor for product in products for factor in product)]
        if any(power < 0 for factor in factors for key in factor.terms for _, power in key):
            raise Rejected("a factor has a negative power")
        odd = (factor for product in products for factor, count in Counter(product).items() if count % 2)
        if not self.sign(times) or any(self.sign(factor) is None for factor in odd):
            raise Rejected("a factor is not shown to have a sign")
        if times * polynomial != sum(map(prod, products)):
            raise Rejected("the two sides differ")
        self._note(polynomial, any(all(map(self.sign, product)) for product in products))

    def _note(self, polynomial: Polynomial, strict: bool) -> None:
        self._known[polynomial] = strict or self._known.get(polynomial, False)
        if strict and len(polynomial.terms) == 1 and min(polynomial.terms.values()) > 0:
            nonzero = (name for name in polynomial.free_symbols if Polynomial.variable(name) in self._known)
            self._known |= {Polynomial.variable(name): True for name in nonzero}
            self.with_zero = frozenset(name for name in self.inside if not self._known.get(Polynomial.variable(name)))

    def _has_sign(self, polynomial: Polynomial, strict: bool) -> bool:
        wanted = (True,) if strict else (True, False)
        if self.sign(polynomial) not in wanted:
            self.teacher(polynomial, strict)
        return self.sign(polynomial) in wanted

    def sign(self, polynomial: Polynomial) -> bool | None:
        """True if it is shown to be positive, False if only to be non-negative, and otherwise None."""
        odd = {name for key in polynomial.terms for name, power in key if power % 2}
        signed = all(Polynomial.variable(name) in self._known for name in odd)
        if not signed or any(coefficient < 0 for coefficient in polynomial.terms.values()):
            return self._known.get(polynomial)
        return self._known.get(polynomial) or any(self.with_zero.isdisjoint(dict(key)) for key in polynomial.terms)
