"""Functions and games that are PL and not convex."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import prod

from ..arithmetic.intervals import sin
from ..arithmetic.matrices import Amount, Array, diagonal
from .quadratic import Conditions, Quadratic

# The constants of a wave of height 1.
WAVE: dict[str, int | Fraction] = {"L": 8, "mu": Fraction(1, 16)}
WAVE_GAME = WAVE | {"L": 28, "mu_g": 2, "mu_y": 1, "L_g": 2, "L_xx": 8, "L_xy": 3, "L_yy": 28}
_LEAST_CURVATURE = -4


@dataclass(frozen=True, eq=False, repr=False)
class Wave(Quadratic):
    """Each component also has heights[0] times a non-convex PL function of e, and the Hessians have mean zero.

    That function is x² + 3·sin²x, or in a game x² + 3·sin²x·sin²y − 4y² − 10·sin²y.
    """

    heights: Array
    family = "nonconvex-pl"
    curved = True
    shapes = Quadratic.shapes | {"heights": (1,)}
    is_rational = False

    def smooth_gap(self, x: Array) -> Amount:
        (u,) = self.error(x)
        return self.heights[0] * (u * u + 3 * sin(u) ** 2)

    @cached_property
    def primal_hessian(self) -> Array:
        return 2 * self.heights.reshape(1, 1)

    def dual_gap(self, x: Array, y: Array) -> Amount:
        u, v = self.error(x, y)
        return self.heights[0] * (4 * v * v + (10 - 3 * sin(u) ** 2) * sin(v) ** 2)

    def add_curved_gradient(self, gradient: Array, shares: Sequence[Fraction], error: Array, block: str) -> Array:
        x, *ys = error
        if block == "y":
            return gradient - self.heights[0] * (8 * ys[0] + (10 - 3 * sin(x) ** 2) * sin(2 * ys[0]))
        return gradient + self.heights[0] * (2 * x + 3 * sin(2 * x) * prod(sin(y) ** 2 for y in ys))

    def curved_term(self, kind: int, coordinates: Sequence[str]) -> tuple[Fraction, str]:
        x, *ys = coordinates
        of_y = "".join(f"·sin²{y} − 4·{y}² − 10·sin²{y}" for y in ys)
        return self.heights[0], f"({x}² + 3·sin²{x}{of_y})"

    def form_conditions(self) -> Conditions:
        yield from super().form_conditions()
        yield "the form of a wave", len(self.centre) == len(self.blocks) and not self.hessian.any()

    def curvature_range(self) -> tuple[Array, Array]:
        return self.hessians + _LEAST_CURVATURE * self.heights[0], self.hessians + WAVE["L"] * self.heights[0]

    def is_pl(self, mu: Fraction) -> bool:
        return WAVE["mu"] * self.heights[0] >= mu

    def gap_floors(self) -> tuple[Array, Array]:
        size, height = len(self.centre), self.heights[0]
        return diagonal([height, 0][:size]), diagonal([0, 4 * height][:size])
