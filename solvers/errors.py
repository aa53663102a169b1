"""Bad input, and the checks of single numbers that raise it."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from typing import TypeAlias

from lyapunov.language.errors import InputError as InputError
from lyapunov.language.numbers import read_number

# A number as a user may give it. Text such as "1/10" is read exactly.
Numeral: TypeAlias = int | float | str | Fraction
MAX_LISTED = 12


def exact(name: str, value: object, *, positive: bool = False) -> Fraction:
    """A finite non-negative number, read as it is written: the float 0.1 is 1/10."""
    number = read_number(str(value), name)
    if number < 0 or (positive and number == 0):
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
