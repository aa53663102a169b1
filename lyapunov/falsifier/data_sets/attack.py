"""Hunts for a data set on which the gap outlasts a spectral certificate's bound. Floats choose, and intervals decide.

The certificate gives E gap ≤ upper·factor^p·gap_0 after p periods, whatever its potential is. That is what is tested.
"""

from __future__ import annotations

import math
import random
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ...certificates.certificate import Json, as_text
from ...certificates.numbers import shorten
from ...guarantees.claim import Claim
from ...language.declarations import Table
from ...language.errors import InputError
from ...language.fields import Fields
from ...language.numbers import read_number
from ..arithmetic.intervals import Real, ball, enclose, precise
from ..arithmetic.matrices import fractions
from ..bounds.bound import Sides
from ..bounds.of_runs import period_of
from ..bounds.statements import implied_factor
from ..dynamics.moments import Moments, unknowns
from ..dynamics.stages import Repeat
from ..finding import Finding, Lines, Refutation, Tally
from ..investigation import Effort
from ..wording import vector_text
from .members import DataSet, data_sets, objection, read_data_set
from .stepping import on_data

MAX_DOUBLINGS = 60
# A run is followed until the claim has gained this many factors e.
HORIZON = 1e4


class Rate(NamedTuple):
    """Each period is claimed to multiply the bound by a factor, which has that name."""

    period: str
    factor: Real
    name: str

    @property
    def statement(self) -> str:
        name = f"({self.name})" if "^" in self.name else self.name
        return f"after p {self.period}s, the expected gap is at most upper·{name}^p times the first"


@dataclass(frozen=True)
class Breach(Refutation):
    data: DataSet
    start: tuple[Fraction, ...]
    periods: int
    kind = "data set"

    def case_json(self) -> Json:
        return as_text({"rows": [group._asdict() for group in self.data], "start": self.start, "periods": self.periods})

    def case_lines(self) -> Lines:
        columns, count = len(self.data[0].row), len(self.data)
        rows = [f"{size} rows {vector_text(row)}, each drawn with the chance {p}" for size, row, p in self.data]
        start = f"x={vector_text(self.start[:columns])}"
        if y := self.start[columns:]:
            start += f"; by group, y has the means {vector_text(y[:count])} and deviations {vector_text(y[count:])}"
        data = [("" if index else "data", line) for index, line in enumerate([*rows, "every target is 0"])]
        return [*data, ("with", f"p={self.periods}"), ("point", start)]


def _rates(claim: Claim) -> list[Rate]:
    gamma, factor, period = claim.bounds["gamma"], claim.bounds["factor"], claim.guarantee.factor_period
    if not {"sigma_min", "n"} <= claim.setting.constants.keys() or not period:
        raise InputError("the certificate states no class of data, so there is nothing to test")
    if not (0 < gamma < 1 and min(factor, claim.bounds["upper"]) > 0) or claim.method.named(Table):
        raise InputError("only a method with no table, a gamma between 0 and 1 and a positive factor can be tested")
    own = "epoch" if claim.guarantee.has_length else "step"
    return [Rate(own, *implied_factor(claim, own)), Rate(period, factor, "factor")]


def investigate_data_sets(subject: str, against: Json, claim: Claim, effort: Effort) -> Finding:
    """Try different data sets, and stop at the first that breaks a rate."""
    rates = _rates(claim)
    stages = [period_of(claim, rate.period).stage for rate in rates]
    tally = Tally(rates[0].statement, families={"data sets"}, meaning="rate claimed over long-run rate found")
    for data in data_sets(claim.setting, effort.cases, random.Random(effort.seed)):
        effort.tell(tally.cases / effort.cases)
        tally.cases += 1
        run, iterates = unknowns(on_data(claim, data, float), lambda on: on.optima)
        moments = Moments(run, run.gap, Repeat(tuple(stages)), run.start(iterates))
        for position, (rate, stage) in enumerate(zip(rates, stages, strict=True)):
            with np.errstate(all="ignore"):
                period, logarithm = moments.operator(stage), _logarithm(rate.factor)
                growth = np.abs(np.linalg.eigvals(period)).max() if np.isfinite(period).all() else math.inf
                ratio = float(logarithm / np.log(growth)) if growth < 1 else math.inf
                suspect = _suspect(moments, period, logarithm, float(claim.bounds["upper"]))
            tally.worst_ratio = max(ratio, tally.worst_ratio or ratio)
            if suspect and (breach := _recheck(against, claim, position, data, *suspect)).sides.broken:
                return Finding.of_search(subject, breach, [tally])
    return Finding.of_search(subject, None, [tally])


def replay_data_set(document: Fields, claim: Claim) -> Finding:
    position, periods = document.get("inequality", int), document.get("periods", int)
    if position not in (0, 1) or not 1 <= periods <= 2**MAX_DOUBLINGS:
        raise InputError(f"the inequality must be 0 or 1, and the periods from 1 to 2^{MAX_DOUBLINGS}")
    start = tuple(read_number(entry, "the start") for entry in document.get("start", list))
    against = document.get("against", dict)
    return Finding.of_replay(_recheck(against, claim, position, read_data_set(document), start, periods))


def _recheck(
    against: Json, claim: Claim, position: int, data: DataSet, start: tuple[Fraction, ...], periods: int
) -> Breach:
    """Both sides, from scratch. Raises InputError unless the data set is in the class."""
    rate = _rates(claim)[position]
    if reason := objection(data, claim.setting):
        raise InputError(f"the data set is not in the certificate's class: {reason}")
    run = on_data(claim, data, object)
    if len(start) != len(run.f.centre):
        raise InputError(f"the start must have {len(run.f.centre)} numbers")
    state = run.start({name: fractions(start)[run.f.blocks[block]] for block, name in claim.method.iterates.items()})
    stage = Repeat((period_of(claim, rate.period).stage,), periods)
    claimed = enclose(rate.factor) ** periods * claim.bounds["upper"] * run.gap(run.f, state)
    sides = Sides(Moments(run, run.gap, stage, state).expectation(), claimed)
    return Breach(against, position, rate.statement, sides, (), data, start, periods)


@precise
def _logarithm(factor: Real) -> float:
    return float(ball(factor).log())


def _suspect(
    moments: Moments, period: np.ndarray, logarithm: float, upper: float
) -> tuple[tuple[Fraction, ...], int] | None:
    """A start and a number of periods that break the rate in floats."""

    def at_start(form: np.ndarray) -> np.ndarray:
        matrix = moments.at_start(form)[:-1, :-1]
        return (matrix + matrix.T) / 2

    sizes, axes = np.linalg.eigh(at_start(moments.value))
    seen = sizes > 1e-14 * sizes[-1]
    whitening, power = axes[:, seen] / np.sqrt(sizes[seen]), period / np.exp(logarithm)
    for doubling in range(MAX_DOUBLINGS):
        form = whitening.T @ at_start(power @ moments.value) @ whitening
        if not np.isfinite(form).all():  # so fast a divergence shows from any start
            return (Fraction(1),) * len(sizes), 2**doubling
        excess, starts = np.linalg.eigh(form)
        if excess[-1] > upper * 1.01:
            start = whitening @ starts[:, -1]
            return tuple(shorten(round(entry, 4), 4) for entry in start / np.abs(start).max()), 2**doubling
        if -logarithm * 2**doubling > HORIZON:
            break
        power = power @ power
    return None
