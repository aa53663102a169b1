"""A theorem with its weights and multipliers unknown, and the potentials among which one is searched for."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ...guarantees.obligations import Obligation
from ...kernel.algebra import Form, combine
from ...language.errors import InputError, Rejected
from ...language.numbers import Exact
from ...proofs.ranged.formulas import Formula, Region
from ...proofs.ranged.ranges import Range
from ...proofs.ranged.statement import Part, Statement
from ..terms import Terms
from ..unknowns import GIVEN, LOWER, ONE, Column, Multiplier, Weight
from .candidates import candidate_facts, memory_terms, offered_terms
from .symbols import simplified

RATES = ("#rate", "#memory")
Formulas = Mapping[Column, Formula]
Forms = dict[Obligation, dict[Column, Form]]  # what each unknown adds to each obligation


@dataclass(frozen=True)
class OpenRange(Range):
    """A range with more variables, for the constant factors of steps and rates, which are still to be tuned."""

    unknown: tuple[str, ...] = ()

    @cached_property
    def region(self) -> Region:
        region = Range(self.unbounded, self.free).region
        tops: dict[str, Exact] = dict.fromkeys((*self.unknown, *RATES), 1)
        return Region({**region.tops, **tops}, region.with_zero)


@dataclass(frozen=True)
class OpenTheorem:
    """Its potential is a sum of `shapes`, each times an unknown. Those that a proof should keep come first.

    A rate is any number that should be large. With two `rates`, the second is that of the memory.
    """

    statement: Statement
    shapes: Mapping[Column, Part] = field(default_factory=dict)
    signed: Collection[Column] = ()
    rates: Sequence[str] = RATES[:1]

    def potential(self, values: Formulas, rates: Sequence[Formula]) -> tuple[list[Part], dict[str, Formula]]:
        """Its parts, and the bounds of the guarantee."""
        weights: dict[str, Formula] = {}
        slopes: dict[str, Formula] = {}
        for column, shape in self.shapes.items():
            for total, shares in ((weights, shape.weights), (slopes, shape.slopes)) if values.get(column) else ():
                total |= {term: simplified(total.get(term, 0) + c * values[column]) for term, c in shares.items()}
        memory, linear = memory_terms(self.statement) if rates[1:] else set(), self.statement.setting.linear
        parts = []
        for index, rate in enumerate(rates):
            terms = [term for term in self.statement.claim.terms if term in weights and (term in memory) == (index > 0)]
            own_slopes = {term: slopes[term] for term in terms if term in slopes}
            parts.append(Part(rate if linear else None, {term: weights[term] for term in terms}, own_slopes))
        return parts, {"lower": values.get(LOWER, rates[0] * 0)} if linear else {"constant": simplified(1 / rates[0])}

    def obligations(self, values: Formulas, rates: Sequence[Formula]) -> dict[Obligation, Form]:
        found = self.statement.obligations(*self.potential(values, rates))
        return {obligation: combine(parts) for obligation, parts in found.items()}

    def forms(self, rates: Sequence[Formula], columns: Collection[Column] | None = None) -> Forms:
        """With no `columns`, every term and every fact is offered."""
        statement = self.statement
        forms: Forms = {obligation: {ONE: form} for obligation, form in self.obligations({}, rates).items()}
        for column in (*self.shapes, LOWER):
            if columns is None or column in columns:
                for obligation, form in self.obligations({column: statement.range.region.formula(1)}, rates).items():
                    forms[obligation][column] = form - forms[obligation][ONE]
        for obligation, found in forms.items():
            if columns is None:
                facts = candidate_facts(statement, obligation.kind, list(found.values()))
            else:
                facts = [c.fact for c in columns if isinstance(c, Multiplier) and c.obligation == obligation]
            found |= {Multiplier(obligation, fact): -statement.claim.facts[fact] for fact in facts}
        return {key: {c: form for c, form in found.items() if form.terms} for key, found in forms.items()}


def offered(statement: Statement, given: Part | None, tied: Mapping[str, Formula]) -> list[OpenTheorem]:
    """Ever richer potentials, or just the user's. `tied` has the weights that are multiples of the first term's."""
    if given is None:
        return [_of_terms(statement, terms, tied) for terms in offered_terms(statement)]
    try:
        statement.claim.read_terms(list(given.weights))
    except Rejected as error:
        raise InputError(f"{error}; terms are written as |x-x*|^2, gap(x), variance(w) or A") from None
    return [OpenTheorem(replace(statement, parts=[given]), {GIVEN: given})]


def _of_terms(statement: Statement, terms: Terms, tied: Mapping[str, Formula]) -> OpenTheorem:
    """The terms about the iterate come first, since the first one that a proof keeps is given the weight 1."""
    one, horizon = statement.range.region.formula(1), statement.horizon
    statement = replace(statement, parts=[Part(None, dict.fromkeys(terms, one))])
    memory, own = memory_terms(statement), statement.method.potential is not None
    first = [term for term in terms if term not in memory][:1]
    shapes = {Weight(term): Part(None, {term: one}) for term in terms}
    # Over an epoch a weight may also fall in a straight line, to zero at the end.
    falls = {Weight(t, 0): Part(None, {t: horizon}, {t: -one}) for t in terms if horizon and not terms[t].steady}
    signed = [Weight(term) for term in terms if terms[term].signed and (own or term not in first)]
    ordered = [*map(Weight, first), *(fall for fall in falls if fall.term in memory), *shapes, *falls]
    kept: dict[Column, Part] = {weight: (shapes | falls)[weight] for weight in ordered if weight.term not in tied}
    leader, shape = next(iter(kept.items()))
    return OpenTheorem(statement, kept | {leader: replace(shape, weights={**shape.weights, **tied})}, [*signed, *falls])
