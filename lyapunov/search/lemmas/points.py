"""Short exact points that meet a domain's hypotheses. They guide the search, and decide nothing."""

from collections.abc import Iterator, Mapping, Sequence
from random import Random

import numpy as np

from ...certificates.numbers import shorten
from ...kernel.polynomials import Polynomial
from ...language.numbers import COUNTS
from ..numerics.solver import Floats
from .quotients import Field, Point, Poly, by_power, fraction

WALKERS = 64
# The spread of ln|value| for each walker in turn. Programs are best conditioned at the first; slips hide at the last.
SPREADS = (0.7, 0.7, 2.0, 4.5)
MOST_STEPS, MIXING_STEPS = 3000, 60
MOST_AT_ENDS = 6


def sample_points(field: Field, supposed: Mapping[Polynomial, bool]) -> list[Point]:
    """Points inside, and then points on edges of the range. There are none if the walk does not find the range."""
    hypotheses = [(field.poly(polynomial), strict) for polynomial, strict in supposed.items()]

    def is_allowed(point: Point) -> bool:
        at = field.coordinates(point)
        return all(poly(*at) > 0 if strict else poly(*at) >= 0 for poly, strict in hypotheses)

    if not field.variables:
        return [{}] if is_allowed({}) else []
    linear = {
        name: [by_power(poly, v) for poly, strict in hypotheses if poly.degrees()[v] == 1 and not strict]
        for v, name in enumerate(field.variables)
    }
    inner, outer, random = [], [], Random(0)
    for values in _walk(field.variables, [polynomial for polynomial in supposed if polynomial]):
        roundings = (_rounded(field.variables, values, digits) for digits in (2, 3, 6, 12))
        if point := next(filter(is_allowed, roundings), None):
            inner.append(point)
            for name in random.sample(field.variables, random.randint(1, min(len(field.variables), MOST_AT_ENDS))):
                bounds = random.sample(linear[name], len(linear[name]))
                point = next(filter(is_allowed, _at_ends(field, point, name, bounds)), point)
            outer.append(point)
    return list({tuple(point.values()): point for point in inner + outer}.values())


def _walk(variables: Sequence[str], hypotheses: Sequence[Polynomial]) -> Floats:
    """Metropolis steps on the logarithms, which never raise a walker's violation of the hypotheses."""
    random, shape = np.random.default_rng(0), (WALKERS, len(variables))
    hypotheses = [Polynomial.of(1), *hypotheses]
    powers = np.array([[dict(key).get(v, 0) for v in variables] for h in hypotheses for key in h.terms], float).T
    numbers = np.array([float(c) for h in hypotheses for c in h.terms.values()])
    lengths = [len(h.terms) for h in hypotheses]
    starts = np.cumsum([0, *lengths[:-1]])

    def violation(logs: Floats, signs: Floats) -> Floats:
        exponents = logs @ powers
        exponents -= np.repeat(np.maximum.reduceat(exponents, starts, axis=1), lengths, axis=1)
        terms = np.exp(exponents) * numbers * (1 - 2 * (((signs < 0) @ powers).astype(int) & 1))
        below, above = (np.add.reduceat(np.maximum(sign * terms, 0), starts, axis=1) + 1e-300 for sign in (-1, 1))
        return np.maximum(np.log(below) - np.log(above), 0).sum(axis=1)

    spread = np.resize(SPREADS, WALKERS)[:, None]
    logs, signs, mixed = spread * random.normal(size=shape), np.ones(shape), 0
    now = violation(logs, signs)
    for _ in range(MOST_STEPS):
        moves = random.random(shape) < 1.5 / len(variables)
        new = logs + moves * random.normal(size=shape) * np.exp(1.5 - random.exponential(2, (WALKERS, 1)))
        flipped = np.where(moves & (random.random(shape) < 0.1), -signs, signs)
        after = violation(new, flipped)
        likely = np.log(random.random(WALKERS)) < ((logs**2 - new**2) / (2 * spread**2)).sum(axis=1)
        taken = (after < now) | ((after == 0) & likely)
        logs[taken], signs[taken], now[taken] = new[taken], flipped[taken], after[taken]
        if (mixed := mixed + int((now == 0).mean() > 0.5)) > MIXING_STEPS:
            break
    return (signs * np.exp(logs.clip(-200, 200)))[now == 0]


def _rounded(variables: Sequence[str], values: Floats, digits: int) -> Point:
    rounded = {name: shorten(value, digits) for name, value in zip(variables, values, strict=True)}
    return rounded | {name: round(rounded[name]) for name in COUNTS if name in rounded}


def _at_ends(field: Field, point: Point, name: str, bounds: Sequence[Sequence[Poly]]) -> Iterator[Point]:
    """With one variable moved to where a bound a + b·variable ≥ 0 is met exactly, or nearly."""
    at = field.coordinates(point)
    for a, b in bounds:
        if slope := b(*at):
            end = fraction(-a(*at) / slope)
            value = (
                end
                if end.numerator * end.denominator in range(-999, 10**6)
                else shorten(end, 2, 1 if slope > 0 else -1)
            )
            if name not in COUNTS or value.denominator == 1:
                yield {**point, name: int(value) if name in COUNTS else value}
