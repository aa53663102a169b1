"""Finds the natural size of each unknown and each vector, as a monomial, from analytic centres near the edges.

Divided by these sizes, a proof keeps a margin as κ or n grows without bound, so one program can cover the whole range.
"""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, product
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernel.polynomials import Monomial, Polynomial
from ...language.numbers import Exact
from ...proofs.ranged.formulas import SMOOTHNESS, Formula, Region
from ..numerics.solver import Floats
from ..unknowns import Column
from .centre import TOLERANCE
from .cones import Evaluator, FormulaMatrix, Point, value_at

Curve = Mapping[str, int]  # the power of a small number by which each variable is multiplied
Powers = NDArray[np.int_]
MIDDLE, NEAREST, SHALLOW = Fraction(7, 10), 1 / 64, 1 / 8  # shares of a variable's interval
MAX_ATOMS_IN_A_DIRECTION = 4


class Edges:
    """The factors from which sizes are made, and for each one a curve along which it vanishes.

    The factors are L, the variables, and any denominator such as μ/L + 1/n that vanishes in a corner.
    """

    def __init__(self, region: Region, variables: Sequence[str], formulas: Iterable[Formula]) -> None:
        self.region, self.variables, self._nearest = region, variables, NEAREST
        names = [SMOOTHNESS, *(name for name in variables if name not in {*region.with_zero, *region.bottoms})]
        self.factors = [Polynomial.variable(name) for name in names]
        self.curves: list[Curve] = [{name: 1} for name in names]
        for factor in dict.fromkeys(factor for formula in formulas for factor in formula.below):
            for powers in sorted(product(range(4), repeat=len(names) - 1), key=sum):
                curve = dict(zip(names[1:], powers, strict=True))
                least, second, *_ = sorted(_order(key, curve) for key in factor.terms)
                if least == second > 0 and curve not in self.curves:
                    self.factors.append(factor)
                    self.curves.append(curve)
                    break
        orders = [[order(region.formula(factor), curve) for factor in self.factors] for curve in self.curves]
        self._inverse = np.linalg.pinv(np.array(orders, dtype=float))

    def shallow(self) -> "Edges":
        """With points further from the edges. Those tell an order less surely, but need less precision."""
        found = copy(self)
        found._nearest = SHALLOW
        return found

    def along(self, shares: Mapping[str, Exact]) -> dict[str, float]:
        """The point at L = 1 with these variables so far along their intervals, and the others in the middle."""
        found = {name: float(self.region.along(name, shares.get(name, MIDDLE))) for name in self.variables}
        return {SMOOTHNESS: 1.0} | found

    def top(self) -> dict[str, float]:
        return self.along(dict.fromkeys(self.variables, 1))

    def middle(self) -> dict[str, float]:
        return self.along({})

    def narrowing(self, rates: Sequence[Formula]) -> float:
        """The factor by which the rates are small even at the top, since the range begins at a large κ or n."""
        tops = {name: min(1.0, float(self.region.tops[name])) for name in self.variables}
        return min(prod(top ** max(0, order(rate, {name: 1})) for name, top in tops.items()) for rate in rates)

    def pair(self, curve: Curve, rates: Sequence[Formula]) -> list[dict[str, float]]:
        """Two points on a curve, a factor 2 apart, at which the rates are still well above the tolerance."""
        middle = self.middle()
        steepness = max(*curve.values(), *(order(rate, curve) for rate in rates))
        depth = min(1e-5 / self.narrowing(rates), 0.5**steepness)
        small = 1.0 if SMOOTHNESS in curve else max(self._nearest, depth ** (1 / steepness))
        return [middle | {name: middle[name] * s**power for name, power in curve.items()} for s in (small, small / 2)]

    def powers(self, sizes: Sequence[float] | Floats) -> Powers:
        """The power of each factor, from the sizes at each curve's pair of points."""
        logs = np.log2(np.maximum(sizes, 1e-300))
        return self._of_orders(np.rint(logs[0::2] - logs[1::2]))

    def powers_of(self, formula: Formula) -> Powers:
        return self._of_orders([order(formula, curve) for curve in self.curves])

    def _of_orders(self, orders: Sequence[int] | Floats) -> Powers:
        return np.array(np.rint(self._inverse @ orders), dtype=int)

    def monomial(self, powers: Powers) -> Formula:
        parts = (self.region.formula(factor) ** int(p) for factor, p in zip(self.factors, powers, strict=True))
        return prod(parts, start=self.region.formula(1))

    def is_bounded(self, formula: Formula) -> bool:
        return all(order(formula, curve) >= 0 for curve in self.curves[1:])


def _order(key: Monomial, curve: Curve) -> int:
    return sum(power * curve.get(name, 0) for name, power in key)


def order(formula: Formula, curve: Curve) -> int:
    """The power of the small number at which a non-zero formula vanishes along a curve."""
    above, *below = (min(_order(key, curve) for key in p.terms) for p in (formula.above, *formula.below.elements()))
    return above - sum(below)


class Size(NamedTuple):
    """Roughly magnitude·monomial."""

    powers: Powers
    magnitude: float


@dataclass(frozen=True, eq=False)
class ScaledBasis:
    """A cone's atoms as combinations of new vectors: column k of `basis` holds the share of vector k in each.

    `sizes` are those of the diagonal in that basis, and None where every proof leaves a zero.
    """

    cone: FormulaMatrix
    basis: Powers
    sizes: Sequence[Size | None]
    common: Powers  # the size of vector k is about common·halves[k]², where the first that is not null has half 0
    halves: Sequence[Powers]


def measure(
    evaluator: Evaluator, anchor: Column, edges: Edges, constants: Point, rates: Sequence[Formula]
) -> tuple[dict[Column, Size], list[ScaledBasis]] | None:
    """The sizes of the unknowns when `anchor` is 1, and each cone's frame; None if some point has no proof."""
    points = [{**point, **constants} for curve in edges.curves for point in edges.pair(curve, rates)]
    unknowns, remainders = [], []
    for point in points:
        barrier = evaluator.barrier(point, anchor)
        if not barrier.reach_feasibility(enough=50 * TOLERANCE):
            return None
        barrier.reach_centre()
        unknowns.append(barrier.sizes)
        remainders.append([np.tensordot(barrier.values, matrix, 1) for matrix in evaluator.matrices(point)])

    def size(observed: Floats) -> Size:
        powers = edges.powers(observed)
        monomial = edges.monomial(powers)
        ratios = [max(value, 1e-300) / value_at(monomial, p) for value, p in zip(observed, points, strict=True)]
        return Size(powers, float(np.exp(np.mean(np.log(ratios)))))

    frames = []
    for cone, matrices in zip(evaluator.cones, zip(*remainders, strict=True), strict=True):
        basis = _basis(np.array(matrices))
        diagonals = np.einsum("ik,pij,jk->kp", basis, np.array(matrices), basis)
        sizes = [None if _is_null(found) else size(found) for found in diagonals]
        common = next((found.powers for found in sizes if found), np.zeros(len(edges.factors), dtype=int))
        halves = [(found.powers - common) // 2 if found else common * 0 for found in sizes]
        frames.append(ScaledBasis(cone, basis, sizes, common, halves))
    return dict(zip(evaluator.columns, map(size, np.transpose(unknowns)), strict=True)), frames


def _is_null(diagonal: Floats) -> bool:
    """Judged at the first point, which is in the middle of the range."""
    return bool(diagonal[0] < 1e4 * TOLERANCE)


def _basis(matrices: Floats) -> Powers:
    """Sums and differences of atoms that make the diagonal as small as it can be, so that no large terms cancel.

    A direction replaces a single atom only if that gains much, and joins only atoms that scale alike with L.
    """
    diagonals = np.einsum("pii->ip", matrices)
    units = [None if _is_null(found) else round(np.log2(found[0] / abs(found[1]))) for found in diagonals]
    directions = []
    for count in range(1, MAX_ATOMS_IN_A_DIRECTION + 1):
        for members in combinations(range(len(units)), count):
            if len({units[i] for i in members}) == 1:
                for signs in product((1, -1), repeat=count - 1):
                    directions.append(np.zeros(len(units), dtype=int))
                    directions[-1][list(members)] = 1, *signs
    candidates = np.array(directions)
    values = np.einsum("di,pij,dj->dp", candidates, matrices, candidates)
    logs = np.log(np.where(values[:, :1] < 1e4 * TOLERANCE, TOLERANCE**2, np.maximum(values, TOLERANCE)))
    chosen: list[Powers] = []
    for index in np.argsort(logs.mean(axis=1) + 0.5 * np.abs(candidates).sum(axis=1), kind="stable"):
        if np.linalg.matrix_rank(np.array([*chosen, candidates[index]])) > len(chosen):
            chosen.append(candidates[index])
            if len(chosen) == len(units):
                break
    return np.array(chosen).T


def inverse(basis: Powers) -> list[list[Fraction]]:
    """Row k holds the share of each atom in vector k."""
    determinant = round(np.linalg.det(basis))
    return [[Fraction(round(entry * determinant), determinant) for entry in row] for row in np.linalg.inv(basis)]
