"""A short formula that bounds the cost."""

from ...kernel.polynomials import Monomial, Polynomial
from ...language.numbers import Exact
from ...proofs.ranged.cost import costs
from ...proofs.ranged.formulas import Formula
from ...proofs.ranged.statement import Statement
from .symbols import simplified


def cost_bound(statement: Statement) -> Formula:
    """The cost is the largest of a few formulas. This is a sum of the positive terms of each."""
    region, found = statement.range.region, [simplified(cost) for cost in costs(statement)]
    if any(cost.below for cost in found):
        return simplified(sum(found, region.formula(0)))
    largest: dict[Monomial, Exact] = {}
    for cost in found:
        for key, coefficient in cost.above.terms.items():
            largest[key] = max(largest.get(key, 0), coefficient)
    return region.formula(Polynomial(largest.items()))
