"""The formulas of a theorem in L, μ, κ and n, and the variables of its range in those."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

import sympy

from ...certificates.formulas import Product, factored, products, ratio_symbols
from ...proofs.ranged.formulas import Formula
from ...proofs.ranged.ranges import INVERSE_CONTRACTION, OMEGA, Range
from .expressions import as_divisor, to_sympy, variable
from .formulas import tex
from .names import name_tex, parameter_name

_OWN_SIZES = {OMEGA: 1 + sympy.Symbol("omega"), INVERSE_CONTRACTION: 1 / sympy.Symbol("contraction")}


def in_constants(number: Formula, scope: Range, expanded: bool = False) -> sympy.Expr:
    def product(term: Product) -> sympy.Expr:
        symbols = {name: sympy.Symbol(parameter_name(name) if name in scope.free else name) for name in term.powers}
        symbols |= {name: product(ratio) for name, ratio in ratio_symbols(scope).items() if name in symbols}
        symbols |= _OWN_SIZES
        return sympy.Mul(sympy.Rational(term.number), *(symbols[name] ** power for name, power in term.powers.items()))

    if expanded and not number.below:
        return sympy.Add(*map(product, products(number.above, scope)))
    front, sums = factored(number, scope)
    totals = ((sympy.Add(*map(product, terms)), power) for terms, power in sums)
    return sympy.Mul(product(front), *((as_divisor(total) if power < 0 else total) ** power for total, power in totals))


def variables(scope: Range) -> Iterator[str]:
    """What each variable of the range stands for, and its interval."""
    for name, (bottom, top) in scope.region.box.items():
        if name in scope.sizes:
            _, root, per, _, scale = scope.sizes[name]
            unit = tex(in_constants(scope.unit(name) * scale, scope))
            size = name_tex(name) if (per, scale) == ("1", 1) else rf"\bigl(\frac{{{name_tex(name)}}}{{{unit}}}\bigr)"
            meaning = f"{size}^{{{Fraction(-1, root)}}}"
            if name in _OWN_SIZES:
                meaning = tex((1 / _OWN_SIZES[name]) ** sympy.Rational(1, root))
        else:
            meaning = tex(sympy.Symbol(parameter_name(name)) / to_sympy(scope.parse(scope.free[name].most)))
        low = "[0" if name in scope.region.with_zero else f"({bottom}"
        yield rf"${tex(variable(name))} = {meaning} \in {low}, {top}]$"
