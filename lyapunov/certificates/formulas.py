"""Formulas in L, mu, kappa and n, for people and for the parser."""

from collections.abc import Mapping
from fractions import Fraction
from itertools import takewhile
from math import comb, gcd, lcm
from typing import NamedTuple

from ..kernel.polynomials import Monomial, Polynomial, monomial
from ..proofs.ranged.formulas import SMOOTHNESS, VARIANCE, Formula
from ..proofs.ranged.ranges import INVERSE_CONTRACTION, OMEGA, Range


class Product(NamedTuple):
    """A number times powers of the names that a user knows."""

    number: Fraction
    powers: Mapping[str, Fraction]


def factored(formula: Formula, scope: Range) -> tuple[Product, list[tuple[list[Product], int]]]:
    """A product, times sums with whole coefficients, each to a power."""
    front, sums = Polynomial.of(1), []
    for polynomial, power in ((formula.above, 1), *((factor, -power) for factor, power in formula.below.items())):
        unit = _unit(polynomial, scope) if len(polynomial.terms) > 1 else polynomial
        front *= unit**power
        if len(polynomial.terms) > 1:
            sums.append((products(polynomial / unit, scope), power))
    number, powers = next(iter(products(front, scope)), Product(Fraction(0), {}))
    for (only, *others), power in sums:  # as (1 + ω) − 1 is
        number *= 1 if others else only.number**power
        powers = powers if others else _times(powers, {name: own * power for name, own in only.powers.items()})
    return Product(number, powers), [(terms, power) for terms, power in sums if terms[1:]]


def _times(first: Mapping[str, Fraction], second: Mapping[str, Fraction]) -> dict[str, Fraction]:
    powers = {name: first.get(name, Fraction(0)) + second.get(name, 0) for name in {**first, **second}}
    return {name: power for name, power in powers.items() if power}


def content(polynomial: Polynomial) -> Fraction:
    """The greatest number of which each coefficient is a whole multiple."""
    numbers = polynomial.terms.values()
    return Fraction(gcd(*(c.numerator for c in numbers)), lcm(*(c.denominator for c in numbers)))


def _unit(polynomial: Polynomial, scope: Range) -> Polynomial:
    """What to take out of a sum to leave whole coefficients, and powers of kappa and n that are not negative."""
    powers = {name: min(polynomial.powers(name)) for name in polynomial.free_symbols - {*scope.sizes}}
    unit = Polynomial([(monomial(powers), content(polynomial) * (1 if max(polynomial.terms.values()) > 0 else -1))])
    terms = _in_sizes(polynomial / unit, scope)
    for name, extent in scope.sizes.items():
        ((key, _),) = scope.symbols[name].above.terms.items()
        root = Polynomial([(monomial({variable: power // extent.root for variable, power in key}), 1)])
        least = max if name == INVERSE_CONTRACTION else min
        unit *= root ** int(extent.root * least(term.powers.get(name, 0) for term in terms))
    return unit


def products(polynomial: Polynomial, scope: Range) -> list[Product]:
    """The terms, with those that are largest for large kappa and n first. In a sum, 1 + ω is multiplied out."""
    terms, total = _in_sizes(polynomial, scope), dict[tuple[tuple[str, Fraction], ...], Fraction]()
    for number, powers in terms:
        inverse, whole = powers.get(INVERSE_CONTRACTION, Fraction(0)), powers.get(OMEGA, Fraction(0))
        powers = _times(powers, {INVERSE_CONTRACTION: -inverse, "contraction": -inverse})
        whole = whole if terms[1:] and whole > 0 and whole.denominator == 1 else Fraction(0)
        for j in reversed(range(int(whole) + 1)):
            key = tuple(_times(powers, {OMEGA: -whole, "omega": Fraction(j)}).items())
            total[key] = total.get(key, Fraction(0)) + number * comb(int(whole), j)
    return [Product(number, dict(key)) for key, number in total.items() if number]


def _in_sizes(polynomial: Polynomial, scope: Range) -> list[Product]:
    ordered = sorted(polynomial.terms.items(), key=lambda term: [dict(term[0]).get(v, 0) for v in scope.region.tops])
    return [_product(key, Fraction(coefficient), scope) for key, coefficient in ordered]


def _product(key: Monomial, number: Fraction, scope: Range) -> Product:
    rest, free = Polynomial([(key, number)]), {}
    for name in reversed(list(scope.free)):
        (power,) = rest.powers(name)
        rest, free[name] = rest / scope.symbols[name].above ** power, Fraction(power)
    ((key, coefficient),) = rest.terms.items()
    powers = {SMOOTHNESS: Fraction(dict(key).get(SMOOTHNESS, 0)), "mu": Fraction(0)}
    left, sizes, roots = {name: Fraction(power) for name, power in key}, {}, {}
    for name, extent in reversed(list(scope.sizes.items())):
        sizes[name] = -left.get(name, Fraction(0)) / extent.root
        if extent.scale != 1:  # its root may be irrational, and so stays with that of the ratio
            whole = int(sizes[name])
            roots[f"({_quotient(scaled_ratio(scope, name), [])})"] = sizes[name] - whole
            sizes[name], coefficient = Fraction(whole), coefficient / Fraction(extent.scale) ** whole
        ((unit, _),) = (scope.symbols[name] * scope.variable(name) ** extent.root).above.terms.items()
        left |= {other: left.get(other, 0) - power * sizes[name] for other, power in unit}
    powers |= {name: sizes[name] for name in scope.sizes} | roots | {VARIANCE: left.get(VARIANCE, Fraction(0))}
    if powers[SMOOTHNESS] * powers.get("kappa", 0) < 0 and abs(powers["kappa"]) == abs(powers[SMOOTHNESS]):
        powers |= {"mu": powers[SMOOTHNESS], SMOOTHNESS: Fraction(0), "kappa": Fraction(0)}
    return Product(Fraction(coefficient), {name: power for name, power in (powers | free).items() if power})


def scaled_ratio(scope: Range, size: str) -> Product:
    """That of which the variable of a size is a root."""
    powers = {size: Fraction(1)}
    if earlier := dict(takewhile(lambda entry: entry[0] != size, scope.sizes.items())):
        (unit,) = products(Range(earlier).parse(scope.sizes[size].per).above, Range(earlier))
        powers |= {name: -power for name, power in unit.powers.items()}
    return Product(1 / Fraction(scope.sizes[size].scale), powers)


def ends(scope: Range, size: str) -> tuple[Formula, Formula | None]:
    """Its least value, and any that it stays below."""
    extent, unit = scope.sizes[size], scope.unit(size)
    return unit * extent.least, unit * extent.most if extent.most else None


def extent_text(scope: Range, size: str) -> str:
    if size in (OMEGA, INVERSE_CONTRACTION):
        return "omega ≥ 0" if size == OMEGA else "0 < contraction ≤ 1"
    least, most = (end and write_formula(end, scope) for end in ends(scope, size))
    return f"{least} ≤ {size} < {most}" if most else f"{size} ≥ {least}"


def ratio_symbols(scope: Range) -> dict[str, Product]:
    """The names in a Product that are no single constant, with what each stands for."""
    ratios = (scaled_ratio(scope, name) for name, extent in scope.sizes.items() if extent.scale != 1)
    return {f"({_quotient(ratio, [])})": ratio for ratio in ratios}


def write_formula(formula: Formula, scope: Range, *, expanded: bool = False) -> str:
    """With `expanded`, a formula with no denominator is written as a sum of products."""
    if expanded and formula and not formula.below:
        return _sum(products(formula.above, scope))
    front, sums = factored(formula, scope)
    return _quotient(front, [(f"({_sum(terms)})", Fraction(power)) for terms, power in sums])


def _sum(terms: list[Product]) -> str:
    return " + ".join(_quotient(term, []) for term in terms).replace("+ -", "- ")


def _quotient(product: Product, sums: list[tuple[str, Fraction]]) -> str:
    number, factors = product.number, [*product.powers.items(), *sums]
    above = _factors(abs(number.numerator), factors) or ["1"]
    below = _factors(number.denominator, [(base, -power) for base, power in factors])
    text = ("-" if number < 0 else "") + "*".join(above)
    return text if not below else f"{text}/({'*'.join(below)})" if below[1:] else f"{text}/{below[0]}"


def _factors(whole: int, powers: list[tuple[str, Fraction]]) -> list[str]:
    """The number, unless it is 1, and each power that is positive."""
    written = [_power(base, power) for base, power in powers if power > 0]
    return written if whole == 1 else [str(whole), *written]


def _power(base: str, power: Fraction) -> str:
    return base if power == 1 else f"{base}^{power}" if power.denominator == 1 else f"{base}^({power})"
