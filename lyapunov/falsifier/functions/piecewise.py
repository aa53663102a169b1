"""Piecewise quadratic functions of one variable, among which are the worst cases that are not convex."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate

from ..arithmetic.matrices import Amount, Array
from .quadratic import Conditions, Quadratic

PIECES = 3


@dataclass(frozen=True, eq=False, repr=False)
class Piecewise(Quadratic):
    """Each component also has the even function ψ(e), and the Hessians have mean zero.

    From ψ(0) = ψ′(0) = 0 outwards, ψ″ is curvatures[j] over a stretch of widths[j], and the last curvature beyond.
    """

    curvatures: Array
    widths: Array
    family = "piecewise"
    curved = True
    shapes = Quadratic.shapes | {"curvatures": (PIECES + 1,), "widths": (PIECES,)}

    @property
    def knots(self) -> tuple[Fraction, ...]:
        return tuple(accumulate(self.widths))

    @property
    def legend(self) -> str:
        ends = zip(self.curvatures, self.knots, self.widths, strict=False)
        pieces = "".join(f"{curvature} up to |u| = {end}, " for curvature, end, width in ends if width)
        return f"where ψ(0) = ψ′(0) = 0, and ψ″(u) is {pieces}and {self.curvatures[-1]} beyond"

    @property
    def is_flat(self) -> bool:
        return not self.curvatures[0]

    def _value_and_slope(self, distance: Fraction) -> tuple[Fraction, Fraction]:
        value = slope = Fraction(0)
        for curvature, width in zip(self.curvatures, [*self.widths, distance], strict=True):
            run = min(width, distance)
            value += run * (slope + curvature * run / 2)
            slope += curvature * run
            distance -= run
        return value, slope

    def _at_knots(self) -> Iterator[tuple[Fraction, Fraction]]:
        return map(self._value_and_slope, self.knots)

    def smooth_gap(self, x: Array) -> Amount:
        return self._value_and_slope(abs(self.error(x)[0]))[0]

    def add_curved_gradient(self, gradient: Array, shares: Sequence[Fraction], error: Array, block: str) -> Array:
        slope = self._value_and_slope(abs(error[0]))[1]
        return gradient + (slope if error[0] > 0 else -slope)

    def curved_term(self, kind: int, coordinates: Sequence[str]) -> tuple[Fraction, str]:
        return Fraction(1), f"ψ({coordinates[0]})"

    def form_conditions(self) -> Conditions:
        yield from super().form_conditions()
        is_scalar = len(self.centre) == 1 and not self.hessian.any()
        yield "the form of a piecewise quadratic", is_scalar and self.widths[0] > 0 and min(self.widths) >= 0

    def curvature_range(self) -> tuple[Array, Array]:
        return self.hessians + min(self.curvatures), self.hessians + max(self.curvatures)

    def has_minimum(self) -> bool:
        return self.curvatures[-1] >= 0 and all(slope >= 0 for _, slope in self._at_knots())

    def is_pl(self, mu: Fraction) -> bool:
        """ψ′² − 2μψ has the derivative 2ψ′·(ψ″ − μ), so where ψ′ ≥ 0 it is least at a knot."""
        return self.curvatures[-1] >= mu and all(slope**2 >= 2 * mu * value for value, slope in self._at_knots())
