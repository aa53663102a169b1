"""The potentials among which a theorem is searched for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ...language.errors import InputError, Rejected
from ...proofs.ranged.formulas import Formula
from ...proofs.ranged.statement import Part, Statement
from ..sdp.unknowns import GIVEN
from ..terms import Terms
from .candidates import memory_terms, offered_terms
from .cones import Column
from .problem import LOWER, RATES, Problem
from .symbols import simplified


class Weight(NamedTuple):
    """A term's weight at the end of an epoch, or with `fall`, how much that is lower than a step before."""

    term: str
    fall: bool = False


@dataclass(frozen=True)
class Potentials:
    """Those made of some terms. `given` holds a user's weights, and with `split` the memory has its own rate."""

    statement: Statement
    unknowns: Sequence[Column]
    signed: frozenset[Column]
    given: Part | None = None
    split: bool = False
    tied: Mapping[str, Formula] = field(default_factory=dict)  # weights that are multiples of the first term's

    @staticmethod
    def offered(statement: Statement, given: Part | None, tied: Mapping[str, Formula]) -> list[Potentials]:
        """Ever richer ones."""
        if given is not None:
            try:
                statement.claim.read_terms(list(given.weights))
            except Rejected as error:
                raise InputError(f"{error}; terms are written as |x-x*|^2, gap(x), variance(w) or A") from None
            return [Potentials(replace(statement, parts=[given]), [GIVEN], frozenset(), given)]
        return [Potentials._of(statement, terms, tied) for terms in offered_terms(statement)]

    @staticmethod
    def _of(statement: Statement, terms: Terms, tied: Mapping[str, Formula]) -> Potentials:
        """The terms about the iterate come first, since the first one that a proof keeps is given the weight 1."""
        offered = replace(statement, parts=[Part(None, dict.fromkeys(terms, statement.range.region.formula(0)))])
        memory, own = memory_terms(offered), statement.method.potential is not None
        first = [term for term in terms if term not in memory][:1]
        falls = [Weight(term, True) for term in terms if statement.horizon is not None and not terms[term].steady]
        signed = [Weight(term) for term in terms if terms[term].signed and (own or term not in first)]
        ordered = [*map(Weight, first), *(fall for fall in falls if fall.term in memory), *map(Weight, terms), *falls]
        unknowns = [weight for weight in dict.fromkeys(ordered) if weight.term not in tied]
        return Potentials(offered, unknowns, frozenset([*signed, *falls]), tied=tied)

    def parts(self, values: Mapping[Column, Formula], rates: Sequence[Formula]) -> list[Part]:
        statement, weights, slopes = self.statement, {}, {}
        if self.given and GIVEN in values:
            weights, slopes = (
                {t: w * values[GIVEN] for t, w in of.items()} for of in (self.given.weights, self.given.slopes)
            )
        for column, value in values.items():
            if isinstance(column, Weight) and value:
                reach = statement.horizon if column.fall and statement.horizon else 1
                weights[column.term] = simplified(weights.get(column.term, 0) + value * reach)
                slopes |= {column.term: -value} if column.fall else {}
        if self.unknowns[0] in values:
            weights |= {term: share * values[self.unknowns[0]] for term, share in self.tied.items()}
        memory = memory_terms(statement) if self.split else set()
        found = []
        for index, rate in enumerate(rates):
            terms = [term for term in statement.claim.terms if term in weights and (term in memory) == bool(index)]
            own_slopes = {term: slopes[term] for term in terms if term in slopes}
            found.append(Part(rate if statement.setting.linear else None, {t: weights[t] for t in terms}, own_slopes))
        return found

    def bounds(self, values: Mapping[Column, Formula], rates: Sequence[Formula]) -> dict[str, Formula]:
        if self.statement.setting.linear:
            return {"lower": values.get(LOWER, rates[0] * 0)}
        return {"constant": simplified(1 / rates[0])}

    def problem(self) -> Problem:
        return Problem(
            self.statement,
            lambda values, rates: (self.parts(values, rates), self.bounds(values, rates)),
            [*self.unknowns, *[LOWER] * self.statement.setting.linear],
            self.signed,
            RATES[: 1 + self.split],
        )
