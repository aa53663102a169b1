"""Numbers and functions as text that a reader can check by hand."""

from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from itertools import combinations_with_replacement
from typing import Any

from .functions import Loss, Quadratic, Wave
from .intervals import DOWN, enclose

MAX_EXACT_BITS = 72
MAX_NINES = 80  # Beyond any rate that can be claimed, so what is left is rounding.


def decimal_text(number: Any, digits: int = 7) -> str:
    context = DOWN.copy()
    context.prec, context.rounding = digits, "ROUND_HALF_EVEN"
    rounded = enclose(number).middle.normalize(context)
    return format(rounded, "f" if -5 <= rounded.adjusted() < 9 else "e")


def factor_text(factor: Any) -> str:
    """With enough digits to show its distance from 1."""
    nines = -enclose(1 - factor).middle.adjusted() if factor < 1 else 0
    return decimal_text(factor, 6 + min(max(1, nines), MAX_NINES))


def is_short(number: Any) -> bool:
    return isinstance(number, Fraction) and (number.numerator * number.denominator).bit_length() <= MAX_EXACT_BITS


def both_sides(smaller: Any, larger: Any) -> tuple[str, str]:
    """Each side with its sign of equality, exactly where that is short, and to enough digits to tell them apart."""
    excess, size = (enclose(x).middle or Decimal(1) for x in (smaller - larger, larger))
    digits = max(7, size.adjusted() - excess.adjusted() + 3)

    def text(side: Any) -> str:
        rounded = decimal_text(side, digits)
        if not is_short(side):
            return f"≈ {rounded}"
        return f"= {rounded}" if Fraction(rounded) == side else f"= {side} ≈ {rounded}"

    return text(smaller), text(larger)


def vector_text(entries: Any) -> str:
    return str(entries[0]) if len(entries) == 1 else f"({', '.join(map(str, entries))})"


def _sum(terms: Iterable[tuple[Fraction, str]]) -> str:
    text = ""
    for coefficient, name in terms:
        if coefficient:
            size = abs(coefficient)
            scaled = name if size == 1 else f"{size}·{name}" if size.denominator == 1 else f"({size})·{name}"
            text += (" − " if coefficient < 0 else " + ") + (scaled if name else str(size))
    return text.removeprefix(" + ").replace(" − ", "−", text.startswith(" − ")) or "0"


def _coordinates(f: Quadratic) -> list[str]:
    names = []
    for block, optimum in zip("xy", f.optima, strict=False):
        for i, at in enumerate(optimum):
            name = block if len(optimum) == 1 else f"{block}{i + 1}"
            names.append(f"({_sum([(Fraction(1), name), (-at, '')])})" if at else name)
    return names


def function_lines(f: Quadratic) -> list[str]:
    e, n = _coordinates(f), sum(f.counts)
    counts: Counter[str] = Counter()
    for kind, (count, H, slope) in enumerate(zip(f.counts, f.hessians, f.slopes, strict=True)):
        pairs = combinations_with_replacement(range(len(e)), 2)
        terms = [(H[i, i] / 2, f"{e[i]}²") if i == j else (H[i, j], f"{e[i]}·{e[j]}") for i, j in pairs]
        terms += zip(slope, e, strict=True)
        if isinstance(f, Loss):
            terms.append((f.heights[kind], f"D({_sum(zip(f.rows[kind], e, strict=True))}; {f.offsets[kind]})"))
        elif isinstance(f, Wave):
            x, y = e[0], e[-1]
            wave = f"3·sin²{x}·sin²{y} − 4·{y}² − 10·sin²{y}" if f.minimax else f"3·sin²{x}"
            terms.append((f.heights[0], f"({x}² + {wave})"))
        counts[_sum(terms)] += count
    lines = [
        f"f = {formula}" if n == 1 else f"f_i = {formula}, for {'each' if count == n else count} of the {n} components"
        for formula, count in counts.items()
    ]
    if isinstance(f, Loss):
        lines.append(f"where D(u; t) = φ(t + u) − φ(t) − φ′(t)·u and φ(u) = {f.formula}")
    return lines
