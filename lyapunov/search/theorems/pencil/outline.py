"""The shape of a pencil proof. Its terms, its facts and the monomials of their formulas are those of a theorem's."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from ....certificates import pencil
from ....certificates.theorem import Case
from ....certificates.writing import Json, theorem_json
from ....classes.rules import Fact
from ....guarantees.obligations import Kind, Obligation
from ....kernel.algebra import Form
from ....kernel.polynomials import Monomial, Polynomial, times
from ....proofs.ranged.formulas import SMOOTHNESS, Formula
from ....proofs.ranged.statement import Part, Statement
from ...unknowns import Multiplier
from ..bounds import cost_bound
from ..symbols import simplified
from .program import Forms, Limits, Program, Unknown, YoungBound, formulas, leading

# The rules that papers use in place of interpolation, whose sides are L times as large.
_PLAINER = ("strong-convexity", "convexity", "descent")
_AIMS = {"lower": 1, "upper": -1, "noise": -1}


class Share(NamedTuple):
    """Of the weight of a term: what it has at the end of an epoch, or what `falls` away in a straight line before."""

    part: int
    term: str
    falls: bool


def monomials(formula: Formula, depth: int = 1) -> list[Monomial]:
    return leading(simplified(formula).above.terms, depth)


class Outline:
    """`statement` has the steps and the guarantee to prove. Its rates, or its constant, are given for each program."""

    def __init__(self, case: Case, statement: Statement) -> None:
        self._statement, self._formula = statement, statement.range.region.formula
        model = case.asserted
        self._given: dict[Hashable, Formula] = {}
        for index, part in enumerate(model.parts):
            for term, end in part.at(model.horizon or 0).items():
                self._given |= {Share(index, term, False): end, Share(index, term, True): part.weights[term] - end}
        self._given |= {name: model.bounds[name] for name in _AIMS if name in model.bounds}
        self._facts = dict(self._multipliers(case))

    def _multipliers(self, case: Case) -> Iterator[tuple[Multiplier, list[Monomial]]]:
        found: dict[Multiplier, list[Monomial]] = defaultdict(list)
        for obligation, identity in case.checked.identities.items():
            is_of_an_epoch = obligation.kind is Kind.STEP and obligation.k is not None
            obligation = pencil.ANY_STEP if is_of_an_epoch else obligation
            for fact, multiplier in identity.multipliers.items():
                found[Multiplier(obligation, fact)] += (keys := monomials(multiplier, 2))
                for rule in _PLAINER if fact.rule in ("interpolation", "component-interpolation") else ():
                    found[Multiplier(obligation, Fact(rule, fact.at))] += [times(k, ((SMOOTHNESS, 1),)) for k in keys]
        rules = self._statement.setting.rules
        return ((multiplier, leading(keys, 2)) for multiplier, keys in found.items() if multiplier.fact.rule in rules)

    @cached_property
    def _fact_forms(self) -> dict[Multiplier, Form]:
        return {multiplier: -self._statement.claim.facts[multiplier.fact] for multiplier in self._facts}

    @cached_property
    def _basis(self) -> pencil.Basis:
        """The differences that the potential or a fact squares, such as an iterate less its snapshot."""
        forms = [form.terms for form in (*self._statement.claim.ledger.now.values(), *self._fact_forms.values())]
        return pencil.basis_of(
            difference
            for terms in forms
            for a, b in (key for key in terms if isinstance(key, tuple))
            if terms[a, b] == -2 * terms.get((a, a), 0) == -2 * terms.get((b, b), 0)
            for difference in ((b, a), (a, b))
        )

    @cached_property
    def _fact_columns(self) -> dict[Unknown, Forms]:
        """These are the same at every rate."""
        forms = {m: {m.obligation: pencil.in_basis(form, self._basis)} for m, form in self._fact_forms.items()}
        return {Unknown(multiplier, key): forms[multiplier] for multiplier, keys in self._facts.items() for key in keys}

    def _with(self, values: Mapping[Hashable, Polynomial], speeds: list[Formula]) -> Statement:
        def value(name: Hashable) -> Formula:
            return self._formula(values.get(name, 0))

        parts, horizon = [], self._statement.horizon
        for index, part in enumerate(self._statement.parts):
            falls = {term: value(Share(index, term, True)) for term in part.weights}
            weights = {term: value(Share(index, term, False)) + falls[term] for term in part.weights}
            slopes = {term: -fall / horizon for term, fall in falls.items() if fall and horizon}
            parts.append(Part(part.rate and speeds[index], weights, slopes))
        bounds = {name: value(name) if name in _AIMS else 1 / speeds[0] for name in self._statement.bounds}
        return replace(self._statement, parts=parts, bounds=bounds)

    def _slacks(self, values: Mapping[Hashable, Polynomial], speeds: list[Formula]) -> dict[Obligation, Form]:
        chosen = self._with(values, speeds)
        return pencil.slacks(self._statement, chosen.parts, chosen.bounds)

    def program(self, speeds: list[Formula]) -> Program:
        """`speeds` has the rate of each part, or with no μ the reciprocal of the constant."""
        fixed, columns = self._slacks({}, speeds), dict[Unknown, Forms]()
        for name, formula in self._given.items():
            whole = self._slacks({name: Polynomial.of(1)}, speeds) if formula else {}
            forms = {key: pencil.in_basis(form - fixed[key], self._basis) for key, form in whole.items()}
            columns |= {Unknown(name, key): forms for key in monomials(formula)}
        columns |= {u: forms for u, forms in self._fact_columns.items() if u.formula.obligation in fixed}
        in_basis = {obligation: pencil.in_basis(form, self._basis) for obligation, form in fixed.items()}
        return Program(in_basis, columns, self._statement.range.region.with_zero)

    def limits(self) -> Limits:
        """Any multiple of a potential that contracts will do, so its first weight is 1; and it must still bound Q."""
        if "lower" not in self._given:
            return {}
        first = next(name for name, formula in self._given.items() if formula)
        unit, lower = (Unknown(name, monomials(self._given[name])[0]) for name in (first, "lower"))
        weight, least = (float(simplified(self._given[name]).above.terms[key]) for name, key in (unit, lower))
        return {unit: (1, 1), lower: (abs(least / weight) / 4, None)}

    def groups(self, program: Program) -> Iterator[list[Unknown]]:
        """What a proof had better do without, in order: whole facts, and then the smaller terms of each formula."""
        for multiplier in sorted(self._facts, key=lambda multiplier: multiplier.fact.rule in _PLAINER):
            yield [unknown for unknown in program.unknowns if unknown.formula == multiplier]
        yield from ([u] for u in reversed(program.unknowns) if not isinstance(u.formula, YoungBound))

    def aims(self, program: Program) -> dict[Unknown, int]:
        return {unknown: _AIMS[unknown.formula] for unknown in program.unknowns if unknown.formula in _AIMS}

    def document(self, numbers: Mapping[Unknown, Fraction], speeds: list[Formula]) -> Json:
        values, tallies = formulas(numbers), {}
        for obligation, slack in self._slacks(values, speeds).items():
            own = {name: total for name, total in values.items() if getattr(name, "obligation", None) == obligation}
            multipliers = {m.fact: self._formula(total) for m, total in own.items() if isinstance(m, Multiplier)}
            youngs = {
                young.pair: pencil.Young(total, Polynomial([(young.weight, young.factor)]))
                for young, total in own.items()
                if isinstance(young, YoungBound)
            }
            tallies[obligation] = pencil.tally(self._statement, slack, multipliers, self._basis, youngs)
        found = self._with(values, speeds)
        return theorem_json(found, pencil.evidence_of(self._statement, tallies, self._basis), cost_bound(found))
