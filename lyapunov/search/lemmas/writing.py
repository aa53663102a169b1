"""The search's rational functions as formulas that a person can read."""

from collections.abc import Mapping
from math import prod

import sympy

from .quotients import Field, Poly, Quotient, terms_of

MAX_SHARES = 60


def expression(number: Quotient, abbreviations: Mapping[str, Quotient] | None = None) -> sympy.Expr:
    """Factored, and through the named formulas wherever that takes fewer terms."""
    field, choices = number.field, list[tuple[int, int, str, Quotient, Quotient]]()
    for name, meaning in list((abbreviations or {}).items())[::-1] if len(number) > 1 else ():
        own = [
            Quotient(field, term, meaning.below) for term in terms_of(meaning.above)[:: max(len(meaning.above) - 1, 1)]
        ]
        shares = [
            Quotient(field, term, number.below) / each for term in terms_of(number.above)[:MAX_SHARES] for each in own
        ]
        for share in (number / meaning, field.of(1), *shares):
            rest = number - share * meaning
            choices.append((len(share) + len(rest), len(choices), name, share, rest))
    if choices and (best := min(choices))[0] < len(number):
        _, _, name, share, rest = best
        return sympy.factor_terms(
            expression(share, abbreviations) * sympy.Symbol(name) + expression(rest, abbreviations)
        )
    return _factored(number)


def _factored(number: Quotient) -> sympy.Expr:
    """With 1 − p, and not −(p − 1); and with no minus sign in front, if a factor can take it."""
    (content, above), (divisor, below) = number.above.factor(), number.below.factor()
    factors = [*((factor, int(power)) for factor, power in above), *((factor, -int(power)) for factor, power in below)]
    signs = [1 if factor.coeffs()[-1] > 0 else -1 for factor, _ in factors]
    content = content / divisor * prod(sign ** abs(power) for sign, (_, power) in zip(signs, factors, strict=True))
    mixed = [i for i, (factor, power) in enumerate(factors) if power % 2 and min(factor.coeffs()) < 0]
    if content < 0 and mixed:
        signs[mixed[0]], content = -signs[mixed[0]], -content
    powers = (expanded(number.field, sign * f) ** power for sign, (f, power) in zip(signs, factors, strict=True))
    return sympy.factor_terms(sympy.Mul(sympy.Rational(int(content.p), int(content.q)), *powers))


def expanded(field: Field, poly: Poly) -> sympy.Expr:
    terms = field.polynomial(poly).terms.items()
    return sympy.Add(*(sympy.Mul(sympy.Rational(c), *(sympy.Symbol(name) ** p for name, p in key)) for key, c in terms))
