"""The shapes of proof that a question is tried with, and the estimate of one at given parameters."""

from __future__ import annotations

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction

from ...guarantees.claim import Claim
from ...guarantees.guarantee import Guarantee
from ...language.numbers import Exact
from ...proofs.searched import Searched, fixed_weights
from ..aims import aim_of
from ..facts import visited_facts
from ..failures import SolverFailed
from ..question import Question
from ..sdp.best_number import Attained
from ..sdp.program import Program
from ..sdp.template import Template, knots_for
from ..terms import term_sets

Parameters = dict[str, Exact]
MAX_PIECES = 15
FACTS_TIMES_PIECES = 120


@dataclass(frozen=True)
class Trial:
    """`log_cost` is infinite where the edge only says how far these parameters are from having a proof."""

    plan: Plan
    template: Template
    program: Program
    attained: Attained
    log_cost: float

    @property
    def parameters(self) -> Parameters:
        return dict(self.template.bare.parameters)


@dataclass(frozen=True)
class Plan:
    """A guarantee, the index of a set of terms, and the number of pieces of an epoch."""

    question: Question
    guarantee: Guarantee
    terms: int = 0
    pieces: int = 1
    caps: Mapping[str, Fraction] = field(default_factory=dict)

    def claim(self, parameters: Mapping[str, Exact]) -> Claim:
        question = self.question
        return Claim(question.method, question.setting, parameters, self.guarantee, Searched(), question.quantity)

    def template(self, parameters: Mapping[str, Exact]) -> Template:
        claim = self.claim(parameters)
        terms = term_sets(claim.trace, claim.setting)[self.terms]
        return Template(claim, terms, knots_for(claim, self.pieces), self.caps)

    def trial(self, parameters: Parameters, guess: float | None = None, reach: float = 1e3) -> Trial | None:
        template = self.template(parameters)
        aim = aim_of(template.claim)
        guess = guess or aim.guess()
        program = template.goal.program(guess)
        attained = template.goal.estimate(program, guess, reach)
        return Trial(self, template, program, attained, aim.at(attained.number).log_cost()) if attained else None

    def attempt(self, parameters: Parameters, guess: float | None = None, reach: float = 1e3) -> Trial | None:
        """As `trial`, for parameters that the search chose, at which the numbers may be out of range."""
        with suppress(SolverFailed, ArithmeticError):
            return self.trial(parameters, guess, reach)
        return None

    @property
    def coarse(self) -> Plan:
        return replace(self, pieces=max(2, self.pieces // 4)) if self.pieces > 2 else self


def plans_for(question: Question, parameters: Parameters) -> list[list[Plan]]:
    """In groups. All those of a group are worth trying, and a later group only if the earlier ones prove nothing.

    Within a group the richest come last.
    """
    guarantees = [guarantee for guarantee in question.guarantees if guarantee.variant == question.guarantee.variant]
    claim = Plan(question, guarantees[0]).claim(parameters)
    groups = []
    for terms in range(len(term_sets(claim.trace, claim.setting))):
        pieces = _pieces(Plan(question, guarantees[0], terms).template(parameters))
        groups.append([Plan(question, guarantee, terms, pieces) for guarantee in guarantees])
    return groups if _plain_terms_first(claim) else [[plan for group in groups for plan in group]]


def _plain_terms_first(claim: Claim) -> bool:
    """Rich terms are slow where there are many obligations, and A + λB says all of a method with no memory."""
    method, guarantee = claim.method, claim.guarantee
    many = bool(guarantee.loop_parameters) or guarantee.diminishing
    return many or (bool(fixed_weights(method, claim.setting)) and len(method.state) == len(method.iterates))


def _pieces(template: Template) -> int:
    """More pieces allow larger steps. Fewer are used where each one brings many facts into the program."""
    claim = template.claim
    if not claim.guarantee.span(claim.parameters):
        return 1
    facts = visited_facts(claim.trace, claim.setting, [*claim.ledger.now.values(), *claim.ledger.drop.values()])
    return max(4, min(MAX_PIECES, math.floor(FACTS_TIMES_PIECES / max(1, len(facts)))))
