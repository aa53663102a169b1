"""The gradients that a theorem's rate costs, rounded up wherever that is no formula.

The gradient in one of two blocks counts a half. What begins a run, such as the first table, is printed beside this.
"""

from fractions import Fraction

from ...language.calls import full_gradients, refreshed_gradients, sampled_gradients
from ...language.errors import Rejected
from .formulas import Formula
from .statement import Statement


def step_work(statement: Statement) -> Formula:
    """A bound on the expected gradients in a step, with its share of those that begin an epoch."""
    step, region = statement.claim.step, statement.range.region
    n = statement.range.symbols.get("n", region.formula(1))
    work = region.formula(sampled_gradients(step))
    for asked, moved in full_gradients(step):
        work += n * (moved if region.is_nonnegative(asked - moved) else asked)
    if statement.guarantee.has_length:
        work += n * refreshed_gradients(step) / statement.parameters["N"]
    return work * Fraction(1, len(statement.method.iterates))


def costs(statement: Statement) -> list[Formula]:
    """The cost is at most the largest of these, since a factor e takes −1/ln(1 − γ) ≤ 1/γ steps.

    With no μ it is the gradients that bring the mean down to start·ε, times ε.
    """
    work = step_work(statement)
    return [work * statement.bounds["constant"] if part.rate is None else work / part.rate for part in statement.parts]


def check_cost(statement: Statement, bound: Formula) -> None:
    if not all(statement.range.region.is_nonnegative(bound - cost) for cost in costs(statement)):
        raise Rejected("the bound on the cost does not follow from the rate on the whole range")
