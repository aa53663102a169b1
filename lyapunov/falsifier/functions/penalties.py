"""The convex h of a composite problem. It is a sum over the coordinates, so its prox is exact."""

from fractions import Fraction
from typing import NamedTuple

from ..arithmetic.matrices import Amount
from ..errors import OutOfReach
from ..wording import sum_text

ZERO = Fraction(0)


class ScalarPenalty(NamedTuple):
    """h less its tangent at the optimum, along one coordinate, where e is the distance from the optimum:

        curvature·e²/2 + fall·max(left − e, 0) + rise·max(e − right, 0)

    A slope of None is infinite, which makes a constraint. It is active where its end is at zero.
    """

    curvature: Fraction = ZERO
    left: Fraction = ZERO
    right: Fraction = ZERO
    fall: Fraction | None = ZERO
    rise: Fraction | None = ZERO

    @property
    def is_smooth(self) -> bool:
        return self.fall == self.rise == 0

    @property
    def is_least_at_zero(self) -> bool:
        """This makes it convex too."""
        return min(self.curvature, -self.left, self.right, self.fall or 0, self.rise or 0) >= 0

    def _beyond(self, e: Amount) -> tuple[Fraction, Fraction | None]:
        """How far e is past an end, with the sign of e, and the slope there."""
        if not isinstance(e, Fraction):
            raise OutOfReach("a kink of h is only tested at rational points")
        return e - min(max(e, self.left), self.right), self.rise if e > 0 else self.fall

    def kink_value(self, e: Amount) -> Fraction:
        """All but the quadratic term."""
        excess, slope = (ZERO, ZERO) if self.is_smooth else self._beyond(e)
        if excess and slope is None:
            raise OutOfReach("the point is outside the constraint, where h is infinite")
        return abs(excess) * (slope or 0)

    def proximal(self, e: Amount, step: Fraction) -> Amount:
        shrinkage = 1 / (1 + step * self.curvature)
        if self.is_smooth:
            return e * shrinkage
        excess, slope = self._beyond(e * shrinkage)
        pull = abs(excess) if slope is None else min(abs(excess), step * shrinkage * slope)
        return e * shrinkage - (pull if excess > 0 else -pull)

    def terms(self, e: str) -> list[tuple[Fraction, str]]:
        """Each finite one, as a coefficient and a formula."""
        below, above = sum_text([(self.left, ""), (Fraction(-1), e)]), sum_text([(Fraction(1), e), (-self.right, "")])
        kinks = [(self.fall or ZERO, f"max({below}, 0)"), (self.rise or ZERO, f"max({above}, 0)")]
        return [(self.curvature / 2, f"{e}²"), *kinks]

    def constraints(self, e: str) -> list[str]:
        ends = {f"{e} ≥ {self.left}": self.fall, f"{e} ≤ {self.right}": self.rise}
        return [end for end, slope in ends.items() if slope is None]
