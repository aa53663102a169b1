"""Numbers as text that a reader can check by hand."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from math import ceil

import mpmath

from .arithmetic.intervals import Real, enclose
from .arithmetic.matrices import Array

Lines = list[tuple[str, str]]  # each with its label
MAX_EXACT_BITS = 72
MAX_NINES = 80  # Beyond any rate that can be claimed, so what is left is rounding.


def decimal_text(number: Real, digits: int) -> str:
    return re.sub(r"\.0(?=e|$)", "", mpmath.nstr(enclose(number).ball.mid(), digits, min_fixed=-6, max_fixed=9))


def _decades(ratio: Real) -> int:
    return ceil(float((enclose(ratio).ball.abs_upper() + 1).log_base(10)))


def factor_text(factor: Real) -> str:
    """With enough digits to show its distance from 1."""
    return decimal_text(factor, 6 + min(_decades(1 / (1 - factor)) if factor < 1 else 1, MAX_NINES))


def is_short(number: Real) -> bool:
    return isinstance(number, Fraction) and (number.numerator * number.denominator).bit_length() <= MAX_EXACT_BITS


def both_sides(smaller: Real, larger: Real) -> tuple[str, str]:
    """Each of two unequal sides with its sign of equality: exactly if that is short, and so as to tell them apart."""
    digits = max(7, _decades(larger / (smaller - larger)) + 3)

    def text(side: Real) -> str:
        rounded = decimal_text(side, digits)
        if not is_short(side):
            return f"≈ {rounded}"
        return f"= {rounded}" if Fraction(rounded) == side else f"= {side} ≈ {rounded}"

    return text(smaller), text(larger)


def side_as_json(side: Real) -> str | dict[str, str]:
    """A short fraction, or else two decimals between which the side lies."""
    if is_short(side):
        return str(side)
    middle, radius, exponent = enclose(side).ball.mid_rad_10exp(120)
    return {"low": f"{middle - radius}e{exponent}", "high": f"{middle + radius}e{exponent}"}


def vector_text(entries: Array | Sequence[Fraction]) -> str:
    return str(entries[0]) if len(entries) == 1 else f"({', '.join(map(str, entries))})"


def assignments(values: Mapping[str, object]) -> str:
    return "  ".join(f"{name}={value}" for name, value in values.items())


def sum_text(terms: Iterable[tuple[Fraction, str]]) -> str:
    text = ""
    for coefficient, name in terms:
        if coefficient:
            size = abs(coefficient)
            scaled = name if size == 1 else f"{size}·{name}" if size.denominator == 1 else f"({size})·{name}"
            text += (" − " if coefficient < 0 else " + ") + (scaled if name else str(size))
    return re.sub("^ − ", "−", text.removeprefix(" + ")) or "0"
