"""From a question to a claim with a searched proof."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from ..guarantees.claim import Claim
from ..proofs.searched import fixed_weights
from .aims import aim_of
from .failures import SolverFailed
from .guesses import first_guess
from .question import Question
from .refusal import check_searchable, refusal
from .short import shortened
from .tuning.coordinates import Coordinates
from .tuning.plans import Parameters, Plan, plans_for
from .tuning.tuner import tune

# The share of the rate that a flat potential gives up. A rate at given steps is set beside a paper's, to three digits.
FOR_THE_BOUND, FOR_THE_BOUND_AT_PINS = 0.01, 4e-4
FLAT = 5  # a potential is flat if `lower` is under this many times that share
RUNNERS_UP = 4
SHORTFALL = 0.012  # in ln(cost), of a proof against its estimate
# A richer potential is harder to read, so it must lower ln(cost) by this much.
WORTH_MORE_TERMS = 5e-5


def searched_claims(question: Question) -> Iterator[Claim]:
    """The best first. After the last, it raises the reason that there are no more."""
    check_searchable(question)
    guess = first_guess(question)
    groups = plans_for(question, guess)
    for plans in groups:
        for claim in _tuned(plans) if Coordinates(question).names else _pinned(plans, guess):
            yield aim_of(shortened(claim, plans, question.short) if question.short else claim).with_factor()
    raise refusal(groups[-1][-1], guess)


def _pinned(plans: Sequence[Plan], parameters: Parameters) -> Iterator[Claim]:
    if claim := _best(plans, parameters, None):
        yield _steadier(claim, plans)


def _tuned(plans: Sequence[Plan]) -> Iterator[Claim]:
    for trial in tune(plans)[:RUNNERS_UP]:
        alike = [replace(plan, pieces=trial.plan.pieces, caps=trial.plan.caps) for plan in plans]
        pins = trial.template.weights_to_pin(trial.program, trial.attained, 4)
        claim = _best(alike, trial.parameters | pins, trial.attained.number)
        if pins and (claim is None or _log_cost(claim) > trial.log_cost + SHORTFALL):
            claim = _best(alike, trial.parameters, trial.attained.number)
        if claim:
            yield _steadier(claim, alike)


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
    """At the very best rate a potential can be nearly flat. Give up a little of it to bound the quantity far better."""
    question = plans[0].question
    fixed = fixed_weights(claim.method, claim.setting)
    for_its_rate = not (fixed or Coordinates(question).names) and claim.quantity == claim.method.quantity
    share = FOR_THE_BOUND_AT_PINS if for_its_rate else FOR_THE_BOUND
    # A + λB bounds the gap as it is. It fixes the scale, so for another quantity `lower` has units, and no set size.
    flat = claim.quantity != "gap" if fixed else claim.lower < FLAT * share
    if not flat or question.slack or question.short or "lower" not in claim.bounds:
        return claim
    slacker = [replace(plan, question=replace(question, slack=share)) for plan in plans]
    steadier = _best(slacker, dict(claim.parameters), float(aim_of(claim).number))
    return steadier if steadier and steadier.lower > 10 * claim.lower else claim
