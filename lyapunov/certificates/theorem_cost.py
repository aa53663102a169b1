"""The cost of a theorem, counted as work.py counts it for a certificate, and rounded up wherever it is no formula."""

from fractions import Fraction

from ..language.declarations import Estimate, Table
from ..language.errors import Rejected
from ..proofs.ranged.formulas import Formula
from ..proofs.ranged.statement import Statement
from .work import full_calls


def step_work(statement: Statement) -> Formula:
    """A bound on the expected gradients in a step, with its share of those that begin an epoch."""
    claim, region = statement.claim, statement.range.region
    n, work = statement.range.symbols.get("n", region.formula(1)), region.formula(0)
    for path in claim.step.paths:
        work += path.probability * sum(operation.kind == "sampled" for operation in path.operations)
    calls = full_calls(claim)
    for called, moved in calls:
        work += n * (moved if region.is_nonnegative(called - moved) else called)
    if "N" in statement.parameters:
        held = sum(moved != 1 for _, moved in calls) + len(statement.method.named(Table, Estimate))
        work += n * held / statement.parameters["N"]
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
