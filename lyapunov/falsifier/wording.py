"""Numbers as text that a reader can check by hand."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction

from .arithmetic.intervals import DOWN, Real, enclose
from .arithmetic.matrices import Array

MAX_EXACT_BITS = 72
MAX_NINES = 80  # Beyond any rate that can be claimed, so what is left is rounding.


def decimal_text(number: Real, digits: int = 7) -> str:
    context = DOWN.copy()
    context.prec, context.rounding = digits, "ROUND_HALF_EVEN"
    rounded = enclose(number).middle.normalize(context)
    return format(rounded, "f" if -5 <= rounded.adjusted() < 9 else "e")


def factor_text(factor: Real) -> str:
    """With enough digits to show its distance from 1."""
    nines = -enclose(1 - factor).middle.adjusted() if factor < 1 else 0
    return decimal_text(factor, 6 + min(max(1, nines), MAX_NINES))


def is_short(number: Real) -> bool:
    return isinstance(number, Fraction) and (number.numerator * number.denominator).bit_length() <= MAX_EXACT_BITS


def both_sides(smaller: Real, larger: Real) -> tuple[str, str]:
    """Each side with its sign of equality, exactly where that is short, and to enough digits to tell them apart."""
    excess, size = (enclose(x).middle or Decimal(1) for x in (smaller - larger, larger))
    digits = max(7, size.adjusted() - excess.adjusted() + 3)

    def text(side: Real) -> str:
        rounded = decimal_text(side, digits)
        if not is_short(side):
            return f"≈ {rounded}"
        return f"= {rounded}" if Fraction(rounded) == side else f"= {side} ≈ {rounded}"

    return text(smaller), text(larger)


def vector_text(entries: Array | Sequence[Fraction]) -> str:
    return str(entries[0]) if len(entries) == 1 else f"({', '.join(map(str, entries))})"


def sum_text(terms: Iterable[tuple[Fraction, str]]) -> str:
    text = ""
    for coefficient, name in terms:
        if coefficient:
            size = abs(coefficient)
            scaled = name if size == 1 else f"{size}·{name}" if size.denominator == 1 else f"({size})·{name}"
            text += (" − " if coefficient < 0 else " + ") + (scaled if name else str(size))
    return text.removeprefix(" + ").replace(" − ", "−", text.startswith(" − ")) or "0"
