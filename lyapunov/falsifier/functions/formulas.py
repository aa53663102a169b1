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


def function_lines(f: Quadratic, uniform: bool = True) -> list[str]:
    """Where draws are not uniform, the counts are odds."""
    e, n = _coordinates(f), sum(f.counts)
    counts: Counter[str] = Counter()
    for kind, (count, H, slope) in enumerate(zip(f.counts, f.hessians, f.slopes, strict=True)):
        pairs = combinations_with_replacement(range(len(e)), 2)
        squares = [(H[i, i] / 2, f"{e[i]}²") if i == j else (H[i, j], f"{e[i]}·{e[j]}") for i, j in pairs]
        counts[sum_text([*squares, *zip(slope, e, strict=True), f.curved_term(kind, e)])] += count
    lines = []
    for formula, count in counts.items():
        repeated = f"for {'each' if count == n else count} of the {n} components"
        how_often = repeated if uniform else f"drawn with chance {Fraction(count, n)}"
        lines.append(f"f = {formula}" if n == 1 else f"f_i = {formula}, {how_often}")
    penalties = [_penalty_line(f, block) for block in f.blocks if f.penalties]
    return [*lines, *filter(None, [f.legend]), *penalties]


def _penalty_line(f: Quadratic, block: str) -> str:
    rows, terms, constraints = f.blocks[block], [], []
    for penalty, slope, e in zip(f.penalties[rows], f.optimal_subgradient(block), _coordinates(f)[rows], strict=True):
        terms += [(slope, e), *penalty.terms(e)]
        constraints += penalty.constraints(e)
    domain = f" where {' and '.join(constraints)}, and ∞ elsewhere" if constraints else ""
    return f"{f'h_{block}' if f.minimax else 'h'} = {sum_text(terms)}{domain}"
