"""Once the potential is known: the constants that compare it with Q, and a short formula that bounds the cost."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import permutations
from operator import or_

from ...classes.rules import Fact
from ...guarantees.obligations import Kind, Obligation
from ...kernel.algebra import Form
from ...kernel.polynomials import Polynomial
from ...proofs.ranged.cost import costs
from ...proofs.ranged.evidence import Evidence
from ...proofs.ranged.formulas import Formula
from ...proofs.ranged.statement import Part, Statement
from .constants import RateCost
from .covering import Covered, Covering
from .potentials import RATES, Formulas, OpenTheorem
from .sampling import CornerSampler, RangeSampler
from .symbols import simplified


@dataclass(frozen=True, kw_only=True)
class _Comparison(OpenTheorem):
    """For one part of V: the largest `lower` with V ≥ lower·Q, or at the start the least `upper` with V ≤ upper·Q."""

    part: Part
    kind: Kind

    def potential(self, values: Formulas, rates: Sequence[Formula]) -> tuple[list[Part], dict[str, Formula]]:
        return [self.part], {**self.statement.bounds, "lower": rates[0]} | (
            {"upper": 1 / rates[0]} if self.kind is Kind.START else {}
        )

    def obligations(self, values: Formulas, rates: Sequence[Formula]) -> dict[Obligation, Form]:
        return {key: form for key, form in super().obligations(values, rates).items() if key.kind is self.kind}


def with_best_bounds(statement: Statement, slack: float) -> tuple[Statement, dict[Obligation, Evidence]]:
    """The parts of V have different orders in κ and n, so `upper` is a sum, with a term for each. It may not exist."""
    bounds, evidence = dict(statement.bounds), {}
    if lower := _best(_Comparison(statement, part=statement.parts[0], kind=Kind.BOUND), slack):
        bounds["lower"], evidence = lower.rates[0], dict(lower.evidence)
    starts = statement.claim.ledger.start
    parts = [part for part in statement.parts if any(starts[term].terms for term in part.weights)]
    uppers = [found for part in parts if (found := _best(_Comparison(statement, part=part, kind=Kind.START), slack))]
    if uppers and len(uppers) == len(parts):
        bounds["upper"] = simplified(sum((1 / found.rates[0] for found in uppers), statement.range.region.formula(0)))
        evidence |= {name: _added([found.evidence[name] for found in uppers]) for name in uppers[0].evidence}
    return replace(statement, bounds=bounds), evidence


def _added(parts: list[Evidence]) -> Evidence:
    multipliers: dict[Fact, Formula] = {}
    for part in parts:
        multipliers |= {fact: simplified(m + multipliers.get(fact, 0)) for fact, m in part.multipliers.items()}
    return Evidence(multipliers, [block for part in parts for block in part.squares])


def _best(comparison: _Comparison, slack: float) -> Covered | None:
    sampler, one = RangeSampler(comparison, {}), comparison.statement.range.region.formula(1)
    found = sampler.rate_order(one, one)
    corners = CornerSampler(sampler, [found]) if isinstance(found, Formula) else None
    if corners is None or not (factors := corners.best_factors()):
        return None
    return Covering(corners, [0.9 * factors[0]], RateCost({RATES[0]: 1.0}, slack=slack)).covered()


def cost_bound(statement: Statement) -> Formula:
    """The cost is the largest of a few formulas. This takes the largest positive coefficient of each monomial."""
    region, found = statement.range.region, [simplified(cost) for cost in costs(statement)]
    if any(cost.below for cost in found):
        return simplified(sum(found, region.formula(0)))
    terms = dict(reduce(or_, (+Counter(cost.above.terms) for cost in found)))
    # Where one formula is the larger, it may leave room for a small term of another.
    for small, large in permutations(list(terms), 2) if found[1:] else ():
        if {small, large} <= terms.keys():
            fewer = {key: c for key, c in terms.items() if key != small} | {large: max(terms[small], terms[large])}
            if all(region.is_nonnegative(region.formula(Polynomial(fewer.items())) - cost) for cost in found):
                terms = fewer
    return region.formula(Polynomial(terms.items()))
