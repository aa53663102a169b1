"""Tunes the parameters of a spectral proof on the estimate of its rate, and then proves the best."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from ...certificates.numbers import shorten
from ...guarantees.claim import Claim
from ...language.declarations import Probability, Ratio, Step
from ...language.errors import Rejected
from ...language.numbers import Exact
from ...proofs.spectral.proof import ASSUMPTION, Spectral, class_constants
from ...proofs.spectral.spectrum import spectrum_of
from ..aims import aim_of
from ..failures import SolverFailed
from ..question import Question
from .estimate import RateEstimate, estimate
from .floats import float_system
from .proving import proofs

DIGITS = 4
INFEASIBLE = 1e6
SHRINKINGS = (1, 0.5, 0.2, 0.05, 1e-2, 1e-3, 1e-4, 1e-6)
# A spectral proof is the longer one, for a narrower class, so it is sought only for a clear gain in ln(cost).
WORTHWHILE = 0.1
THRIFT = 0.02
MAX_CONDITION = 2_000_000  # beyond it, the solver's errors exceed the slowest mode's decay


class _Candidate(NamedTuple):
    log_cost: float
    claim: Claim
    estimate: RateEstimate

    @property
    def score(self) -> float:
        """With many rows, a wide range of steps has nearly the best cost. The smaller ones need fewer pieces."""
        return self.log_cost + THRIFT * math.log1p((self.claim.length - 1) / self.estimate.settling)


def spectral_claims(question: Question, rival: float = math.inf) -> Iterator[Claim]:
    """`rival` is the ln(cost) of the best proof so far. Raises Rejected unless this one promises to beat it."""
    proof = next(proof for proof in question.proofs if isinstance(proof, Spectral))
    if proof.constants["sigma_max"] > MAX_CONDITION * proof.constants["sigma_min"]:
        raise Rejected(f"sigma_max/sigma_min is over {MAX_CONDITION:g}; standardise the columns, or add a ridge")
    question = _on_spectrum(question, proof)
    tuners = [_Tuner(question, noisy=True)]
    if "N" in tuners[0].free:  # with N = 1 there is no noise, and far larger steps can win
        tuners.append(_Tuner(replace(question, pins=question.pins | {"N": 1}), noisy=False))
    costs = [trial.log_cost if (trial := tuner.tune()) else INFEASIBLE for tuner in tuners]
    tuner = tuners[costs.index(min(costs))]
    best = tuner.polish()
    if best is None:
        raise Rejected("the recursion on the spectrum does not contract at these parameters; try smaller steps")
    if best.log_cost > rival - WORTHWHILE:
        raise Rejected("it promises no better a rate than another proof")
    for trial in filter(None, [best, tuner.calmer(best)]):
        yield from (aim_of(proved).with_factor() for proved in proofs(trial.claim, trial.estimate))
    raise SolverFailed("the solver found no weights for the recursion on the spectrum")


def _on_spectrum(question: Question, proof: Spectral) -> Question:
    """With the class of data among the assumptions and the constants."""
    setting = question.setting
    constants = class_constants(setting, proof.constants)
    # No eigenvalue is under the ridge, though rounding may put their bound there.
    constants["sigma_min"] = max(constants["sigma_min"], constants.get("ridge", 0))
    names = tuple(dict.fromkeys([*setting.names, ASSUMPTION]))
    setting = replace(setting, names=names, constants={**setting.constants, **constants})
    pins = dict.fromkeys(proof.parameters(question.method, setting), Fraction(1)) | question.pins
    return replace(question, setting=setting, pins=pins, proofs=(replace(proof, constants=constants),))


class _Tuner:
    """Nelder–Mead on the logarithm of each free parameter, measured from its guess."""

    def __init__(self, question: Question, noisy: bool) -> None:
        self._question, self._kinds = question, question.method.parameters
        self._guess = _first_guess(question, noisy)
        self.free = [name for name in self._guess if name not in question.pins]
        self._steps = [name for name in self.free if isinstance(self._kinds.get(name), Step)]
        self._trials: dict[tuple[Exact, ...], _Candidate | None] = {}
        self._point = np.zeros(len(self.free))

    def tune(self) -> _Candidate | None:
        smaller = np.array([float(name in self._steps) for name in self.free])
        # Shorter epochs, likelier refreshes and less momentum make a proof easier too, and work when steps are pinned.
        calmer = np.array([1.0 if name in (*self._steps, "N") else -1.0 for name in self.free])
        starts = [math.log(factor) * direction for factor in SHRINKINGS for direction in (smaller, calmer)]
        self._point = next((start for start in starts if self._objective(start) < INFEASIBLE), starts[0])
        return self._descend(0.7, 0.02)

    def polish(self) -> _Candidate | None:
        """With no epochs, or N = 1, the best steps can be the top of a sharp peak."""
        long_epochs = self.best and self.best.claim.length > 1
        return self.best if long_epochs else self._descend(0.15, 0.002)

    @property
    def best(self) -> _Candidate | None:
        return min(filter(None, self._trials.values()), key=lambda trial: trial.score, default=None)

    def _descend(self, width: float, tolerance: float) -> _Candidate | None:
        if self.best and self.free:
            simplex = [self._point, *(self._point - width * np.eye(len(self.free)))]
            limits = {"xatol": 10 * tolerance, "fatol": tolerance / 2, "maxfev": 40 * len(self.free)}
            options = {"initial_simplex": simplex, **limits}
            self._point = minimize(self._objective, self._point, method="Nelder-Mead", options=options).x
        return self.best

    def calmer(self, trial: _Candidate) -> _Candidate | None:
        """With smaller free steps, which leave the proof more room."""
        parameters = dict(trial.claim.parameters)
        steps = {name: shorten(parameters[name] * Fraction(2, 3), DIGITS) for name in self._steps}
        return self._try(parameters | steps) if steps else None

    def _objective(self, point: np.ndarray) -> float:
        scaled = zip(self.free, np.exp(np.clip(point, -30, 30)), strict=True)
        free = {name: self._value(name, self._guess[name] * factor) for name, factor in scaled}
        key = tuple(free.values())
        if key not in self._trials:
            self._trials[key] = self._try(self._question.pins | free)
        trial = self._trials[key]
        return trial.score if trial else INFEASIBLE

    def _value(self, name: str, size: float) -> Exact:
        if name == "N":
            return max(1, round(shorten(size, DIGITS - 1)))
        value, kind = shorten(size, DIGITS), self._kinds[name]
        if isinstance(kind, Ratio):
            return 1 - min(Fraction(1), value)
        return min(Fraction(1), value) if isinstance(kind, Probability) else value

    def _try(self, parameters: Mapping[str, Exact]) -> _Candidate | None:
        claim = self._question.claim(parameters, self._question.proofs[0])
        found = estimate(float_system(claim), claim.length)
        if found is None or found.gain <= 0:
            return None
        return _Candidate(aim_of(claim).at(-math.expm1(-found.gain / claim.length)).log_cost(), claim, found)


def _first_guess(question: Question, noisy: bool) -> dict[str, float]:
    """Refresh about twice a pass, and step by less than 1/(curvature + noise). A Ratio is given by 1 − itself."""
    constants = {name: float(value) for name, value in question.setting.constants.items()}
    spectrum, batch = spectrum_of(constants, question.method.minimax), float(question.pins.get("batch", math.inf))
    gradients = spectrum.gradients(spectrum.sigma_max)
    stale = max(2.0, constants["n"] / (2 * batch))
    guess = {"N": stale} if question.guarantee.has_length else {}
    for name, kind in question.method.parameters.items():
        if isinstance(kind, Step):
            residual, *numbers = gradients[kind.block]
            slope, _, moment, stretch = np.abs(np.array(numbers))
            load = slope + noisy * moment * stretch / (slope * batch)
            guess[name] = 0.6 / (load * np.abs(np.array(list(residual.values()))).sum())
            if noisy and kind.block == "x" and batch < math.inf:  # a larger one would only have the slowest mode wait
                slowest = np.array(spectrum.gradients(spectrum.sigma_min)["x"].slope)
                guess[name] = min(guess[name], float(1.5 / (slowest * stale)))
        elif isinstance(kind, Ratio | Probability):
            guess[name] = 0.75 if isinstance(kind, Ratio) else 1 / stale
    return guess
