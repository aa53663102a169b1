"""Bad input, and the checks of single numbers that raise it."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from typing import TypeAlias

# A number as a user may give it. Text such as "1/10" is read exactly.
Numeral: TypeAlias = int | float | str | Fraction
MAX_LISTED = 12


class InputError(ValueError):
    """Data, a problem or a parameter that cannot be used. The message is one line and names the cause."""


def exact(name: str, value: object, *, positive: bool = False) -> Fraction:
    """A finite non-negative number, read as it is written: the float 0.1 is 1/10."""
    try:
        # The exponent is tried as a float first, because Fraction would expand 1e-999999999 digit by digit.
        text = str(value)
        size = abs(float(Fraction(text) if "/" in text else text))
        vanishes = size == 0 and not text.lower().partition("e")[0].strip("+-0./")
        number = Fraction(0) if vanishes else Fraction(text) if 1e-300 < size < 1e300 else None
    except (ValueError, ZeroDivisionError, OverflowError):
        number = None
    if number is None or number < 0 or (positive and number == 0):
        raise InputError(f"{name} must be a finite {'positive' if positive else 'non-negative'} number, not {value!r}")
    return number


def whole(name: str, value: object, least: int = 1) -> int:
    number = exact(name, value)
    if number.denominator != 1 or not least <= number < 2**62:
        raise InputError(f"{name} must be a whole number from {least} to 2^62, not {value}")
    return int(number)


def listed(names: Iterable[str]) -> str:
    """Names for a message: quoted, and only the first few."""
    quoted = [repr(name) for name in names]
    more = f" and {len(quoted) - MAX_LISTED} more" if len(quoted) > MAX_LISTED else ""
    return ", ".join(quoted[:MAX_LISTED]) + more
