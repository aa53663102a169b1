"""How the rows of a problem on data are drawn."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..arrays import Array
from ..errors import InputError

SAMPLINGS = ("uniform", "importance")
# Importance sampling is suggested where it would divide the components' smoothness by this much.
LARGE_GAIN = 10


def draws(sampling: str, n: int, measure: Callable[[], Array]) -> tuple[Array | None, Array]:
    """The probabilities q_i, or None if they are uniform, and the factors 1/(n·q_i) that keep a draw unbiased.

    `measure` gives the sizes w_i·‖a_i‖². A row of size zero has no gradient, so importance sampling never draws it.
    """
    if sampling not in SAMPLINGS:
        raise InputError(f"the sampling is {' or '.join(SAMPLINGS)}, not {sampling!r}")
    if sampling == "uniform" or not (sizes := measure()).any():
        return None, np.ones(n)
    # A row that is too small for its factor to be finite is drawn as if it were a little larger.
    sizes = np.where(sizes > 0, np.maximum(sizes, 1e-100 * sizes.max()), 0.0)
    return sizes / sizes.sum(), np.divide(sizes.mean(), sizes, out=np.zeros(len(sizes)), where=sizes > 0)


def sampling_notes(sampling: str, smoothness: Array, gradient: str) -> list[str]:
    """The distribution or, where the components differ much in `smoothness`, what a better one would gain."""
    if sampling != "uniform":
        return [
            f"importance sampling: for {gradient}, row i is drawn with probability q_i ∝ w_i·‖a_i‖² and its term is "
            "divided by n·q_i; the constants and the steps hold for that distribution only"
        ]
    if smoothness.max() <= LARGE_GAIN * smoothness.mean():
        return []
    return [
        f"the largest row's smoothness is {smoothness.max() / smoothness.mean():.0f} times the mean; it limits the "
        "step of a method that draws rows, and without a table --sampling importance puts the mean in its place"
    ]
