"""Rational functions in lowest terms. The search needs FLINT's speed, and its factorisation; the kernel does not."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import prod
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from ...kernel.polynomials import Polynomial, monomial
from ...language.arithmetic import Divisible
from ...language.numbers import Exact, Number
from ...proofs.ranged.formulas import Formula, Quotients
from ..numerics.rounding import from_flint, to_flint

Poly = Any  # FLINT's fmpq_mpoly
Point = Mapping[str, Exact]
Place = list[fmpq]  # a point, as FLINT takes it
MAX_UNKNOWNS = 16


class Field:
    """Rational functions of the variables, which come first, and of some unknowns."""

    def __init__(self, variables: Sequence[str]) -> None:
        self.variables = list(variables)
        self.ring = fmpq_mpoly_ctx.get(("z", len(variables) + MAX_UNKNOWNS), "deglex")
        self.one = self.ring.constant(1)

    def poly(self, polynomial: Polynomial) -> Poly:
        """It must have no negative power."""
        rest = [0] * MAX_UNKNOWNS
        terms = {
            (*(dict(key).get(v, 0) for v in self.variables), *rest): to_flint(c) for key, c in polynomial.terms.items()
        }
        return self.ring.from_dict(terms)

    def polynomial(self, poly: Poly) -> Polynomial:
        keys = (monomial(dict(zip(self.variables, map(int, powers), strict=False))) for powers in poly.monoms())
        return Polynomial(zip(keys, map(from_flint, poly.coeffs()), strict=True))

    def of(self, number: Number | Polynomial) -> Quotient:
        if isinstance(number, Quotient):
            return number
        if not isinstance(number, Formula | Polynomial):
            return Quotient(self, self.ring.constant(to_flint(number)), self.one)
        above, *below = (number.above, *number.below.elements()) if isinstance(number, Formula) else (number,)
        lift = Polynomial([(monomial({name: -min(0, *above.powers(name)) for name in above.free_symbols}), 1)])
        return Quotient(self, self.poly(above * lift), prod(map(self.poly, [lift, *below])))

    def unknown(self, index: int) -> Quotient:
        return Quotient(self, self.ring.gen(len(self.variables) + index), self.one)

    def coordinates(self, point: Point) -> Place:
        """With every unknown at zero."""
        return [*(to_flint(point[name]) for name in self.variables), *[fmpq(0)] * MAX_UNKNOWNS]


class Quotient(Divisible):
    def __init__(self, field: Field, above: Poly, below: Poly) -> None:
        if not below.is_one():
            common = above.gcd(below)
            common *= (below / common).leading_coefficient()
            above, below = above / common, below / common
        self.field, self.above, self.below = field, above, below

    def of(self, number: Number) -> Quotient:
        return self.field.of(number)

    def __add__(self, other: Number) -> Quotient:
        other = self.of(other)
        if other.below == self.below:
            return Quotient(self.field, self.above + other.above, self.below)
        return Quotient(self.field, self.above * other.below + other.above * self.below, self.below * other.below)

    def __mul__(self, other: Number) -> Quotient:
        other = self.of(other)
        return Quotient(self.field, self.above * other.above, self.below * other.below)

    def reciprocal(self) -> Quotient:
        if not self:
            raise ZeroDivisionError
        return Quotient(self.field, self.below, self.above)

    def __bool__(self) -> bool:
        return not self.above.is_zero()

    def __len__(self) -> int:
        return len(self.above) + len(self.below) - 1

    def __repr__(self) -> str:
        return f"({self.above})/({self.below})"

    def at(self, coordinates: Place) -> fmpq:
        return self.above(*coordinates) / self.below(*coordinates)

    def slope(self, unknown: int) -> Quotient:
        """In an unknown that the denominator lacks."""
        return Quotient(self.field, self.above.derivative(len(self.field.variables) + unknown), self.below)

    def formula(self, domain: Quotients) -> Formula:
        """Raises Rejected unless the domain shows that no factor of the denominator vanishes."""
        content, factors = self.below.factor()
        found = domain.formula(self.field.polynomial(self.above / content))
        for factor, power in factors:
            found = found / domain.formula(self.field.polynomial(factor)) ** int(power)
        return found


def by_power(poly: Poly, variable: int) -> list[Poly]:
    """Its coefficients as a polynomial in one variable, from the constant up."""
    found = [poly.subs({variable: 0})]
    for power in range(1, int(poly.degrees()[variable]) + 1):
        poly = poly.derivative(variable) / power
        found.append(poly.subs({variable: 0}))
    return found


def terms_of(poly: Poly) -> list[Poly]:
    return [poly.context().term(coefficient, powers) for powers, coefficient in poly.terms()]
