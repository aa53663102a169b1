"""Splits a range into cases, in each of which one side of every minimum or maximum is the one that counts."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from math import inf, isclose, log2
from typing import NamedTuple

from ...certificates.formulas import factored, write_formula
from ...language.errors import InputError
from ...language.formulas import Reader, names_in, syntax
from ...language.numbers import Exact
from ...proofs.ranged.formulas import Formula
from ...proofs.ranged.ranges import MAX_ROOT, Extent
from .cones import value_at
from .request import Wanted, product_text, sides_of, variables_at
from .sampling import RangeSampler

FAR = 16.0  # the ratio of two rates at which only the slower one counts
_CHOICES = {"min": min, "max": max}
Extents = Mapping[str, Extent]


class Boundary(NamedTuple):
    """The points at which size/per^power is `ratio`. With both κ and n, the size is κ."""

    size: str
    power: Fraction
    ratio: Exact


def choices_in(text: str) -> list[ast.Call]:
    """Each call of min or max, the innermost first."""
    calls = [node for node in ast.walk(syntax(text)[1]) if isinstance(node, ast.Call)]
    return [call for call in calls[::-1] if isinstance(call.func, ast.Name) and call.func.id in _CHOICES]


def by_cases(wanted: Wanted, boundaries: Sequence[Boundary] = ()) -> list[Wanted]:
    """What is wanted in each case. The boundaries of its minima are added to those given."""
    texts = [*wanted.pins.values(), *wanted.weights.values(), *filter(None, [wanted.rate])]
    pairs = [pair for text in texts for call in choices_in(text) for pair in _pairs(text, call)]
    try:
        found = [*boundaries, *filter(None, (_boundary(wanted, later, earlier) for earlier, later in pairs))]
        return [_within(wanted, extents) for extents in _cases(wanted.extents, sorted(set(found)))]
    except ArithmeticError:
        raise InputError("a side of a minimum has no value at some point, or the two meet too far out") from None


class Regimes(NamedTuple):
    """The best rate follows one order on each side of the boundary, and about this formula on both."""

    boundary: Boundary
    shape: str


def regimes(sampler: RangeSampler, main: Formula, memory: Formula) -> Regimes | None:
    """The shape is a harmonic mean of the two orders, weighted by the constants that they have far apart."""
    scope = sampler.theorem.statement.range
    (front, sums), extents = factored(memory / main, scope), list(scope.sizes.values())[:2]
    of_kappa, of_n = (front.powers.get(name, 0) for name in ("kappa", "n"))
    if sums or front.powers.keys() != {"kappa", "n"} or of_kappa * of_n > 0 or any(e.per != "1" for e in extents):
        return None
    power, factors = -Fraction(of_n) / of_kappa, []
    far_in_kappa = {"n": 16, "kappa": 16**power * FAR ** (1 / of_kappa)}
    for sizes, order in (far_in_kappa, main), ({"kappa": 4, "n": (4**of_kappa * FAR) ** (-1 / of_n)}, memory):
        exact = variables_at(scope, {name: Fraction(size) for name, size in sizes.items()})
        point = sampler.edges.middle() | {name: float(value) for name, value in exact.items()}
        factors.append((sampler.best_rate(point, 0.2 * value_at(order, point)) or inf) / value_at(order, point))
    weight = Fraction(2) ** (int(log2(factors[1] / factors[0])) if max(factors) < inf else 0)
    return Regimes(Boundary("kappa", power, 1), write_formula(1 / (weight / main + 1 / memory), scope))


def _pairs(text: str, call: ast.Call) -> Iterator[tuple[str, str]]:
    if len(sides := sides_of(text, call)) < 2 or call.keywords:
        raise InputError("min and max take two formulas or more")
    if any(map(choices_in, sides)):
        raise InputError("a min or a max cannot hold another; write min(a, b, c)")
    return combinations(sides, 2)


class _InFloats(Reader):
    def root(self, base: float, degree: int) -> float:
        if base < 0:
            raise InputError("a formula takes the root of a negative number")
        return float(base ** (1 / degree))


def _value(wanted: Wanted, text: str, sizes: Mapping[str, float], seen: tuple[str, ...] = ()) -> float:
    """At L = 1."""
    symbols = {"L": 1.0, **sizes, **({"mu": 1 / sizes["kappa"]} if "kappa" in sizes else {})}
    for name in {*names_in(text)} & wanted.pins.keys() - {*seen}:
        symbols[name] = _value(wanted, _chosen(wanted, wanted.pins[name], sizes, (*seen, name)), sizes, (*seen, name))
    return float(_InFloats(symbols, float)(text))


def _boundary(wanted: Wanted, first: str, second: str) -> Boundary | None:
    """Where two formulas are equal. Their ratio must be c·κ^a·n^b, which a few points tell."""
    names = [size for size in wanted.sizes if size in ("kappa", "n")]

    def logarithm(*sizes: float) -> float:
        point = dict(zip(names, sizes, strict=False))
        values = _value(wanted, first, point), _value(wanted, second, point)
        return log2(values[0]) - log2(values[1]) if min(values) > 0 else inf

    start = logarithm(2, 2)
    slopes = dict(zip(names, (logarithm(4, 2) - start, logarithm(2, 4) - start), strict=False))
    expected = start + sum(slope * steps for slope, steps in zip(slopes.values(), (5, 9), strict=False))
    if not isclose(logarithm(64, 1024), expected, abs_tol=1e-9) or start == inf:
        raise InputError(f"to split the range, {first} over {second} must be a number times powers of kappa and n")
    powers = {name: Fraction(slope).limit_denominator(MAX_ROOT) for name, slope in slopes.items()}
    if not (size := next((name for name in names if powers[name]), None)):
        return None
    exact = 2 ** ((sum(powers.values()) - start) / powers[size])
    ratio = Fraction(exact).limit_denominator(10**4) if exact > 1 else 1 / Fraction(1 / exact).limit_denominator(10**4)
    power = -powers.get("n", Fraction(0)) / powers[size] if size == "kappa" else Fraction(0)
    if power <= 0 and exact <= 1 + 1e-12:
        return None  # no size is below 1
    if power < 0 or not isclose(ratio, exact, rel_tol=1e-11):
        raise InputError(f"{first} and {second} must be equal where kappa, n or kappa/n^a is a plain fraction")
    return Boundary(size, power, ratio)


def _cases(whole: Extents, boundaries: Sequence[Boundary]) -> list[Extents]:
    if not boundaries:
        return [whole]
    if len({boundary[:2] for boundary in boundaries}) > 1:
        raise InputError("a range is split along one ratio only, such as kappa/n, and these minima need more")
    (size, power, _), ratios = boundaries[0], [Fraction(boundary.ratio) for boundary in boundaries]
    if not power:
        if whole[size].per != "1":
            raise InputError(f"a minimum splits the range of {size}, whose least value must then be a number")
        return _split(whole, size, ratios)
    upper = {"n": whole["n"], "kappa": Extent(per=product_text({"n": power}))}
    lower = {"kappa": whole["kappa"], "n": Extent(per=product_text({"kappa": 1 / power}))}
    rest = {name: extent for name, extent in whole.items() if name not in upper}
    cases = []
    for half, larger, cuts in (upper, "kappa", ratios), (lower, "n", [_power(r, -1 / power) for r in ratios if r < 1]):
        if all(whole[name].per == "1" for name in half):
            cases += _split(half | rest, larger, cuts)
        elif whole[larger].per == half[larger].per:  # the user has chosen this half
            cases += _split(whole, larger, cuts)
    if not cases:
        raise InputError(f"a minimum splits the range along kappa/{upper['kappa'].per}, and --range does not")
    return cases


def _power(ratio: Fraction, power: Fraction) -> Fraction:
    found = Fraction(float(ratio) ** float(power)).limit_denominator(10**4)
    if found**power.denominator != ratio**power.numerator:
        raise InputError("the two sides of a minimum must be equal where n/kappa^a is a plain fraction")
    return found


def _split(whole: Extents, size: str, cuts: Sequence[Fraction]) -> list[Extents]:
    """A variable may be scaled to be 1 at a boundary, where a root in one side of a minimum equals the other side."""
    starts = [whole[size].least, *sorted(cut for cut in cuts if cut > whole[size].least)]
    scaled = whole[size]._replace(scale=next(iter(cuts), 1))
    return [{**whole, size: scaled._replace(least=a, most=b)} for a, b in zip(starts, [*starts[1:], None], strict=True)]


def _within(wanted: Wanted, extents: Extents) -> Wanted:
    sizes: dict[str, float] = {}
    for name, extent in extents.items():
        sizes[name] = _value(wanted, extent.per, sizes) * float(extent.least + (extent.most or 2 * extent.least)) / 2
    pins, weights = ({k: _chosen(wanted, t, sizes) for k, t in each.items()} for each in (wanted.pins, wanted.weights))
    rate = wanted.rate and _chosen(wanted, wanted.rate, sizes)
    return replace(wanted, extents=extents, pins=pins, weights=weights, rate=rate)


def _chosen(wanted: Wanted, text: str, sizes: Mapping[str, float], seen: tuple[str, ...] = ()) -> str:
    """With each minimum or maximum replaced by the side that counts at these sizes."""
    while calls := choices_in(text):
        call, source = calls[0], syntax(text)[0]
        choose = _CHOICES[ast.unparse(call.func)]
        side = choose(sides_of(text, call), key=lambda side: _value(wanted, side, sizes, seen))
        text = f"{source[: call.col_offset].decode()}({side}){source[call.end_col_offset :].decode()}"
    return text
