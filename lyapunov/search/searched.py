"""From a question to a claim with a searched proof."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import attrgetter, itemgetter
from typing import NamedTuple

from ..certificates.accounts import Account
from ..certificates.numbers import shorten
from ..certificates.plans import plan as plan_for
from ..guarantees.claim import Claim
from ..language.declarations import Ratio
from ..language.errors import Rejected
from ..proofs.searched import fixed_weights
from .aims import log_cost, number_of, with_factor
from .guesses import first_guess, number_guess
from .question import Question
from .refusal import check_searchable, refusal
from .sdp.goal import Edge
from .sdp.template import Template
from .short import shortened
from .start import planned
from .tuning.coordinates import Coordinates
from .tuning.plans import Parameters, SearchPlan, plans_for
from .tuning.tuner import tune

# The share of the rate that a flat potential gives up. A rate at given steps is set beside a paper's, to three digits.
FOR_THE_BOUND, FOR_THE_BOUND_AT_PINS = 0.01, 4e-4
FLAT = 5  # a potential is flat if `lower` is under this many times that share
RUNNERS_UP = 4
SHORTFALL = 0.012  # in ln(cost), of a proof against its estimate
# A richer potential is harder to read, so it must lower ln(cost) by this much.
WORTH_MORE_TERMS = 5e-5
# As shares of eps. Work falls as the steps and their floor grow, until the floor is nearly eps.
LOW_FLOOR, BEST_FLOOR, HIGH_FLOOR = 0.7, 0.8, 0.9
RESCALINGS = 6
FIRST_STEP_SHARES = 0.9, 0.7, 0.5


class _Offer(NamedTuple):
    """`cost` is the ln(cost) that the proof should have, with a `handicap` for its terms."""

    cost: float
    handicap: float
    slack: float
    template: Template
    edge: Edge


def searched_claims(question: Question, rival: float) -> Iterator[Claim]:
    """The best first. After the last, it raises the reason that there are no more."""
    check_searchable(question)
    guess = first_guess(question)
    groups = plans_for(question, guess)
    for plans in groups:
        for claim in filter(None, _tuned(plans) if Coordinates(question).names else [_proved(plans, guess, None)]):
            yield with_factor(_with_floor_under_eps(plans, _as_short_as_asked(plans, claim)))
    raise refusal(groups[-1][-1], guess)


def _tuned(plans: Sequence[SearchPlan]) -> Iterator[Claim | None]:
    for trial in tune(plans)[:RUNNERS_UP]:
        alike, number = [replace(plan, pieces=trial.plan.pieces) for plan in plans], trial.attained.number
        pins = trial.template.weights_to_pin(trial.program, trial.attained, 4)
        claim = _proved(alike, trial.parameters | pins, number)
        fell_short = claim is None or log_cost(claim) > trial.log_cost + SHORTFALL
        yield _proved(alike, trial.parameters, number) if pins and fell_short else claim


def _as_short_as_asked(plans: Sequence[SearchPlan], claim: Claim) -> Claim:
    share = plans[0].question.short
    return shortened(claim, plans, share) if share else claim


def _with_floor_under_eps(plans: Sequence[SearchPlan], fastest: Claim) -> Claim:
    """The floor does not scale with the start, so for it eps is always an absolute level. It grows with the steps."""
    question = plans[0].question
    free = [name for name in question.method.steps if name not in question.pins]

    def height(claim: Claim) -> float:
        return float(Account(claim).floor / question.target["eps"])

    if not free or "eps" not in question.target:
        return fastest
    if question.guarantee.diminishing:
        return _with_shortest_plan(plans, fastest, free)
    if height(fastest) <= HIGH_FLOOR:
        return fastest
    tried = [fastest]
    for _ in range(RESCALINGS):
        last = tried[-1]
        steps = {name: shorten(last.parameters[name] * BEST_FLOOR / height(last), 3) for name in free}
        if (claim := _proved(plans, {**last.parameters, **steps}, None)) is None:
            break
        tried.append(_as_short_as_asked(plans, claim))
        if LOW_FLOOR <= height(tried[-1]) <= HIGH_FLOOR:
            break
    return min(tried, key=lambda claim: (max(height(claim), HIGH_FLOOR), log_cost(claim)))


def _with_shortest_plan(plans: Sequence[SearchPlan], fastest: Claim, free: Sequence[str]) -> Claim:
    """Diminishing steps leave no floor, but their bound grows with the noise, which can be vast where γ is best."""
    tried: list[Claim | None] = [fastest]
    for share in FIRST_STEP_SHARES:
        steps = {name: shorten(fastest.parameters[name] * share, 3) for name in free}
        tried.append(_proved(plans, {**fastest.parameters, **steps}, None))

    def length(claim: Claim) -> float:
        try:
            return plan_for(planned(claim, plans[0].question.target))["steps"]
        except Rejected:
            return math.inf

    best = min(filter(None, tried), key=length)
    return best if best is fastest else _as_short_as_asked(plans, best)


def _proved(plans: Sequence[SearchPlan], parameters: Parameters, guess: float | None) -> Claim | None:
    """At the very best rate a potential can be nearly flat. Give up a little of it to bound the quantity far better."""
    question = plans[0].question
    is_tuned, fixed = bool(Coordinates(question).names), fixed_weights(question.method, question.setting)
    if question.slack or question.short or "lower" not in question.guarantee.searched:
        return _best(plans, parameters, guess, question.slack)
    # With convexity an epoch's is nearly always flat. If it stays so at a lower rate, the best is not worth a proof.
    if is_tuned and question.guarantee.varies and question.setting.convex and not fixed:
        steady = _best(plans, parameters, guess, FOR_THE_BOUND)
        if steady and steady.lower < FLAT * FOR_THE_BOUND:
            return steady
    if (claim := _best(plans, parameters, guess, 0.0)) is None:
        return None
    for_its_rate = not (fixed or is_tuned) and claim.quantity == claim.method.quantity
    share = FOR_THE_BOUND_AT_PINS if for_its_rate else FOR_THE_BOUND
    # A + λB bounds the gap as it is. It fixes the scale, so for another quantity `lower` has units, and no set size.
    flat = claim.quantity != "gap" if fixed else claim.lower < FLAT * share
    steadier = _best(plans, dict(claim.parameters), number_of(claim), share) if flat else None
    return steadier if steadier and steadier.lower > 10 * claim.lower else claim


def _best(plans: Sequence[SearchPlan], parameters: Parameters, guess: float | None, slack: float) -> Claim | None:
    """Each plan is estimated on its own, so more terms can never give a worse answer. The most promising is proved."""
    offers: list[_Offer] = []
    has_momentum = any(parameters[name] for name in plans[0].question.method.named(Ratio))
    for place, plan in sorted(enumerate(plans), key=itemgetter(0), reverse=has_momentum):
        leader = min(offers, key=attrgetter("cost"), default=None)
        if leader and has_momentum and leader.template.needs_more_than(leader.edge, plan.terms):
            continue
        template, known = plan.template(parameters), leader and leader.edge.attained.number
        if found := template.with_edge(known or guess or number_guess(template.claim), 2 if known else 1e6):
            share, handicap = template.slack(slack), place * WORTH_MORE_TERMS
            kept = template.goal.weakened(found[1].attained.number, share)
            offers.append(_Offer(log_cost(template.claim, kept) + handicap, handicap, share, *found))
    best, least = None, math.inf
    for offer in sorted(offers, key=attrgetter("cost")):
        if offer.cost < least and (claim := offer.template.prove(offer.edge, offer.slack)):
            best, least = min((best, least), (claim, log_cost(claim) + offer.handicap), key=itemgetter(1))
    return best
