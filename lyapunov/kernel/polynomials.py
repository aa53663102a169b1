"""Polynomials in named variables, with exact coefficients."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from fractions import Fraction
from functools import lru_cache
from math import prod

from ..language.arithmetic import Divisible
from ..language.numbers import Exact, Number

Monomial = tuple[tuple[str, int], ...]  # (variable, non-zero power), sorted by variable; () is the number 1
# Is shown the results of the arithmetic, and can only refuse, by raising once a file has asked for too much.
meter: ContextVar[Callable[[Exact, int], None]] = ContextVar("meter", default=lambda number, operations: None)


def counted(number: Exact, operations: int = 1) -> Exact:
    meter.get()(number, operations)
    return number


@lru_cache(maxsize=2**16)
def times(first: Monomial, second: Monomial) -> Monomial:
    powers = dict(first)
    for name, power in second:
        powers[name] = powers.get(name, 0) + power
    return monomial(powers)


def monomial(powers: Mapping[str, int]) -> Monomial:
    return tuple(sorted((name, power) for name, power in powers.items() if power))


class Polynomial(Divisible):
    """A sum of monomials. Powers may be negative, so it can be divided by a single term. Floats are refused.

    `==` says whether two polynomials are the same at every point, and there is no order.
    """

    def __init__(self, terms: Iterable[tuple[Monomial, Exact]] = ()) -> None:
        counted(0, 3)  # even a zero takes time to make
        total: dict[Monomial, Exact] = {}
        for key, coefficient in terms:
            total[key] = counted(total[key] + coefficient if key in total else coefficient)
        self.terms: Mapping[Monomial, Exact] = {key: c for key, c in total.items() if c}

    @staticmethod
    def variable(name: str) -> Polynomial:
        return Polynomial([(((name, 1),), 1)])

    @staticmethod
    def of(number: Polynomial | Exact) -> Polynomial:
        if isinstance(number, Polynomial):
            return number
        if not isinstance(number, Exact):
            raise TypeError(f"a polynomial takes integers and fractions, and not {type(number).__name__}")
        return Polynomial([((), number)])

    @property
    def free_symbols(self) -> set[str]:
        return {name for key in self.terms for name, _ in key}

    def powers(self, name: str) -> set[int]:
        """The powers of one variable that occur."""
        return {dict(key).get(name, 0) for key in self.terms}

    def coefficient(self, name: str, power: int) -> Polynomial:
        """What multiplies name^power."""
        inverse = monomial({name: -power})
        return Polynomial((times(key, inverse), c) for key, c in self.terms.items() if dict(key).get(name, 0) == power)

    def at(self, point: Mapping[str, Exact]) -> Fraction:
        total = Fraction(0)
        for key, coefficient in self.terms.items():
            total += coefficient * prod(Fraction(point[name]) ** power for name, power in key)
            counted(total, 4)
        return total

    def __add__(self, other: Number) -> Polynomial:
        if not isinstance(other, Polynomial | Exact):
            return NotImplemented
        return Polynomial([*self.terms.items(), *Polynomial.of(other).terms.items()])

    def __mul__(self, other: Number) -> Polynomial:
        if not isinstance(other, Polynomial | Exact):
            return NotImplemented
        factor = Polynomial.of(other).terms.items()
        return Polynomial((times(a, b), p * q) for a, p in self.terms.items() for b, q in factor)

    def reciprocal(self) -> Polynomial:
        if len(self.terms) != 1:
            raise ZeroDivisionError("a polynomial can only be divided by a single non-zero term")
        ((key, coefficient),) = self.terms.items()
        return Polynomial([(tuple((name, -power) for name, power in key), 1 / Fraction(coefficient))])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Polynomial | Exact) and self.terms == Polynomial.of(other).terms

    def __hash__(self) -> int:
        counted(0, len(self.terms))
        return hash(frozenset(self.terms.items())) if self.free_symbols else hash(self.terms.get((), 0))

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __repr__(self) -> str:
        return f"Polynomial({sorted(self.terms.items())})"
