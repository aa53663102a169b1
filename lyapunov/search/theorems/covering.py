"""From the terms and facts that a few points need, to an exact proof on the whole range."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from ...guarantees.obligations import Obligation
from ...kernel.prover import prove
from ...language.errors import Rejected
from ...proofs.ranged.formulas import Formula
from ...proofs.ranged.statement import Evidence, Statement
from ..unknowns import LOWER, Multiplier
from .ansatz import Ansatz
from .cones import Evaluator, Point
from .constants import FIRST_RADII, Exacts, RateCost, round_steps, round_unknowns, rounded_rates, tune
from .frames import measure
from .program import RangeProgram, RangeSolution
from .request import with_constants
from .sampling import CornerSampler
from .symbols import settled, simplified
from .tilting import Tilt

# The degrees in each variable of the weights and of the multipliers, in the order in which they are tried.
DEGREES = ((0, 0), (0, 1), (1, 1), (1, 2))


class Covered(NamedTuple):
    """The constants of the steps, the rates, what they show, and the checked proof of each obligation."""

    constants: Exacts
    rates: Sequence[Formula]
    statement: Statement
    evidence: Mapping[Obligation, Evidence]


class Covering:
    """It keeps the terms and facts that the corners need with these `factors` on the orders of their rates.

    With no `aim` nothing is tuned: the rates are just those orders, and the steps have the constants `exact`.
    """

    def __init__(
        self, corners: CornerSampler, factors: Sequence[float], aim: RateCost | None, exact: Exacts | None = None
    ) -> None:
        corners.thin(factors)
        sampler, names = corners.sampler, corners.sampler.theorem.rates
        self._theorem, self._aim, self._edges = sampler.theorem, aim or RateCost({}), sampler.edges
        self._exact = dict.fromkeys(names, Fraction(1)) | (exact or {})
        self._statement = self._theorem.statement
        self._rates = [self._statement.range.variable(name) * o for name, o in zip(names, corners.orders, strict=True)]
        self._forms = self._theorem.forms(self._rates, sampler.columns)
        self._start = {**sampler.constants, **dict(zip(names, factors if aim else [1.0] * len(names), strict=True))}

    def covered(self) -> Covered | None:
        return next(filter(None, map(self._covered, Tilt.choices(self._statement))), None)

    def _covered(self, tilt: Tilt) -> Covered | None:
        forms = {key: {c: tilt.forward(form) for c, form in found.items()} for key, found in self._forms.items()}
        evaluator = Evaluator(self._theorem, forms)
        anchor = next(column for column in evaluator.columns if column != LOWER)
        measured = measure(evaluator, anchor, self._edges, self._scaled(0.7, 1.0), self._rates)
        if measured is None:
            return None
        ansatz = Ansatz(self._edges, *measured, anchor)
        for program, tuned in self._tuned(ansatz):
            solution, steps = round_steps(program, tuned, self._aim)
            for rates in rounded_rates(solution.constants, self._aim):
                if found := self._rounded(ansatz, program, self._exact | steps | rates, tilt):
                    return found
        return None

    def _scaled(self, of_rates: float, of_steps: float) -> Point:
        shares = dict.fromkeys(self._aim.rates, of_rates) | dict.fromkeys(self._aim.steps, of_steps)
        return {name: value * shares.get(name, 1.0) for name, value in self._start.items()}

    def _tuned(self, ansatz: Ansatz) -> Iterator[tuple[RangeProgram, RangeSolution]]:
        """The best first, unless a lower degree comes close."""
        found, aim = [], self._aim
        for index, degrees in enumerate(DEGREES):
            program = RangeProgram(ansatz.expand(*degrees), self._theorem.signed)
            starts = (program.with_margin(self._scaled(*shares)) for shares in ((0.5, 1.0), (0.02, 0.3)))
            if start := next(filter(None, starts), None):
                tuned = tune(program, start, aim, aim.steps, FIRST_RADII)
                found.append((aim.cost(tuned.constants) * (1 + 2 * aim.slack) ** index, index, program, tuned))
            good_enough = found and min(found)[0] <= aim.cost(self._start) * (1.5 if index else 0.9)
            if good_enough or degrees == DEGREES[-1]:
                yield from (entry[2:] for entry in sorted(found))
                found = []

    def _rounded(self, ansatz: Ansatz, program: RangeProgram, constants: Exacts, tilt: Tilt) -> Covered | None:
        numbers = round_unknowns(program, constants)
        if numbers is None:
            return None
        region, trace, values, evidence = self._edges.region, self._statement.claim.trace, {}, {}
        for column, row in program.expansion.rows.items():
            parts = (settled(share, constants) * numbers[unknown] for unknown, share in row.items())
            values[column] = simplified(sum(parts, region.formula(0)))
        if LOWER in values and not region.is_positive(values[LOWER]):
            return None
        rates = [settled(rate, constants) for rate in self._rates]
        potential, bounds = self._theorem.potential(values, rates)
        statement = with_constants(self._statement, constants)
        try:
            slacks = replace(self._theorem, statement=statement).obligations(values, rates)
            for obligation, forms in self._forms.items():
                multipliers = {c.fact: values[c] for c in forms if isinstance(c, Multiplier) and values[c]}
                squares = [tilt.back(block) for block in ansatz.squares(obligation, trace, values, constants)]
                evidence[obligation] = found = Evidence(multipliers, squares)
                prove(region, slacks[obligation], multipliers, statement.claim.facts, found.squares_in(statement.claim))
        except Rejected:
            return None
        return Covered(constants, rates, replace(statement, parts=potential, bounds=bounds), evidence)
