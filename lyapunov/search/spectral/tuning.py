"""Tunes the parameters of a spectral proof on the estimate of its rate, and then proves the best."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple, cast

import numpy as np
from scipy.optimize import minimize

from ...guarantees.claim import Claim
from ...language.declarations import Probability, Ratio
from ...language.errors import Rejected
from ...language.numbers import Exact
from ...proofs.spectral.proof import ASSUMPTION, Spectral, class_constants
from ...proofs.spectral.spectrum import spectrum_of
from ..aims import log_cost, with_factor
from ..failures import SolverFailed
from ..question import Question
from ..tuning.coordinates import Coordinates
from .estimate import RateEstimate, estimate
from .floats import float_system
from .proving import proofs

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


def spectral_claims(question: Question, rival: float) -> Iterator[Claim]:
    """`rival` is the ln(cost) of the best proof so far. Raises Rejected unless this one promises to beat it."""
    if question.short and rival < math.inf:
        raise Rejected("it has no short form")
    proof = cast(Spectral, question.proofs[0])
    if proof.constants["sigma_max"] > MAX_CONDITION * proof.constants["sigma_min"]:
        raise Rejected(f"sigma_max/sigma_min is over {MAX_CONDITION:g}; standardise the columns, or add a ridge")
    question = _on_spectrum(question, proof)
    tuners = [_Tuner(question, noisy=True)]
    if "N" in Coordinates(question).names:  # with N = 1 there is no noise, and far larger steps can win
        tuners.append(_Tuner(replace(question, pins=question.pins | {"N": 1}), noisy=False))
    trials = min(tuners, key=lambda tuner: tuner.best.log_cost if tuner.best else INFEASIBLE).polished()
    if not trials:
        raise Rejected("the recursion on the spectrum does not contract at these parameters; try smaller steps")
    if trials[0].log_cost > rival - WORTHWHILE:
        raise Rejected("it promises no better a rate than another proof")
    for trial in trials:
        yield from map(with_factor, proofs(trial.claim, trial.estimate))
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
    """Nelder–Mead on the coordinates of the free parameters, measured from their guess."""

    def __init__(self, question: Question, noisy: bool) -> None:
        self._question, self._coordinates = question, Coordinates(question)
        self._guess = _first_guess(question, self._coordinates, noisy) | question.pins
        self._trials: dict[tuple[Exact, ...], _Candidate | None] = {}
        directions = self._coordinates.larger, self._coordinates.larger + self._coordinates.staler
        starts = [math.log(factor) * direction for factor in SHRINKINGS for direction in directions]
        self._point = next((start for start in starts if self._objective(start) < INFEASIBLE), starts[0])
        self._descend(0.7, 0.02)

    @property
    def best(self) -> _Candidate | None:
        return min(filter(None, self._trials.values()), key=lambda trial: trial.score, default=None)

    def polished(self) -> list[_Candidate]:
        """The best, and then the same with smaller free steps, which leave the proof more of a margin."""
        if self.best and self.best.claim.length == 1:  # the best steps can be the top of a sharp peak
            self._descend(0.15, 0.002)
        if not (best := self.best):
            return []
        smaller = self._coordinates.moved(best.claim.parameters, math.log(2 / 3) * self._coordinates.larger)
        return [best, *filter(None, [self._try(smaller) if smaller != best.claim.parameters else None])]

    def _descend(self, width: float, tolerance: float) -> None:
        if self.best and (count := len(self._point)):
            simplex = [self._point, *(self._point - width * np.eye(count))]
            options = {
                "initial_simplex": simplex,
                "xatol": 10 * tolerance,
                "fatol": tolerance / 2,
                "maxfev": 40 * count,
            }
            self._point = minimize(self._objective, self._point, method="Nelder-Mead", options=options).x

    def _objective(self, point: np.ndarray) -> float:
        parameters = self._coordinates.moved(self._guess, np.clip(point, -30, 30))
        if (key := tuple(parameters.values())) not in self._trials:
            self._trials[key] = self._try(parameters)
        trial = self._trials[key]
        return trial.score if trial else INFEASIBLE

    def _try(self, parameters: Mapping[str, Exact]) -> _Candidate | None:
        claim = self._question.claim(parameters)
        found = estimate(float_system(claim), claim.length)
        if found is None or found.gain <= 0:
            return None
        return _Candidate(log_cost(claim, -math.expm1(-found.gain / claim.length)), claim, found)


def _first_guess(question: Question, coordinates: Coordinates, noisy: bool) -> dict[str, Exact]:
    """Refresh about twice a pass, and step by less than 1/(curvature + noise)."""
    method, constants = question.method, {name: float(value) for name, value in question.setting.constants.items()}
    spectrum, batch = spectrum_of(constants), float(question.pins.get("batch", math.inf))
    stale = max(2.0, constants["n"] / (2 * batch))
    guess = (
        {"N": stale} | dict.fromkeys(method.named(Ratio), 0.25) | dict.fromkeys(method.named(Probability), 1 / stale)
    )
    for name, block in method.steps.items():
        residual, *numbers = spectrum.gradients(spectrum.sigma_max)[block]
        slope, _, moment, stretch = np.abs(np.array(numbers))
        load = slope + (moment * stretch / (slope * batch) if noisy else 0)
        guess[name] = 0.6 / (load * np.abs(np.array(list(residual.values()))).sum())
        if noisy and block == "x" and batch < math.inf:  # a larger one would only have the slowest mode wait
            slowest = np.array(spectrum.gradients(spectrum.sigma_min)["x"].slope)
            guess[name] = min(guess[name], float(1.5 / (slowest * stale)))
    return {name: coordinates.rounded(name, Fraction(guess[name])) for name in coordinates.names}
