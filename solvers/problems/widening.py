"""Measured constants become short decimals, rounded to the side on which they stay true."""

from __future__ import annotations

from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction

DIGITS = 4
# Far more than the rounding error of a sum over any data within the size limits.
MARGIN = Fraction(1, 10**7)


def up(value: float | Fraction) -> Fraction:
    """A short decimal that is no smaller. A float is taken to carry rounding error; a Fraction is exact."""
    return _shorten(value, 1 + MARGIN, ROUND_CEILING)


def down(value: float | Fraction) -> Fraction:
    return _shorten(value, 1 - MARGIN, ROUND_FLOOR)


def _shorten(value: float | Fraction, margin: Fraction, rounding: str) -> Fraction:
    bound = value if isinstance(value, Fraction) else Fraction(float(value)) * margin
    return Fraction(Context(prec=DIGITS, rounding=rounding).divide(bound.numerator, bound.denominator))
