"""The checker's objects in floats, and symmetric matrices as vectors."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...guarantees.claim import Claim
from ...proofs.spectral.forms import Matrix, triangle
from ...proofs.spectral.recursion import System, Weights
from ...proofs.spectral.spectrum import spectrum_of


def float_system(claim: Claim) -> System:
    constants = {name: float(value) for name, value in claim.setting.constants.items()}
    spectrum = spectrum_of(constants)
    return System(claim.step.map(float), spectrum, claim.guarantee.has_length, 1 / float(claim.known["batch"]))


def pack(matrix: Matrix, shape: tuple[int, ...]) -> np.ndarray:
    """The lower triangle by rows, as the solver takes it, along a new first axis. Each entry takes `shape`."""
    packed = np.empty((len(triangle(len(matrix))), *shape))
    for place, (i, j) in enumerate(triangle(len(matrix))):
        packed[place] = np.asarray(matrix[i][j])
    return packed


def converted(weights: Any, change: Callable[[Any], Any]) -> Any:
    """The same weights or bounds, with each number changed."""
    if not isinstance(weights, Sequence):
        return change(weights)
    parts = [converted(part, change) for part in weights]
    return Weights(*parts) if isinstance(weights, Weights) else parts
