"""Component gradients, counted from the description of a step. The gradient in one of two blocks counts a half."""

from fractions import Fraction
from typing import cast

from ...guarantees.claim import Claim
from ...guarantees.guarantee import Chaining
from ...language.calls import backward_steps, full_gradients, refreshed_gradients, sampled_gradients
from ...language.declarations import Estimate
from ...language.errors import Rejected
from ...language.messages import vectors_sent
from ...language.step import StepDescription
from .formulas import Formula
from .statement import Statement


def step_gradients(claim: Claim, step: StepDescription | None = None) -> Fraction:
    """The expected number in a step: a fraction, or over a range a formula that is at least that."""
    step, known, is_nonnegative = step or claim.step, claim.known, claim.domain.is_nonnegative
    full = sum(moved if is_nonnegative(asked - moved) else asked for asked, moved in full_gradients(step))
    total = sampled_gradients(step) * known["batch"] + known.get("n", 1) * full
    return cast(Fraction, total * Fraction(1, len(step.iterates)))


def snapshot_gradients(claim: Claim) -> Fraction:
    """The number paid once in each epoch, or once in a run by a method with no epochs."""
    return claim.known.get("n", 1) * Fraction(refreshed_gradients(claim.step), len(claim.step.iterates))


def step_cost(claim: Claim) -> Fraction:
    """In the unit that the claim counts: gradients, the vectors that a node sends, or proxes."""
    if claim.cost == "gradients":
        return step_gradients(claim)
    return Fraction(1) * cast(Fraction, backward_steps(claim.step) if claim.cost == "prox" else step_vectors(claim))


def step_vectors(claim: Claim) -> Fraction:
    return cast(Fraction, vectors_sent(claim.step, claim.setting.expanded))


def first_cost(claim: Claim) -> Fraction:
    """What `snapshot_gradients` is, in that unit. Each estimate begins with one vector from each node."""
    if claim.cost == "gradients":
        return snapshot_gradients(claim)
    return Fraction(len(claim.method.named(Estimate)) if claim.cost == "communication" else 0)


def step_work(statement: Statement) -> Formula:
    """Those of a step, with its share of those that begin an epoch. What begins a run is printed beside a cost."""
    claim, formula = statement.claim, statement.range.region.formula
    share = formula(snapshot_gradients(claim)) / statement.parameters["N"] if claim.guarantee.has_length else 0
    return formula(step_gradients(claim)) + share


def costs(statement: Statement) -> list[Formula]:
    """The cost is at most the largest of these, since a factor e takes −1/ln(1 − γ) ≤ 1/γ steps.

    With no μ it is the gradients that bring the mean down to start·ε, times ε. For epochs that double, it is those of
    the steps that bring the gap down to ε, over W/ε for W = Δ_0 + LΘ. With m_0 = ⌈LΘ/Δ_0⌉ and c = 1 + upper/θ, the gap
    after S epochs is at most cW/(2^S·m_0), and they have fewer than 2^S·m_0 steps, which is under 2cW/ε at the least S.
    """
    claim, work = statement.claim, step_work(statement)
    if claim.guarantee.grows:
        return [work * doubling_constant(statement)]
    if claim.guarantee.chaining is Chaining.AVERAGE:
        N = statement.parameters["N"]
        epoch = (N if statement.range.is_whole(N) else N + 1) * step_gradients(claim) + snapshot_gradients(claim)
        return [epoch / part.rate for part in statement.parts]
    return [work * statement.bounds["constant"] if part.rate is None else work / part.rate for part in statement.parts]


def doubling_constant(statement: Statement) -> Formula:
    """2c. The least S is also at most ⌈log₂(2cΔ_0/ε)⌉, since W ≤ 2m_0Δ_0."""
    return 2 * (1 + statement.bounds["upper"] / statement.bounds["theta"])


def check_cost(statement: Statement, bound: Formula) -> None:
    if not all(statement.range.region.is_nonnegative(bound - cost) for cost in costs(statement)):
        raise Rejected("the bound on the cost does not follow from the rate on the whole range")
