"""The operators that follow from + and ×, for symbolic vectors and numbers."""

from __future__ import annotations

from math import prod
from typing import Any, Self


class Scalable:
    """A subclass has `__add__`, and a `__mul__` that takes at least a fraction."""

    __add__: Any
    __mul__: Any

    def __radd__(self, other: Any) -> Self:
        return self.__add__(other)

    def __rmul__(self, other: Any) -> Self:
        return self.__mul__(other)

    def __neg__(self) -> Self:
        return self * -1

    def __sub__(self, other: Any) -> Self:
        return self + -other

    def __rsub__(self, other: Any) -> Self:
        return -self + other


class Divisible(Scalable):
    """It also has a `reciprocal`, and `of` makes one of its kind from a fraction."""

    reciprocal: Any
    of: Any

    def __truediv__(self, other: Any) -> Self:
        return self * self.of(other).reciprocal()

    def __rtruediv__(self, other: Any) -> Self:
        return self.reciprocal() * other

    def __pow__(self, power: int) -> Self:
        return prod([self if power >= 0 else self.reciprocal()] * abs(power), start=self.of(1))
