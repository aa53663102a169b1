"""From the terms and facts that a few points need, to an exact proof on the whole range."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import cast

from ...guarantees.obligations import Obligation
from ...kernel.algebra import combine
from ...kernel.prover import prove
from ...language.errors import Rejected
from ...proofs.ranged.formulas import Formula
from ...proofs.ranged.statement import Evidence
from .ansatz import Ansatz, Coefficient, Expansion
from .cones import Column, Evaluator, Point
from .constants import FIRST_RADII, Exacts, Objective, round_steps, round_unknowns, rounded_rates, tune
from .frames import measure
from .problem import LOWER, Multiplier
from .program import Program, Solution
from .sampling import CornerSampler
from .symbols import settled, simplified
from .tilting import Tilt

# The degrees in each variable of the weights and of the multipliers, in the order in which they are tried.
DEGREES = ((0, 0), (0, 1), (1, 1), (1, 2))


@dataclass(frozen=True)
class Covered:
    """The constants of the steps, the rates, each weight, and the checked proof of each obligation."""

    constants: Exacts
    rates: Sequence[Formula]
    values: Mapping[Column, Formula]
    arguments: Mapping[Obligation, Evidence]


class Covering:
    """`factors` are constants for the rates with which every corner of the range has a proof."""

    def __init__(
        self, corners: CornerSampler, factors: Sequence[float], aim: Objective, exact: Mapping[str, Fraction]
    ) -> None:
        sampler = corners.sampler
        self._problem, self._aim, self._edges, self._exact = sampler.problem, aim, sampler.edges, dict(exact)
        scope = self._problem.statement.range
        self._rates = [scope.variable(name) * o for name, o in zip(self._problem.rates, corners.orders, strict=True)]
        self._forms = self._problem.forms(self._rates, sampler.columns)
        self._start = {**sampler.constants, **dict(zip(self._problem.rates, factors, strict=True))}
        self._columns = [c for c in sampler.columns if any(c in found for found in self._forms.values())]

    def covered(self) -> Covered | None:
        statement = self._problem.statement
        tilted = Tilt(statement, active=True)
        return self._covered(Tilt(statement, active=False)) or (self._covered(tilted) if tilted.states else None)

    def _covered(self, tilt: Tilt) -> Covered | None:
        forms = {name: {c: tilt.forward(form) for c, form in found.items()} for name, found in self._forms.items()}
        anchor = next(column for column in self._columns if column != LOWER)
        evaluator = Evaluator(self._problem.cones(forms), self._columns, set(self._problem.signed))
        inside = self._scaled(0.7, 1.0) if self._aim.rates else self._start
        measured = measure(evaluator, anchor, self._edges, inside, self._rates)
        if measured is None:
            return None
        ansatz = Ansatz(self._edges, *measured, anchor)
        for expansion, program, solution in self._tuned(ansatz):
            solution, steps = round_steps(program, solution, self._aim)
            tried = []
            for rates in rounded_rates(solution, self._aim):
                constants = self._exact | steps | rates
                if rates not in tried and (found := self._rounded(ansatz, expansion, program, constants, tilt)):
                    return found
                tried.append(rates)
        return None

    def _scaled(self, of_rates: float, of_steps: float) -> Point:
        shares = dict.fromkeys(self._aim.rates, of_rates) | dict.fromkeys(self._aim.steps, of_steps)
        return {name: value * shares.get(name, 1.0) for name, value in self._start.items()}

    def _tuned(self, ansatz: Ansatz) -> Iterator[tuple[Expansion, Program, Solution]]:
        """The best first, unless a lower degree comes close."""
        found = []
        for index, degrees in enumerate(DEGREES):
            expansion = ansatz.expand(*degrees)
            program = Program(expansion, self._edges, ansatz.anchor, list(self._problem.signed))
            starts = (program.with_margin(self._scaled(*shares)) for shares in ((0.5, 1.0), (0.02, 0.3)))
            if start := next(filter(None, starts), None):
                tuned = tune(program, start, self._aim, self._aim.steps, FIRST_RADII)
                cost = self._aim.cost(tuned.constants)
                found.append((cost * (1 + 2 * self._aim.slack) ** index, index, expansion, program, tuned))
            good_enough = bool(found) and min(found)[0] <= self._aim.cost(self._start) * (1.5 if index else 0.9)
            if good_enough or index == len(DEGREES) - 1:
                yield from (entry[2:] for entry in sorted(found))
                found = []

    def _rounded(
        self, ansatz: Ansatz, expansion: Expansion, program: Program, constants: Exacts, tilt: Tilt
    ) -> Covered | None:
        numbers = round_unknowns(program, constants)
        if numbers is None:
            return None
        statement, values = self._problem.statement, {}
        region, trace = statement.range.region, statement.claim.trace
        for column, row in expansion.rows.items():
            parts = (settled(share, constants) * numbers[cast(Coefficient, unknown)] for unknown, share in row.items())
            values[column] = simplified(sum(parts, region.formula(0)))
        if LOWER in values and not region.is_positive(values[LOWER]):
            return None
        arguments = {}
        for name, forms in self._forms.items():
            blocks = [ansatz.squares(f, trace, values, constants) for f in ansatz.frames if f.cone.obligation == name]
            multipliers = {c.fact: values[c] for c in forms if isinstance(c, Multiplier) and values[c]}
            arguments[name] = Evidence(multipliers, [tilt.back(block) for block in blocks if block])
            exact = {c: form.map(lambda entry: settled(region.formula(entry), constants)) for c, form in forms.items()}
            claim = combine((values[c], form) for c, form in exact.items() if not isinstance(c, Multiplier))
            facts = {c.fact: -form for c, form in exact.items() if isinstance(c, Multiplier)}
            try:
                prove(region, claim, multipliers, facts, arguments[name].squares_in(statement.claim))
            except Rejected:
                return None
        return Covered(constants, [settled(rate, constants) for rate in self._rates], values, arguments)
