"""The shortest way to write a linear combination whose coefficients are formulas in a method's parameters."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import sympy
from sympy.polys.fields import FracElement, sfield

from .expressions import factored
from .names import unmarked
from .sums import TexSum, grouped

Coefficients = dict[str, sympy.Expr]  # of each vector, by its LaTeX
_Quotients = dict[str, FracElement]  # the same in sympy's fast arithmetic


class NamedPoint(NamedTuple):
    """`newest` is the last vector of its `meaning` to be computed, and so the one that it can stand in for."""

    tex: str
    meaning: Coefficients
    newest: str


def through_names(parts: Coefficients, points: Sequence[NamedPoint]) -> Coefficients:
    """A step's description has every sum multiplied out. Earlier points go back in, wherever that is shorter."""
    sums = [parts, *(point.meaning for point in points)]
    field, _ = sfield([sympy.Symbol("one"), *(c for each in sums for c in each.values())], domain=sympy.QQ)
    best, *meanings = ({tex: field(coefficient) for tex, coefficient in each.items()} for each in sums)
    divisors = math.prod((quotient.denom for quotient in best.values()), start=field.ring.one)
    for point, meaning in reversed(list(zip(points, meanings, strict=True))):
        if point.newest in best:
            ratio = best[point.newest] / meaning[point.newest]
            rest = {tex: best.get(tex, 0) - ratio * meaning.get(tex, 0) for tex in best | meaning}
            candidate = {point.tex: ratio} | {tex: quotient for tex, quotient in rest.items() if quotient}
            # A new divisor might be zero at some values of the parameters.
            if _size(candidate) < _size(best) and not divisors.rem(ratio.denom):
                best = candidate
    return {tex: quotient.as_expr() for tex, quotient in best.items()}


def _size(parts: _Quotients) -> int:
    return sum(len(quotient.numer) + len(quotient.denom) for quotient in parts.values())


def shortest(parts: Coefficients) -> TexSum:
    denominator = sympy.lcm_list([sympy.denom(coefficient) for coefficient in parts.values()])
    if denominator.has(sympy.Add):
        numerators = {tex: sympy.cancel(coefficient * denominator) for tex, coefficient in parts.items()}
        ways = [_by_vector(numerators) / factored(denominator)]
    else:
        ways = [_by_parameter(parts)]
    return min([_by_vector(parts), *ways], key=lambda total: len(unmarked(total.tex)))


def _by_vector(parts: Coefficients) -> TexSum:
    """As in (1 − p)x + p·w."""
    return grouped({tex: factored(coefficient) for tex, coefficient in parts.items()})


def _by_parameter(parts: Coefficients) -> TexSum:
    """As in x + p(w − x)."""
    groups: dict[sympy.Expr, Coefficients] = {}
    for tex, coefficient in parts.items():
        for term in sympy.Add.make_args(sympy.expand(coefficient)):
            number, parameters = term.as_coeff_Mul()
            groups.setdefault(parameters, {})[tex] = number
    total = TexSum()
    for parameters in sorted(groups, key=lambda parameters: parameters != 1):
        sign = -1 if next(iter(groups[parameters].values())) < 0 else 1
        total += grouped({tex: sign * number for tex, number in groups[parameters].items()}) * (sign * parameters)
    return total
