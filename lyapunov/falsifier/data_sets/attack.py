"""Hunts for a data set on which the gap outlasts a spectral certificate's bound. Floats choose, and intervals decide.

The certificate gives E gap ≤ upper·factor^p·gap_0 after p periods, whatever its potential is. That is what is tested.
"""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, TypeVar

import numpy as np

from ...certificates.numbers import shorten, write_number
from ...guarantees.claim import Claim
from ...language.errors import InputError
from ...language.fields import Fields
from ...language.numbers import read_input, read_number
from ...language.oracle import TABLE, Shape
from ..arithmetic.interval_matrices import IntervalMatrix
from ..arithmetic.intervals import Interval, enclose
from ..arithmetic.matrices import fractions
from ..wording import both_sides, vector_text
from .members import DataSet, Group, draw, objection
from .moments import Game, Moments

ATTEMPTS_PER_CASE = 10
MAX_DOUBLINGS = 60
# A run is followed until the claim has gained this many factors e.
HORIZON = 1e4
Operator = TypeVar("Operator", np.ndarray, IntervalMatrix)


class Rate(NamedTuple):
    """Each period is claimed to multiply the bound by base^exponent."""

    period: str
    name: str
    base: Fraction
    exponent: int

    @property
    def logarithm(self) -> float:
        return self.exponent * (math.log1p(self.base - 1) if 2 * self.base > 1 else math.log(self.base))

    @property
    def statement(self) -> str:
        return f"after p {self.period}s, the expected gap is at most upper·({self.name})^p times the first"


@dataclass(frozen=True)
class Breach:
    """A data set and a start. `true` and `claimed` enclose the two sides of the rate's statement."""

    rate: Rate
    position: int
    data: DataSet
    start: tuple[Fraction, ...]
    periods: int
    true: Interval
    claimed: Interval

    @property
    def broken(self) -> bool:
        return bool(self.true > self.claimed)

    def to_json(self) -> dict[str, object]:
        groups = [
            {"size": size, "row": list(map(write_number, row)), "chance": write_number(chance)}
            for size, row, chance in self.data
        ]
        sides = {"true": self.true, "claimed": self.claimed}
        return {
            "refutes": self.rate.statement,
            "rows": groups,
            "start": list(map(write_number, self.start)),
            "periods": self.periods,
            "sides": {name: {"low": str(side.low), "high": str(side.high)} for name, side in sides.items()},
            "inequality": self.position,
        }

    def lines(self) -> list[tuple[str, str]]:
        columns, count = len(self.data[0].row), len(self.data)
        rows = [
            f"{size} rows {vector_text(row)}, each drawn with the chance {chance}" for size, row, chance in self.data
        ]
        start = f"x={vector_text(self.start[:columns])}"
        if means := self.start[columns : columns + count]:
            start += (
                f"; by group, y has the means {vector_text(means)} and deviations {vector_text(self.start[-count:])}"
            )
        true, claimed = both_sides(self.true, self.claimed)
        return [
            ("claim", self.rate.statement),
            *(("" if index else "data", line) for index, line in enumerate([*rows, "every target is 0"])),
            ("with", f"p={self.periods}"),
            ("point", start),
            ("left side", true),
            ("right side", claimed),
            ("checked", "the data set is in the class, and both sides were worked out in intervals"),
        ]


class Attack(NamedTuple):
    """`worst_ratio` is the rate claimed over the slowest long-run rate found. Above 1, a claim is false."""

    rates: list[Rate]
    cases: int
    worst_ratio: float | None
    breach: Breach | None


def rates_of(claim: Claim) -> list[Rate]:
    gamma, factor, N = claim.bounds["gamma"], claim.bounds["factor"], claim.length
    if "sigma_min" not in claim.setting.constants or "n" not in claim.setting.constants:
        raise InputError("the certificate states no class of data, so there is nothing to test")
    if not (0 < gamma < 1 and min(factor, claim.bounds["upper"]) > 0) or claim.step.uses(TABLE, Shape.DRAWN):
        raise InputError("only a method with no table, a gamma between 0 and 1 and a positive factor can be tested")
    own = (
        Rate("epoch", "(1 − γ)^N", 1 - gamma, N) if claim.guarantee.has_length else Rate("step", "1 − γ", 1 - gamma, 1)
    )
    return [own, Rate(claim.guarantee.factor_period or own.period, "factor", factor, 1)]


def attack(claim: Claim, cases: int, seed: int, tell: Callable[[float], None]) -> Attack:
    """Try up to that many different data sets, and stop at the first that breaks a rate. `tell` gets the share done."""
    rates, tried, ratios = rates_of(claim), 0, []
    for tried, data in enumerate(_data_sets(claim, cases, seed), start=1):
        tell((tried - 1) / cases)
        game = Game(claim, data)
        moments = Moments(claim, game, float)
        step, renewal = moments.step(), moments.renewal()
        for position, rate in enumerate(rates):
            with np.errstate(all="ignore"):
                period = _period(claim, rate, step, renewal, np.eye(len(step))) / _draws(claim, rate)
                ratios.append(_ratio(rate, period))
                suspect = _suspect(claim, game, moments, rate, period)
            if suspect and (breach := recheck(claim, position, data, *suspect)).broken:
                return Attack(rates, tried, max(ratios), breach)
    return Attack(rates, tried, max(ratios, default=None), None)


def recheck(claim: Claim, position: int, data: DataSet, start: tuple[Fraction, ...], periods: int) -> Breach:
    """Both sides, from scratch. Raises InputError unless the data set is in the class."""
    if reason := objection(data, claim.setting.expanded, claim.setting.uniform):
        raise InputError(f"the data set is not in the certificate's class: {reason}")
    game, rate = Game(claim, data), rates_of(claim)[position]
    if len(start) != game.size:
        raise InputError(f"the start must have {game.size} numbers")
    moments = Moments(claim, game, Fraction)
    step, renewal = (IntervalMatrix.of(fractions(matrix)) for matrix in (moments.step(), moments.renewal()))
    one = IntervalMatrix.of(fractions(np.eye(len(step.middle), dtype=int)))
    gap, at_start = fractions(moments.form(_gap(claim, game))), moments.at_start(fractions(start)[:, None])[0]
    later = _period(claim, rate, step, renewal, one).after(periods, IntervalMatrix.of(gap[:, None]))
    true = (IntervalMatrix.of(fractions(at_start)) @ later).intervals()[0, 0] / enclose(_draws(claim, rate)) ** periods
    claimed = enclose(claim.bounds["upper"] * (at_start[0] @ gap)) * enclose(rate.base) ** (rate.exponent * periods)
    return Breach(rate, position, data, start, periods, true, claimed)


def replay(claim: Claim, document: Fields) -> Breach:
    """Recheck what `Breach.to_json` wrote."""
    groups = []
    for group in document.parts("rows"):
        row = tuple(read_input(entry, "a row") for entry in group.get("row", list))
        size, chance = group.get("size", int), read_number(group.get("chance", str), "a chance")
        groups.append(Group(size, tuple(map(Fraction, row)), chance))
    if not 1 <= len(groups) <= 3 or {len(g.row) for g in groups} not in ({1}, {2}) or min(g.size for g in groups) < 1:
        raise InputError("a data set has 1 to 3 groups of equal rows, all with 1 column or all with 2")
    position, periods = document.get("inequality", int), document.get("periods", int)
    if position not in (0, 1) or not 1 <= periods <= 2**MAX_DOUBLINGS:
        raise InputError(f"the inequality must be 0 or 1, and the periods from 1 to 2^{MAX_DOUBLINGS}")
    start = tuple(read_number(entry, "the start") for entry in document.get("start", list))
    return recheck(claim, position, tuple(groups), start, periods)


def _data_sets(claim: Claim, cases: int, seed: int) -> Iterator[DataSet]:
    rng, seen = random.Random(seed), set[DataSet]()
    for _ in range(cases * ATTEMPTS_PER_CASE):
        data = draw(rng, claim.setting.expanded, claim.setting.uniform)
        if data and data not in seen and len(seen) < cases:
            seen.add(data)
            yield data


def _gap(claim: Claim, game: Game) -> np.ndarray:
    return game.gap(Fraction(claim.parameters.get("lam", 1)))


def _draws(claim: Claim, rate: Rate) -> int:
    """The number of points among which a period's end is drawn."""
    return claim.length * int(claim.parameters["T"]) if rate.period == "restart" else 1


def _period(claim: Claim, rate: Rate, step: Operator, renewal: Operator, one: Operator) -> Operator:
    """What pulls a form back through a period. For a restart it is summed over the points that may be drawn."""
    if rate.period == "step":
        return step
    steps, within = _power_and_sum(step, claim.length, one)
    if rate.period == "epoch":
        return steps @ renewal
    return _power_and_sum(steps @ renewal, int(claim.parameters["T"]), one)[1] @ within @ renewal


def _power_and_sum(matrix: Operator, count: int, one: Operator) -> tuple[Operator, Operator]:
    """M^count, and the sum of the powers below it."""
    power, total = matrix, one
    for digit in f"{count:b}"[1:]:
        power, total = power @ power, total + power @ total
        if digit == "1":
            power, total = power @ matrix, total + power
    return power, total


def _ratio(rate: Rate, period: np.ndarray) -> float:
    growth = np.abs(np.linalg.eigvals(period)).max() if np.isfinite(period).all() else math.inf
    return float(rate.logarithm / np.log(growth)) if growth < 1 else math.inf


def _suspect(
    claim: Claim, game: Game, moments: Moments, rate: Rate, period: np.ndarray
) -> tuple[tuple[Fraction, ...], int] | None:
    """A start and a number of periods that break the rate in floats."""
    gap, at_start = moments.form(_gap(claim, game)), moments.at_start(np.eye(game.size))
    sizes, axes = np.linalg.eigh(at_start @ gap)
    seen = sizes > 1e-14 * sizes[-1]
    whitening, power = axes[:, seen] / np.sqrt(sizes[seen]), period / np.exp(rate.logarithm)
    for doubling in range(MAX_DOUBLINGS):
        form = whitening.T @ (at_start @ (power @ gap)) @ whitening
        if not np.isfinite(form).all():  # so fast a divergence shows from any start
            return (Fraction(1),) * game.size, 2**doubling
        excess, starts = np.linalg.eigh(form)
        if excess[-1] > claim.bounds["upper"] * 1.01:
            start = whitening @ starts[:, -1]
            return tuple(shorten(round(entry, 4), 4) for entry in start / np.abs(start).max()), 2**doubling
        if -rate.logarithm * 2**doubling > HORIZON:
            break
        power = power @ power
    return None
