"""The potential of a spectral proof on arrays: each vector is split into the modes of the data."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from solvers import LeastSquares
from solvers.arrays import Array, Matrix

from ..kernel.terms import State
from ..language.step import Slot
from ..proofs.spectral.proof import Spectral
from ..search.spectral.evaluating import FloatProof
from .potentials import ArrayMeasures, Measure, RunPotential


@dataclass(frozen=True)
class Modes:
    """The columns of `basis` are the singular directions of the rows, in the features that are `used`.

    The proof's coordinate of x in each mode is `scales` times its length there.
    """

    basis: Array
    singular: Array
    used: Array
    scales: Array

    def split(self, block: str, vector: Array, rows: Matrix) -> tuple[Array, Array]:
        """The coordinate in each mode, and the part of the vector that lies in none."""
        if block == "y":
            count, fitted = len(vector), np.zeros(rows.shape[1])
            coordinates = (vector @ rows)[self.used] @ self.basis / (count * self.singular)
            fitted[self.used] = self.basis @ (coordinates / self.singular)
            return coordinates, (vector - rows @ fitted) / np.sqrt(count)
        coordinates, rest = vector[self.used] @ self.basis, vector.copy()
        rest[self.used] -= self.basis @ coordinates
        return coordinates * self.scales, rest


@dataclass(frozen=True)
class QuadraticForm:
    """`inside` has a matrix on the state for each mode, and `outside` the one for what the rows do not span."""

    modes: Modes
    state: Mapping[str, Slot]
    inside: Array
    outside: Array

    def __call__(self, f: ArrayMeasures, state: State) -> float:
        optima, rows = dict(zip("xy", f.optima, strict=False)), cast(LeastSquares, f.problem).rows
        coordinates, rests = [], []
        for name, slot in self.state.items():
            error = cast(Array, state[name]) - (optima[slot.block] if slot.is_position else 0)
            within, rest = self.modes.split(slot.block, error, rows)
            coordinates.append(within)
            rests.append(rest)
        total = np.einsum("im,mij,jm->", coordinates, self.inside, coordinates)
        for i, j in zip(*np.nonzero(self.outside), strict=True):
            total += self.outside[i, j] * (rests[i] @ rests[j])
        return float(total)


class SpectralPotential(RunPotential):
    extra_passes = 4

    def at(self, k: int) -> Measure:
        """An epoch begins with V, which is R_N. The proof's own R_0 is smaller by the epoch's factor."""
        ridge = float(self.claim.setting.constants.get("ridge", 0))
        forms = self._proof.on_state(k or self._proof.steps, np.append(self._modes.singular**2, 0) + ridge)
        # What the rows do not span has t = ridge. With no ridge it counts only if the proof has a band at zero.
        least = min(band.low for band in self._proof.system.spectrum.bands(self._proof.edges))
        outside = forms[-1] if ridge or not least else np.zeros_like(forms[-1])
        return QuadraticForm(self._modes, self.claim.step.state, forms[:-1], outside)

    def promised_drop(self, k: int, now: float, f: ArrayMeasures, state: State) -> float:
        """So the whole of an epoch's drop is booked at its first step, and after that R_k only must not rise."""
        return 0.0 if k else (1 - cast(Spectral, self.claim.proof).numbers.contraction) * now

    @cached_property
    def _proof(self) -> FloatProof:
        return FloatProof(self.claim)

    @cached_property
    def _modes(self) -> Modes:
        moment = cast(LeastSquares, self.problem).second_moment
        basis, reciprocals, _ = np.linalg.svd(moment.whitening, full_matrices=False)
        stretch = self._proof.system.spectrum.gradients(1 / reciprocals**2)["x"].stretch
        return Modes(basis, 1 / reciprocals, moment.used, np.sqrt(stretch))
