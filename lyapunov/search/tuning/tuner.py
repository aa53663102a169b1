"""Finds parameters that have a proof, and then the best ones near them."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np

from ...certificates.numbers import shorten
from ...checker.probing import probe
from ...language.declarations import Given, Probability, Ratio
from ...language.errors import InputError
from ..guesses import effective_steps, first_guess
from ..numerics.bisection import last_good
from ..question import Question
from .coordinates import DIGITS, LENGTH, Coordinates
from .descent import Descent
from .plans import Parameters, SearchPlan, Trial, plans_for

SHRINKINGS = (1, 0.4, 0.1, 1e-2, 1e-3, 1e-4, 1e-6, 1e-9, 3)
# In ln(cost). Without epochs a trial is quick, and the best step can be the top of a sharp peak.
SCOUTING, IN_EPOCHS, IN_STEPS = 0.02, 1e-2, 3e-5


def tuned_parameters(question: Question) -> Parameters | None:
    """Roughly the best parameters, with no exact proof of them. None if none seem to have one."""
    for plans in plans_for(question, first_guess(question)):
        if trials := tune([plan.coarse for plan in plans], SCOUTING):
            return trials[0].parameters
    return None


def tune(plans: Sequence[SearchPlan], tolerance: float | None = None) -> list[Trial]:
    """Trials that seem to have a proof, the best first. They use the richest of the plans that finds any."""
    for terms in sorted({plan.terms for plan in plans}, reverse=True):
        if trials := _tune([plan for plan in plans if plan.terms == terms], tolerance):
            return sorted(trials, key=lambda trial: trial.log_cost)
    return []


def _best(trials: Iterable[Trial | None]) -> Trial | None:
    return min(filter(None, trials), key=lambda trial: trial.log_cost, default=None)


def _tune(plans: Sequence[SearchPlan], tolerance: float | None) -> list[Trial]:
    """The plans differ only in their guarantee, and the one that starts best is tuned."""
    first, *others = plans
    if first.question.guarantee.grows:
        return _largest_steps(first)
    start = _start(first.coarse) or (_start(first) if first.coarse != first else None)
    for other in others:
        rival = replace(other, pieces=start.plan.pieces).attempt(start.parameters) if start else _start(other.coarse)
        start = _best((start, rival))
    if start is None:
        return []
    plan = replace(start.plan, pieces=first.pieces)
    tolerance = tolerance or (IN_STEPS if plan.pieces == 1 else IN_EPOCHS)
    is_coarse = plan.pieces > start.plan.pieces
    trials = Descent(start, 0.4, tolerance).run()
    # More pieces move the cliff, almost always outward.
    if is_coarse and (finer := _safer(plan, trials[-1].parameters, (1, 0.9, 0.5), trials[-1].attained.number)):
        trials += Descent(finer, 0.2, tolerance).run()
    return trials + _always_refreshing(plan, trials, tolerance)


def _always_refreshing(plan: SearchPlan, rivals: Sequence[Trial], tolerance: float) -> list[Trial]:
    """With N = 1 or p = 1 there is no noise, so far larger steps work. That can be a second minimum of the cost."""
    question = plan.question
    names = [LENGTH] if plan.pieces > 1 else question.method.named(Probability)
    pins = dict.fromkeys(names, 1) if probe(question.method).samples else {}
    if pins.keys() <= question.pins.keys():
        return []
    start = _start(replace(plan, question=replace(question, pins=pins | question.pins), pieces=1))
    if start is None or start.log_cost > min(trial.log_cost for trial in rivals) + math.log(4):
        return []
    return Descent(start, 0.4, tolerance).run()


def _start(plan: SearchPlan) -> Trial | None:
    """The first guess that has a proof. With ratios the cost has several minima, so two are followed a while."""
    guess = _calibrated(plan)
    start = _safer(plan, guess, SHRINKINGS)
    if ratios := [name for name in plan.question.method.named(Ratio) if name not in plan.question.pins]:
        other = _safer(plan, guess | dict.fromkeys(ratios, Fraction(3, 4)), SHRINKINGS[:3])
        return _best(Descent(trial, 0.4, SCOUTING).run()[-1] for trial in (start, other) if trial)
    return start


def _calibrated(plan: SearchPlan) -> Parameters:
    """The first guess. An update that knows L may divide its steps by it, so they are scaled to move as was meant."""
    method, guess = plan.question.method, first_guess(plan.question)
    free = {name: block for name, block in method.steps.items() if name not in plan.question.pins}
    if not free or not (method.constants or any(guess[name] for name in method.named(Given))):
        return guess
    real = effective_steps(plan.question.claim(guess))
    return guess | {name: shorten(guess[name] ** 2 / real[block], 3) for name, block in free.items()}


def _safer(plan: SearchPlan, guess: Parameters, factors: Sequence[float], number: float | None = None) -> Trial | None:
    """The first to have a proof among ever smaller steps, steps in x alone, and shorter epochs with less momentum."""
    method, coordinates = plan.question.method, Coordinates(plan.question)
    in_x = np.array([method.steps.get(name) == "x" for name in coordinates.names], dtype=float) * coordinates.larger
    # An averaged snapshot needs a long epoch.
    with_longer_epochs = coordinates.larger - [2 if name == LENGTH else 0 for name in coordinates.names]
    seen = []
    for factor, direction in product(factors, (coordinates.larger, in_x, coordinates.staler, with_longer_epochs)):
        if (parameters := coordinates.moved(guess, direction * math.log(factor))) not in seen:
            seen.append(parameters)
            with suppress(InputError):  # an update may divide by what a value makes zero
                if trial := plan.attempt(parameters, number, 30 if number else 1e3, to_move=bool(number)):
                    return trial
    return None


def _largest_steps(plan: SearchPlan) -> list[Trial]:
    """Scales the free steps up, by bisection, for as long as they prove θ ≤ 1/growth."""
    question = plan.question
    guess = _calibrated(plan)
    free, required = [name for name in question.method.steps if name not in question.pins], 1 / float(guess["growth"])

    def scaled(factor: float) -> Trial | None:
        steps = {name: shorten(guess[name] * factor, DIGITS, -1) for name in free}
        trial = plan.attempt(guess | steps, required, 1 if free else 1e3)
        # The proof is found again with more digits, and must not then fall just short.
        return trial if trial and (not free or trial.attained.number < required * (1 - 1e-5)) else None

    low = next(filter(scaled, SHRINKINGS), None)
    best = low and scaled(last_good(scaled, low, 20 * low if free else low, 1 + 10.0**-DIGITS))
    return [best] if best else []
