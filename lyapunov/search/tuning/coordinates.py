"""The free parameters, each on a scale on which it has no bound to cross: its logarithm, or for a ratio its logit."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np

from ...certificates.numbers import shorten
from ...language.declarations import Probability, Ratio
from ...language.numbers import Exact
from ..numerics.solver import Floats
from ..question import Question

DIGITS = 4
LENGTH = "N"


class Coordinates:
    def __init__(self, question: Question) -> None:
        method = question.method
        self._ratios, self._chances = method.named(Ratio), method.named(Probability)
        lengths = [name for name in question.guarantee.loop_parameters if name == LENGTH]
        self.names = [
            name for name in (*lengths, *self._chances, *self._ratios, *method.steps) if name not in question.pins
        ]
        # The directions in which a proof gets harder: larger steps; and longer epochs, rarer refreshes, more momentum.
        self.larger = np.array([name in method.steps and name != method.smoothing for name in self.names], dtype=float)
        self.staler = np.array(
            [-1 if name in self._chances else name not in method.steps for name in self.names], float
        )

    def position(self, parameters: Mapping[str, Exact]) -> Floats:
        values = [(name, Fraction(parameters[name])) for name in self.names]
        return np.array([math.log(v / (1 - v) if name in self._ratios else v) for name, v in values])

    def scaled(self, name: str, value: Exact, factor: Fraction) -> Fraction:
        """Exactly. A ratio has its odds scaled."""
        return value * factor / (value * factor + 1 - value) if name in self._ratios else value * factor

    def rounded(self, name: str, value: Fraction, digits: int = DIGITS) -> Exact:
        """A short value that the declaration admits."""
        if name == LENGTH:
            return max(1, round(shorten(value, digits)))
        if name in self._ratios and value > Fraction(1, 2):
            return 1 - shorten(1 - value, digits)
        return min(shorten(value, digits), Fraction(1)) if name in self._chances else shorten(value, digits)

    def moved(self, parameters: Mapping[str, Exact], move: Sequence[float] | Floats) -> dict[str, Exact]:
        changes = {name: Fraction(math.exp(u)) for name, u in zip(self.names, move, strict=True) if u}
        moved = {name: self.rounded(name, self.scaled(name, parameters[name], f)) for name, f in changes.items()}
        return {**parameters, **moved}

    def box(self, parameters: Mapping[str, Exact], radius: float) -> list[tuple[float, float]]:
        """The least and the greatest move in each coordinate."""
        box = []
        for name in self.names:
            value, low, high = parameters[name], -radius, radius
            if name in self._chances:
                high = min(high, -math.log(value))
            elif name == LENGTH:
                low, high = (max(low, -math.log(value)), high) if radius * value > 0.4 else (0, 0)
            box.append((low, high))
        return box
