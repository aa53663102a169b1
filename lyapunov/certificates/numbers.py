"""Exact numbers as short text."""

from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal, Inexact
from fractions import Fraction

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
