"""The best rate is often a short formula that leaves no margin. These guess it from a few points, and prove it."""

from collections.abc import Collection
from fractions import Fraction
from math import prod

from ...proofs.ranged.formulas import SMOOTHNESS, Formula
from ...proofs.ranged.statement import Statement
from .cones import value_at
from .covering import Covered, Covering
from .potentials import OpenTheorem
from .sampling import CornerSampler, RangeSampler
from .tight import with_no_margin

MOST_PARTS = 4


def has_only_kappa(statement: Statement) -> bool:
    return [*statement.range.sizes, *statement.range.free] == ["kappa"]


def simple_multiple(rate: Formula, factor: float) -> Formula | None:
    """A whole multiple of the rate, or a whole fraction of it, if one is near the best `factor`."""
    simple = Fraction(round(factor)) if factor > 1 else Fraction(1, round(1 / max(factor, 1e-3)))
    is_near = 0.95 < simple / factor < 1.05 and simple.denominator <= MOST_PARTS
    return rate * simple if is_near else None


def simple_rate_in_kappa(theorem: OpenTheorem, guess: Formula, least: Formula) -> Formula | None:
    """Such as 1/√κ for Nesterov's method."""
    sampler = RangeSampler(theorem, {})
    sampler.edges = sampler.edges.shallow()  # with no margin, it is reliable only while κ is small
    if not isinstance(monomial := sampler.rate_order(guess, least), Formula):
        return None
    top = sampler.edges.top()
    factor = 1 / value_at(monomial, top)  # a rate is at most 1
    for point in (top, *sampler.edges.pair({"kappa": 1}, [monomial])):
        size = value_at(monomial, point)
        if not sampler.holds(point, [factor * size]):
            factor = min(factor, (sampler.best_rate(point, 0.9 * factor * size, within=1.02) or 0.0) / size)
    return simple_multiple(monomial, factor)


def at_polynomial_rate(theorem: OpenTheorem, covered: Covered, tuned: Collection[str]) -> Covered | None:
    """The rate that was covered, times a line in 1/κ, as 2/κ − 1/κ² is for gradient descent.

    A squared distance has the square of a step's denominator, so the rate at η = 2/(L + μ) is 4κ/(κ + 1)².
    """
    statement, (found,) = theorem.statement, covered.rates
    steps = {name: covered.constants[name] for name in tuned}
    sampler, shares = RangeSampler(theorem, {name: float(c) for name, c in steps.items()}), []
    unit = sampler.edges.monomial(sampler.edges.powers_of(found))
    denominators = {factor for name in statement.method.steps for factor in statement.parameters[name].below}
    unit /= prod(map(unit.of, denominators)) ** 2
    for t in (0.25, 0.5):
        point = {SMOOTHNESS: 1.0, "kappa": t}
        best = sampler.best_rate(point, value_at(found, point), within=1.0001) or 0.0
        shares.append(best / value_at(unit, point))
    fitted = [2 * shares[0] - shares[1], 4 * (shares[1] - shares[0])]
    first, slope = (Fraction(number).limit_denominator(12) for number in fitted)
    rate = unit * (first + slope * statement.range.variable("kappa"))
    if first <= 0 or abs(first - fitted[0]) + abs(slope - fitted[1]) > 2e-3 or rate == found:
        return None
    exact = CornerSampler(sampler, [rate])
    better = None if exact.failure([1.0]) else Covering(exact, [1.0], None, steps).covered()
    return better if better or tuned else with_no_margin(theorem, [rate])
