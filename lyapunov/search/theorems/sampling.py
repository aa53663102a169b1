"""What a few points of the range tell: the order of the rate, and which terms and facts a proof needs.

Nothing here is a proof. It only shapes the program that covers the whole range.
"""

from collections.abc import Collection, Sequence
from itertools import product
from math import sqrt

import numpy as np

from ...proofs.ranged.formulas import SMOOTHNESS, Formula
from ..numerics.bisection import dispensable, last_good
from ..unknowns import LOWER, ONE, Column, Multiplier, grouped
from .cones import Evaluator, Point, value_at
from .frames import Edges, order
from .potentials import OpenTheorem

LEAST_RATE, GREATEST_RATE = 1e-10, 1e3


class RangeSampler:
    """`constants` holds a value for the constant factor of each step. The unknowns in `dropped` are zero."""

    def __init__(self, theorem: OpenTheorem, constants: Point) -> None:
        scope = theorem.statement.range
        self.theorem, self.constants, self.dropped = theorem, dict(constants), frozenset[Column]()
        self._evaluator = Evaluator(theorem, theorem.forms([scope.variable(name) for name in theorem.rates]))
        self.edges = Edges(scope.region, [*scope.unbounded, *scope.free], theorem.statement.parameters.values())

    @property
    def columns(self) -> list[Column]:
        return [column for column in self._evaluator.columns if column not in self.dropped]

    def holds(self, point: Point, rates: Sequence[float], without: Collection[Column] = ()) -> bool:
        values = {**point, **self.constants, **dict(zip(self.theorem.rates, rates, strict=True))}
        fixed = ONE if ONE in self._evaluator.columns else LOWER
        return self._evaluator.barrier(values, fixed, self.dropped.union(without)).reach_feasibility()

    def best_rate(self, point: Point, guess: float, within: float = 1.25) -> float | None:
        """For a theorem with one rate, to within a factor."""
        low, high, stride = 0.0, np.inf, 1.5
        while high > within * low:
            low, high = (guess, high) if self.holds(point, [guess]) else (low, guess)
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
            choices.append([top, 0.0 if name in edges.region.with_zero else top * small])
        found = [{SMOOTHNESS: 1.0, **dict(zip(edges.variables, values, strict=True))} for values in product(*choices)]
        return [*found, edges.middle()]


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

    def best_factors(self) -> list[float] | None:
        """Large factors that hold together."""
        small = [4e-3] * len(self.orders)
        if self.failure(small):
            return None
        largest = 1 / max(max(sizes) for _, sizes in self._points)
        if len(self.orders) == 1:
            return [self._largest([0.0], [1.0], 4e-3, 64 * largest)]
        first = self._largest([0.0, 0.03], [1.0, 0.0], 4e-3, 4 * largest)
        second = self._largest([first / 2, 0.0], [0.0, 1.0], 4e-3, largest)
        share = self._largest([0.0, 0.0], [first, second], 0.4, 1.0)
        return [first * share, second * share]

    def _largest(self, base: Sequence[float], direction: Sequence[float], low: float, high: float) -> float:
        """Point by point, since most points need one trial only."""
        for point, sizes in self._points:

            def holds(size: float, point: Point = point, sizes: list[float] = sizes) -> bool:
                return self.sampler.holds(point, ((base + size * np.array(direction)) * sizes).tolist())

            high = high if holds(high) else last_good(holds, low, high, 1.06)
        return high

    def thin(self, factors: Sequence[float]) -> None:
        """Drop every term, and then every fact, that the corners can do without at these rates, the last first."""
        sampler = self.sampler
        # A trial can fail for lack of a margin while the facts about a dropped term are still there, so go twice.
        for _ in range(2):
            terms = [{column} for column in sampler.columns if column in sampler.theorem.shapes]
            for groups in terms, list(grouped(sampler.columns, Multiplier).values()):
                sampler.dropped |= dispensable(groups[::-1], lambda columns: not self.failure(factors, columns))
