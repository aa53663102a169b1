"""Exact numbers as short text, and rounded to a safe side."""

import math
import sys
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal, Inexact
from fractions import Fraction

from ..kernel.intervals import BITS, enclose
from ..kernel.polynomials import Polynomial
from ..language.numbers import MAX_LENGTH, Exact


def write_number(number: Exact) -> int | str:
    """An integer for a count, a decimal where that is exact and short, and otherwise a fraction."""
    if isinstance(number, int):
        return number
    context = Context(prec=MAX_LENGTH)
    decimal = context.divide(number.numerator, number.denominator).normalize(context)
    text = format(decimal, "f" if -6 <= decimal.adjusted() < 9 else "e").replace("e+", "e")
    return str(number) if context.flags[Inexact] or len(text) > len(str(number)) + 8 else text


def shorten(number: Exact | float | Decimal, digits: int, direction: int = 0) -> Fraction:
    """Round to that many significant digits: down for direction −1, up for 1, and otherwise to the nearest."""
    context = Context(prec=digits, rounding=(ROUND_FLOOR, ROUND_HALF_EVEN, ROUND_CEILING)[direction + 1])
    return Fraction(context.divide(*Fraction(number).as_integer_ratio()))


def float_above(number: Fraction) -> float:
    nearest = float(number) if number <= sys.float_info.max else math.inf
    return nearest if nearest >= number else math.nextafter(nearest, math.inf)


def power_above(base: Fraction, exponent: int) -> Fraction:
    """For 0 ≤ base ≤ 1: the power itself where it is short, and otherwise a number just above it."""
    if exponent * base.denominator.bit_length() <= BITS:
        return base**exponent
    _, mantissa, power, _ = (enclose(base) ** exponent)._mpi_[1]
    return int(mantissa) * Fraction(2) ** max(int(power), -3 * BITS)


def by_power(number: Polynomial) -> list[Fraction]:
    """The coefficients of 1, t, t², …"""
    return [number.coefficient("t", power).at({}) for power in range(max(number.powers("t"), default=0) + 1)]
