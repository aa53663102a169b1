"""A potential with its weights unknown, and the exact claim that a search for them gives."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from math import inf
from typing import cast

from ...certificates.numbers import shorten
from ...classes.rules import Fact
from ...guarantees.claim import Claim
from ...guarantees.obligations import Kind, Obligation, Obligations, Weights
from ...language.errors import Rejected
from ...language.numbers import Exact, Number
from ...proofs.searched import Searched, fixed_weights
from ..aims import aim_of
from ..guesses import step_rate
from ..terms import Terms
from .best_number import Attained
from .goal import Goal, Proved
from .program import Program
from .unknowns import GIVEN, LOWER, ONE, Column, Unknowns, Weight

RATE_DIGITS = 6
NOISE: Column = "noise"
Solve = Callable[[Goal, float], Proved | None]


def _to_three_digits(goal: Goal, guess: float) -> Proved | None:
    return goal.prove(guess, 3)


@dataclass(frozen=True)
class Template:
    """The search for a potential at fixed parameters. In an epoch its weights are linear between the `knots`.

    `caps` fixes fields of the guarantee, such as the noise, that would otherwise be unknown. `given` fixes the weights
    at each knot, up to one factor.
    """

    bare: Claim
    terms: Terms
    knots: tuple[Exact, ...] = (0,)
    caps: Mapping[str, Fraction] = field(default_factory=dict)
    given: Sequence[Weights] = ()

    @cached_property
    def claim(self) -> Claim:
        return replace(self.bare, proof=Searched.of_terms(list(self.terms)))

    @cached_property
    def goal(self) -> Goal:
        aim = aim_of(self.claim)
        free = {Weight(term, piece) for term in self.terms for piece in range(len(self.knots) - 1)}
        free |= {Weight(term) for term, freedom in self.terms.items() if freedom.signed}
        return Goal(self.claim, self._obligations, aim.sign, free, 1 - 10.0**-RATE_DIGITS if aim.below_one else inf)

    @cached_property
    def _fixed(self) -> dict[str, str | None]:
        return fixed_weights(self.claim.method, self.claim.setting)

    @cached_property
    def _known(self) -> dict[str, Fraction]:
        """Where the variance vanishes at the optimum, so does the noise."""
        constants = self.claim.setting.expanded
        return dict(self.caps) if constants["sigma2"] or constants["sigma2_y"] else {"noise": Fraction(0)}

    def _bounds(self, rate: Exact, unknowns: Unknowns) -> dict[str, Number]:
        guarantee = self.claim.guarantee
        return {guarantee.rate: rate} | {name: self._known.get(name, unknowns(name)) for name in guarantee.searched}

    @cached_property
    def _usable(self) -> list[str]:
        return [term for term in self.terms if aim_of(self.claim).allows(term)]

    def _weights(self, unknowns: Unknowns) -> list[Weights]:
        if self.given:
            return [{term: unknowns(GIVEN) * weight for term, weight in knot.items()} for knot in self.given]
        knots: list[dict[str, Number]] = [{} for _ in self.knots]
        for term in self._usable:
            weight = self._last_weight(term, unknowns)
            for piece in reversed(range(len(knots))):
                # Increments, since over an epoch a weight may change by a tiny part of itself.
                if piece < len(knots) - 1 and not self.terms[term].steady:
                    weight = unknowns(Weight(term, piece)) + weight
                knots[piece][term] = weight
        return list(knots)

    def _last_weight(self, term: str, unknowns: Unknowns) -> Number:
        if term in self._fixed:
            parameter = self._fixed[term]
            if parameter is None or parameter in self.claim.parameters:
                return self.claim.parameters[parameter] if parameter else 1
        if len(self.knots) > 1 and not self.claim.ledger.drop[term].terms and not self.terms[term].steady:
            return 0  # a term in the snapshot alone is a store to be spent by the end of the epoch
        return unknowns(Weight(term))

    def _obligations(self, rate: Exact, unknowns: Unknowns) -> Obligations:
        every = self._at(self._bounds(rate, unknowns), self._weights(unknowns))
        if not self._steps_imply_the_rest:
            return every
        return {o: parts for o, parts in every.items() if o.kind is Kind.STEP or o.k in (None, self.knots[-1])}

    @cached_property
    def _steps_imply_the_rest(self) -> bool:
        """If all that varies are squares which each epoch resets to zero, the steps keep their weights positive."""
        varying = [term for term, freedom in self.terms.items() if not freedom.steady]
        return not any(self.terms[term].signed or self.claim.ledger.reset[term].terms for term in varying) and bool(
            self._fixed
        )

    def _at(self, bounds: Mapping[str, Number], weights: Sequence[Weights]) -> Obligations:
        schedule = self.claim.schedule(cast(Sequence[int], self.knots), weights)
        return self.claim.obligations(bounds, schedule)

    @property
    def _unpinned(self) -> dict[str, str]:
        return {term: name for term, name in self._fixed.items() if name and name not in self.claim.parameters}

    def weights_to_pin(self, program: Program, attained: Attained, digits: int) -> dict[str, Exact]:
        """The weights that are parameters, such as λ, as this solution has them."""
        found = program.values(attained.solution.unknowns)
        weights = {name: found[Weight(term)] / found[ONE] for term, name in self._unpinned.items()}
        return {name: shorten(max(weight, 1e-30), digits) for name, weight in weights.items()}

    def pinned(self, guess: float) -> Template | None:
        """With each weight that is a parameter, such as λ, pinned at the fewest digits that keep the rate."""
        if not self._unpinned:
            return self
        program = self.goal.program(guess)
        best = self.goal.estimate(program, guess * (1 - self.goal.sign * 0.1), 1e6, 1e-4)
        if best is None:
            return None
        for digits in (4, 6, 9):
            pins = self.weights_to_pin(program, best, digits)
            template = replace(self, bare=replace(self.bare, parameters={**self.bare.parameters, **pins}))
            kept = template.goal.estimate(template.goal.program(best.number), 0.9 * best.number, 2, 1e-4)
            if kept and kept.number > 0.999 * best.number:
                break
        return template

    def prove(self, guess: float, slack: float = 0.0) -> Claim | None:
        """The claim with the best rate and its proof, still without its factor."""
        template = self.pinned(guess)
        if template is None:
            return None
        proved = template.goal.prove(guess, RATE_DIGITS, self.slack(slack))
        return template.sharpened(template.claim_from(proved)) if proved else None

    def slack(self, asked: float) -> float:
        """The share of the rate to give up. At the very edge the noise can be far larger than just inside it."""
        return max(asked, 0.01) if NOISE in self.claim.guarantee.searched and NOISE not in self._known else asked

    def claim_from(self, proved: Proved) -> Claim:
        def value(column: Column) -> Fraction:
            return proved.values.get(column, Fraction(0))

        weights = self._weights(value)
        # A user's terms give labels to the points that they visit, so even those with no weight stay.
        kept = [t for t in self._usable if self.claim.method.potential is not None or any(knot[t] for knot in weights)]
        potential = tuple(
            {term: Fraction(cast(Exact, knot[term])) for term in kept or self._usable[:1]} for knot in weights
        )
        bounds = cast(dict[str, Fraction], self._bounds(proved.number, value))
        proof = Searched(tuple(map(int, self.knots)), potential, proved.multipliers)
        parameters = {name: potential[0][term] for term, name in self._fixed.items() if name} | dict(
            self.claim.parameters
        )
        return replace(self.claim, parameters=parameters, bounds=bounds, proof=proof)

    def sharpened(self, claim: Claim, best: Solve = _to_three_digits) -> Claim:
        """With the potential fixed, the largest `lower` and the least `noise`."""
        for name, kind, sign in (LOWER, Kind.BOUND, 1), (NOISE, Kind.STEP, -1):
            if name == LOWER and claim.quantity == "gap" and self._is_sum_of_squares_and_gaps(claim):
                claim = _with(claim, "lower", Fraction(min(1, claim.parameters["lam"])), kind, {})
            elif claim.bounds.get(str(name)):
                with suppress(Rejected):
                    claim = self._sharpened(claim, str(name), kind, sign, best)
        return claim

    def _is_sum_of_squares_and_gaps(self, claim: Claim) -> bool:
        weights = cast(Searched, claim.proof).potential
        squares = all(w >= 0 and not self.terms[term].signed for knot in weights for term, w in knot.items())
        return bool(self._fixed) and squares

    def _sharpened(self, claim: Claim, name: str, kind: Kind, sign: int, best: Solve) -> Claim:
        weights = cast(Searched, claim.proof).potential

        def build(number: Exact, _: Unknowns) -> Obligations:
            every = self._at({**claim.bounds, name: number}, weights)
            return {obligation: parts for obligation, parts in every.items() if obligation.kind is kind}

        better = best(Goal(self.claim, build, sign), float(claim.bounds[name]))
        if better is None or (better.number - claim.bounds[name]) * sign <= 0:
            return claim
        return _with(claim, name, better.number, kind, better.multipliers)


def _with(
    claim: Claim, name: str, number: Fraction, kind: Kind, multipliers: Mapping[Obligation, Mapping[Fact, Fraction]]
) -> Claim:
    """With another value of one bound, and other multipliers for the obligations of the kind that it occurs in."""
    proof = cast(Searched, claim.proof)
    kept = {obligation: facts for obligation, facts in proof.multipliers.items() if obligation.kind is not kind}
    return replace(
        claim, bounds={**claim.bounds, name: number}, proof=replace(proof, multipliers={**kept, **multipliers})
    )


def knots_for(claim: Claim, pieces: int) -> tuple[int, ...]:
    """Closer together at the start, where the weights fall fastest.

    In an epoch far longer than the iterate's memory it is the end that needs them instead.
    """
    N = int(claim.guarantee.span(claim.parameters))
    span = min(N, round(pieces / step_rate(claim))) if claim.setting.linear else N
    if span < N:
        return tuple(sorted({0, *(N - span * i // pieces for i in range(pieces))}))
    return tuple(sorted({round(N * shorten((i / pieces) ** 1.6, 2)) for i in range(pieces + 1)}))
