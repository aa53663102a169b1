"""The Moreau envelope of a game, in symbols.

K(x, y, z) = f(x, y) + ‖x − z‖²/(2τ) is strongly convex in x, since τ is below 1/L. Ψ(y, z) = min_x K is reached at the
`response`, and the envelope P(z) = min_x max_y K at z − τ·∇P(z). So min g ≤ P, Ψ ≤ P and Ψ ≤ K, which are three gaps.
"""

from typing import cast

from ..language.numbers import Number
from .algebra import Form, Vector
from .space import Space

GAP, DUAL_GAP, INNER_GAP = "envelope-gap", "envelope-dual-gap", "envelope-inner-gap"
GRADIENT, LAG = "envelope-gradient", "envelope-lag"


class Envelope:
    def __init__(self, space: Space) -> None:
        self._space, self.tau = space, cast(Number, space.smoothing)

    def gap(self, z: Vector) -> Form:
        """P − min g."""
        return self._space.value(GAP, (z,))

    def dual_gap(self, z: Vector, y: Vector) -> Form:
        """P − Ψ."""
        return self._space.value(DUAL_GAP, (z, y))

    def inner_gap(self, z: Vector, y: Vector, x: Vector) -> Form:
        """K − Ψ."""
        return self._space.value(INNER_GAP, (z, y, x))

    def grad(self, z: Vector) -> Vector:
        """∇P."""
        return self._space.atom(GRADIENT, "x", (z,))

    def prox(self, z: Vector) -> Vector:
        """The x at which P is reached."""
        return z - self.grad(z) * self.tau

    def response(self, z: Vector, y: Vector) -> Vector:
        return self.prox(z) + self._space.atom(LAG, "x", (z, y))
