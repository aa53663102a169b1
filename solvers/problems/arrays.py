"""Users' arrays, checked and put in the layout that the loops read. Data already in that layout is not copied."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy import sparse

from ..errors import InputError
from .base import Array

MAX_FEATURES = 20_000_000
MAX_ENTRIES = 2**31 - 1


def as_matrix(data: Any) -> Any:
    """A C-ordered float array, or a CSR matrix."""
    if sparse.issparse(data):
        if data.ndim != 2 or data.shape[1] > MAX_FEATURES or data.nnz > MAX_ENTRIES:
            raise InputError(f"sparse features must be a matrix of at most {MAX_FEATURES:,} columns and 2^31 entries")
        matrix = sparse.csr_array(data)
        matrix.data = _floats("the features", matrix.data)
        if not matrix.has_canonical_format:
            matrix = matrix.copy()
            matrix.sum_duplicates()
    else:
        matrix = _floats("the features", data)
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise InputError(f"the features must be a matrix with one row per sample, not of shape {matrix.shape}")
    return matrix


def as_vector(name: str, data: Any, length: int | None = None) -> Array:
    vector = _floats(name, data)
    if vector.size != max(vector.shape) or vector.size != (length or vector.size) or not vector.size:
        raise InputError(f"{name} must be a vector{f' of length {length}' if length else ''}, not {vector.shape}")
    return vector.flatten()


def as_weights(weights: Any, n: int) -> Array:
    """Sample weights scaled to mean 1."""
    if weights is None:
        return np.ones(n)
    vector = as_vector("the weights", weights, n)
    if vector.min() < 0 or not vector.any():
        raise InputError("the weights must be non-negative, and not all zero")
    return vector / vector.mean()


def as_signs(labels: Any) -> tuple[Array, tuple[Any, Any]]:
    """Two class labels of any type as −1 and +1, in sorted order, and the labels."""
    labels = np.asarray(labels)
    try:
        classes = np.unique(labels).tolist()
    except TypeError:
        raise InputError("the class labels are of mixed types, or some are missing") from None
    if len(classes) != 2 or any(label != label for label in classes):
        raise InputError(f"logistic regression needs a target with two values, not {len(classes)}: {classes[:4]}")
    return np.where(labels == classes[1], 1.0, -1.0), (classes[0], classes[1])


def scale_rows(matrix: Any, factors: Array) -> Any:
    return sparse.diags_array(factors) @ matrix if sparse.issparse(matrix) else matrix * factors[:, None]


def squared_row_norms(matrix: Any) -> Array:
    return matrix.power(2).sum(axis=1) if sparse.issparse(matrix) else np.einsum("ij,ij->i", matrix, matrix)


def _floats(name: str, data: Any) -> Array:
    try:
        if np.iscomplexobj(data):
            raise TypeError("they are complex")
        array = np.ascontiguousarray(data, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be real numbers: {error}") from None
    with np.errstate(over="ignore", invalid="ignore"):
        # One pass and no temporary. The limit keeps the fourth powers in the constants finite.
        if not np.vdot(array, array) < 1e120:
            raise InputError(f"{name} must have no missing, infinite or enormous (above 1e60) values")
    return array
