"""Exact numbers, and what the kernel needs to ask of them."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from itertools import zip_longest
from math import comb
from typing import Any, Protocol

from .errors import InputError

Number = Any  # an int, a Fraction, a Polynomial or a sympy expression


class Domain(Protocol):
    """Each answer is True only when it is established; undecided is False."""

    def is_zero(self, number: Number) -> bool: ...
    def is_nonnegative(self, number: Number) -> bool: ...
    def is_positive(self, number: Number) -> bool: ...


class Rationals:
    """Fractions. A float is never zero and has no sign here, so it cannot pass a check."""

    def is_zero(self, number: Number) -> bool:
        return isinstance(number, int | Fraction) and number == 0

    def is_nonnegative(self, number: Number) -> bool:
        return isinstance(number, int | Fraction) and number >= 0

    def is_positive(self, number: Number) -> bool:
        return isinstance(number, int | Fraction) and number > 0


def exact(number: Number) -> Number:
    if isinstance(number, int | Fraction | Polynomial) or hasattr(number, "free_symbols"):
        return number
    if isinstance(number, float):
        raise InputError("a float is not exact; use integers and parameters, as in `eta / 2`, or a Fraction")
    raise InputError("a vector can only be scaled by a number that is fixed before the step")


@dataclass(frozen=True)
class Polynomial:
    """A non-constant polynomial in the scale t of the step sizes, lowest power first."""

    powers: tuple[Number, ...]

    @staticmethod
    def of(powers: list[Number]) -> Number:
        while len(powers) > 1 and powers[-1] == 0:
            powers.pop()
        return Polynomial(tuple(powers)) if len(powers) > 1 else powers[0]

    def __add__(self, other: Number) -> Number:
        return Polynomial.of([a + b for a, b in zip_longest(self.powers, _powers(other), fillvalue=0)])

    def __mul__(self, other: Number) -> Number:
        if not isinstance(other, int | Fraction | Polynomial | float):
            return NotImplemented
        factor = _powers(other)
        product: list[Number] = [0] * (len(self.powers) + len(factor) - 1)
        for i, a in enumerate(self.powers):
            for j, b in enumerate(factor):
                product[i + j] += a * b
        return Polynomial.of(product)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Number:
        return self * -1

    def __sub__(self, other: Number) -> Number:
        return self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other

    def __truediv__(self, other: Number) -> Number:
        return self * (Fraction(1) / other)


SCALE = Polynomial((0, 1))
DEGREE = 4


def _powers(number: Number) -> tuple[Number, ...]:
    return number.powers if isinstance(number, Polynomial) else (exact(number),)


def bernstein(number: Number, j: int) -> Number:
    """The coefficient of t^j·(1 − t)^(DEGREE − j). These products are all non-negative for 0 ≤ t ≤ 1."""
    powers = _powers(number)
    if len(powers) > DEGREE + 1:
        raise InputError("diminishing steps need an update that is linear in its step sizes")
    return sum(a * comb(DEGREE - i, j - i) for i, a in enumerate(powers[: j + 1]))
