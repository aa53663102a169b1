"""Gives up a share of the rate for a proof that a person can follow."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from ..guarantees.claim import Claim
from ..proofs.searched import Searched
from .aims import aim_of
from .sdp.brevity import brief_proof, facts_of, least_used_first, simplest_between, smallest_subset, terms_of, thinned
from .sdp.goal import Goal, Proved
from .sdp.program import Program
from .sdp.template import Template
from .tuning.coordinates import Coordinates
from .tuning.plans import Parameters, Plan
from .tuning.tuner import tune

FOR_PARAMETERS = 0.2  # of what may be given up
FEW_TERMS = 3
FOR_THE_RATE = 0.1  # of what is then left


def shortened(claim: Claim, plans: Sequence[Plan], share: Fraction) -> Claim:
    """`claim` is the best that the plans prove. It is returned as it is if nothing shorter is found."""
    assert isinstance(claim.proof, Searched)
    pieces = max(1, len(claim.proof.knots) - 1)
    plans = [replace(plan, pieces=max(pieces, plan.pieces)) for plan in plans if plan.guarantee == claim.guarantee]
    aim, allowance = aim_of(claim), -math.log1p(-float(share))
    number, cost = float(aim.number), aim.at(aim.number).log_cost()
    question = plans[-1].question
    chosen = {*Coordinates(question).names, *question.pins, *claim.method.parameters, "growth"}
    parameters = {name: value for name, value in claim.parameters.items() if name in chosen}
    starts = [(plans[-1], parameters, number)]
    if len(plans) > 1 and Coordinates(question).names:
        # The parameters that suit the plain terms may be others, and nearly as good.
        starts += [
            (t.plan, t.parameters, t.attained.number) for t in tune(plans[:1])[:1] if t.log_cost < cost + allowance
        ]
    candidates = [found for start in starts for found in _candidates(plans, *start, cost + allowance)]
    for template, program, target in sorted(candidates, key=lambda found: _length(found[1])):
        if proved := brief_proof(template.goal, program, target):
            return template.sharpened(template.claim_from(proved), _brief_bound)
    return claim


def _length(program: Program) -> tuple[int, int]:
    return len(terms_of(program)), len(facts_of(program))


def _candidates(
    plans: Sequence[Plan], tuned: Plan, parameters: Parameters, number: float, most: float
) -> Iterator[tuple[Template, Program, Fraction]]:
    """Programs with few terms, at short parameters near those that `tuned` gave, each with the number to prove."""
    cost = aim_of(tuned.claim(parameters)).at(number).log_cost()
    parameters, number = _short_parameters(tuned, parameters, number, cost + FOR_PARAMETERS * (most - cost))
    worst = _worst_number(tuned.claim(parameters), number, most)
    target = simplest_between(*sorted((worst, worst + (Fraction(number) - worst) * Fraction(FOR_THE_RATE))))
    for plan in plans:
        yield from (
            (template, program, target) for template, program in _with_few_terms(plan, parameters, float(target))
        )


def _short_parameters(plan: Plan, parameters: Parameters, number: float, most: float) -> tuple[Parameters, float]:
    """Each tuned parameter in turn at the fewest digits that keep ln(cost) under `most`, and the number then."""
    coordinates = Coordinates(plan.question)
    for name in coordinates.names:
        value = Fraction(parameters[name])
        shorter = [
            coordinates.rounded(name, value * down, d) for d in (1, 2, 3) for down in (1, 1 - Fraction(1, 10**d))
        ]
        for rounded in dict.fromkeys(shorter):
            trial = plan.attempt(parameters | {name: rounded}, number, 3)
            if trial and trial.log_cost <= most:
                parameters, number = trial.parameters, trial.attained.number
                break
    return parameters, number


def _worst_number(claim: Claim, best: float, most: float) -> Fraction:
    """The one at which ln(cost) reaches `most`, by bisection."""
    aim = aim_of(claim)
    good, bad = best, best / 1e3**aim.sign
    if aim.below_one:
        bad = min(bad, (1 + best) / 2)
    for _ in range(30):
        middle = math.sqrt(good * bad)
        good, bad = (middle, bad) if aim.at(middle).log_cost() <= most else (good, middle)
    return Fraction(good)


def _with_few_terms(plan: Plan, parameters: Parameters, number: float) -> Iterator[tuple[Template, Program]]:
    """On the fewest pieces that prove the number, the programs left by dropping terms in two orders."""
    for pieces in sorted({*(count for count in (1, 2, 3, 4, 6, 8, 11) if count < plan.pieces), plan.pieces}):
        template = replace(plan, pieces=pieces).template(parameters)
        goal, program = template.goal, template.goal.program(number)
        if goal.holds(program, number):
            terms = terms_of(program)
            last_first = list(reversed(terms))
            products_first = sorted(last_first, key=lambda term: not str(term).startswith("<"))
            orders = least_used_first(goal, program, terms, number), [terms[term] for term in products_first]
            found = [thinned(goal, program, order, number) for order in orders]
            fewest = min(len(terms_of(smaller)) for smaller in found)
            subset = smallest_subset(goal, program, number, fewest) if pieces == 1 and fewest > FEW_TERMS else None
            yield from ((template, smaller) for smaller in (*found, subset) if smaller)
            return


def _brief_bound(goal: Goal, guess: float) -> Proved | None:
    """A simple number within a quarter of the best."""
    program = goal.program(guess)
    attained = goal.estimate(program, guess, 1e6)
    if attained is None:
        return None
    ends = (Fraction(attained.number * (1 - goal.sign * share)) for share in (0.05, 0.25))
    return brief_proof(goal, program, simplest_between(*sorted(ends)))
