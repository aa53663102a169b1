"""Convex functions of two variables on which methods with momentum can go round for ever."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from ..arithmetic.matrices import Amount, Array, identity
from ..wording import vector_text
from .quadratic import Conditions, Quadratic

MAX_CORNERS = 40


@dataclass(frozen=True, eq=False, repr=False)
class Polygon(Quadratic):
    """Each component also has heights[0]·(‖e‖² − dist(e, C)²)/2, for a convex polygon C around the origin.

    The gradient of (‖e‖² − dist(e, C)²)/2 is the projection onto C, so its curvature lies between 0 and 1.
    """

    heights: Array
    corners: Array  # anticlockwise
    family = "polygon"
    curved = True
    shapes = Quadratic.shapes | {"heights": (1,), "corners": (-1, 2)}

    @property
    def legend(self) -> str:
        return f"where d is the distance to the polygon with corners {', '.join(map(vector_text, self.corners))}"

    @property
    def _edges(self) -> list[tuple[Array, Array]]:
        """Each as its first corner and its direction."""
        return [(self.corners[i - 1], corner - self.corners[i - 1]) for i, corner in enumerate(self.corners)]

    def _depth(self, point: Array) -> Fraction:
        """Positive where the point is to the left of every edge, and negative where it is to the right of one."""
        return min(along[0] * (point[1] - first[1]) - along[1] * (point[0] - first[0]) for first, along in self._edges)

    def _projection(self, point: Array) -> Array:
        if self._depth(point) >= 0:
            return point
        nearest = []
        for first, along in self._edges:
            nearest.append(first + along * min(max(along.dot(point - first) / along.dot(along), 0), 1))
        return min(nearest, key=lambda other: (point - other).dot(point - other))

    def smooth_gap(self, x: Array) -> Amount:
        error = self.error(x)
        outside = error - self._projection(error)
        return super().smooth_gap(x) + self.heights[0] * (error @ error - outside @ outside) / 2

    def add_curved_gradient(self, gradient: Array, shares: Sequence[Fraction], error: Array, block: str) -> Array:
        return gradient + self._projection(error) * self.heights[0]

    def curved_term(self, kind: int, coordinates: Sequence[str]) -> tuple[Fraction, str]:
        first, second = coordinates
        return self.heights[0] / 2, f"({first}² + {second}² − d({first}, {second})²)"

    def form_conditions(self) -> Conditions:
        yield "the form of a polygon", self.x_size == len(self.centre) == 2 and 3 <= len(self.corners) <= MAX_CORNERS
        yield from super().form_conditions()
        is_convex = all(self._depth(corner) >= 0 for corner in self.corners)
        yield "a convex polygon around the optimum", is_convex and self._depth(self.centre * 0) > 0

    def curvature_range(self) -> tuple[Array, Array]:
        return self.hessians, self.hessians + identity(2) * self.heights[0]
