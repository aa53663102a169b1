"""The weights of a finished spectral proof in floats, for runs and documents."""

from bisect import bisect_right
from typing import cast

import numpy as np

from ...guarantees.claim import Claim
from ...proofs.spectral.forms import Matrix, combine, substitute
from ...proofs.spectral.mode import Mode
from ...proofs.spectral.proof import Spectral
from ...proofs.spectral.recursion import BandRecursion, NoiseSchedule
from .floats import converted, float_system


class FloatProof:
    def __init__(self, claim: Claim) -> None:
        witness, self.system = cast(Spectral, claim.proof).numbers, float_system(claim)
        self.edges, self.steps = [float(edge) for edge in witness.edges], witness.schedule.knots[-1]
        self._schedule = NoiseSchedule(witness.schedule.knots, converted(witness.schedule.bounds, float))
        self._bands, self._weights = self.system.spectrum.bands(self.edges), converted(witness.bands, float)

    def bounds(self, k: int) -> list[float]:
        """Each channel's p in step k."""
        piece, knots = self._piece(k), self._schedule.knots
        along = (k - knots[piece]) / max(1, knots[piece + 1] - knots[piece] - 1)
        return np.array(self._schedule.bounds_at(piece, along), dtype=float).tolist()

    def at(self, k: int, t: float) -> np.ndarray:
        """P_k(t), in the coordinates of the mode."""
        return np.array(self._form(k, self._band(t), t)[1], dtype=float)

    def on_state(self, k: int, t: np.ndarray) -> np.ndarray:
        """P_k at each t, on the errors of the whole state in its own order."""
        names, bands = list(self.system.step.state), np.array([self._band(value) for value in t])
        found = np.zeros((len(t), len(names), len(names)))
        for band in set(bands):
            where = bands == band
            mode, form = self._form(k, band, t[where])
            errors = {name: {names.index(name): 1} for name in mode.names}
            fresh = mode.fresh(errors)
            coordinates = [combine([(errors[name], 1), (fresh[name], -1)]) for name in mode.names]
            for i, row in enumerate(substitute(form, coordinates, len(names))):
                for j, entry in enumerate(row):
                    found[where, i, j] = entry
        return found

    def _piece(self, k: int) -> int:
        return bisect_right(self._schedule.knots, min(k, self.steps - 1)) - 1

    def _band(self, t: float) -> int:
        """The band at t = 0 is the last. Rounding may put another t just outside the edges."""
        return bisect_right(self.edges[1:-1], t) if t else len(self._bands) - 1

    def _form(self, k: int, index: int, t: np.ndarray | float) -> tuple[Mode, Matrix]:
        band, piece = self._bands[index], self._piece(k)
        across = (t - float(band.low)) / (float(band.high - band.low) or 1.0)
        recursion = BandRecursion(self.system, self._schedule, band, self._weights[index], across)
        return recursion.mode, recursion.form(piece, k - self._schedule.knots[piece])
