"""Reads a theorem's formula, which may have roots, within limits of size."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from math import comb

from ...kernel.polynomials import Polynomial, counted, monomial
from ...language.errors import InputError
from ...language.formulas import MAX_POWER, Reader
from ...language.numbers import Exact
from .formulas import Formula, Region

MAX_TERMS = 1000
MAX_PRODUCTS = 20_000
MAX_BITS = 2000


class IrrationalRoot(InputError):
    """In these variables, a root is no formula."""


def parse(text: str, region: Region, symbols: Mapping[str, Formula]) -> Formula:
    """Arithmetic on the symbols: numbers, + - * /, powers and sqrt."""
    return _OnARegion(symbols, region.formula)(text)


class _OnARegion(Reader):
    def root(self, base: Formula, degree: int) -> Formula:
        """No variable is negative, so the root of one term with a positive coefficient is the obvious one."""
        if len(base.above.terms) == 1 and not base.below:
            ((key, coefficient),) = base.above.terms.items()
            powers = monomial({name: power // degree for name, power in key})
            root = Polynomial([(powers, root_above(abs(Fraction(coefficient)), degree))])
            if root**degree == base.above:
                return base.of(root)
        raise IrrationalRoot("a root must be of a product of powers of kappa and n, as in sqrt(mu/L) or 2*n^(2/3)")

    def apply(self, operation: Callable[[Formula, Formula], Formula], left: Formula, right: Formula) -> Formula:
        if _length(left) * _length(right) > MAX_PRODUCTS:
            raise InputError("a formula is too large to expand")
        result = operation(left, right)
        terms = result.above.terms
        bits = max((c.numerator.bit_length() + c.denominator.bit_length() for c in terms.values()), default=0)
        degree = max((abs(power) for key in terms for _, power in key), default=0)
        if _length(result) > MAX_TERMS or bits > MAX_BITS or degree > MAX_POWER:
            raise InputError(f"a formula passes a limit: {MAX_TERMS} terms, degree {MAX_POWER}, or {MAX_BITS} bits")
        return result


def _length(formula: Formula) -> int:
    """At least the number of terms, with the denominator multiplied out."""
    below = 1
    for factor, power in formula.below.items():
        below *= comb(power + len(factor.terms) - 1, power)
    return len(formula.above.terms) + below


def root_above(number: Exact, degree: int, digits: int = 6) -> Fraction:
    """The root of a positive number if it is rational, and otherwise a fraction just above it, to that many digits."""
    scale = number.denominator * 10**digits
    target = number * scale**degree
    low, high = 0, 2 ** (int(target).bit_length() // degree + 1)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if counted(middle**degree) >= target else (middle, high)
    return Fraction(high, scale)
