"""Linear combinations of unknowns, which pass through the kernel's obligations in place of numbers."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from fractions import Fraction
from typing import NamedTuple

from ...classes.rules import Fact
from ...guarantees.obligations import Obligation
from ...language.numbers import Exact, Number

Column = Hashable
ONE: Column = "one"  # the unknown that is fixed at 1
LOWER: Column = "lower"  # the multiple of the quantity that the potential bounds
GIVEN: Column = "given"  # multiplies a potential whose weights the user gave
Unknowns = Callable[[Column], Number]  # stands a symbol or a number for each unknown


class Weight(NamedTuple):
    """A term's weight at the end of an epoch or, with a `piece`, how much larger it is at the start of that piece."""

    term: str
    piece: int | None = None


class Multiplier(NamedTuple):
    obligation: Obligation
    fact: Fact


def subject(column: Column) -> Hashable:
    """The term or the fact that an unknown multiplies."""
    return column.term if isinstance(column, Weight) else column.fact if isinstance(column, Multiplier) else column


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

    def __radd__(self, other: Number) -> Linear:
        return self + other

    def __sub__(self, other: Number) -> Linear:
        return self + other * -1

    def __rsub__(self, other: Number) -> Linear:
        return -self + other

    def __mul__(self, factor: Number) -> Linear:
        if factor == 1:
            return self
        return Linear({column: c * factor for column, c in self.coefficients.items()})

    def __rmul__(self, factor: Number) -> Linear:
        return self * factor

    def __neg__(self) -> Linear:
        return self * -1

    def __truediv__(self, divisor: Exact) -> Linear:
        return self * (Fraction(1) / divisor)


def unknown(column: Column) -> Linear:
    return Linear({column: 1})
