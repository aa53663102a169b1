"""Matrices of long decimals that carry a bound on their error, with powers in O(log N) products."""

from __future__ import annotations

from dataclasses import dataclass
from decimal import Decimal, localcontext

import numpy as np

from .intervals import DIGITS, DOWN, UP, Interval
from .matrices import Array, identity

# More than the relative error of a rounded sum of a thousand products.
ROUNDING = Decimal(10) ** (5 - DIGITS)
_COARSE = UP.copy()
_COARSE.prec = 9
_to_decimal = np.frompyfunc(lambda number: DOWN.divide(number.numerator, number.denominator), 1, 1)


@dataclass(frozen=True)
class IntervalMatrix:
    """Each true entry is within `radius` of `middle`."""

    middle: Array
    radius: Array

    @staticmethod
    def of(exact: Array) -> IntervalMatrix:
        middle = _to_decimal(exact)
        with localcontext(_COARSE):
            return IntervalMatrix(middle, abs(middle) * ROUNDING)

    def __matmul__(self, other: IntervalMatrix) -> IntervalMatrix:
        with localcontext(DOWN):
            middle = self.middle.dot(other.middle)
        with localcontext(_COARSE):
            left, right = abs(self.middle), abs(other.middle)
            return IntervalMatrix(
                middle, left.dot(other.radius + right * ROUNDING) + self.radius.dot(right + other.radius)
            )

    def __add__(self, other: IntervalMatrix) -> IntervalMatrix:
        with localcontext(DOWN):
            middle = self.middle + other.middle
        with localcontext(_COARSE):
            return IntervalMatrix(middle, self.radius + other.radius + abs(middle) * ROUNDING)

    @property
    def is_usable(self) -> bool:
        """Whether it is still accurate, which powers with a repeated eigenvalue cease to be, and far from overflow."""
        size = max(entry.copy_abs() for entry in self.middle.ravel().tolist())
        return self.radius.max() < DOWN.scaleb(size, -20) and abs(size.adjusted()) < 10**15

    def after(self, count: int, start: IntervalMatrix) -> IntervalMatrix:
        """self^count·start."""
        power = self
        while count:
            start = power @ start if count % 2 else start
            count //= 2
            power = power @ power if count else power
        return start

    def mean_after(self, count: int, start: IntervalMatrix) -> IntervalMatrix:
        """The mean of self^k·start over 0 ≤ k < count."""
        block = IntervalMatrix.of(identity(len(self.middle)) / count) @ start
        total, power = IntervalMatrix.of(np.zeros(start.middle.shape, dtype=object)), self
        while count:  # `block` sums as many terms as `power` has factors
            total = power @ total + block if count % 2 else total
            count //= 2
            if count:
                block, power = power @ block + block, power @ power
        return total

    def intervals(self) -> Array:
        return np.frompyfunc(lambda m, r: Interval(DOWN.subtract(m, r), UP.add(m, r)), 2, 1)(self.middle, self.radius)
