"""Exact numbers, and what the kernel needs to ask of them."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NoReturn, cast

from ..language.errors import InputError, Rejected
from ..language.numbers import Exact, Number
from .polynomials import Polynomial

# The scale of diminishing steps. Their proof is for the range 0 ≤ t ≤ 1.
T = Polynomial.variable("t")


class Domain:
    """Decides signs. Each answer is True only when it is established.

    This one is a range with no variables, whose numbers are fractions. A float has no sign, so it cannot pass a check.
    """

    extent = ""  # where a sign was asked for, to end a message

    def is_zero(self, number: Number) -> bool:
        return isinstance(number, Exact | Polynomial) and number == 0

    def is_nonnegative(self, number: Number) -> bool:
        return isinstance(number, Exact) and number >= 0

    def is_positive(self, number: Number) -> bool:
        return isinstance(number, Exact) and number > 0

    def is_whole(self, number: Number) -> bool:
        return isinstance(number, Exact) and number.denominator == 1

    def is_semidefinite(self, matrix: Sequence[Sequence[Number]]) -> bool:
        return len(matrix) == 1 and self.is_nonnegative(matrix[0][0])

    def require_sign(self, number: Number, what: str, *, strict: bool = False) -> None:
        if not (self.is_positive(number) if strict else self.is_nonnegative(number)):
            sign = "positive" if strict else "non-negative"
            raise Rejected(f"{what} is not shown to be {sign}{self.extent}", leftover=number)


POINT = Domain()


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
            "this proof is for a range of parameters, so the update cannot compare or branch on one, or print it; "
            "only with --horizon can it branch on k"
        )

    __bool__ = __hash__ = __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __repr__ = _no_branch


def as_argument(number: Number) -> Fraction | Unknown:
    """A number as an update or a term is given it. A count becomes a Fraction, so that `1 / n` is exact."""
    if isinstance(number, int):
        return Fraction(number)
    return number if isinstance(number, Fraction) else Unknown(exact(number))


def exact(number: object) -> Number:
    if isinstance(number, Unknown):
        return number.number
    if isinstance(number, int | Fraction) or hasattr(number, "free_symbols"):
        return cast(Number, number)
    if isinstance(number, float):
        raise InputError("a float is not exact; use integers and parameters, as in `eta / 2`, or a Fraction")
    raise InputError("a vector can only be scaled by a number that is fixed before the step")


def scale_basis(j: int, degree: int) -> Polynomial:
    return T**j * (1 - T) ** (degree - j)


def at_full_scale(number: Number) -> Exact:
    """Its value at t = 1."""
    return number.at({"t": 1}) if isinstance(number, Polynomial) else cast(Exact, number)
