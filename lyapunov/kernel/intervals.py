"""Outward-rounded arithmetic, for powers whose exact value would be too long. Only + − × ÷ are used."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import Any

from ..language.errors import Rejected

Interval = Any  # mpmath's, which is slow to import
# Enough that 1 + x keeps the digits of x for every product of numbers that a certificate may hold.
BITS = 4096
KEPT_BITS = 128
MAX_EXPONENT = 900  # of two


@cache
def _context() -> Any:
    from mpmath.ctx_iv import MPIntervalContext

    context = MPIntervalContext()  # private, because the precision of mpmath.iv is global
    context.prec = BITS
    return context


def enclose(number: int | Fraction) -> Interval:
    return _context().mpf(number.numerator) / _context().mpf(number.denominator)


def surely_at_most(smaller: Interval, larger: Interval) -> bool:
    return bool(smaller.b <= larger.a)


def power_at_most(base: Fraction, exponent: int, limit: Fraction) -> bool:
    """Whether base^exponent ≤ limit is established. Small powers are exact, so that equality passes."""
    if exponent * (base.numerator.bit_length() + base.denominator.bit_length()) <= 4 * BITS:
        return base**exponent <= limit
    return surely_at_most(enclose(base) ** exponent, enclose(limit))


def iterates_above(rows: Sequence[Sequence[int | Fraction]], steps: int) -> list[Fraction]:
    """Where that many steps of an affine map take zero. Each row has its constant last, and no negative number.

    The result is exact while it is short, and otherwise is rounded up.
    """
    bits = sum(x.numerator.bit_length() + x.denominator.bit_length() for row in rows for x in row)
    is_exact = steps <= 1 or steps * bits <= BITS
    convert = Fraction if is_exact else enclose
    power: list[list[Any]] = [list(map(convert, row)) for row in (*rows, [0] * len(rows) + [1])]
    point = power[-1]
    while steps:
        if steps % 2:
            point = [sum(a * x for a, x in zip(row, point, strict=True)) for row in power]
        if steps := steps // 2:
            columns = list(zip(*power, strict=True))
            power = [[sum(a * b for a, b in zip(row, column, strict=True)) for column in columns] for row in power]
    return point[:-1] if is_exact else list(map(_short_above, point[:-1]))


def _short_above(interval: Interval) -> Fraction:
    _, mantissa, exponent, length = map(int, interval._mpi_[1])
    if exponent + length > MAX_EXPONENT:
        raise Rejected(f"the weights of the recursion grow beyond 2^{MAX_EXPONENT}")
    dropped = max(length - KEPT_BITS, 0)
    return -(-mantissa >> dropped) * Fraction(2) ** (exponent + dropped)
