"""Tunes the parameters of a searched proof around the semidefinite program."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from ..certificates.claim import Claim
from ..certificates.guarantees import Growing, guarantee_of
from ..certificates.numbers import Exact, shorten
from ..kernel.errors import Rejected
from ..kernel.method import Epochs, Probability, Ratio, Step
from .finishing import finish, log_cost, with_rate
from .guesses import first_guess, rate_guess
from .question import Question, SolverFailed
from .shape import Shape

DIGITS = 4
TUNING_PIECES = 4
FINAL_PIECES = 8
# The best steps sit on a cliff, so the tuning keeps further from it than the final solve needs.
TUNING_MARGIN = 2e-6
SHRINKINGS = (1, 0.5, 0.2, 0.05, 1e-2, 1e-3, 1e-4, 1e-6, 3)


@dataclass(frozen=True)
class Trial:
    claim: Claim
    rate: float
    log_cost: float


def searched_claim(question: Question) -> Claim:
    if isinstance(guarantee_of(question.method, question.setting), Growing):
        return _largest_steps(question)
    questions = [question]
    if isinstance(question.method.loop, Epochs) and "N" not in question.pins:
        questions.append(replace(question, pins=question.pins | {"N": 1}))
    tuners = [_Tuner(one) for one in questions]
    if not tuners[0].free:
        claim = _claim(question, first_guess(question))
        return _prove(question, claim, rate_guess(claim))
    trials = sorted((trial for tuner in tuners for trial in tuner.tune()), key=lambda trial: trial.log_cost)
    for trial in trials[:4]:
        with suppress(SolverFailed):
            return _prove(question, trial.claim, trial.rate)
    if trials or any(tuner.solver_failed for tuner in tuners):
        raise SolverFailed("the SDP solver failed, so nothing was learnt about whether a proof exists.")
    raise _no_proof(question, None)


def _claim(question: Question, parameters: dict[str, Exact]) -> Claim:
    variant = question.variant or guarantee_of(question.method, question.setting).variants[0]
    return Claim(question.method, question.setting, parameters, variant)


def _prove(question: Question, claim: Claim, guess: float) -> Claim:
    proved = None
    for pieces in (FINAL_PIECES, TUNING_PIECES) if "N" in claim.parameters else (1,):
        try:
            proved = Shape(claim, pieces).prove(guess, question.slack)
        except SolverFailed:
            if pieces != FINAL_PIECES:
                raise
        if proved:
            return finish(proved)
    raise _no_proof(question, claim)


def _no_proof(question: Question, claim: Claim | None) -> Rejected:
    """Say what would help: the first shrinking of the pinned steps that has a proof."""
    steps = [p for p, kind in question.method.parameters.items() if isinstance(kind, Step) and p in question.pins]
    goal = "θ < 1" if isinstance(guarantee_of(question.method, question.setting), Growing) else "γ > 0"
    advice = "Stronger assumptions, or fewer pinned parameters, may give one."
    for shrunk, factor in [(names, f) for f in (0.9, 0.5, 0.1, 0.01) for names in [*([s] for s in steps), steps[:2]][: 2 * len(steps) - 1]]:
        pins = question.pins | {name: shorten(question.pins[name] * factor, 2, -1) for name in shrunk}
        smaller = _claim(question, first_guess(replace(question, pins=pins)))
        with suppress(SolverFailed):
            if Shape(smaller, TUNING_PIECES).estimate(rate_guess(smaller), TUNING_MARGIN, 300):
                advice = f"Smaller steps seem to have one: try {', '.join(f'{n} = {float(pins[n]):g}' for n in shrunk)}."
                break
    return Rejected(f"no potential of the shape searched gives {goal} at {'these' if claim else 'any tried'} parameters. {advice}")


class _Tuner:
    """Nelder–Mead on the logarithm of each free parameter, measured from its guess given those before it."""

    def __init__(self, question: Question) -> None:
        self._question, kinds = question, question.method.parameters
        order = ["N"] * isinstance(question.method.loop, Epochs)
        order += [name for name, kind in kinds.items() if isinstance(kind, Probability | Ratio)]
        self._steps = [name for block in "yx" for name, kind in kinds.items() if kind == Step(block)]
        self.free = [name for name in order + self._steps if name not in question.pins]
        self._trials: dict[Any, Trial | None] = {}
        self._best: Trial | None = None
        self.solver_failed = False

    def _parameters(self, point: np.ndarray) -> dict[str, Exact]:
        pins = dict(self._question.pins)
        for name, u in zip(self.free, np.clip(point, -30, 30), strict=True):
            guess, kind = first_guess(replace(self._question, pins=pins))[name], self._question.method.parameters.get(name)
            if name == "N":
                pins[name] = max(1, round(shorten(guess * math.exp(u), DIGITS - 1)))
            elif isinstance(kind, Ratio):
                pins[name] = 1 - min(Fraction(1), shorten((1 - guess) * math.exp(u), DIGITS))
            else:
                value = shorten(guess * math.exp(u), DIGITS)
                pins[name] = min(value, Fraction(1)) if isinstance(kind, Probability) else value
        return first_guess(replace(self._question, pins=pins))

    def _objective(self, point: np.ndarray) -> float:
        parameters = self._parameters(point)
        key = tuple(sorted(parameters.items()))
        if key not in self._trials:
            self._trials[key] = trial = self._try(_claim(self._question, parameters))
            if trial and (self._best is None or trial.log_cost < self._best.log_cost):
                self._best = trial
        trial = self._trials[key]
        return trial.log_cost if trial else 1e6

    def _try(self, claim: Claim) -> Trial | None:
        best = self._best
        guess = rate_guess(claim) * (best.rate / rate_guess(best.claim) if best else 1)
        try:
            rate = Shape(claim, TUNING_PIECES).estimate(guess, TUNING_MARGIN, 10 if best else 1e3)
        except SolverFailed:
            self.solver_failed, rate = True, None
        return Trial(claim, rate, log_cost(with_rate(claim, rate))) if rate else None

    def tune(self) -> list[Trial]:
        from scipy.optimize import minimize

        # The step in x is guessed from the step in y, so shrinking the first free one shrinks both.
        steps = [name for name in self.free if name in self._steps]
        directions = [np.array([float(name in names) for name in self.free]) for names in (steps, steps[:1])]
        starts = (math.log(factor) * direction for factor in SHRINKINGS for direction in directions)
        start = next((point for point in starts if self._objective(point) < 1e6), None)
        if start is not None and self.free:
            for width in (0.4, 0.1):
                simplex = [start, *(start - width * np.eye(len(start)))]
                options = {"initial_simplex": simplex, "xatol": 0.05, "fatol": 2e-3, "maxfev": 50 * len(start)}
                start = minimize(self._objective, start, method="Nelder-Mead", options=options).x
        return [trial for trial in self._trials.values() if trial]


def _largest_steps(question: Question) -> Claim:
    """For growing epochs: scale the free steps up for as long as θ is at most 1/growth."""
    guess = first_guess(question)
    free = [name for name, kind in question.method.parameters.items() if isinstance(kind, Step) and name not in question.pins]

    def scaled(factor: float) -> Claim:
        return _claim(question, guess | {name: shorten(guess[name] * factor, DIGITS, -1) for name in free})

    def halves(factor: float) -> bool:
        goal = Shape(scaled(factor), 1).goal
        theta = float(1 / guess["growth"])
        with suppress(SolverFailed):
            return goal.program(theta).solve(theta, 1e-9).margin > TUNING_MARGIN
        return False

    low = next((factor for factor in SHRINKINGS if halves(factor)), None) if free else 1.0
    if low is None:
        raise _no_proof(question, None)
    high = 20 * low if free else low
    while high > low * (1 + 10.0**-DIGITS):
        middle = math.sqrt(low * high)
        low, high = (middle, high) if halves(middle) else (low, middle)
    return _prove(question, scaled(low), 0.5)
