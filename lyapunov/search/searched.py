"""From a question to a claim with a searched proof."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ..guarantees.claim import Claim
from ..language.errors import Rejected
from .aims import aim_of
from .failures import SolverFailed
from .guesses import first_guess
from .question import Question
from .refusal import check_searchable, refusal
from .short import shortened
from .tuning.coordinates import Coordinates
from .tuning.plans import Parameters, Plan, plans_for
from .tuning.tuner import tune

FLAT = 0.05
RUNNERS_UP = 4
SHORTFALL = 0.012  # in ln(cost), of a proof against its estimate
# A richer potential is harder to read, so it must lower ln(cost) by this much.
WORTH_MORE_TERMS = 5e-5


def searched_claim(question: Question) -> Claim:
    check_searchable(question)
    guess = first_guess(question)
    groups = plans_for(question, guess)
    for plans in groups:
        if claim := _tuned(plans) if Coordinates(question).names else _best(plans, guess, None):
            if question.short:
                claim = shortened(claim, plans, question.short)
            return aim_of(claim).with_factor()
    raise refusal(groups[-1][-1], guess)


def _tuned(plans: Sequence[Plan]) -> Claim | None:
    for trial in tune(plans)[:RUNNERS_UP]:
        alike = [replace(plan, pieces=trial.plan.pieces, caps=trial.plan.caps) for plan in plans]
        pins = trial.template.weights_to_pin(trial.program, trial.attained, 4)
        claim = _best(alike, trial.parameters | pins, trial.attained.number)
        if pins and (claim is None or _log_cost(claim) > trial.log_cost + SHORTFALL):
            claim = _best(alike, trial.parameters, trial.attained.number)
        if claim:
            return _steadier(claim, alike)
    return None


def _best(plans: Sequence[Plan], parameters: Parameters, guess: float | None) -> Claim | None:
    """Each plan is proved on its own, so more terms can never give a worse answer."""
    best: Claim | None = None
    for plan in plans:
        with suppress(SolverFailed):
            template = plan.template(parameters)
            start = float(aim_of(best).number) if best else guess or aim_of(template.claim).guess()
            if best and not _may_beat(plan, parameters, best):
                continue
            claim = template.prove(start, plan.question.slack)
            if claim and (best is None or _log_cost(claim) < _log_cost(best) - WORTH_MORE_TERMS):
                best = claim
    return best


def _may_beat(plan: Plan, parameters: Parameters, best: Claim) -> bool:
    template, number = plan.template(parameters), float(aim_of(best).number)
    attained = template.goal.estimate(
        template.goal.program(number), number * (1 - template.goal.sign / 10), 2, WORTH_MORE_TERMS / 5
    )
    if attained is None:
        return False
    kept = attained.number * (1 - template.goal.sign * template.slack(plan.question.slack))
    return aim_of(template.claim).at(kept).log_cost() < _log_cost(best) - WORTH_MORE_TERMS


def _log_cost(claim: Claim) -> float:
    aim = aim_of(claim)
    return aim.at(aim.number).log_cost()


def _steadier(claim: Claim, plans: Sequence[Plan]) -> Claim:
    """At the very best rate a potential can be nearly flat. Give up 1% of it to bound the quantity far better."""
    question = plans[0].question
    if claim.lower >= FLAT or question.slack or question.short or "lam" in claim.parameters:
        return claim
    slacker = [replace(plan, question=replace(question, slack=0.01)) for plan in plans]
    with suppress(Rejected):
        steadier = _best(slacker, dict(claim.parameters), float(aim_of(claim).number))
        return steadier if steadier and steadier.lower > 10 * claim.lower else claim
    return claim
