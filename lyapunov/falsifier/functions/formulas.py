"""A function as formulas that a reader can check by hand."""

from collections import Counter
from fractions import Fraction
from itertools import combinations_with_replacement

from ..wording import sum_text
from .quadratic import Quadratic


def _coordinates(f: Quadratic) -> list[str]:
    """Each one less its value at the optimum."""
    names = []
    for block, optimum in zip(f.blocks, f.optima, strict=True):
        for i, at in enumerate(optimum):
            name = block if len(optimum) == 1 else f"{block}{i + 1}"
            names.append(f"({sum_text([(Fraction(1), name), (-at, '')])})" if at else name)
    return names


def function_lines(f: Quadratic) -> list[str]:
    e, n = _coordinates(f), sum(f.counts)
    counts: Counter[str] = Counter()
    for kind, (count, H, slope) in enumerate(zip(f.counts, f.hessians, f.slopes, strict=True)):
        pairs = combinations_with_replacement(range(len(e)), 2)
        squares = [(H[i, i] / 2, f"{e[i]}²") if i == j else (H[i, j], f"{e[i]}·{e[j]}") for i, j in pairs]
        counts[sum_text([*squares, *zip(slope, e, strict=True), f.curved_term(kind, e)])] += count
    lines = [
        f"f = {formula}" if n == 1 else f"f_i = {formula}, for {'each' if count == n else count} of the {n} components"
        for formula, count in counts.items()
    ]
    return [*lines, f.legend] if f.legend else lines
