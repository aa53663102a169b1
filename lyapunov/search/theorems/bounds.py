"""Once the potential is known, the constants that compare it with Q: from below always, and from above at the start."""

from __future__ import annotations

from dataclasses import replace

from ...classes.rules import Fact
from ...guarantees.obligations import Kind, Obligation
from ...proofs.ranged.formulas import Formula
from ...proofs.ranged.statement import Evidence, Part, Statement
from .constants import Objective
from .covering import Covered, Covering
from .problem import RATES, Problem
from .sampling import CornerSampler, Sampler
from .symbols import simplified


def with_best_bounds(statement: Statement, slack: float) -> tuple[Statement, dict[Obligation, Evidence]]:
    """The parts of V have different orders in κ and n, so `upper` is a sum, with a term for each. It may not exist."""
    bounds, arguments = dict(statement.bounds), {}
    if lower := _best(_lower_bound(statement), slack):
        bounds["lower"], arguments = lower.rates[0], dict(lower.arguments)
    starts = statement.claim.ledger.start
    parts = [part for part in statement.parts if any(starts[term].terms for term in part.weights)]
    uppers = [found for part in parts if (found := _best(_upper_bound(statement, part), slack))]
    if uppers and len(uppers) == len(parts):
        bounds["upper"] = simplified(sum((1 / found.rates[0] for found in uppers), statement.range.region.formula(0)))
        for name in uppers[0].arguments:
            arguments[name] = _added([found.arguments[name] for found in uppers])
    return replace(statement, bounds=bounds), arguments


def _added(arguments: list[Evidence]) -> Evidence:
    multipliers: dict[Fact, Formula] = {}
    for argument in arguments:
        for fact, multiplier in argument.multipliers.items():
            multipliers[fact] = simplified(multiplier + multipliers.get(fact, 0))
    return Evidence(multipliers, [block for argument in arguments for block in argument.squares])


def _best(problem: Problem, slack: float) -> Covered | None:
    sampler = Sampler(problem, {})
    one = problem.statement.range.region.formula(1)
    found = sampler.rate_order(one, one)
    corners = CornerSampler(sampler, [found]) if isinstance(found, Formula) else None
    if corners is None or not (factors := corners.best_factors()):
        return None
    corners.thin([0.9 * factors[0]])
    return Covering(corners, [0.9 * factors[0]], Objective({RATES[0]: 1.0}, slack=slack), {}).covered()


def _lower_bound(statement: Statement) -> Problem:
    """The largest `lower` with V ≥ lower·Q."""
    return Problem(
        statement,
        lambda _, rates: (statement.parts[:1], {"lower": rates[0]}),
        covers=lambda obligation: obligation.kind is Kind.BOUND,
    )


def _upper_bound(statement: Statement, part: Part) -> Problem:
    """The least `upper` with V_0 ≤ upper·Q_0, for one part of V."""
    return Problem(
        statement,
        lambda _, rates: ([part], {**statement.bounds, "upper": 1 / rates[0]}),
        covers=lambda obligation: obligation.kind is Kind.START,
    )
