"""Exact numbers, and how they are read from text."""

from __future__ import annotations

import re
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from itertools import accumulate
from math import lcm
from numbers import Rational, Real
from typing import TypeAlias

from .arithmetic import Divisible
from .errors import InputError

Exact: TypeAlias = int | Fraction
Number: TypeAlias = int | Fraction | Divisible  # the last has unknowns in it, and so no order
COUNTS = ("n", "N", "T", "batch", "m0", "horizon")
MAX_LENGTH = 1200
MAX_EXPONENT = 300
MAX_INPUT_DIGITS = 100
_LONG_EXPONENT = re.compile(r"[eE][-+]?[0_]*[1-9](_*\d){3}")


def read_number(value: object, name: str) -> Fraction:
    """A float is read as the decimal that it prints as, so 0.1 is 1/10."""
    if isinstance(value, Rational) and not isinstance(value, bool):
        number = Fraction(int(value.numerator), int(value.denominator))
    elif isinstance(value, str | Real | Decimal):
        number = _parse(str(value), name)
    else:
        raise InputError(f"{name} must be a number, such as 0.1, 1/10 or 1e-1")
    if number and not Fraction(1, 10**MAX_EXPONENT) <= abs(number) <= 10**MAX_EXPONENT:
        raise InputError(f"{name} must be between 1e-{MAX_EXPONENT} and 1e{MAX_EXPONENT} in size")
    return number


def _parse(text: str, name: str) -> Fraction:
    # Both are refused before parsing, which would otherwise work out a power of ten with a billion digits.
    if len(text) > MAX_LENGTH:
        raise InputError(f"{name} is longer than {MAX_LENGTH} characters")
    if _LONG_EXPONENT.search(text) or not text.isascii():
        raise InputError(f"{name} must be a number between 1e-{MAX_EXPONENT} and 1e{MAX_EXPONENT} in size")
    try:
        return Fraction(text)
    except (ValueError, ZeroDivisionError):
        raise InputError(f"{name} must be a finite number, such as 0.1, 1/10 or 1e-1, not {text[:40]!r}") from None


def read_input(value: object, name: str) -> Exact:
    """A constant or a parameter. Counts come back as integers."""
    number = read_number(value, name)
    if max(abs(number.numerator), number.denominator) > 10**MAX_INPUT_DIGITS:
        raise InputError(
            f"{name} is too large, too small or too long: as a fraction, {MAX_INPUT_DIGITS} digits is the limit"
        )
    if name not in COUNTS:
        return number
    if number.denominator != 1 or number < 1:
        raise InputError(f"{name} must be a whole number, 1 or more")
    return number.numerator


def is_short(numbers: Iterable[Exact], bits: int) -> bool:
    """Whether their common denominator has at most that many bits. It stops as soon as it has more."""
    return all(common.bit_length() <= bits for common in accumulate((number.denominator for number in numbers), lcm))
