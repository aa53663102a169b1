"""The Moreau envelope of a game. Its two inner problems are strongly convex, and are solved by gradient descent."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from ..arrays import Array

if TYPE_CHECKING:
    from .base import Minimax

ACCURACY, MAX_STEPS = 1e-13, 100_000


class GameEnvelope:
    """K = f + ‖x − z‖²/(2τ), and each height is measured from the minimum of g."""

    def __init__(self, game: Minimax, tau: float) -> None:
        self._game, self._pull = game, 1 / float(tau)

    def prox(self, z: Array) -> Array:
        """The x that minimises max_y K."""
        return self._minimiser(self._game.primal_grad, float(self._game.constants["L_g"]), z)

    def response(self, z: Array, y: Array) -> Array:
        """The x that minimises K."""
        return self._minimiser(lambda x: self._game.grad_x(x, y), float(self._game.constants["L_xx"]), z)

    def height(self, z: Array, y: Array | None, x: Array) -> float:
        """That of K, or with no y, of its maximum over y."""
        payoff = self._game.primal_gap(x) - (0 if y is None else self._game.dual_gap(x, y))
        return payoff + self._pull * float((x - z) @ (x - z)) / 2

    def _minimiser(self, slope: Callable[[Array], Array], most: float, z: Array) -> Array:
        low, high, x = self._pull - float(self._game.constants["L_xx"]), self._pull + most, z
        for _ in range(min(MAX_STEPS, math.ceil(math.log(ACCURACY) / math.log((high - low) / (high + low))))):
            x = x - (slope(x) + self._pull * (x - z)) * (2 / (low + high))
        return x
