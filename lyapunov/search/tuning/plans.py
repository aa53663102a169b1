"""The shapes of proof that a question is tried with, and the estimate of one at given parameters."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

from ...guarantees.claim import Claim
from ...guarantees.guarantee import Chaining
from ...guarantees.meaning import check_meaning
from ...language.numbers import Exact
from ...proofs.searched import fixed_weights
from ..aims import log_cost
from ..facts import visited_facts
from ..guesses import number_guess, step_rate
from ..numerics.best_number import Attained
from ..question import Question
from ..sdp.parametric import ParametricProgram
from ..sdp.program import PointProgram
from ..sdp.template import Template, knots_for
from ..terms import term_sets
from .coordinates import Coordinates

Parameters = dict[str, Exact]
MAX_PIECES = 15
FACTS_TIMES_PIECES = 120


@dataclass(frozen=True)
class Trial:
    """`log_cost` is infinite where the edge only says how far these parameters are from having a proof."""

    plan: SearchPlan
    template: Template
    program: PointProgram
    attained: Attained
    log_cost: float
    traced: ParametricProgram | None = None  # then `program` is that one's, and only `attained` has these parameters

    @property
    def parameters(self) -> Parameters:
        return dict(self.template.claim.parameters)


@dataclass(frozen=True)
class SearchPlan:
    """A question with one guarantee, the index of a set of terms, and the number of pieces of an epoch."""

    question: Question
    terms: int = 0
    pieces: int = 1

    def template(self, parameters: Mapping[str, Exact]) -> Template:
        claim = self.question.claim(parameters)
        terms = term_sets(claim.trace, claim.setting)[self.terms]
        return Template.of(claim, terms, knots_for(claim, self.pieces), self._noise)

    def moved(self, template: Template, parameters: Mapping[str, Exact]) -> Template:
        claim = replace(template.claim, parameters=parameters, traces={})
        before = template.claim.parameters
        stretch = max((parameters[name] / before[name] for name in claim.method.steps if before[name]), default=1)
        return replace(template, claim=claim, knots=knots_for(claim, self.pieces, step_rate(template.claim) * stretch))

    @property
    def _noise(self) -> Fraction | None:
        """Where it is known in advance. With no variance at the optimum there is none."""
        question, constants = self.question, self.question.setting.expanded
        if not (constants["sigma2"] or constants["sigma2_y"]):
            return Fraction(0)
        # Tuned steps leave half of eps for the noise of a mean.
        absolute = "eps" in question.target and question.guarantee.chaining is Chaining.TELESCOPE
        return Fraction(question.target["eps"], 2) if absolute and Coordinates(question).names else None

    def attempt(
        self, parameters: Parameters, guess: float | None = None, reach: float = 1e3, *, to_move: bool = False
    ) -> Trial | None:
        """A trial that is `to_move` is traced at once, which saves building its program twice."""
        with suppress(ArithmeticError):  # at parameters that the search chose, the numbers may be out of range
            template = self.template(parameters)
            guess = guess or number_guess(template.claim)
            traced = ParametricProgram(template, Coordinates(self.question).names, guess) if to_move else None
            program = traced.program if traced else template.goal.program(guess)
            if attained := template.goal.estimate(program, guess, reach, 5e-3 if to_move else 1e-3):
                return Trial(self, template, program, attained, log_cost(template.claim, attained.number), traced)
        return None

    @property
    def coarse(self) -> SearchPlan:
        return replace(self, pieces=max(2, self.pieces // 4)) if self.pieces > 3 else self


def plans_for(question: Question, parameters: Parameters) -> list[list[SearchPlan]]:
    """In groups. All those of a group are worth trying, and a later group only if the earlier ones prove nothing.

    Within a group the richest come last.
    """
    variant, claim = question.guarantee.variant, question.claim(parameters)
    check_meaning(claim)  # or its quantity may not even be defined
    questions = [replace(question, guarantees=(g,)) for g in question.guarantees if g.variant == variant]
    if question.quantity == "primal-gradient":  # the facts that bound it are about the point at which a step begins
        questions = [one for one in questions if one.guarantee.iterates == "old"]
    groups = []
    for terms in range(len(term_sets(claim.trace, claim.setting))):
        pieces = _pieces(SearchPlan(question, terms).template(parameters).claim) if claim.guarantee.varies else 1
        groups.append([SearchPlan(one, terms, pieces) for one in questions])
    # Rich terms are slow where there are many obligations, and A + λB says all of a method with no memory.
    method, many = question.method, question.guarantee.loop_parameters or question.guarantee.diminishing
    plain_first = many or (fixed_weights(method, question.setting) and len(method.state) == len(method.iterates))
    return groups if plain_first else [[plan for group in groups for plan in group]]


def _pieces(claim: Claim) -> int:
    """More pieces allow larger steps. Fewer are used where each one brings many facts into the program."""
    facts = visited_facts(claim.trace, claim.setting, [*claim.ledger.now.values(), *claim.ledger.drop.values()])
    return max(4, min(MAX_PIECES, FACTS_TIMES_PIECES // max(1, len(facts))))
