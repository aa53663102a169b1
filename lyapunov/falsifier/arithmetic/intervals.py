"""Outward-rounded numbers that mix with Fractions, for whatever is not rational or would be too long."""

from __future__ import annotations

from collections.abc import Callable
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from typing import TypeVar

import mpmath

DIGITS = 120
DOWN, UP = (Context(DIGITS, rounding, MIN_EMIN, MAX_EMAX) for rounding in (ROUND_FLOOR, ROUND_CEILING))
_MP = mpmath.MPContext()
_MP.dps = 2 * DIGITS
T = TypeVar("T")


def _mixed(operation: Callable[[Interval, Interval], T]) -> Callable[[Interval, object], T]:
    def method(self: Interval, other: object) -> T:
        return operation(self, enclose(other)) if isinstance(other, int | Fraction | Interval) else NotImplemented

    return method


def _corners(name: str, a: Interval, b: Interval) -> Interval:
    pairs = [(u, v) for u in (a.low, a.high) for v in (b.low, b.high)]
    return Interval(min(getattr(DOWN, name)(*p) for p in pairs), max(getattr(UP, name)(*p) for p in pairs))


def _divide(a: Interval, b: Interval) -> Interval:
    if b.low <= 0 <= b.high:
        raise ZeroDivisionError("division by an interval that holds zero")
    return _corners("divide", a, b)


class Interval:
    """A real number between two decimals. `a > b` is true only if that is certain, and `a <= b` is its negation."""

    def __init__(self, low: Decimal, high: Decimal) -> None:
        self.low, self.high = low, high

    def __repr__(self) -> str:
        return f"≈ {self.middle:.12g}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Interval) and vars(self) == vars(other)

    __add__ = __radd__ = _mixed(lambda a, b: Interval(DOWN.add(a.low, b.low), UP.add(a.high, b.high)))
    __sub__ = _mixed(lambda a, b: a + -b)
    __rsub__ = _mixed(lambda a, b: b + -a)
    __mul__ = __rmul__ = _mixed(lambda a, b: _corners("multiply", a, b))
    __truediv__ = _mixed(_divide)
    __rtruediv__ = _mixed(lambda a, b: _divide(b, a))
    __gt__ = _mixed(lambda a, b: a.low > b.high)
    __lt__ = _mixed(lambda a, b: a.high < b.low)
    __le__ = _mixed(lambda a, b: a.low <= b.high)
    __ge__ = _mixed(lambda a, b: a.high >= b.low)

    def __neg__(self) -> Interval:
        return Interval(self.high.copy_negate(), self.low.copy_negate())

    def __abs__(self) -> Interval:
        return Interval(max(self.low, (-self).low, Decimal(0)), max(self.high, (-self).high))

    def __pow__(self, exponent: int) -> Interval:
        if not isinstance(exponent, int) or exponent < 0:
            return NotImplemented
        if exponent == 0:
            return enclose(1)
        half = self ** (exponent // 2)
        return half * half * self if exponent % 2 else half * half

    def __float__(self) -> float:
        return float(self.middle)

    @property
    def middle(self) -> Decimal:
        return DOWN.divide(DOWN.add(self.low, self.high), 2)


Real = Fraction | Interval


def enclose(number: int | Fraction | Interval) -> Interval:
    if isinstance(number, Interval):
        return number
    top, bottom = Decimal(number.numerator), Decimal(number.denominator)
    return Interval(DOWN.divide(top, bottom), UP.divide(top, bottom))


def power(base: Fraction, exponent: int) -> Real:
    return base**exponent if exponent <= 12 else enclose(base) ** exponent


def _enclosing(function: Callable[[mpmath.mpf], mpmath.mpf]) -> Callable[[Real], Interval]:
    """Enclose a 1-Lipschitz function, by its value at one end worked out to twice the digits."""

    def enclosed(number: Real) -> Interval:
        x = enclose(number)
        value = Decimal(str(function(_MP.mpf(str(x.low)))))
        rounding = UP.scaleb(UP.add(x.low.copy_abs(), 1), -DIGITS)
        radius = UP.add(UP.subtract(x.high, x.low), rounding)
        return Interval(DOWN.subtract(value, radius), UP.add(value, radius))

    return enclosed


sin = _enclosing(_MP.sin)
# Beyond ±1000 these differ from their limits by less than the radius.
sigmoid = _enclosing(lambda u: 1 / (1 + _MP.exp(-min(max(u, -1000), 1000))))
softplus = _enclosing(lambda u: max(u, 0) + _MP.log1p(_MP.exp(-min(abs(u), 1000))))
