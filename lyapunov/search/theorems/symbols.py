"""Arithmetic on formulas that only the search needs."""

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from math import prod
from typing import Any

from ...kernel.polynomials import Polynomial, monomial
from ...language.numbers import Exact
from ...proofs.ranged.formulas import Formula
from ..lemmas.quotients import Field


def quotient(dividend: Polynomial, divisor: Polynomial) -> Polynomial | None:
    """None unless the division is exact."""
    field = Field(sorted(dividend.free_symbols | divisor.free_symbols))
    ratio = field.of(dividend) / field.of(divisor)
    return field.polynomial(ratio.above) / field.polynomial(ratio.below) if len(ratio.below) == 1 else None


def simplified(formula: Formula) -> Formula:
    """With each factor of the denominator cancelled that can be."""
    above, below = formula.above, Counter(formula.below)
    for factor in formula.below.elements():
        if (cancelled := quotient(above, factor)) is not None:
            above, below[factor] = cancelled, below[factor] - 1
    return Formula(formula.region, above, +below)


def expanded(row: Mapping[Any, Formula], meanings: Mapping[Any, Mapping[Any, Any]]) -> dict[Any, Formula]:
    """A linear combination, with each unknown that has a meaning replaced by that combination of others."""
    total: dict[Any, Formula] = {}
    for column, coefficient in row.items():
        for unknown, share in meanings.get(column, {column: 1}).items():
            total[unknown] = total.get(unknown, 0) + coefficient * share
    return {unknown: simplified(entry) for unknown, entry in total.items() if entry}


def substituted(polynomial: Polynomial, values: Mapping[str, Exact]) -> Polynomial:
    terms = []
    for key, coefficient in polynomial.terms.items():
        known = prod(Fraction(values[name]) ** power for name, power in key if name in values)
        terms.append((monomial({name: power for name, power in key if name not in values}), coefficient * known))
    return Polynomial(terms)


def settled(formula: Formula, values: Mapping[str, Exact]) -> Formula:
    """With numbers for some variables."""
    above, *below = (formula.of(substituted(p, values)) for p in (formula.above, *formula.below.elements()))
    return simplified(prod((1 / factor for factor in below), start=above))
