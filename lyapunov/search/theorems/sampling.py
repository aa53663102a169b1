"""What a few points of the range tell: the order of the rate, and which terms and facts a proof needs.

Nothing here is a proof. It only shapes the program that covers the whole range.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import product
from math import sqrt

import numpy as np

from ...classes.rules import Fact
from ...guarantees.obligations import Kind
from ...proofs.ranged.formulas import SMOOTHNESS, Formula
from .centre import Barrier
from .cones import Column, Evaluator, Point, value_at
from .frames import Edges, order
from .problem import LOWER, ONE, Multiplier, Problem

LEAST_RATE, GREATEST_RATE = 1e-10, 1e3


class Sampler:
    """`constants` holds a value for the constant factor of each step. `columns` are the unknowns still in use."""

    def __init__(self, problem: Problem, constants: Point) -> None:
        scope = problem.statement.range
        self.problem, self.constants = problem, dict(constants)
        forms = problem.forms([scope.variable(name) for name in problem.rates])
        used = dict.fromkeys(column for found in forms.values() for column in found)
        self.columns = [*(c for c in (ONE, *problem.unknowns) if c in used), *filter(_is_multiplier, used)]
        self._evaluator = Evaluator(problem.cones(forms), self.columns, set(problem.signed))
        self._fixed = ONE if ONE in used else LOWER
        self.edges = Edges(scope.region, [*scope.unbounded, *scope.free], problem.statement.parameters.values())

    def holds(self, point: Point, rates: Sequence[float], without: Collection[Column] = ()) -> bool:
        columns = [column for column in self.columns if column not in without]
        values = {**point, **self.constants, **dict(zip(self.problem.rates, rates, strict=True))}
        kept = np.array([column in columns for column in self._evaluator.columns])
        return Barrier(self._evaluator.inequalities(values).only(kept), columns.index(self._fixed)).reach_feasibility()

    def best_rate(self, point: Point, guess: float, within: float = 1.25) -> float | None:
        """For a problem with one rate, to within a factor."""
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
            small = 0.0 if name in edges.region.with_zero else max(1e-3 ** (1 / steepness) / 3, 1e-4 ** (1 / steepness))
            choices.append([float(edges.region.tops[name]) * share for share in (1.0, max(small, 0.01 * bool(small)))])
        found = [{SMOOTHNESS: 1.0, **dict(zip(edges.variables, values, strict=True))} for values in product(*choices)]
        return [*found, edges.middle()]


class CornerSampler:
    """A sampler whose rates are constants times the monomials `orders`, tried at the corners of the range."""

    def __init__(self, sampler: Sampler, orders: Sequence[Formula]) -> None:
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
            floor, trial = low, high
            while high > 1.06 * floor:
                if self.sampler.holds(point, ((base + trial * np.array(direction)) * sizes).tolist()):
                    floor = trial
                else:
                    high = trial
                trial = sqrt(floor * high)
            high = floor
        return high

    def thin(self, factors: Sequence[float]) -> None:
        """Drop every term, and then every fact, that the corners can do without at these rates."""
        # A trial can fail for lack of a margin while the facts about a dropped term are still there, so go twice.
        for _ in range(2):
            self._thin_once(factors)

    def _thin_once(self, factors: Sequence[float]) -> None:
        sampler = self.sampler
        self._drop([[c] for c in sampler.problem.unknowns if c in sampler.columns and c != LOWER], factors)
        by_fact: dict[tuple[Kind, Fact], list[Column]] = {}
        for column in sampler.columns:
            if isinstance(column, Multiplier):
                by_fact.setdefault((column.obligation.kind, column.fact), []).append(column)
        self._drop(list(by_fact.values()), factors)

    def _drop(self, groups: Sequence[Sequence[Column]], factors: Sequence[float]) -> None:
        """All of them if possible, and otherwise each half in turn, the last first."""
        columns = {column for group in groups for column in group}
        if columns and not self.failure(factors, columns):
            self.sampler.columns = [column for column in self.sampler.columns if column not in columns]
        elif len(groups) > 1:
            self._drop(groups[len(groups) // 2 :], factors)
            self._drop(groups[: len(groups) // 2], factors)


def _is_multiplier(column: Column) -> bool:
    return isinstance(column, Multiplier)
