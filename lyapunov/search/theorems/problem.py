"""A theorem with its weights and multipliers unknown."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ...classes.rules import Fact
from ...guarantees.obligations import Obligation
from ...kernel.algebra import Form, combine
from ...language.numbers import Exact
from ...proofs.ranged.formulas import Formula, Region
from ...proofs.ranged.ranges import Range
from ...proofs.ranged.statement import Part, Statement
from .candidates import candidate_facts
from .cones import Column, Cone, cones_of

ONE: Column = "one"  # multiplies whatever is not unknown
LOWER: Column = "lower"
RATES = ("#rate", "#memory")
Potential = Callable[[Mapping[Column, Formula], Sequence[Formula]], tuple[Sequence[Part], Mapping[str, Formula]]]


class Multiplier(NamedTuple):
    obligation: Obligation
    fact: Fact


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
class Problem:
    """`potential` gives the parts and the bounds from the `unknowns`, in which it is affine, and the rates.

    A rate is any number that should be large. The unknowns are listed with those that a proof should keep first.
    """

    statement: Statement
    potential: Potential
    unknowns: Sequence[Column] = ()
    signed: Collection[Column] = ()
    rates: Sequence[str] = RATES[:1]
    covers: Callable[[Obligation], bool] = field(default=lambda obligation: True)

    def forms(
        self, rates: Sequence[Formula], columns: Collection[Column] | None = None
    ) -> dict[Obligation, dict[Column, Form]]:
        """For each obligation, what each unknown adds to it. With no `columns`, every fact is offered."""
        statement, one = self.statement, self.statement.range.region.formula(1)

        def obligations(values: Mapping[Column, Formula]) -> dict[Obligation, Form]:
            found = statement.obligations(*self.potential(values, rates))
            return {name: combine(parts) for name, parts in found.items() if self.covers(name)}

        forms = {name: {ONE: form} for name, form in obligations({}).items()}
        for column in self.unknowns:
            if columns is None or column in columns:
                for name, form in obligations({column: one}).items():
                    forms[name][column] = form - forms[name][ONE]
        for name, found in forms.items():
            if columns is None:
                facts = candidate_facts(statement, name, list(found.values()))
            else:
                facts = [c.fact for c in columns if isinstance(c, Multiplier) and c.obligation == name]
            found |= {Multiplier(name, fact): -statement.claim.facts[fact] for fact in facts}
        return {name: {c: form for c, form in found.items() if form.terms} for name, found in forms.items()}

    def cones(self, forms: Mapping[Obligation, Mapping[Column, Form]]) -> list[Cone]:
        return [cone for name, found in forms.items() for cone in cones_of(name, found, self.statement.range.region)]
