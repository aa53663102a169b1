"""Enclosures of whatever is not rational, or would be too long. They are FLINT's balls, made to mix with Fractions."""

from __future__ import annotations

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx, fmpq

# FLINT's precision is global, so it is set around each operation. At a lower one a ball is wider, and still true.
precise = ctx.workprec(400)


def ball(number: int | Real) -> arb:
    return number.ball if isinstance(number, Interval) else arb(fmpq(number.numerator, number.denominator))


def _mixed(operation: Callable[[arb, arb], Any]) -> Callable[[Interval, object], Any]:
    @precise
    def method(self: Interval, other: object) -> Any:
        if not isinstance(other, int | Fraction | Interval):
            return NotImplemented
        result = operation(self.ball, ball(other))
        return result if isinstance(result, bool) else Interval(result)

    return method


def enclosing(function: Callable[[arb], arb]) -> Callable[[int | Real], Interval]:
    return precise(lambda number: Interval(function(ball(number))))


class Interval:
    """A real number within a ball. `a > b` is true only if that is certain, and `a <= b` is its negation."""

    def __init__(self, enclosure: arb) -> None:
        if not enclosure.is_finite():
            raise ZeroDivisionError("division by an interval that holds zero")
        self.ball = enclosure

    __add__ = __radd__ = _mixed(operator.add)
    __mul__ = __rmul__ = _mixed(operator.mul)
    __sub__, __rsub__ = _mixed(operator.sub), _mixed(lambda a, b: b - a)
    __truediv__, __rtruediv__ = _mixed(operator.truediv), _mixed(lambda a, b: b / a)
    __gt__, __le__ = _mixed(operator.gt), _mixed(lambda a, b: not a > b)
    __lt__, __ge__ = _mixed(operator.lt), _mixed(lambda a, b: not a < b)
    __eq__ = _mixed(lambda a, b: a.contains(b) and b.contains(a))
    __neg__, __abs__ = enclosing(operator.neg), enclosing(abs)

    def __pow__(self, exponent: int) -> Interval:
        """By squaring, since FLINT has no power of a ball that holds zero."""
        if not isinstance(exponent, int) or exponent < 0:
            return NotImplemented
        half = self ** (exponent // 2) if exponent else enclose(1)
        return half * half * self if exponent % 2 else half * half

    def __float__(self) -> float:
        return float(self.ball)

    def __repr__(self) -> str:
        return f"≈ {self.ball.mid().str(12, radius=False)}"


Real = Fraction | Interval
enclose, sin, logarithm = enclosing(lambda u: u), enclosing(arb.sin), enclosing(arb.log)
sigmoid, softplus = enclosing(lambda u: 1 / (1 + (-u).exp())), enclosing(lambda u: u.exp().log1p())


def power(base: Real, exponent: int) -> Real:
    return base**exponent if exponent <= 12 else enclose(base) ** exponent


def root_at_least(number: Real, degree: int) -> Interval:
    """One number, just below that root."""
    return enclosing(lambda u: (u.abs_lower() ** (1 / arb(degree))).lower())(number)


class Balls(np.ndarray):
    """An array of balls, whose products FLINT works out."""

    @precise
    def __matmul__(self, other: Balls) -> Balls:  # type: ignore[override]
        return np.array((arb_mat(self.tolist()) * arb_mat(other.tolist())).tolist()).view(Balls)


@precise
def balls(exact: np.ndarray) -> Balls:
    return np.frompyfunc(ball, 1, 1)(np.asarray(exact)).view(Balls)


@precise
def is_accurate(matrix: np.ndarray) -> bool:
    """Powers of a matrix with a repeated eigenvalue cease to be."""
    return max(entry.rad() for entry in matrix.flat) * 10**20 < max(abs(entry.mid()) for entry in matrix.flat)


@precise
def scaled_floats(exact: np.ndarray) -> np.ndarray:
    """A positive multiple of an array, whose entries may be beyond the range of floats."""
    middles = np.array([arb(0) if entry.contains(0) else entry.mid() for entry in balls(exact).flat])
    return (middles / max(abs(middles)) if any(middles != 0) else middles).astype(float).reshape(exact.shape)
