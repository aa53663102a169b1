"""What a few points of the range tell: the order of the rate, and which terms and facts a proof needs.

Nothing here is a proof. It only shapes the program that covers the whole range.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import chain, product
from math import inf, sqrt

import numpy as np

from ...guarantees.guarantee import Chaining
from ...proofs.ranged.formulas import SMOOTHNESS, Formula
from ..lemmas.candidates import PRICES
from ..numerics.bisection import dispensable, last_good
from ..unknowns import LOWER, ONE, Column, Multiplier, grouped
from .cones import Evaluator, Point, value_at
from .frames import Edges, order
from .potentials import RATES, OpenTheorem

LEAST_RATE, GREATEST_RATE = 1e-10, 1e7
MUCH_BETTER, ROUGHLY = 3.0, 1.3
GREATEST_KAPPA = 3e4  # weights grow with κ, and beyond this the barrier cannot reach them
MODERATE = Fraction(1, 5)  # of the way from an edge


class RangeSampler:
    """`constants` holds a value for the constant factor of each step. The unknowns in `dropped` are zero."""

    def __init__(self, theorem: OpenTheorem, constants: Point) -> None:
        scope = theorem.statement.range
        self.theorem, self.constants, self.dropped = theorem, dict(constants), frozenset[Column]()
        self.first_rates: Sequence[Formula] = ()
        self.popularity = Counter[Column]()  # in how many of the shortlist's proofs each unknown is used
        self._evaluator = Evaluator(theorem, theorem.forms([scope.variable(name) for name in theorem.rates]))
        self._answers: dict[object, bool] = {}
        self._fixed = ONE if ONE in self._evaluator.columns else LOWER
        self.edges = Edges(scope.region, [*scope.sizes, *scope.free], theorem.statement.parameters.values())

    @property
    def columns(self) -> list[Column]:
        return [column for column in self._evaluator.columns if column not in self.dropped]

    def with_two_rates(self) -> "RangeSampler":
        found = RangeSampler(replace(self.theorem, rates=RATES), self.constants)
        found.dropped, found.popularity = self.dropped, self.popularity
        return found

    def holds(self, point: Point, rates: Sequence[float], without: Collection[Column] = ()) -> bool:
        values, absent = self._values(point, rates), self.dropped.union(without)
        if (key := (tuple(values.items()), absent)) not in self._answers:
            self._answers[key] = self._evaluator.barrier(values, self._fixed, absent).reach_feasibility()
        return self._answers[key]

    def _values(self, point: Point, rates: Sequence[float]) -> Point:
        return {**point, **self.constants, **dict(zip(self.theorem.rates, rates, strict=True))}

    def _cheapest(self, point: Point, rate: float) -> set[Column] | None:
        prices = [PRICES.get(c.fact.rule, 1.0) if isinstance(c, Multiplier) else 0.0 for c in self._evaluator.columns]
        return self._evaluator.cheapest(self._values(point, [rate]), self._fixed, np.array(prices))

    def _rough_rate(self, point: Point, guess: Formula) -> float:
        size = value_at(guess, point)
        most = 0.9 if self.theorem.statement.guarantee.chaining is Chaining.CONTRACT else inf
        return last_good(partial(self._cheapest, point), 1e-3 * size, min(30 * size, most), 1.2)

    def shortlist(self, guess: Formula) -> None:
        """Drop the facts that no nearly best proof needs at moderate sizes. A barrier is slow with hundreds."""
        used = Counter[Column]()
        for shares in product((Fraction(1), MODERATE), repeat=len(self.edges.variables)):
            point = self.edges.along(dict(zip(self.edges.variables, shares, strict=True)))
            best = self._rough_rate(point, guess)
            used.update(chain(*(self._cheapest(point, share * best) or () for share in (0.95, 0.6))))
        self.popularity = used
        # Several rules at one pair of points are much alike, and which has the plainest multiplier is not yet known.
        places = {(c.obligation, c.fact.at) for c in used if isinstance(c, Multiplier)}
        facts = (c for c in self._evaluator.columns if isinstance(c, Multiplier))
        self.dropped = frozenset(c for c in facts if used and (c.obligation, c.fact.at) not in places)

    def is_outdone_by(self, rival: OpenTheorem, guess: Formula) -> bool:
        """Whether that has a far better rate at a large κ."""
        point = self.edges.along({"kappa": MODERATE**2})
        rate = MUCH_BETTER * self._rough_rate(point, guess)
        return RangeSampler(rival, self.constants)._cheapest(point, rate) is not None

    def best_rate(self, point: Point, guess: float, within: float = 1.25) -> float | None:
        """The last of the theorem's rates, to within a factor."""
        low, high, stride, others = 0.0, np.inf, 1.5, [value_at(rate, point) for rate in self.first_rates]
        while high > within * low:
            low, high = (guess, high) if self.holds(point, [*others, guess]) else (low, guess)
            if high <= LEAST_RATE or low >= GREATEST_RATE:
                return low or None
            outward = max(high / stride, LEAST_RATE) if low == 0 else low * stride
            guess, stride = sqrt(low * high) if low and high < np.inf else outward, min(stride**2, 1e4)
        return sqrt(low * high)

    def rate_order(self, guess: Formula, least: Formula) -> Formula | Point:
        """The monomial that the best rate follows towards each edge, or a point at which there is no rate.

        The points are those at which even a rate of the order `least` would be well above the tolerance.
        """
        rates, last = [], None
        for curve in self.edges.curves:
            for point in self.edges.pair(curve, [least]):
                expected = value_at(guess, point)
                rate = self.best_rate(point, expected * (last or 0.3))
                if rate is None:
                    return point
                rates.append(rate)
                last = rate / expected
        return self.edges.monomial(self.edges.powers(rates))

    def corners(self, rates: Sequence[Formula]) -> list[dict[str, float]]:
        """Each variable at its top or near zero, and the middle."""
        edges, choices = self.edges, []
        for name in edges.variables:
            steepness = max(1, *(order(rate, {name: 1}) for rate in rates))
            small, top = max(1e-3 ** (1 / steepness) / 3, 1e-4 ** (1 / steepness), 0.01), float(edges.region.tops[name])
            small = min(small / min(top, 1), 0.5)  # a narrow range has come part of the way already
            bottom = 0.0 if name in edges.region.with_zero else edges.region.bottoms.get(name, top * small)
            choices.append([top, float(bottom)])
        found = [{SMOOTHNESS: 1.0, **dict(zip(edges.variables, values, strict=True))} for values in product(*choices)]
        return [*map(self._within_reach, found), edges.middle()]

    def _within_reach(self, point: dict[str, float]) -> dict[str, float]:
        """Where κ is a multiple of n, it is small in two variables at once."""
        kappa, top = self.theorem.statement.range.symbols.get("kappa"), self.edges.top()
        while kappa and value_at(kappa, point) > GREATEST_KAPPA * value_at(kappa, top):
            point = {name: min(1.2 * x, top[name]) for name, x in point.items()}
        return point


class CornerSampler:
    """A sampler whose rates are constants times the monomials `orders`, tried at the corners of the range."""

    def __init__(self, sampler: RangeSampler, orders: Sequence[Formula]) -> None:
        self.sampler, self.orders = sampler, orders
        self._points = [(point, [value_at(rate, point) for rate in orders]) for point in sampler.corners(orders)]

    def failure(self, factors: Sequence[float], without: Collection[Column] = ()) -> Point | None:
        for index, (point, sizes) in enumerate(self._points):
            if not self.sampler.holds(point, np.multiply(factors, sizes).tolist(), without):
                self._points.insert(0, self._points.pop(index))  # it is likely to fail again
                return point
        return None

    def best_factors(self) -> list[float]:
        """Large factors that hold together, or none."""
        small = [4e-3] * len(self.orders)
        if self.failure(small):
            return []
        largest = 1 / max(max(sizes) for _, sizes in self._points)
        if len(self.orders) == 1:
            return [self.largest([0.0], [1.0], 4e-3, 64 * largest)]
        first = self.largest([0.0, 0.03], [1.0, 0.0], 4e-3, 4 * largest, ROUGHLY)
        second = self.largest([first / 2, 0.0], [0.0, 1.0], 4e-3, largest, ROUGHLY)
        share = self.largest([0.0, 0.0], [first, second], 0.4, ROUGHLY)
        return [first * share, second * share]

    def largest(
        self, base: Sequence[float], direction: Sequence[float], low: float, high: float, within: float = 1.06
    ) -> float:
        """Point by point, since most points need one trial only."""
        for point, sizes in self._points:

            def holds(size: float, point: Point = point, sizes: list[float] = sizes) -> bool:
                return self.sampler.holds(point, ((base + size * np.array(direction)) * sizes).tolist())

            high = high if holds(high) else last_good(holds, low, high, within)
        return high

    def thin(self, factors: Sequence[float]) -> None:
        """Drop every term, and then every fact, that the corners can do without at these rates, the last first."""
        sampler = self.sampler
        # A trial can fail for lack of a margin while the facts about a dropped term are still there, so go twice.
        for _ in range(2):
            terms = [{column} for column in sampler.columns if column in sampler.theorem.shapes]
            for groups in terms, list(grouped(sampler.columns, Multiplier).values()):
                groups.reverse()
                ordered = sorted(groups, key=lambda group: max(sampler.popularity[c] for c in group))
                sampler.dropped |= dispensable(ordered, lambda columns: not self.failure(factors, columns))
