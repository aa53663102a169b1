"""The kernel's numbers as sympy's expressions, in a shape that shows their sign."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from operator import add, mul, truediv
from typing import Any

import sympy

from ...certificates.formulas import content
from ...certificates.pencil import LEFT
from ...kernel.domains import Unknown
from ...kernel.polynomials import Polynomial, monomial
from ...language.formulas import Reader, names_in
from ...language.numbers import Exact, Number
from ...proofs.ranged.formulas import SMOOTHNESS, VARIANCE, Formula, Region
from ...proofs.ranged.ranges import INVERSE_CONTRACTION, OMEGA
from .names import indexed, name_tex, parameter_name

SCALE = sympy.Symbol("t")
_VARIABLES = {SMOOTHNESS: SMOOTHNESS, VARIANCE: VARIANCE, "kappa": "t", "n": "nu", "batch": "s_b", "s": "s", LEFT: "s"}
_VARIABLES |= {OMEGA: "s_omega", INVERSE_CONTRACTION: "s_alpha", "strong_growth": "s_rho"}


def in_symbols(text: str) -> sympy.Expr:
    return Reader({name: sympy.Symbol(name) for name in names_in(text)}, sympy.Rational)(text)


def plain_numbers(numbers: Mapping[str, object]) -> dict[str, Fraction]:
    """Those that a user's code may have branched on when it was checked. To be printed, it must get them again."""
    return {name: Fraction(number) for name, number in numbers.items() if isinstance(number, Exact)}


def variable(name: str) -> sympy.Symbol:
    """That of a size, or of a parameter that has a range."""
    return sympy.Symbol(_VARIABLES.get(name, indexed("s", name_tex(parameter_name(name)))))


def evaluated(number: Formula | Polynomial, constant: Callable[..., Any], power: Callable[[str, int], Any]) -> Any:
    """In another arithmetic, which makes each constant and each power of a variable."""
    if isinstance(number, Formula):
        return reduce(truediv, (evaluated(part, constant, power) for part in (number.above, *number.below.elements())))
    terms = (reduce(mul, (power(*each) for each in key), constant(c)) for key, c in number.terms.items())
    return reduce(add, terms) if number else constant(0)


def to_sympy(number: Number | Unknown) -> sympy.Expr:
    """A formula is a monomial, times a sum with whole coefficients if those are short, over the factors below."""
    number = number.number if isinstance(number, Unknown) else number
    if not isinstance(number, Formula | Polynomial):
        return sympy.sympify(number, strict=True)
    symbol = variable if isinstance(number, Formula) and isinstance(number.region, Region) else sympy.Symbol

    def written(polynomial: Polynomial) -> sympy.Expr:
        return evaluated(polynomial, sympy.Rational, lambda name, power: symbol(name) ** power)

    if isinstance(number, Polynomial):
        return factored(written(number))
    above, below = number.above, sympy.Mul(*(as_divisor(written(factor)) for factor in number.below.elements()))
    if len(above.terms) < 2:
        return written(above) / below
    common = content(above)
    common = common if all(-1000 < c / common < 1000 for c in above.terms.values()) else Fraction(1)
    unit = Polynomial([(monomial({name: min(above.powers(name)) for name in above.free_symbols}), common)])
    return written(unit) * written(above / unit) / below


def factored(number: sympy.Expr) -> sympy.Expr:
    """Each sum is positive where its variables are small: 1 − p, where sympy would write −(p − 1)."""
    sign, factors, small = sympy.S.One, [], dict.fromkeys(number.free_symbols, sympy.Rational(1, 1000))
    for factor in sympy.Mul.make_args(sympy.factor(number)):
        base, power = factor.as_base_exp()
        if power.is_Integer and base.is_Add and base.xreplace(small).is_negative:
            sign, factor = sign * (-1) ** power, (-base) ** power
        factors.append(factor)
    return sympy.Mul(sign, *factors)


def as_divisor(total: sympy.Expr) -> sympy.Expr:
    """Factored if that is shorter, or if it is long, since a line cannot break there."""
    return factored(total) if len(sympy.Add.make_args(total)) > 4 else min(total, factored(total), key=sympy.count_ops)
