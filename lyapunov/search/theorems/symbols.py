"""Arithmetic on formulas that only the search needs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import product
from math import ceil, floor, prod

from ...kernel.polynomials import Polynomial, monomial
from ...language.numbers import Exact
from ...proofs.ranged.formulas import Formula

_SMOOTH = sorted(2**a * 3**b * 5**c for a, b, c in product(range(10), range(3), range(7)))


def quotient(dividend: Polynomial, divisor: Polynomial) -> Polynomial | None:
    """None unless the division is exact."""
    names = sorted(dividend.free_symbols | divisor.free_symbols)

    def leading(polynomial: Polynomial) -> Polynomial:
        return Polynomial([max(polynomial.terms.items(), key=lambda term: [dict(term[0]).get(n, 0) for n in names])])

    rest, found = dividend, Polynomial()
    while rest:
        term = leading(rest) / leading(divisor)
        if any(min(term.powers(n)) < min(dividend.powers(n)) - min(divisor.powers(n)) for n in names):
            return None
        rest, found = rest - term * divisor, found + term
    return found


def simplified(formula: Formula) -> Formula:
    """With each factor of the denominator cancelled that can be."""
    above, below = formula.above, Counter(formula.below)
    for factor in formula.below.elements():
        if (cancelled := quotient(above, factor)) is not None:
            above, below[factor] = cancelled, below[factor] - 1
    return Formula(formula.region, above, +below)


def substitute(polynomial: Polynomial, values: Mapping[str, Exact]) -> Polynomial:
    terms = []
    for key, coefficient in polynomial.terms.items():
        known = prod(Fraction(values[name]) ** power for name, power in key if name in values)
        terms.append((monomial({name: power for name, power in key if name not in values}), coefficient * known))
    return Polynomial(terms)


def settled(formula: Formula, values: Mapping[str, Exact]) -> Formula:
    """With numbers for some variables."""
    above, *below = (formula.region.formula(substitute(p, values)) for p in (formula.above, *formula.below.elements()))
    return simplified(prod((1 / factor for factor in below), start=above))


def simplest(low: Fraction, high: Fraction) -> Fraction:
    """The fraction with the least numerator and denominator in [low, high]."""
    if high < 0:
        return -simplest(-high, -low)
    if ceil(low) <= high:
        return Fraction(max(ceil(low), 0))
    return floor(low) + 1 / simplest(1 / (high - floor(low)), 1 / (low - floor(low)))


def tidiest(low: Fraction, high: Fraction) -> Fraction:
    """As `simplest`, but past small denominators only products of 2, 3 and 5, whose sums and products stay short."""
    plain = simplest(low, high)
    if plain.denominator < 10:
        return plain
    return next((Fraction(ceil(low * q), q) for q in _SMOOTH if ceil(low * q) <= high * q), plain)


def simple_neighbours(number: float, widest: float = 0.6) -> Iterator[Fraction]:
    """Fractions ever nearer to a number, and less simple."""
    seen, width = set(), Fraction(widest * abs(number))
    for halvings in range(24):
        candidate = tidiest(Fraction(number) - width / 2**halvings, Fraction(number) + width / 2**halvings)
        if candidate not in seen:
            seen.add(candidate)
            yield candidate
