"""The semidefinite program for the weights of a spectral proof, at given parameters.

The checker's own conditions are run on arrays, whose last axis holds the coefficient of each unknown. Their values at a
few nodes give their Bernstein coefficients, and each of those must be semidefinite with a small margin.

The rate multiplies the potential V, which would make the program bilinear. So V must exceed the estimate's potential G,
and the program finds the least shortfall δ with R_0 ≤ factor·V + δ·G. That is at most (factor + δ)·V.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ...proofs.spectral.forms import Matrix, bernstein_basis, unpack
from ...proofs.spectral.recursion import BandRecursion, NoiseSchedule, System, Weights
from ...proofs.spectral.spectrum import Band
from ..numerics.solver import Cone, Constraint, minimise, on_diagonal, triangle, triangle_size
from .estimate import RateEstimate
from .floats import pack
from .layout import DEGREE_IN_K, DEGREE_IN_T, BandLayout

MARGIN = 1e-4
# Any point within the margin of feasible is a proof, so the shortfall need not be accurate.
SETTINGS = {"max_iter": 60, "iterative_refinement_enable": False, "tol_gap_abs": 1e-3, "tol_gap_rel": 1e-3}


class _Part:
    """One band. Its own unknowns follow the shortfall and the bounds p, which are all that it shares with others."""

    def __init__(self, system: System, layout: BandLayout, estimate: RateEstimate, band: Band) -> None:
        self.system, self.layout, self.estimate, self.band = system, layout, estimate, band
        self.mode = system.mode(band.blocks, band.low)
        self.count = DEGREE_IN_T + 1 if band.low < band.high else 1
        self.bound_counts = [min(DEGREE_IN_K + 1, length) for length in layout.lengths]
        self.shared = 1 + sum(self.bound_counts) * len(self.mode.channels)
        self.own = self.count * (sum(layout.degrees) * triangle_size(self.mode.size) + triangle_size(self.mode.carried))

    def _across(self, values: np.ndarray, count: int) -> np.ndarray:
        """From the estimate's modes to evenly spaced points of the band."""
        where = np.linspace(float(self.band.low), float(self.band.high), count)
        return np.array([np.interp(where, self.estimate.sizes[self.band.blocks].t, column) for column in values.T]).T

    def _diagonals(self, count: int) -> np.ndarray:
        diagonals = self.estimate.sizes[self.band.blocks].diagonals
        # A coordinate that the step never reads has no weight in the estimate, and needs a little for a margin.
        diagonals = np.where(diagonals > 0, diagonals, 1e-6 * diagonals.max(axis=1, keepdims=True))
        return np.exp(self._across(np.log(diagonals), count))

    def read(self, unknowns: np.ndarray) -> tuple[NoiseSchedule, Weights]:
        """The weights, from each unknown's value or its unit vector. Each is measured in its natural size."""
        remaining, roots = iter(unknowns[1:]), np.sqrt(self._diagonals(self.count))
        largest = np.where(self.estimate.bounds > 0, self.estimate.bounds, 1.0)

        def take(sizes: Sequence[float] | np.ndarray) -> list[np.ndarray]:
            return [size * next(remaining) for size in sizes]

        def curve(size: int) -> list[Matrix]:
            return [unpack(take(_products(root[:size])), size) for root in roots]

        bounds = [[take([bound] * count) for bound in largest] for count in self.bound_counts]
        pieces = [[curve(self.mode.size) for _ in range(degree)] for degree in self.layout.degrees]
        return NoiseSchedule(self.layout.knots, bounds), Weights(pieces, curve(self.mode.carried))

    def _recursion(self, nodes: int) -> BandRecursion:
        schedule, weights = self.read(np.eye(self.shared + self.own))
        return BandRecursion(self.system, schedule, self.band, weights, _nodes(nodes)[:, None, None])

    def steps(self, gamma: float) -> Iterator[Constraint]:
        across = self.count + self.layout.raised if self.count > 1 else 1
        recursion = self._recursion(across)
        for piece, along in enumerate(self.bound_counts):
            *spare, drop = recursion.steps(piece, _nodes(along)[:, None])
            for _, matrix in spare:
                rows = self._coefficients(matrix, across, along)
                of_bounds = np.abs(rows[:, :, on_diagonal(len(matrix)), : self.shared])
                yield _semidefinite(rows, of_bounds.max(axis=(1, 3)))
            yield _semidefinite(self._coefficients(drop.matrix, across, along), gamma * self._diagonals(across))

    def ends(self, gamma: float, restarts: bool) -> Iterator[Constraint]:
        recursion, sizes = self._recursion(self.count), self._diagonals(self.count)[:, : self.mode.carried]
        guide = self._across(self.estimate.sizes[self.band.blocks].potentials, self.count)[:, None]
        lost = -math.expm1(self.layout.knots[-1] * math.log1p(-gamma))
        conditions = [(recursion.contraction(1 - lost), lost * (1 - lost))]
        conditions += [(recursion.restart(gamma), lost)] if restarts else []
        for condition, scale in conditions:
            rows = self._coefficients(condition.matrix, self.count, 1)
            rows[..., 0] = scale * guide
            yield _semidefinite(rows, scale * sizes)
        yield _semidefinite(self._coefficients(recursion.potential, self.count, 1), sizes, least=guide)

    def _coefficients(self, matrix: Matrix, across: int, along: int) -> np.ndarray:
        """By place across the band, place along the piece, entry and unknown."""
        values = pack(matrix, (across, along, self.shared + self.own))
        return np.einsum("ia,jb,eabu->ijeu", _interpolation(across), _interpolation(along), values, optimize=True)


def solve(
    system: System, layout: BandLayout, estimate: RateEstimate, gamma: float, restarts: bool
) -> tuple[NoiseSchedule, list[Weights]] | None:
    """Weights in floats that come as near to the rate gamma as the layout allows, or None if the solver fails."""
    parts = [_Part(system, layout, estimate, band) for band in system.spectrum.bands(layout.edges)]
    shared = parts[0].shared
    starts = np.cumsum([shared, *(part.own for part in parts)])
    columns = [np.r_[:shared, first:last] for first, last in pairwise(starts)]
    constraints = [Constraint(Cone(0, shared), np.eye(shared), np.zeros(shared), slice(shared))]
    for part, own in zip(parts, columns, strict=True):
        constraints += [each._replace(columns=own) for each in (*part.steps(gamma), *part.ends(gamma, restarts))]
    if not (found := minimise(np.eye(1, starts[-1])[0], constraints, 1e-7, **SETTINGS)):
        return None
    found.point[:shared] = found.point[:shared].clip(min=0)
    read = [part.read(found.point[own]) for part, own in zip(parts, columns, strict=True)]
    return read[0][0], [weights for _, weights in read]


def _semidefinite(rows: np.ndarray, diagonals: np.ndarray, least: np.ndarray | float = 0.0) -> Constraint:
    """Each coefficient, scaled so that `diagonals` become 1, must exceed `least` by the margin."""
    cone = Cone(sides=(diagonals.shape[1],) * (rows.shape[0] * rows.shape[1]))
    products = np.array([_products(roots) for roots in np.sqrt(diagonals)])
    scales = cone.weights.reshape(rows.shape[:3]) / products[:, None]
    rows = (rows * scales[..., None]).reshape(-1, rows.shape[-1])
    # Interpolation leaves rounding errors where there should be zeros, and they would fill the factorisation.
    rows[np.abs(rows) < 1e-13 * np.abs(rows).max(axis=1, keepdims=True)] = 0
    return Constraint(cone, rows, -MARGIN * cone.identity - (least * scales).ravel())


def _products(roots: np.ndarray) -> np.ndarray:
    return np.outer(roots, roots)[triangle(len(roots))]


def _nodes(count: int) -> np.ndarray:
    return (1 - np.cos(np.linspace(0, math.pi, count))) / 2


def _interpolation(count: int) -> np.ndarray:
    """From a polynomial's values at the nodes to its Bernstein coefficients."""
    return np.linalg.inv(np.array([bernstein_basis(count, node) for node in _nodes(count)], dtype=float))
