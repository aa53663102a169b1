"""The shortest way to write a linear combination whose coefficients are formulas in a method's parameters."""

from collections.abc import Iterator, Mapping

import sympy

from .sums import Sum, grouped

Coefficients = dict[str, sympy.Expr]  # of each vector, by its LaTeX


def shortest(parts: Coefficients, named: Mapping[str, Coefficients]) -> Sum:
    """A step's description has every sum multiplied out. Points `named` earlier go back in, if that is shorter."""
    best = _arranged(parts)
    for candidate in _with_one_name(parts, named):
        others = {name: meaning for name, meaning in named.items() if name not in candidate}
        if len(_arranged(candidate).tex) < len(_arranged(parts).tex):
            best = min(best, shortest(candidate, others), key=_length)
    return best


def _length(total: Sum) -> int:
    return len(total.tex)


def _with_one_name(parts: Coefficients, named: Mapping[str, Coefficients]) -> Iterator[Coefficients]:
    for name, meaning in named.items():
        ratios = dict.fromkeys(sympy.cancel(parts[tex] / meaning[tex]) for tex in meaning if tex in parts)
        for ratio in ratios:
            # A new divisor might be zero at some values of the parameters.
            if not sympy.denom(sympy.cancel(ratio * _denominator(parts))).is_Number:
                continue
            rest = {tex: sympy.cancel(parts.get(tex, 0) - ratio * meaning.get(tex, 0)) for tex in parts | meaning}
            yield {name: ratio} | {tex: coefficient for tex, coefficient in rest.items() if coefficient != 0}


def _denominator(parts: Coefficients) -> sympy.Expr:
    return sympy.lcm_list([sympy.denom(coefficient) for coefficient in parts.values()])


def _arranged(parts: Coefficients) -> Sum:
    denominator = _denominator(parts)
    ways = [_by_vector(parts), _by_parameter(parts)]
    if denominator.has(sympy.Add):
        ways.append(_by_vector({tex: c * denominator for tex, c in parts.items()}) / _factored(denominator))
    return min(ways, key=_length)


def _by_vector(parts: Coefficients) -> Sum:
    """As in (1 − p)x + p·w."""
    return grouped({tex: _factored(coefficient) for tex, coefficient in parts.items()})


def _by_parameter(parts: Coefficients) -> Sum:
    """As in x + p(w − x)."""
    groups: dict[sympy.Expr, Coefficients] = {}
    for tex, coefficient in parts.items():
        for term in sympy.Add.make_args(sympy.expand(coefficient)):
            number, parameters = term.as_coeff_Mul()
            groups.setdefault(parameters, {})[tex] = number
    total = Sum()
    for parameters in sorted(groups, key=lambda parameters: parameters != 1):
        sign = -1 if next(iter(groups[parameters].values())) < 0 else 1
        total += grouped({tex: sign * number for tex, number in groups[parameters].items()}) * (sign * parameters)
    return total


def _factored(coefficient: sympy.Expr) -> sympy.Expr:
    """With 1 − p, where sympy would write −(p − 1)."""
    number, factors = sympy.S.One, []
    for factor in sympy.Mul.make_args(sympy.factor(coefficient)):
        base, power = factor.as_base_exp()
        if base.is_Add and base.as_coeff_Add()[0] < 0:
            number, factor = number * (-1) ** power, (-base) ** power
        factors.append(factor)
    return sympy.Mul(number, *factors)
