"""A spectral certificate gives E gap ≤ upper·factor^p·gap_0 after p periods, whatever its potential is.

That is tested on data sets. Floats choose the start and the number of periods, and intervals decide.
"""

from dataclasses import dataclass
from fractions import Fraction
from math import inf

import numpy as np

from ...certificates.numbers import shorten
from ...guarantees.claim import Claim
from ...language.declarations import Table
from ...language.errors import InputError
from ...language.fields import Fields
from ..arithmetic.intervals import Real, enclose, logarithm
from ..arithmetic.matrices import Array, fractions
from ..bounds.bound import Bound, Sides, TriedCase, top_direction
from ..bounds.of_runs import implied_factor, period_of
from ..dynamics.moments import Moments, unknowns
from ..dynamics.stages import Repeat, Stage
from ..problem_classes.choices import Choices
from ..wording import Lines, vector_text
from .members import MAX_DOUBLINGS, DataCase, draw_data_set, objection
from .stepping import on_data

# A run is followed until the claim has gained this many factors e.
HORIZON = 1e4


def bounds_on_data(claim: Claim) -> list[Bound]:
    gamma, factor, period = claim.bounds["gamma"], claim.bounds["factor"], claim.guarantee.factor_period
    if not {"sigma_min", "n"} <= claim.setting.constants.keys() or not period:
        raise InputError("the certificate states no class of data, so there is nothing to test")
    if gamma >= 1 or min(factor, claim.bounds["upper"]) <= 0 or claim.method.named(Table):
        raise InputError("only a method with no table, a gamma between 0 and 1 and a positive factor can be tested")

    def bound(period: str, factor: Real, name: str, effort: float) -> Bound:
        statement = f"after p {period}s, the expected gap is at most upper·({name})^p times the first"
        return OnDataSets(statement, claim, period_of(claim, period).stage, factor, effort=effort)

    own = "epoch" if claim.guarantee.has_length else "step"
    return [bound(own, *implied_factor(claim, own), 1), bound(period, factor, "factor", 0.25)]


@dataclass
class OnDataSets(Bound[DataCase]):
    claim: Claim
    period: Stage
    factor: Real

    def propose(self, choices: Choices) -> DataCase | None:
        data = draw_data_set(choices, self.claim.setting)
        return DataCase(data) if data and not objection(data, self.claim.setting) else None

    def read(self, document: Fields) -> DataCase:
        return DataCase.read(document)

    def judge(self, case: DataCase) -> TriedCase:
        run, gap = on_data(self.claim, case.data, float)
        run, iterates = unknowns(run, lambda on: on.optima)
        moments, rate = Moments(run, gap, self.period, run.start(iterates)), float(logarithm(self.factor))
        with np.errstate(all="ignore"):
            period = moments.operator(self.period)
            growth = abs(np.linalg.eigvals(period)).max() if np.isfinite(period).all() else inf
            ratio = float(rate / np.log(growth)) if growth < 1 else inf
            suspect = self._suspect(moments, period / np.exp(rate), -HORIZON / rate)
        case = DataCase(case.data, *suspect) if suspect else case
        sides = self.recheck(case) if suspect else Sides(0, 0)
        return TriedCase(case, sides, ratio, "rate claimed over long-run rate found")

    def _suspect(self, moments: Moments, power: Array, most: float) -> tuple[tuple[Fraction, ...], int] | None:
        """A start and a number of periods that break the bound in floats. `power` is a period over its factor."""
        first = moments.at_start(moments.value)
        for periods in (2**doubling for doubling in range(MAX_DOUBLINGS) if 2**doubling <= max(1, 2 * most)):
            later = moments.at_start(power @ moments.value)
            if not np.isfinite(later).all():  # so fast a divergence shows from any start
                return (Fraction(1),) * (len(first) - 1), periods
            z = top_direction(later - first * float(self.claim.bounds["upper"]), first)
            if z @ later @ z > z @ first @ z * self.claim.bounds["upper"] * 1.01:
                return tuple(shorten(entry, 4) for entry in z[:-1]), periods
            power = power @ power
        return None

    def recheck(self, case: DataCase) -> Sides:
        claim = self.claim
        if reason := objection(case.data, claim.setting):
            raise InputError(f"the data set is not in the certificate's class: {reason}")
        (run, gap), start = on_data(claim, case.data, object), fractions(case.start)
        if len(start) != len(run.f.centre):
            raise InputError(f"the start must have {len(run.f.centre)} numbers")
        state = run.start({name: start[run.f.blocks[block]] for block, name in claim.method.iterates.items()})
        true = Moments(run, gap, Repeat((self.period,), case.periods), state).expectation()
        return Sides(true, enclose(self.factor) ** case.periods * claim.bounds["upper"] * gap(run.f, state))

    def lines(self, case: DataCase) -> Lines:
        columns, count = len(case.data[0].row), len(case.data)
        rows = [f"{size} rows {vector_text(row)}, each drawn with the chance {p}" for size, row, p in case.data]
        start = f"x={vector_text(case.start[:columns])}"
        if y := case.start[columns:]:
            start += f"; by group, y has the means {vector_text(y[:count])} and deviations {vector_text(y[count:])}"
        data = [("" if index else "data", line) for index, line in enumerate([*rows, "every target is 0"])]
        return [*data, ("with", f"p={case.periods}"), ("point", start)]
