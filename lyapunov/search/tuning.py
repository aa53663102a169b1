"""Tunes the parameters of a searched proof around the semidefinite program."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from ..certificates.numbers import shorten
from ..guarantees.averaging import Growing
from ..guarantees.claim import Claim
from ..language.declarations import Probability, Ratio, Step
from ..language.errors import Rejected
from ..language.loops import Epochs
from ..language.numbers import Exact
from ..proofs.searched import Searched
from .edge import MARGINS
from .finishing import finish, log_cost, with_rate
from .guesses import first_guess, rate_guess
from .question import Question, SolverFailed
from .shape import Shape
from .terms import with_default_terms
from .visited import visited_facts

DIGITS = 4
INFEASIBLE = 1e6
FLAT = 0.05
MAX_PIECES = 12
FACTS_TIMES_PIECES = 100
# The best steps sit on a cliff, so the tuning keeps further from it than the final solve needs.
TUNING_MARGIN = 2e-6
SHRINKINGS = (1, 0.5, 0.2, 0.05, 1e-2, 1e-3, 1e-4, 1e-6, 3)


@dataclass(frozen=True)
class Trial:
    claim: Claim
    pieces: int
    rate: float
    log_cost: float


def searched_claim(question: Question) -> Claim:
    if isinstance(question.guarantee, Growing):
        return _largest_steps(question)
    guess = _claim(question, first_guess(question))
    pieces = _pieces(guess)
    tuners = [_Tuner(question, max(2, pieces // 3))]
    if not tuners[0].free:
        return _prove(question, guess, rate_guess(guess), pieces)
    if "N" in tuners[0].free:
        tuners.append(_Tuner(replace(question, pins=question.pins | {"N": 1}), 1))
    for tuner in tuners:
        tuner.tune()
    if tuners[0].best and tuners[0].best.claim.parameters.get("N", 1) > 2:
        tuners.append(tuners[0].refined(pieces))
    trials = sorted((trial for tuner in tuners for trial in tuner.trials), key=lambda trial: trial.log_cost)
    for trial in trials[:4]:
        with suppress(Rejected):
            return _well_conditioned(question, trial)
    if trials:
        return _prove(question, trials[0].claim, trials[0].rate, trials[0].pieces)
    if any(tuner.solver_failed for tuner in tuners):
        raise SolverFailed("the SDP solver failed, so nothing was learnt about whether a proof exists.")
    raise _no_proof(question, None)


def _pieces(claim: Claim) -> int:
    """More pieces allow larger steps. Fewer are used where each one brings many facts into the program."""
    facts = visited_facts(claim.trace, claim.setting, [*claim.ledger.now.values(), *claim.ledger.drop.values()])
    return max(4, min(MAX_PIECES, FACTS_TIMES_PIECES // max(1, len(facts))))


def _claim(question: Question, parameters: dict[str, Exact]) -> Claim:
    return with_default_terms(question.claim(parameters, Searched()))


def _prove(question: Question, claim: Claim, guess: float, pieces: int = 1) -> Claim:
    proved = Shape(claim, pieces).prove(guess, question.slack)
    if proved is None:
        raise _no_proof(question, claim)
    return finish(proved)


def _well_conditioned(question: Question, trial: Trial) -> Claim:
    """At the very best rate a potential can be nearly flat. Give up 1% of it to bound the gap far better."""
    best = _prove(question, trial.claim, trial.rate, trial.pieces)
    if best.lower < FLAT and not question.slack and "lam" not in best.parameters:
        with suppress(Rejected):
            steadier = _prove(replace(question, slack=0.01), trial.claim, trial.rate, trial.pieces)
            return steadier if steadier.lower > 10 * best.lower else best
    return best


def _no_proof(question: Question, claim: Claim | None) -> Rejected:
    """Say what would help: the first shrinking of the pinned steps that has a proof."""
    steps = [p for p, kind in question.method.parameters.items() if isinstance(kind, Step) and p in question.pins]
    goal = "θ < 1" if isinstance(question.guarantee, Growing) else "γ > 0"
    advice = "Stronger assumptions, or fewer pinned parameters, may give one."
    for shrunk, factor in [
        (names, f) for f in (0.9, 0.5, 0.1, 0.01) for names in [*([s] for s in steps), steps[:2]][: 2 * len(steps) - 1]
    ]:
        pins = question.pins | {name: shorten(question.pins[name] * factor, 2, -1) for name in shrunk}
        smaller = _claim(question, first_guess(replace(question, pins=pins)))
        with suppress(SolverFailed):
            if Shape(smaller, 4).estimate(rate_guess(smaller), TUNING_MARGIN, 300):
                advice = (
                    f"Smaller steps seem to have one: try {', '.join(f'{n} = {float(pins[n]):g}' for n in shrunk)}."
                )
                break
    return Rejected(
        f"no potential of the shape searched gives {goal} at {'these' if claim else 'any tried'} parameters. {advice}"
    )


class _Tuner:
    """Nelder–Mead on the logarithm of each free parameter, measured from its guess given those before it."""

    def __init__(self, question: Question, pieces: int) -> None:
        self._pieces, self._margin = pieces, TUNING_MARGIN
        self._question, kinds = question, question.method.parameters
        order = ["N"] * ("N" in question.guarantee.loop_parameters)
        order += [name for name, kind in kinds.items() if isinstance(kind, Probability | Ratio)]
        self._steps = [name for block in "yx" for name, kind in kinds.items() if kind == Step(block)]
        self.free = [name for name in order + self._steps if name not in question.pins]
        self._trials: dict[Any, Trial | None] = {}
        self.best: Trial | None = None
        self._point, self._scale = np.zeros(len(self.free)), 1.0
        self.solver_failed = False

    def _parameters(self, point: np.ndarray) -> dict[str, Exact]:
        pins = dict(self._question.pins)
        for name, u in zip(self.free, np.clip(point, -30, 30), strict=True):
            guess, kind = (
                first_guess(replace(self._question, pins=pins))[name],
                self._question.method.parameters.get(name),
            )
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
            if trial and (self.best is None or trial.log_cost < self.best.log_cost):
                self.best, self._scale = trial, trial.rate / rate_guess(trial.claim)
        trial = self._trials[key]
        return trial.log_cost if trial else INFEASIBLE

    def _try(self, claim: Claim) -> Trial | None:
        guess = rate_guess(claim) * self._scale
        try:
            rate = Shape(claim, self._pieces).estimate(guess, self._margin, 10 if self.best else 1e3)
        except SolverFailed:
            self.solver_failed, rate = True, None
        return Trial(claim, self._pieces, rate, log_cost(with_rate(claim, rate))) if rate else None

    @property
    def trials(self) -> list[Trial]:
        return [trial for trial in self._trials.values() if trial]

    def _along(self, names: list[str]) -> np.ndarray:
        return np.array([float(name in names) for name in self.free])

    def _descend(self, width: float, evaluations: int) -> None:
        from scipy.optimize import minimize

        # With no epochs a trial is quick, and the best step can be the top of a sharp peak.
        tolerance = 0.05 if isinstance(self._question.method.loop, Epochs) else 1e-3
        simplex = [self._point, *(self._point - width * np.eye(len(self.free)))]
        options = {"initial_simplex": simplex, "xatol": tolerance, "fatol": tolerance / 20, "maxfev": evaluations}
        self._point = minimize(self._objective, self._point, method="Nelder-Mead", options=options).x

    def tune(self) -> None:
        # The step in x is guessed from the step in y, so shrinking the first free one shrinks both.
        steps = [name for name in self.free if name in self._steps]
        # Shorter epochs, likelier refreshes and less momentum make a proof easier too, and work when steps are pinned.
        calmer = 2 * self._along(["N"]) + self._along(steps) - 1
        directions = [self._along(steps), self._along(steps[:1]), calmer]
        starts = [math.log(factor) * direction for factor in SHRINKINGS for direction in directions]
        start = next((point for point in starts if self._objective(point) < INFEASIBLE), None)
        if start is None:  # where cross terms must cancel to 1/κ, no proof has a wide margin
            self._margin, self._trials = MARGINS[0], {}
            start = next((point for point in starts if self._objective(point) < INFEASIBLE), None)
        if start is not None and self.free:
            self._point = start
            self._descend(0.4, 40 * len(self.free))
            self._descend(0.1, 15 * len(self.free))

    def refined(self, pieces: int) -> _Tuner:
        """Carry the best point over to more pieces, which move the cliff, and follow it with the steps or else N."""
        finer = _Tuner(self._question, pieces)
        point, steps = self._point, [name for name in self.free if name in self._steps]
        finer._scale, finer._margin = self._scale, self._margin
        least = finer._objective(point)
        for i, name in enumerate(steps or self.free[:1]):
            for stride in (0.01,) if i else (0.08, 0.04, 0.02, 0.01):
                while (cost := finer._objective(moved := point + stride * self._along([name]))) < least:
                    point, least = moved, cost
        return finer


def _largest_steps(question: Question) -> Claim:
    """For growing epochs: scale the free steps up for as long as θ is at most 1/growth."""
    guess = first_guess(question)
    free = [
        name
        for name, kind in question.method.parameters.items()
        if isinstance(kind, Step) and name not in question.pins
    ]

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
