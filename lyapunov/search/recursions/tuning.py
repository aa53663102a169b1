"""The best rate of a hand proof at one period.

Each condition says that one sum of monomials is at most another, and the weights are sums of monomials too. So in the
logarithms of the parameters the problem is nearly convex, and a local method needs no good start.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple, cast

import numpy as np
from scipy.optimize import minimize

from ...certificates.numbers import shorten
from ...guarantees.claim import Claim
from ...hand_proofs.lemma import read_conditions
from ...hand_proofs.recursion import Recursion
from ...language.declarations import Probability, Ratio
from ...language.errors import Rejected
from ...language.formulas import Reader
from ...language.numbers import Exact
from ...proofs.recursion import Backward
from ..guesses import first_guess
from ..lemmas.quotients import Field, Quotient
from ..numerics.rounding import simplest_between
from ..numerics.solver import Floats
from ..question import Question
from .logarithms import AffineMap, Signomial

# A rate may be a small difference of large terms. This share of them is kept back for rounding the parameters.
RESERVE = 2e-3
NUDGE = 1e-6
RATE = "the rate"
FIRST_RADIUS, FARTHEST = 4.0, 200.0  # in the logarithm of a parameter
RESTARTS = 8


class HandTrial(NamedTuple):
    claim: Claim
    rate: Fraction
    failure: str | None = None


class Tuning:
    """Over the parameters that are not pinned. `starts` keeps their logarithms from one trial to the next."""

    def __init__(self, question: Question, pins: Mapping[str, Exact], starts: dict[str, float]) -> None:
        self._question, self._pins, self._starts = question, dict(pins), starts
        self._backward, self._grows = cast(Backward, question.proofs[0]), question.guarantee.grows
        method, recursion = question.method, cast(Recursion, question.hand_proof)
        self._ties = recursion.ties if question.fixed_lambdas else {}
        names = (*method.parameters, *self._backward.parameters(method, question.setting))
        self._free = [name for name in names if name not in pins and name not in self._ties]
        shares = [f"{name} < 1" for name in method.named(Ratio, Probability) if name in self._free]
        self._conditions = read_conditions(recursion.where) + read_conditions(shares)

    def best(self) -> HandTrial:
        trials = map(self._exact, self._roundings(self._optimum()) if self._free else [{}])
        first = next(trials)
        return next((trial for trial in trials if not trial.failure), first) if first.failure else first

    def _roundings(self, found: Mapping[str, float]) -> Iterator[dict[str, Fraction]]:
        if self._grows:  # the best step is on a limit, such as 1/(7L)
            L = self._question.setting.constants["L"]
            ends = {name: [Fraction(x * share) * L for share in (1 - 1e-5, 1 + 1e-5)] for name, x in found.items()}
            yield {name: simplest_between(*ends[name]) / L for name in found}
        for digits, direction in ((4, -1), (4, 1), (7, -1), (7, 1)):
            yield {name: shorten(value, digits, direction) for name, value in found.items()}

    def _exact(self, values: Mapping[str, Exact]) -> HandTrial:
        parameters, backward = {**self._pins, **values}, self._backward
        claim = self._question.claim(parameters | {name: Reader(parameters)(tie) for name, tie in self._ties.items()})
        try:
            self._check_conditions(backward.reader(claim, [0] * len(backward.varying)))
            readers = [backward.reader(claim, corner) for corner in backward.corners(claim).values()]
            rate = self._rate([(read(text).at({}), text) for read in readers for text in backward.rates])
            for read in readers:
                self._check_conditions(read)
        except Rejected as error:
            return HandTrial(claim, Fraction(0), str(error))
        return HandTrial(claim, rate)

    def _rate(self, values: list[tuple[Fraction, str]]) -> Fraction:
        worst, text = max(values) if self._grows else min(values)
        if self._grows and worst >= 1:
            raise Rejected(f"the condition θ < 1 fails: θ = {_text(worst)} at this step, so lower it.")
        if not self._grows and worst <= 0:
            raise Rejected(f"the condition γ > 0 fails: {text} = {_text(worst)}. Smaller steps or epochs may help.")
        return worst if self._grows else shorten(worst, 6, -1)

    def _check_conditions(self, read: Reader) -> None:
        for condition in self._conditions:
            smaller, larger = (read(side).at({}) for side in condition[:2])
            if not condition.holds(larger - smaller):
                raise Rejected(f"the condition {condition} fails: its sides are {_text(smaller)} and {_text(larger)}.")

    def _reader(self, field: Field) -> Reader:
        """Of formulas in the free parameters, the rate and the weights."""
        known = {name: field.of(x) for name, x in self._question.claim(self._pins).known.items()}
        known |= {name: Quotient(field, field.ring.gen(i), field.one) for i, name in enumerate(field.variables)}
        read = Reader(known, field.of)
        for name, text in {**self._ties, **self._backward.formulas}.items():
            known[name] = read(text)
        return read

    def _positive(self, field: Field, read: Reader, guess: Mapping[str, Exact]) -> Iterator[tuple[Signomial, float]]:
        """Each polynomial that must be, with its reserve. A denominator must keep its sign at small steps."""
        margins = [(read(each.larger) - read(each.smaller), 0.0) for each in self._conditions]
        for rate in map(read, self._backward.rates):
            most = 1 / Fraction(self._pins.get("growth", 1))
            margins.append((most - rate, 0.0) if self._grows else (rate - read.symbols[RATE], RESERVE))
        small = {name: guess.get(name, 1) for name in field.variables} | dict.fromkeys(self._backward.varying, 0)
        small |= {name: small[name] * Fraction(1, 10**6) for name in small.keys() & self._question.method.steps}
        for margin, reserve in margins:
            sign = -1 if margin.below(*field.coordinates(small)) < 0 else 1
            for poly, kept in (margin.above * sign, reserve), (margin.below * sign, 0.0):
                if min(poly.coeffs(), default=0) < 0 < poly.total_degree():
                    yield Signomial(poly, len(field.variables)), kept

    def _optimum(self) -> dict[str, float]:
        """The largest rate or, for growing epochs, the largest steps with θ ≤ 1/growth."""
        names, varying = [*self._free, RATE], self._backward.varying
        read = self._reader(field := Field([*names, *varying]))
        guess = first_guess(replace(self._question, pins=self._pins), always_noisy=True)
        positive = list(self._positive(field, read, guess))
        weights = AffineMap([read(name + "_k") for name in varying], len(field.variables))

        def margins(points: Floats) -> Floats:
            logs = np.c_[points, weights.iterated(points, int(self._pins.get("N", 1)) - 1)]
            return np.arcsinh([np.subtract(*poly.parts(logs)) - kept for poly, kept in positive] or [logs[:, 0] * 0])

        def slopes(point: Floats) -> Floats:
            nudges = NUDGE * np.eye(len(names))
            return np.subtract(*np.split(margins(point + np.r_[nudges, -nudges]), 2, axis=1)) / (2 * NUDGE)

        loss = -np.array([name in (self._question.method.steps if self._grows else [RATE]) for name in names], float)
        start = [self._starts.get(name, math.log(guess.get(name, 1) or 0.1)) for name in self._free]
        point = np.array([*start, self._starts.get(RATE, min(start) - 10)])
        limits = {"type": "ineq", "fun": lambda point: margins(point[None])[:, 0], "jac": slopes}
        options = {"ftol": 1e-8 if self._grows else 1e-5, "maxiter": 150}
        radius = FIRST_RADIUS  # a long step can land where no condition has a slope that leads back
        for _ in range(RESTARTS):
            box = np.clip(point[:, None] + [-radius, radius], -FARTHEST, FARTHEST)
            found = minimize(
                loss.dot, point, jac=lambda _: loss, method="SLSQP", bounds=box, constraints=limits, options=options
            )
            was_held = abs(found.x - point).max() > 0.99 * radius
            if found.success or margins(found.x[None]).min() > margins(point[None]).min():
                point, radius = found.x, radius * (2 if found.success else 1)
            else:
                radius /= 2
            if found.success and not was_held:
                self._starts |= dict(zip(names, point, strict=True))
                break
        return dict(zip(self._free, np.exp(point).tolist(), strict=False))


def _text(number: Fraction) -> str:
    """It may be beyond the range of floats."""
    return f"{(Decimal(number.numerator) / number.denominator).normalize():.4g}"
