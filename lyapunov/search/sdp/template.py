"""A potential with its weights unknown, and the exact claim that a search for them gives."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import inf
from typing import cast

from ...certificates.numbers import shorten
from ...guarantees.claim import Claim
from ...guarantees.guarantee import Chaining, Numbers
from ...guarantees.obligations import Kind, Obligations, Weights
from ...language.numbers import Exact, Number
from ...proofs.searched import Searched, fixed_weights
from ..aims import sign_of
from ..guesses import step_rate
from ..numerics.best_number import Attained
from ..terms import Terms, term_sets
from ..unknowns import GIVEN, ONE, Unknowns, Weight
from .goal import Edge, ExactValues, Goal
from .program import PointProgram

RATE_DIGITS = 6
Solve = Callable[[Goal, float], ExactValues | None]


@dataclass(frozen=True)
class Template:
    """The search for a potential at fixed parameters. In an epoch its weights are linear between the `knots`.

    `noise` is that of the guarantee, where it is known. `given` fixes the weights at each knot, up to one factor.
    """

    claim: Claim
    terms: Terms
    knots: tuple[Exact, ...]
    noise: Fraction | None = None
    given: Sequence[Weights] = ()

    @staticmethod
    def of(claim: Claim, terms: Terms, knots: tuple[Exact, ...], noise: Fraction | None = None) -> Template:
        claim = replace(claim, proof=Searched.of_terms(list(terms)))
        if claim.guarantee.grows:  # the potential is carried into the next epoch, so it cannot depend on the snapshot
            terms = {t: terms[t] for t in terms if not (claim.ledger.now[t] - claim.ledger.reset[t]).terms}
        return Template(claim, terms, knots, noise)

    def at(self, changes: Mapping[str, Exact]) -> Template:
        return replace(self, claim=replace(self.claim, parameters={**self.claim.parameters, **changes}))

    @cached_property
    def goal(self) -> Goal:
        guarantee = self.claim.guarantee
        free = {Weight(term, piece) for term in self.terms for piece in range(len(self.knots) - 1)}
        free |= {Weight(term) for term, freedom in self.terms.items() if freedom.signed}
        limit = inf if guarantee.chaining is Chaining.TELESCOPE else 1 - 10.0**-RATE_DIGITS
        return Goal(self.claim, self._obligations, sign_of(guarantee), free, limit)

    @cached_property
    def _fixed(self) -> dict[str, str | None]:
        return fixed_weights(self.claim.method, self.claim.setting)

    @cached_property
    def _varying(self) -> list[str]:
        return [term for term, freedom in self.terms.items() if not freedom.steady]

    def _bounds(self, rate: Exact, unknowns: Unknowns) -> dict[str, Number]:
        found = {self.claim.guarantee.rate: rate, **{name: unknowns(name) for name in self.claim.guarantee.searched}}
        return found | {"noise": self.noise} if "noise" in found and self.noise is not None else found

    def _weights(self, unknowns: Unknowns) -> list[Weights]:
        if self.given:
            return [{term: unknowns(GIVEN) * weight for term, weight in knot.items()} for knot in self.given]
        knots: list[Weights] = [{term: self._last_weight(term, unknowns) for term in self.terms}]
        for piece in reversed(range(len(self.knots) - 1)):
            # Increments, since over an epoch a weight may change by a tiny part of itself.
            earlier = {term: unknowns(Weight(term, piece)) + knots[0][term] for term in self._varying}
            knots.insert(0, {**knots[0], **earlier})
        return knots

    def _last_weight(self, term: str, unknowns: Unknowns) -> Number:
        if term in self._fixed:
            parameter = self._fixed[term]
            if parameter is None or parameter in self.claim.parameters:
                return self.claim.parameters[parameter] if parameter else 1
        if len(self.knots) > 1 and term in self._varying and not self.claim.ledger.drop[term].terms:
            return 0  # a term in the snapshot alone is of no use once the epoch ends
        return unknowns(Weight(term))

    def _obligations(self, rate: Exact, unknowns: Unknowns) -> Obligations:
        every = _obligations(self.claim, self._bounds(rate, unknowns), self.knots, self._weights(unknowns))
        if not self._fixed or any(self.terms[t].signed or self.claim.ledger.reset[t].terms for t in self._varying):
            return every
        # All that varies are squares which each epoch resets to zero, so the steps keep their weights positive.
        return {o: parts for o, parts in every.items() if o.kind is Kind.STEP or o.k in (None, self.knots[-1])}

    @property
    def _unpinned(self) -> dict[str, str]:
        return {term: name for term, name in self._fixed.items() if name and name not in self.claim.parameters}

    def weights_to_pin(self, program: PointProgram, attained: Attained, digits: int) -> dict[str, Exact]:
        """The weights that are parameters, such as λ, as this solution has them."""
        found = program.values(attained.solution.unknowns)
        weights = {name: found[Weight(term)] / found[ONE] for term, name in self._unpinned.items()}
        return {name: shorten(max(weight, 1e-30), digits) for name, weight in weights.items()}

    def _pinned(self, guess: float) -> Template | None:
        """With each weight that is a parameter, such as λ, pinned at the fewest digits that keep the rate."""
        program = self.goal.program(guess)
        best = self.goal.estimate(program, self.goal.weakened(guess), 1e6, 1e-4)
        if best is None:
            return None
        for digits in (4, 6, 9):
            template = self.at(self.weights_to_pin(program, best, digits))
            kept = template.goal.estimate(template.goal.program(best.number), 0.9 * best.number, 2, 1e-4)
            if kept and kept.number > 0.999 * best.number:
                break
        return template

    def with_edge(self, guess: float, reach: float) -> tuple[Template, Edge] | None:
        """The best rate in floats, once every weight that is a parameter has been pinned."""
        template = self._pinned(guess) if self._unpinned else self
        edge = template and template.goal.edge(guess, RATE_DIGITS, reach)
        return (template, edge) if template and edge else None

    def needs_more_than(self, edge: Edge, term_set: int) -> bool:
        """Whether it clearly falls short of its best rate with only those of its terms that are in another set."""
        terms = term_sets(self.claim.trace, self.claim.setting)[term_set]
        others = {column for column in edge.program.columns if isinstance(column, Weight) and column.term not in terms}
        if not others:
            return False
        smaller = edge.program.without(others)
        widest = None if smaller.hopeless else smaller.conic.widest(self.goal.weakened(edge.attained.number), 1e-6)
        return smaller.hopeless or bool(widest and widest.value < -1e-4)

    def prove(self, edge: Edge, slack: float) -> Claim | None:
        """The claim with that rate and its proof, still without its factor."""
        proved = self.goal.prove_inside(edge, slack)
        return self.claim_from(proved, lambda goal, guess: goal.prove(guess, 3)) if proved else None

    def slack(self, asked: float) -> float:
        """The share of the rate to give up. At the very edge the noise can be far larger than just inside it."""
        return max(asked, 0.01) if self.claim.guarantee.noisy and self.noise is None else asked

    def claim_from(self, proved: ExactValues, solve: Solve) -> Claim:
        """With the potential fixed, `solve` then finds the largest `lower` and the least `noise`."""
        values = defaultdict(Fraction, proved.values)
        weights, bounds = self._weights(values.__getitem__), self._bounds(proved.number, values.__getitem__)
        # A user's terms give labels to the points that they visit, so even those with no weight stay.
        kept = [t for t in self.terms if self.claim.method.potential is not None or any(knot[t] for knot in weights)]
        potential = tuple({t: Fraction(cast(Exact, knot[t])) for t in kept or [*self.terms][:1]} for knot in weights)
        found = {name: potential[0][term] for term, name in self._unpinned.items()}
        claim = self.at(found).claim if found else self.claim
        multipliers = proved.multipliers
        squares = all(w >= 0 and not self.terms[term].signed for knot in potential for term, w in knot.items())
        for name, kind, sign in ("lower", Kind.BOUND, 1), ("noise", Kind.STEP, -1):

            def build(number: Exact, _: Unknowns, name: str = name, kind: Kind = kind) -> Obligations:
                every = _obligations(claim, bounds | {name: number}, self.knots, potential)
                return {obligation: parts for obligation, parts in every.items() if obligation.kind is kind}

            if not (now := cast(Fraction, bounds.get(name))):
                continue
            if kind is Kind.BOUND and claim.quantity == "gap" and self._fixed and squares:
                better: ExactValues | None = ExactValues(Fraction(min(1, claim.parameters["lam"])), {})  # as V ≥ A + λB
            else:
                goal = Goal(claim, build, sign)  # scaled at a first number that is far from the best, it may fail
                better = solve(goal, float(now)) or solve(goal, float(now) * 1000**sign)
            if better and sign * (better.number - now) > 0:
                multipliers = {o: facts for o, facts in multipliers.items() if o.kind is not kind} | better.multipliers
                bounds[name] = better.number
        proof = Searched(tuple(map(int, self.knots)), potential, multipliers)
        return replace(claim, bounds=cast(dict[str, Fraction], bounds), proof=proof)


def _obligations(claim: Claim, bounds: Numbers, knots: Sequence[Exact], weights: Sequence[Weights]) -> Obligations:
    return claim.obligations(bounds, claim.schedule(cast(Sequence[int], knots), weights))


def knots_for(claim: Claim, pieces: int, rate_at_most: float = 1.0) -> tuple[int, ...]:
    """Closer together at the start, where the weights fall fastest.

    In an epoch far longer than the iterate's memory it is the end that needs them instead. A bound on the rate of
    a step can rule that out, which saves tracing one.
    """
    N = int(claim.guarantee.span(claim.parameters))
    span = min(N, round(pieces / step_rate(claim))) if claim.setting.linear and N * rate_at_most > pieces else N
    if span < N:
        return tuple(sorted({0, *(N - span * i // pieces for i in range(pieces))}))
    return tuple(sorted({round(N * shorten((i / pieces) ** 1.6, 2)) for i in range(pieces + 1)}))
