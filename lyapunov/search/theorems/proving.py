"""Finds a theorem: the orders of the rates, a small potential, its proof on the whole range, and its bounds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from math import log2

from ...certificates.formulas import write_formula
from ...certificates.theorem import Theorem
from ...certificates.writing import theorem_json
from ...proofs.ranged.formulas import SMOOTHNESS, Formula
from ...proofs.ranged.statement import Evidence, Statement
from .bounds import cost_bound, with_best_bounds
from .candidates import memory_terms, refresh_rate
from .cones import value_at
from .constants import RateCost
from .covering import Covered, Covering
from .frames import order
from .potentials import RATES, OpenTheorem
from .refusal import Unproved
from .request import StartingPoint, Wanted, with_constants
from .sampling import CornerSampler, RangeSampler

SLACK = 0.02
# The memory should shrink at a quarter of the rate at which it is renewed, if it can, as in textbook proofs.
MEMORY_FLOOR = {RATES[1]: 0.2505}
SHRINKINGS = (1.0, 0.7, 0.5, 0.3, 0.1, 0.03)


class TheoremSearch:
    def __init__(self, wanted: Wanted, start: StartingPoint, theorem: OpenTheorem) -> None:
        self._start, self._theorem, self._say = start, theorem, wanted.progress
        self._statement = theorem.statement
        rough = with_constants(self._statement, dict.fromkeys(start.factors, 1))
        steps, symbols = [rough.parameters[name] for name in rough.method.steps], rough.range.symbols
        # No rate much exceeds μ times the smallest step without momentum, and the memory may hold it back further.
        smallest = max(steps or [1 / symbols["L"]], key=lambda step: order(step, {"kappa": 1, "n": 1}))
        self._guess, self._refresh = smallest * symbols.get("mu", 1), refresh_rate(rough)
        self._least = self._guess * (self._refresh or 1)
        self._slack = float(wanted.question.short or 2 * SLACK) / 2

    def theorem(self) -> Theorem:
        """Raises Unproved if there is none."""
        for corners, factors in self._given_rates() if self._start.rates else self._searched_rates():
            # With more of the rate to spare, fewer terms are kept, and their sizes are more often monomials.
            for share in (1.0,) if self._start.rates else (1 - 2 * self._slack, 0.7, 0.3):
                if covered := self._cover(corners, [factor * share for factor in factors]):
                    return self._checked_theorem(self._tight(corners, covered) or covered)
        raise Unproved

    def _given_rates(self) -> Iterator[tuple[CornerSampler, Sequence[float]]]:
        rates = sorted(self._start.rates, key=lambda rate: -order(rate, {"kappa": 1}))
        rates = rates if self._statement.setting.linear else [1 / rates[0]]
        self._say("trying the rate at the corners of the range")
        single = RangeSampler(self._theorem, {})
        least = [(point, min(value_at(rate, point) for rate in rates)) for point in single.corners(rates)]
        if failures := [point for point, rate in least if not single.holds(point, [rate])]:
            raise Unproved(failures)
        corners = CornerSampler(RangeSampler(replace(self._theorem, rates=RATES), {}) if rates[1:] else single, rates)
        # Facts that only just give the rate at the corners may not give it between them, so first keep more.
        for factors in ([share] * len(rates) for share in (1.3, 1.05, 1.0)):
            corners.sampler.dropped = frozenset()
            if not corners.failure(factors):
                yield corners, factors

    def _searched_rates(self) -> Iterator[tuple[CornerSampler, Sequence[float]]]:
        """Two rates where the memory may be the slower part, and failing that one."""
        self._say("reading the order of the rate")
        sampler = self._admitted(RangeSampler(self._theorem, {}))
        rate, edges = sampler.rate_order(self._guess, self._least), sampler.edges
        if not isinstance(rate, Formula):
            raise Unproved([{**rate, **sampler.constants}])
        choices = [CornerSampler(sampler, [rate])]
        if self._refresh and memory_terms(self._statement):
            memory = edges.monomial(edges.powers_of(self._refresh))
            main = self._main_order(sampler, rate, memory)
            if not edges.is_bounded(main / memory):
                split = RangeSampler(replace(self._theorem, rates=RATES), sampler.constants)
                choices.insert(0, CornerSampler(split, [main, memory]))
        return ((corners, factors) for corners in choices if (factors := corners.best_factors()))

    def _admitted(self, sampler: RangeSampler) -> RangeSampler:
        """With the proposed steps shrunk until every corner has some rate, and then a little more."""
        corners, factors = CornerSampler(sampler, [self._least]), self._start.factors

        def shrunk(share: float) -> dict[str, float]:
            return {name: c if name in self._start.limits else c * share for name, c in factors.items()}

        for share in SHRINKINGS if factors else SHRINKINGS[:1]:
            sampler.constants = shrunk(share)
            if not (failure := corners.failure([1e-2])):
                sampler.constants = shrunk(0.8 * share)
                return sampler
            suspect = {**failure, **sampler.constants}
        raise Unproved([suspect])

    def _main_order(self, sampler: RangeSampler, rate: Formula, memory: Formula) -> Formula:
        """The order of the rate where κ is so large that the memory is renewed in plenty of time."""
        edges = sampler.edges
        powers, steepness = edges.powers_of(rate), order(rate, {"kappa": 1})
        if any(len(factor.terms) > 1 for factor in edges.factors) or not steepness:
            return rate
        for index, curve in enumerate(edges.curves):
            if (depth := order(memory, curve)) > 0 and "kappa" not in curve:
                ((name, _),) = curve.items()
                base = edges.middle() | {"kappa": 1e-5 ** (1 / steepness)}
                points = [base | {name: base[name] * 0.02 ** (1 / depth) * share} for share in (1.0, 0.5)]
                first, second = (sampler.best_rate(point, value_at(self._guess, point)) for point in points)
                powers[index] = min(powers[index], round(log2(first / second))) if first and second else powers[index]
        return edges.monomial(powers)

    def _cover(self, corners: CornerSampler, factors: Sequence[float]) -> Covered | None:
        scope, names = self._statement.range, corners.sampler.theorem.rates
        self._say(f"covering the range, for the order {', '.join(write_formula(o, scope) for o in corners.orders)}")
        if self._start.rates:
            return Covering(corners, factors, None).covered()
        limits = dict(self._start.limits)
        if self._statement.setting.linear:  # a rate is at most 1
            top = {SMOOTHNESS: 1.0, **{name: float(value) for name, value in scope.region.tops.items()}}
            limits |= {name: 1 / value_at(o, top) for name, o in zip(names, corners.orders, strict=True)}
        prices = dict(zip(names, (4.0, 1.0), strict=False))  # the main rate usually sets the cost
        aim = RateCost(prices, list(self._start.factors)[::-1], limits, self._slack, MEMORY_FLOOR)
        return Covering(corners, factors, aim).covered()

    def _tight(self, corners: CornerSampler, covered: Covered) -> Covered | None:
        """With κ the only variable, the best rate may be a polynomial, as 2/κ − 1/κ² is for gradient descent."""
        edges, (monomial, *_) = corners.sampler.edges, corners.orders
        if self._start.rates or edges.variables != ["kappa"]:
            return None
        steps = {name: covered.constants[name] for name in self._start.factors}
        sampler, shares = RangeSampler(self._theorem, {name: float(c) for name, c in steps.items()}), []
        for t in (0.25, 0.5):
            point = {SMOOTHNESS: 1.0, "kappa": t}
            rate = sampler.best_rate(point, value_at(covered.rates[0], point), within=1.0001) or 0.0
            shares.append(rate / value_at(monomial, point))
        fitted = [2 * shares[0] - shares[1], 4 * (shares[1] - shares[0])]
        first, slope = (Fraction(number).limit_denominator(12) for number in fitted)
        exact = CornerSampler(sampler, [monomial * (first + slope * self._statement.range.variable("kappa"))])
        if first <= 0 or abs(first - fitted[0]) + abs(slope - fitted[1]) > 2e-3 or exact.failure([1.0]):
            return None
        return Covering(exact, [1.0], None, steps).covered()

    def _checked_theorem(self, covered: Covered) -> Theorem:
        parts, evidence = list(covered.statement.parts), dict(covered.evidence)
        if self._statement.method.potential is not None:
            # A user's terms give the points that they visit their labels, so none can be left out.
            unused = [term for term in self._statement.claim.terms if all(term not in part.weights for part in parts)]
            zeros = dict.fromkeys(unused, self._statement.range.region.formula(0))
            parts[0] = replace(parts[0], weights={**parts[0].weights, **zeros})
        statement = replace(covered.statement, parts=[parts[0], *(part for part in parts[1:] if part.weights)])
        if statement.setting.linear:
            self._say("bounding the potential at the start")
            statement, better = with_best_bounds(statement, self._slack)
            evidence |= better
        names = statement.obligations(statement.parts, statement.bounds)
        kept = {name: evidence.get(name, Evidence()) for name in names}
        return Theorem(
            theorem_json(statement, kept, cost_bound(statement)), statement.method, self._rescaling(statement)
        )

    def _rescaling(self, statement: Statement) -> tuple[str, ...]:
        """A note, if the user's weights have been multiplied by anything."""
        given, found = self._start.given, {term: w for part in statement.parts for term, w in part.weights.items()}
        term = next((term for term, weight in given.weights.items() if weight), None) if given else None
        if given is None or term is None or found[term] == given.weights[term]:
            return ()
        was, now = (write_formula(weight, statement.range) for weight in (given.weights[term], found[term]))
        why = "" if statement.setting.linear else ", so that each step pays for Q with the weight 1"
        return (f"your weights were all multiplied by one factor{why}: that of {term} went from {was} to {now}",)
