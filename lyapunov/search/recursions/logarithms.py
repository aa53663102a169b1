"""Formulas and recursions in the logarithms of their variables, where 1 + a tiny number keeps all its digits."""

import math
from collections.abc import Sequence

import numpy as np

from ..lemmas.quotients import Poly, Quotient
from ..numerics.solver import Floats

NOTHING = -1e30  # the logarithm of zero


class Signomial:
    """A polynomial in the first `size` variables, as its positive and its negative terms."""

    def __init__(self, poly: Poly, size: int) -> None:
        self._powers = np.array([list(map(int, powers[:size])) for powers in poly.monoms()], float).reshape(-1, size).T
        self._logs = np.array([math.log(abs(int(c.p))) - math.log(int(c.q)) for c in poly.coeffs()])
        self._positive = np.array([c > 0 for c in poly.coeffs()], bool)

    def parts(self, logs: Floats) -> list[Floats]:
        """The logarithms of the two sums, for each row of `logs`."""
        exponents, sides = logs @ self._powers + self._logs, (self._positive, ~self._positive)
        return [np.logaddexp.reduce(exponents[:, side], axis=1, initial=NOTHING) for side in sides]

    def log(self, logs: Floats) -> Floats:
        positive, negative = self.parts(logs)
        return positive + np.log1p(-np.exp(np.minimum(negative - positive, -1e-15)))


class AffineMap:
    """Each of the `rows` gives a weight from the next ones, which are the last of `size` variables."""

    def __init__(self, rows: Sequence[Quotient], size: int) -> None:
        weights = range(size - len(rows), size)
        self._side, self._entries = len(rows) + 1, {}
        for i, row in enumerate(rows):
            excess = [row.above.derivative(v) - row.below * int(j == i) for j, v in enumerate(weights)]
            for j, entry in enumerate([*excess, row.above.subs(dict.fromkeys(weights, 0))]):
                self._entries[i, j] = Signomial(entry, size), Signomial(row.below, size)

    def iterated(self, logs: Floats, steps: int) -> Floats:
        """The weights after that many steps from zero, for each row of the other variables."""
        logs = np.c_[logs, np.zeros((len(logs), self._side - 1))]
        power, diagonal = np.full((len(logs), self._side, self._side), NOTHING), range(self._side)
        for (i, j), (above, below) in self._entries.items():
            power[:, i, j] = above.log(logs) - below.log(logs)
        power[:, diagonal, diagonal] = np.logaddexp(0, power[:, diagonal, diagonal])
        point = power[:, -1]
        while steps and self._entries:
            point = np.logaddexp.reduce(power + point[:, None, :], axis=2) if steps % 2 else point
            power, steps = np.logaddexp.reduce(power[:, :, :, None] + power[:, None], axis=2), steps // 2
        return np.maximum(point[:, :-1], -2000)
