"""A theorem with its weights and multipliers unknown, and the potentials among which one is searched for."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ...guarantees.guarantee import Chaining
from ...guarantees.obligations import Obligation
from ...kernel.algebra import Form, combine
from ...language.errors import InputError, Rejected
from ...language.numbers import Exact
from ...proofs.ranged.formulas import VARIANCE, Formula, Region
from ...proofs.ranged.ranges import Range
from ...proofs.ranged.statement import Part, Statement
from ..terms import Terms
from ..unknowns import GIVEN, LOWER, ONE, Column, Multiplier, Weight
from .candidates import candidate_facts, memory_terms, offered_terms
from .symbols import simplified
from .tilting import usual

RATES = ("#rate", "#second")
NOISE: Column = "noise"
Formulas = Mapping[Column, Formula]
Forms = dict[Obligation, dict[Column, Form]]  # what each unknown adds to each obligation


@dataclass(frozen=True)
class OpenRange(Range):
    """A range with more variables, for the constant factors of steps and rates, which are still to be tuned.

    Only the noise depends on σ², and in proportion, so here σ² is 1.
    """

    unknown: tuple[str, ...] = ()

    @property
    def constants(self) -> dict[str, Formula]:
        return super().constants | ({VARIANCE: self.region.formula(1)} if self.noisy else {})

    @cached_property
    def region(self) -> Region:
        region = Range(self.sizes, self.free).region
        tops: dict[str, Exact] = dict.fromkeys((*self.unknown, *RATES), 1)
        return Region({**region.tops, **tops}, region.with_zero, region.bottoms)


@dataclass(frozen=True)
class OpenTheorem:
    """Its potential is a sum of `shapes`, each times an unknown. Those that a proof should keep come first.

    A rate is any number that should be large. With two `rates`, the second is that of the memory or, if there is
    noise, the reciprocal of that. Where no step contracts, the first is the reciprocal of the constant at the start.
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
        statement, guarantee = self.statement, self.statement.guarantee
        if guarantee.chaining is not Chaining.CONTRACT:
            return self._of_a_mean(Part(None, self._in_order(weights), slopes), values, rates)
        own_rates = rates[:1] if guarantee.noisy else rates
        memory, parts = memory_terms(statement) if own_rates[1:] else set(), []
        for index, rate in enumerate(own_rates):
            own = {term: weight for term, weight in self._in_order(weights).items() if (term in memory) == (index > 0)}
            parts.append(Part(rate, own, {term: slopes[term] for term in own if term in slopes}))
        # The noise is to be small beside the quantity, so that sets the scale.
        lower = statement.range.region.formula(1) if guarantee.noisy else values.get(LOWER, rates[0] * 0)
        return parts, {"lower": lower, **self._noise(values, rates)}

    def _in_order(self, weights: Mapping[str, Formula]) -> dict[str, Formula]:
        return {term: weights[term] for term in self.statement.claim.terms if term in weights}

    def _noise(self, values: Formulas, rates: Sequence[Formula]) -> dict[str, Formula]:
        if not self.statement.guarantee.noisy:
            return {}
        return {"noise": simplified(1 / rates[1]) if rates[1:] else values.get(NOISE, rates[0] * 0)}

    def _of_a_mean(
        self, part: Part, values: Formulas, rates: Sequence[Formula]
    ) -> tuple[list[Part], dict[str, Formula]]:
        statement, constant = self.statement, simplified(1 / rates[0])
        if statement.guarantee.chaining is Chaining.TELESCOPE:
            return [part], {"constant": constant, **self._noise(values, rates)}
        if statement.guarantee.grows:
            return [part], {**statement.bounds, "upper": constant}
        rate = simplified(1 - statement.bounds["theta"] - constant / statement.parameters["N"])
        return [replace(part, rate=rate)], dict(statement.bounds)

    def obligations(self, values: Formulas, rates: Sequence[Formula]) -> dict[Obligation, Form]:
        found = self.statement.obligations(*self.potential(values, rates))
        return {obligation: combine(parts) for obligation, parts in found.items()}

    def forms(self, rates: Sequence[Formula], columns: Collection[Column] | None = None) -> Forms:
        """With no `columns`, every term and every fact is offered."""
        statement = self.statement
        forms: Forms = {obligation: {ONE: form} for obligation, form in self.obligations({}, rates).items()}
        for column in (*self.shapes, LOWER, NOISE):
            if columns is None or column in columns:
                for obligation, form in self.obligations({column: statement.range.region.formula(1)}, rates).items():
                    forms[obligation][column] = form - forms[obligation][ONE]
        for obligation, found in forms.items():
            if columns is None:
                facts = candidate_facts(statement, obligation.kind, list(found.values()))
            else:
                facts = [c.fact for c in columns if isinstance(c, Multiplier) and c.obligation == obligation]
            found |= {Multiplier(obligation, fact): -statement.claim.facts[fact] for fact in facts}
            change = usual(statement, obligation)
            forms[obligation] = {column: change.form(form) for column, form in found.items() if form.terms}
        return forms


class _WithLowerLeft(OpenTheorem):
    """Its first weight is 1. It bounds Q only to within powers of κ, so `lower` is found afterwards."""

    def potential(self, values: Formulas, rates: Sequence[Formula]) -> tuple[list[Part], dict[str, Formula]]:
        weights = {column: value for column, value in values.items() if column != LOWER}
        return super().potential(weights | {next(iter(self.shapes)): self.statement.range.region.formula(1)}, rates)


def _kind(statement: Statement) -> type[OpenTheorem]:
    is_indirect = statement.method.smoothing and statement.guarantee.chaining is Chaining.CONTRACT
    return _WithLowerLeft if is_indirect and not statement.guarantee.noisy else OpenTheorem


def offered(statement: Statement, given: Part | None, tied: Mapping[str, Formula]) -> list[OpenTheorem]:
    """Ever richer potentials, or just the user's. `tied` has the weights that are multiples of the first term's."""
    if given is None:
        return [_of_terms(statement, terms, tied) for terms in offered_terms(statement)]
    try:
        statement.claim.read_terms(list(given.weights))
    except Rejected as error:
        raise InputError(f"{error}; terms are written as |x-x*|^2, gap(x), variance(w) or A") from None
    return [_kind(statement)(replace(statement, parts=[given]), {GIVEN: given})]


def _of_terms(statement: Statement, terms: Terms, tied: Mapping[str, Formula]) -> OpenTheorem:
    """The terms about the iterate come first, since the first one that a proof keeps is given the weight 1."""
    one, horizon = statement.range.region.formula(1), statement.horizon
    statement = replace(statement, parts=[Part(None, dict.fromkeys(terms, one))])
    if statement.guarantee.grows:  # the potential is carried into the next epoch, so it cannot depend on the snapshot
        ledger = statement.claim.ledger
        terms = {term: terms[term] for term in terms if not (ledger.now[term] - ledger.reset[term]).terms}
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
    return _kind(statement)(
        statement, kept | {leader: replace(shape, weights={**shape.weights, **tied})}, [*signed, *falls]
    )
