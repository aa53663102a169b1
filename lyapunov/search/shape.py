"""The potential with its weights unknown, and the exact claim that a search for them gives."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from ..certificates.numbers import shorten
from ..guarantees.averaging import Growing
from ..guarantees.claim import Claim
from ..guarantees.obligations import Kind, Obligations
from ..language.errors import Rejected
from ..language.numbers import Number
from ..proofs.searched import Searched
from .edge import MARGINS, Goal, Proved
from .guesses import step_rate
from .program import LOWER
from .terms import default_terms
from .unknowns import ONE, Column, Linear, unknown

RATE_DIGITS = 6


class Shape:
    """The search for a potential at fixed steps. In an epoch its weights are linear on each of `pieces` pieces."""

    def __init__(self, claim: Claim, pieces: int) -> None:
        self.claim, self.pieces = claim, pieces
        self._guarantee = guarantee = claim.guarantee
        self._knots = _knots(claim, pieces)
        self._has_lam = "lam" in claim.proof.parameters(claim.method, claim.setting)
        free: set[Column] = set()
        self._weights: list[dict[str, Linear]] = [{} for _ in self._knots]
        for term, kind in default_terms(claim).items():
            if isinstance(guarantee, Growing) and not self._plannable(term):
                continue
            weight = self._base(term)
            free.update(weight.coefficients.keys() - {ONE} if kind.signed else ())
            for i in reversed(range(len(self._knots))):
                # Increments, since over an epoch a weight may change by a tiny part of itself.
                if i < len(self._knots) - 1 and not kind.steady:
                    weight += unknown((term, i))
                    free.add((term, i))
                self._weights[i][term] = weight
        sign = 1 if guarantee.larger_is_better else -1
        self.goal = Goal(claim, self._obligations, sign, free, limit=1 - 10.0**-RATE_DIGITS)

    def _plannable(self, term: str) -> bool:
        ledger = self.claim.ledger
        return not (ledger.now[term] - ledger.reset[term]).terms

    def _base(self, term: str) -> Linear:
        if len(self._knots) > 1 and not self.claim.ledger.drop[term].terms:
            return Linear({})  # a term in the snapshot alone is a store to be spent by the end of the epoch
        fixed = {"A": 1, "B": self.claim.parameters.get("lam")} if self._has_lam else {}
        return Linear.of(fixed[term]) if fixed.get(term) else unknown((term, "base"))

    def _obligations(self, rate: Fraction) -> Obligations:
        bounds: dict[str, Number] = {name: unknown(name) for name in self._guarantee.searched}
        schedule = self._guarantee.schedule(self.claim, self._knots, self._weights)
        return self._guarantee.obligations(self.claim, bounds | {self._guarantee.rate: rate}, schedule)

    def estimate(self, guess: float, margin: float, reach: float) -> float | None:
        """Roughly the best rate."""
        found = self.goal.estimate(self.goal.program(guess), guess, margin, 1e-2, reach)
        return found.number if found else None

    def prove(self, guess: float, slack: float = 0.0) -> Claim | None:
        """The claim with the best rate and its proof, still without its factor."""
        if self._has_lam and "lam" not in self.claim.parameters:
            pinned = self._with_short_lam(guess)
            return pinned[0].prove(pinned[1], slack) if pinned else None
        # At the very edge the noise can be far larger than just inside it.
        proved = self.goal.prove(guess, RATE_DIGITS, max(slack, 0.01 * ("noise" in self._guarantee.searched)))
        return self._claim_from(proved) if proved else None

    def _with_short_lam(self, guess: float) -> tuple[Shape, float] | None:
        """λ pinned at the fewest digits that keep the rate, and that rate."""
        program = self.goal.program(guess)
        found = self.goal.estimate(program, guess, MARGINS[0], 1e-3, 1e9)
        if found is None:
            return None
        column = ("B", "base")
        lam = max(found.solution.scaled[column], 1e-9) * program.unit[column] / program.unit[ONE]
        for digits in (4, 6, 9):
            shape = Shape(
                replace(self.claim, parameters={**self.claim.parameters, "lam": shorten(lam, digits)}), self.pieces
            )
            kept = shape.goal.estimate(shape.goal.program(found.number), found.number, MARGINS[0], 1e-3, 10)
            if kept and kept.number > 0.995 * found.number:
                break
        return shape, found.number

    def _claim_from(self, proved: Proved) -> Claim:
        weights = tuple({term: w.at(proved.values) for term, w in knot.items()} for knot in self._weights)
        bounds = {self._guarantee.rate: proved.number}
        bounds |= {name: proved.values.get(name, Fraction(0)) for name in self._guarantee.searched}
        multipliers = dict(proved.multipliers)
        for name in self._guarantee.searched:
            if name == LOWER and self._has_lam and self.claim.quantity == "gap":
                bounds[name] = Fraction(min(1, self.claim.parameters["lam"]))
            elif name in (LOWER, "noise") and bounds[name] and (better := self._sharpen(name, bounds, weights)):
                bounds[name] = better.number
                multipliers |= better.multipliers
        if self.claim.method.potential is None:
            weights = tuple({t: w for t, w in knot.items() if any(other[t] for other in weights)} for knot in weights)
        used = {name: facts for name, facts in multipliers.items() if facts}
        return replace(self.claim, bounds=bounds, proof=Searched(self._knots, weights, used))

    def _sharpen(self, name: str, bounds: Mapping[str, Fraction], weights: Any) -> Proved | None:
        """With the potential fixed, the best `lower` or `noise`."""
        kind, sign = (Kind.BOUND, 1) if name == LOWER else (Kind.STEP, -1)

        def build(number: Fraction) -> Obligations:
            every = self._guarantee.obligations(
                self.claim, {**bounds, name: number}, self._guarantee.schedule(self.claim, self._knots, weights)
            )
            return {key: parts for key, parts in every.items() if key.kind is kind}

        try:
            better = Goal(self.claim, build, sign).prove(0.1 if name == LOWER else float(bounds[name]), 3)
        except Rejected:
            return None
        return better if better and (better.number - bounds[name]) * sign > 0 else None


def _knots(claim: Claim, pieces: int) -> tuple[int, ...]:
    """Closer together at the start, where the weights fall fastest.

    In an epoch far longer than the iterate's memory it is the end that needs them instead.
    """
    N = int(claim.guarantee.span(claim.parameters))
    span = min(N, round(pieces / step_rate(claim)))
    if span < N:
        return tuple(sorted({0, *(N - span * i // pieces for i in range(pieces))}))
    return tuple(sorted({round(N * shorten((i / pieces) ** 1.6, 2)) for i in range(pieces + 1)}))
