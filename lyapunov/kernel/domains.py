"""Exact numbers, and what the kernel needs to ask of them."""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import zip_longest
from math import comb
from typing import NoReturn, Protocol, cast

from ..language.errors import InputError
from ..language.numbers import Exact, Number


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


def _lifted(operation: Callable[..., Number]) -> Callable[..., Unknown]:
    def apply(*operands: object) -> Unknown:
        if not all(isinstance(operand, Unknown | int | Fraction | float) for operand in operands):
            return NotImplemented  # a vector scales itself
        return Unknown(operation(*map(exact, operands)))

    return apply


@dataclass(frozen=True, eq=False, repr=False)
class Unknown:
    """A symbolic number as an update sees it. A branch on it would be traced for only one of its values."""

    number: Number

    __add__ = __radd__ = _lifted(operator.add)
    __mul__ = __rmul__ = _lifted(operator.mul)
    __sub__, __rsub__ = _lifted(operator.sub), _lifted(lambda a, b: b - a)
    __truediv__, __rtruediv__ = _lifted(operator.truediv), _lifted(lambda a, b: b / a)
    __neg__, __pow__ = _lifted(operator.neg), _lifted(operator.pow)

    def _no_branch(self, *_: object) -> NoReturn:
        raise InputError(
            "this proof is for a range of parameters, so the update cannot compare or branch on one, or print it"
        )

    __bool__ = __hash__ = __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __repr__ = _no_branch


def as_argument(number: Number) -> Fraction | Unknown:
    """A number as an update or a term is given it. A count becomes a Fraction, so that `1 / n` is exact."""
    return Fraction(number) if isinstance(number, int | Fraction) else Unknown(exact(number))


def exact(number: object) -> Number:
    if isinstance(number, Unknown):
        return number.number
    if isinstance(number, int | Fraction | ScalePolynomial) or hasattr(number, "free_symbols"):
        return cast(Number, number)
    if isinstance(number, float):
        raise InputError("a float is not exact; use integers and parameters, as in `eta / 2`, or a Fraction")
    raise InputError("a vector can only be scaled by a number that is fixed before the step")


@dataclass(frozen=True)
class ScalePolynomial:
    """A non-constant polynomial in the scale t of the step sizes, lowest power first."""

    powers: tuple[Number, ...]

    @staticmethod
    def of(powers: list[Number]) -> Number:
        while len(powers) > 1 and powers[-1] == 0:
            powers.pop()
        return ScalePolynomial(tuple(powers)) if len(powers) > 1 else powers[0]

    def __add__(self, other: Number) -> Number:
        return ScalePolynomial.of([a + b for a, b in zip_longest(self.powers, _powers(other), fillvalue=0)])

    def __mul__(self, other: Number) -> Number:
        if not isinstance(other, int | Fraction | ScalePolynomial | float):
            return NotImplemented
        factor = _powers(other)
        product: list[Number] = [0] * (len(self.powers) + len(factor) - 1)
        for i, a in enumerate(self.powers):
            for j, b in enumerate(factor):
                product[i + j] += a * b
        return ScalePolynomial.of(product)

    def __radd__(self, other: Number) -> Number:
        return self + other

    def __rmul__(self, other: Number) -> Number:
        return self.__mul__(other)

    def __neg__(self) -> Number:
        return self * -1

    def __sub__(self, other: Number) -> Number:
        return self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other

    def __truediv__(self, other: Exact) -> Number:
        return self * (Fraction(1) / other)


SCALE = ScalePolynomial((0, 1))
DEGREE = 4


def _powers(number: Number) -> tuple[Number, ...]:
    return number.powers if isinstance(number, ScalePolynomial) else (exact(number),)


def at_full_scale(number: Number) -> Exact:
    """Its value at t = 1."""
    return cast(Exact, sum(_powers(number)))


def bernstein(number: Number, j: int) -> Number:
    """The coefficient of t^j·(1 − t)^(DEGREE − j). These products are all non-negative for 0 ≤ t ≤ 1."""
    powers = _powers(number)
    if len(powers) > DEGREE + 1:
        raise InputError("diminishing steps need an update that is linear in its step sizes")
    return sum(a * comb(DEGREE - i, j - i) for i, a in enumerate(powers[: j + 1]))
