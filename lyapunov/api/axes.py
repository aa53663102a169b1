"""The values that a sweep gives to what it varies."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from ..certificates.numbers import shorten
from ..language.errors import InputError
from ..language.numbers import COUNTS, Exact, read_input

Span = tuple[Exact, Exact]


def read_spans(spans: Sequence[Any], names: Sequence[str]) -> dict[str, Span]:
    """One "LOW:HIGH" or pair for each axis in turn. Those left out get a default."""
    spans = [spans] if isinstance(spans, str) else spans
    if len(spans) > len(names):
        raise InputError(f"--span can be given once for each axis, and the axes are {', '.join(names)}")
    found = {}
    for name, span in zip(names, spans, strict=False):
        ends = span.split(":") if isinstance(span, str) else span
        if not isinstance(ends, Sequence) or len(ends) != 2:
            raise InputError(f"the span of {name} is LOW:HIGH, such as 10:1e4, or in Python a pair in a list")
        low, high = (read_input(end, name) for end in ends)
        if not 0 < low < high:
            raise InputError(f"the span of {name} needs 0 < LOW < HIGH")
        found[name] = low, high
    return found


def spaced(name: str, span: Span, points: int) -> list[Exact]:
    """Short decimals, evenly spaced on a log scale."""
    low, high = span
    between = [shorten(float(low) * float(high / low) ** (i / (points - 1)), 3) for i in range(1, points - 1)]
    values = {Fraction(low), Fraction(high), *(value for value in between if low < value < high)}
    return sorted({max(1, round(value)) for value in values} if name in COUNTS else values)
