"""The terms and facts of the ordinary search, sorted for a theorem."""

from collections.abc import Sequence

from ...classes.rules import Fact
from ...guarantees.guarantee import Chaining
from ...guarantees.obligations import Kind
from ...kernel.algebra import Form, Vector
from ...language.declarations import Estimate, Probability, Snapshot, Table
from ...proofs.ranged.formulas import Formula
from ...proofs.ranged.statement import Statement
from ..classes.visits import Visits
from ..facts import visited_facts
from ..terms import Terms, term_sets

# Interpolation implies these, but only with multipliers such as 1/(L − μ), which have no value at κ = 1.
_WEAKER = ("descent", "strong-convexity")


def candidate_facts(statement: Statement, kind: Kind, forms: Sequence[Form]) -> list[Fact]:
    """Those that a proof should keep come first."""
    setting = statement.setting
    facts = visited_facts(statement.claim.trace, setting, forms)
    pairs = [fact.at for fact in facts if fact.rule == "interpolation"]
    if setting.linear and setting.convex:
        weaker = [Fact(name, pair) for name in _WEAKER if name in setting.rules for pair in pairs]
        facts = facts + weaker if kind is Kind.STEP else weaker + facts
    return list(dict.fromkeys(facts))


def refresh_rate(statement: Statement) -> Formula | None:
    """The order of the chance that a step renews a snapshot, a table's entry or an estimate, if there is a μ."""
    method, parameters = statement.method, statement.parameters
    chances = [parameters[name] for name, kind in method.parameters.items() if isinstance(kind, Probability)]
    if method.named(Table):
        chances.append(1 / statement.range.symbols["n"])
    if statement.horizon is not None:
        chances.append(1 / parameters["N"])
    return chances[0] if chances and statement.guarantee.chaining is Chaining.CONTRACT else None


def memory_terms(statement: Statement) -> set[str]:
    """The terms that hold state which is renewed only now and then."""
    method, trace = statement.method, statement.claim.trace
    stale = set(method.named(Snapshot, Table, Estimate))
    for name in method.state.keys() - method.iterates.values():
        after = [outcome.state[name] for outcome in trace.outcomes]
        if len({vector.key for vector in after if isinstance(vector, Vector)}) > 1:
            stale.add(name)
    forms = statement.claim.ledger.now
    return {term for term in forms if any(atom.name in stale for atom in Visits(trace, [forms[term]]).atoms)}


def offered_terms(statement: Statement) -> list[Terms]:
    """Ever larger sets, each with the terms that a paper would sooner use first.

    A gap brings the facts about the next iterate with it, so with strong convexity the first set goes without.
    """
    sets = term_sets(statement.claim.trace, statement.setting)
    if statement.method.potential is not None:
        return sets
    sets = [{term: terms[term] for term in sorted(terms, key=_plainness)} for terms in sets]
    # The error at a snapshot shrinks only as fast as the iterate's, and so has no rate of its own.
    others = statement.method.state.keys() - statement.method.iterates.values()
    left_out = {term for name in others for term in (f"|{name}-x*|^2", f"|{name}-y*|^2", f"gap({name})")}
    setting = statement.setting
    if setting.convex and ("convex-components" in setting.implied or not statement.claim.step.samples):
        left_out |= {term for term in sets[0] if "gap(" in term}
    least = {term: freedom for term, freedom in sets[0].items() if term not in left_out}
    return [least, *sets] if statement.guarantee.chaining is Chaining.CONTRACT and least != sets[0] else sets


def _plainness(term: str) -> int:
    """A and B, and measures of noise, come first; then gaps and distances, gradients, and inner products."""
    if term.startswith("<"):
        return 3
    return 2 if "|grad" in term else int(term.startswith(("|", "gap", "smooth_gap", "penalty_gap")))
