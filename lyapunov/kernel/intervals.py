"""Outward-rounded arithmetic, for powers whose exact value would be too long. Only + − × ÷ are used."""

from __future__ import annotations

from fractions import Fraction
from functools import cache
from typing import Any

Interval = Any  # mpmath's, which is slow to import
# Enough that 1 + x keeps the digits of x for every product of numbers that a certificate may hold.
BITS = 4096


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
