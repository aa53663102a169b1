"""From a feasible program to few terms, one weight for each use of Young's inequality, and short numbers."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import count, groupby
from math import ceil, floor, log, log10

from ....certificates.pencil import NotForAPencilError
from .program import Limits, Program, Unknown, YoungBound

_NOISE = 1e-9
_WEIGHTS_TRIED = 12


def thinned(program: Program, limits: Limits, groups: Iterable[Collection[Unknown]]) -> Limits:
    """With each of the groups in turn set to zero if it can be, and then at most one weight for each inner product."""
    limits = _without(program, limits, groups)
    for _, members in groupby(program.youngs, lambda unknown: unknown.formula[:2]):
        limits = _with_one_weight(program, limits, list(members))
    kept = [unknown for unknown in program.youngs if unknown not in limits]
    return _without(program, limits, ([unknown] for unknown in reversed(kept)))


def _without(program: Program, limits: Limits, groups: Iterable[Collection[Unknown]]) -> Limits:
    for group in groups:
        fewer = {**dict.fromkeys(group, (0, 0)), **limits}
        if len(fewer) > len(limits) and program.solve(fewer):
            limits = fewer
    return limits


def _with_one_weight(program: Program, limits: Limits, members: Sequence[Unknown]) -> Limits:
    if (unneeded := _without(program, limits, [members])) is not limits:
        return unneeded
    values = program.solve(limits, dict.fromkeys(members, 1.0)) or {}
    used = [(unknown.formula, values[unknown]) for unknown in members if values.get(unknown, 0) > _NOISE]

    def distance(young: YoungBound) -> float:
        alike = [(other.factor, amount) for other, amount in used if other.weight == young.weight]
        if not alike:
            return 100 + abs(log(young.factor))
        # A mixture of weights is no better than the one at which its two sides balance.
        balance = sum(factor * amount for factor, amount in alike) / sum(amount / factor for factor, amount in alike)
        return abs(log(young.factor**2 / balance))

    for young in sorted(dict.fromkeys(unknown.formula for unknown in members), key=distance)[:_WEIGHTS_TRIED]:
        if (one := _without(program, limits, [[u for u in members if u.formula != young]])) is not limits:
            return one
    raise NotForAPencilError


def rounded(program: Program, limits: Limits, aims: Mapping[Unknown, int]) -> dict[Unknown, Fraction]:
    """Each unknown in turn gets a short decimal amid those still feasible, or at the end that it `aims` for."""
    limits, found = dict(limits), {}
    for unknown in [unknown for unknown in program.unknowns if limits.get(unknown) != (0, 0)]:
        low, high = ((program.solve(limits, {unknown: price}) or {}).get(unknown) for price in (1, -1))
        if low is None:
            raise NotForAPencilError
        high = max(high if high is not None else 2 * abs(low) or 1, low)
        if aim := aims.get(unknown):
            low, high = (max(low, 0.8 * high), high) if aim > 0 else (low, min(high, 1.25 * low))
        else:
            low, high = low + (high - low) / 5, high - (high - low) / 5
        found[unknown] = _shortest(low - _NOISE, high + _NOISE, aim or 0)
        limits[unknown] = (float(found[unknown]),) * 2
    return found


def _shortest(low: float, high: float, aim: int) -> Fraction:
    units = (
        digit / Fraction(10) ** power for power in count(-floor(log10(max(abs(low), abs(high))))) for digit in (5, 1)
    )
    unit = next(unit for unit in units if ceil(low / unit) <= floor(high / unit))
    first, last = ceil(low / unit), floor(high / unit)
    return unit * {1: last, -1: first, 0: (first + last) // 2}[aim]
