"""From the terms and facts that a few points need, to an exact proof on the whole range."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from ...guarantees.obligations import Obligation
from ...kernel.prover import Squares, prove
from ...language.errors import Rejected
from ...proofs.ranged.evidence import Evidence
from ...proofs.ranged.formulas import Formula
from ...proofs.ranged.statement import Statement
from ..substitution import Substitution
from ..unknowns import LOWER, ONE, Multiplier
from .ansatz import Ansatz
from .cones import Evaluator, Point
from .constants import FIRST_RADIUS, Exacts, RateCost, round_steps, round_unknowns, rounded_rates, tune
from .frames import measure
from .potentials import Formulas, OpenTheorem
from .program import RangeProgram, RangeSolution
from .request import with_constants
from .sampling import CornerSampler
from .symbols import settled, simplified
from .tilting import tilts, undone, usual

# The degrees in each variable of the weights and of the multipliers, in the order in which they are tried.
DEGREES = ((0, 0), (0, 1), (1, 1), (1, 2), (2, 2))
UNBOUNDED = 1e6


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
        for tilt in tilts(self._statement):
            for ansatz in self._ansatzes(tilt):
                if found := self._covered(ansatz, tilt):
                    return found
        return None

    def _ansatzes(self, tilt: Substitution) -> Iterator[Ansatz]:
        """One unknown is set to 1: the first, and then the largest weight, since the first may vanish beside others."""
        forms = {key: {c: tilt.form(form) for c, form in found.items()} for key, found in self._forms.items()}
        evaluator, constants = Evaluator(self._theorem, forms), self._scaled(0.7, 1.0)
        first = next(column for column in evaluator.columns if column != LOWER)
        for edges in self._edges, self._edges.shallow():
            if measured := measure(evaluator, first, edges, constants, self._rates):
                break
        else:
            return
        weights = [c for c in evaluator.columns if c in self._theorem.shapes and first != ONE]
        largest = max(weights, key=lambda column: measured[0][column].magnitude, default=first)
        if largest == first or measured[0][largest].magnitude < UNBOUNDED:
            yield Ansatz(self._edges, *measured, first)
        if largest != first and (again := measure(evaluator, largest, edges, constants, self._rates)):
            yield Ansatz(self._edges, *again, largest)

    def _covered(self, ansatz: Ansatz, tilt: Substitution) -> Covered | None:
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
                tuned = tune(program, start, aim, aim.steps, FIRST_RADIUS)
                found.append((aim.cost(tuned.constants) * (1 + 2 * aim.slack) ** index, index, program, tuned))
            # Constants must clearly beat the corners' estimate. Polynomials need only come near it.
            good_enough = found and min(found)[0] <= aim.cost(self._start) * (1.5 if index else 0.9)
            if good_enough or degrees == DEGREES[-1]:
                yield from (entry[2:] for entry in sorted(found))
                found = []

    def _rounded(self, ansatz: Ansatz, program: RangeProgram, constants: Exacts, tilt: Substitution) -> Covered | None:
        numbers = round_unknowns(program, constants)
        if numbers is None:
            return None
        region, trace, values = self._edges.region, self._statement.claim.trace, {}
        for column, row in program.expansion.rows.items():
            parts = (settled(share, constants) * numbers[unknown] for unknown, share in row.items())
            values[column] = simplified(sum(parts, region.formula(0)))

        def squares(obligation: Obligation) -> list[Squares]:
            return [undone(tilt, trace, block) for block in ansatz.squares(obligation, trace, values, constants)]

        with suppress(Rejected):
            return checked(self._theorem, values, [settled(r, constants) for r in self._rates], constants, squares)
        return None


def checked(
    theorem: OpenTheorem,
    values: Formulas,
    rates: Sequence[Formula],
    constants: Exacts,
    squares: Callable[[Obligation], Sequence[Squares]],
) -> Covered:
    """Raises Rejected unless these values of the unknowns prove every obligation."""
    statement, evidence = with_constants(theorem.statement, constants), {}
    region, claim = statement.range.region, statement.claim
    if LOWER in values:
        region.require_sign(values[LOWER], "lower", strict=True)
    for obligation, slack in replace(theorem, statement=statement).obligations(values, rates).items():
        used = {c.fact: m for c, m in values.items() if isinstance(c, Multiplier) and c.obligation == obligation and m}
        blocks = [undone(usual(statement, obligation), claim.trace, block) for block in squares(obligation)]
        evidence[obligation] = found = Evidence(used, blocks)
        prove(region, slack, used, claim.facts, found.squares_in(claim))
    potential, bounds = theorem.potential(values, rates)
    return Covered(constants, rates, replace(statement, parts=potential, bounds=bounds), evidence)
