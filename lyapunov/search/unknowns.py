"""Linear combinations of unknowns, which pass through the kernel's obligations in place of numbers."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from fractions import Fraction

from ..language.numbers import Number

Column = Hashable
ONE: Column = "one"  # the unknown that is fixed at 1


class Linear:
    def __init__(self, coefficients: dict[Column, Number]) -> None:
        self.coefficients = {column: c for column, c in coefficients.items() if c != 0}

    @staticmethod
    def of(number: Number) -> Linear:
        return number if isinstance(number, Linear) else Linear({ONE: number})

    def __add__(self, other: Number) -> Linear:
        total = dict(self.coefficients)
        for column, c in Linear.of(other).coefficients.items():
            total[column] = total.get(column, 0) + c
        return Linear(total)

    def __sub__(self, other: Number) -> Linear:
        return self + other * -1

    def __rsub__(self, other: Number) -> Linear:
        return -self + other

    def __mul__(self, factor: Number) -> Linear:
        return Linear({column: c * factor for column, c in self.coefficients.items()})

    def __neg__(self) -> Linear:
        return self * -1

    def __truediv__(self, divisor: int) -> Linear:
        return self * Fraction(1, divisor)

    def at(self, values: Mapping[Column, Fraction]) -> Number:
        return sum((c * values.get(column, 0) for column, c in self.coefficients.items()), Fraction(0))


def unknown(column: Column) -> Linear:
    return Linear({column: 1})
