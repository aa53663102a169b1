"""Upper bounds on the largest eigenvalue of AᵀA. An iteration may propose one, but a test decides."""

from __future__ import annotations

from contextlib import suppress

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import ArpackError, eigsh

from ..arrays import EPSILON, Array

# Up to this size, computing every eigenvalue takes a fraction of a second.
MAX_DECOMPOSED = 1000
# How far above the eigenvalue a bound on a larger matrix aims to be.
SLACK = 1e-5
MAX_POWERS = 200


def of_gram(gram: Array) -> float:
    """Lanczos can miss an eigenvalue. A Cholesky factor of bound·I − gram shows that it has not."""
    size = len(gram)
    if size > MAX_DECOMPOSED:
        with suppress(linalg.LinAlgError, ArpackError):
            (estimate,), _ = eigsh(gram, k=1, which="LA", v0=np.random.default_rng(0).normal(size=size), tol=SLACK / 10)
            bound, shifted = float(estimate) * (1 + SLACK), -gram
            shifted[np.diag_indices(size)] += bound
            linalg.cholesky(shifted.T, overwrite_a=True)
            return bound * (1 + EPSILON * (size + 1) ** 2)  # The factorisation's own rounding.
    return float(np.linalg.eigvalsh(gram)[-1])


def of_magnitudes(rows: sparse.csr_array, weights: Array) -> float:
    """A bound for Σ w_i·a_i·a_iᵀ that never forms it, and is tight if no entry is negative.

    Dropping the signs gives a matrix B whose largest eigenvalue is no smaller. That is at most max (B·v)_j/v_j for
    every positive v (Collatz and Wielandt), and the power method finds a good v.
    """
    magnitudes, vector = abs(rows), np.ones(rows.shape[1])
    for _ in range(MAX_POWERS):
        image = (weights * (magnitudes @ vector)) @ magnitudes
        bound, from_below = float((image / vector).max()), float(image @ vector / (vector @ vector))
        if bound <= from_below * (1 + SLACK):
            break
        vector = np.maximum(image / image.max(), 1e-30)
    return bound * (1 + EPSILON * sum(rows.shape))
