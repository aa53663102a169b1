"""From a proof that covers the range to a theorem: its bounds at the start, its cost, and the check."""

from dataclasses import replace
from fractions import Fraction

from ...certificates.formulas import write_formula
from ...certificates.theorem import Theorem
from ...certificates.writing import theorem_json
from ...guarantees.guarantee import Chaining
from ...proofs.ranged.evidence import Evidence
from ...proofs.ranged.formulas import VARIANCE
from ...proofs.ranged.ranges import Range
from ...proofs.ranged.statement import Part, Statement
from .bounds import cost_bound, with_best_bounds
from .covering import Covered
from .request import StartingPoint
from .symbols import simplified


def checked_theorem(start: StartingPoint, offered: Statement, covered: Covered, slack: float) -> Theorem:
    parts, evidence = list(covered.statement.parts), dict(covered.evidence)
    if offered.method.potential is not None:
        # A user's terms give the points that they visit their labels, so none can be left out.
        unused = [term for term in offered.claim.terms if all(term not in part.weights for part in parts)]
        zeros = dict.fromkeys(unused, offered.range.region.formula(0))
        parts[0] = replace(parts[0], weights={**parts[0].weights, **zeros})
    statement = replace(covered.statement, parts=[parts[0], *(part for part in parts[1:] if part.weights)])
    if statement.guarantee.chaining is Chaining.CONTRACT:
        statement, better = with_best_bounds(statement, slack)
        evidence |= better
    statement = _for_every_variance(_with_length(statement) if start.open_length else statement)
    kept = {name: evidence.get(name, Evidence()) for name in statement.obligations(statement.parts, statement.bounds)}
    notes = _rescaling(start.given, statement) if start.given else ()
    return Theorem(theorem_json(statement, kept, cost_bound(statement)), statement.method, notes)


def _rescaling(given: Part, statement: Statement) -> tuple[str, ...]:
    """A note, if the user's weights have been multiplied by anything."""
    found = {term: weight for part in statement.parts for term, weight in part.weights.items()}
    term = next((term for term, weight in given.weights.items() if weight), None)
    if term is None or found[term] == given.weights[term]:
        return ()
    was, now = (write_formula(weight, statement.range) for weight in (given.weights[term], found[term]))
    pays = statement.guarantee.chaining is not Chaining.CONTRACT
    why = ", so that each step pays for Q with the weight 1" if pays else ""
    return (f"your weights were all multiplied by one factor{why}: that of {term} went from {was} to {now}",)


def _with_length(statement: Statement) -> Statement:
    """The same proof, with the N at which an epoch gains two thirds of what θ leaves. It was found at N = 1."""
    (part,), left = statement.parts, 1 - statement.bounds["theta"]
    rate = left * Fraction(2, 3)
    N = simplified((left - part.rate) / (left - rate))
    return replace(statement, parameters={**statement.parameters, "N": N}, parts=[replace(part, rate=simplified(rate))])


def _for_every_variance(statement: Statement) -> Statement:
    if not (scope := statement.range).noisy:
        return statement
    bounds = {**statement.bounds, "noise": statement.bounds["noise"] * scope.variable(VARIANCE)}
    return replace(statement, range=Range(scope.sizes, scope.free, noisy=True), bounds=bounds)
