"""Users' arrays, checked and put in the layout that the loops read. Data already in that layout is not copied."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from .errors import InputError

Array: TypeAlias = np.ndarray
Index: TypeAlias = int | np.ndarray
Matrix: TypeAlias = "np.ndarray | sparse.csr_array"
MatrixLike: TypeAlias = "ArrayLike | sparse.sparray | sparse.spmatrix"

MAX_FEATURES = 20_000_000
MAX_ENTRIES = 2**31 - 1
EPSILON = float(np.finfo(float).eps)
# The relative error that a number in a user's data may carry. Spreadsheets and R write only 15 digits.
ROUNDING = 32 * EPSILON


def as_matrix(data: MatrixLike) -> Matrix:
    """A C-ordered float array, or a CSR matrix."""
    matrix: Matrix
    if isinstance(data, sparse.sparray | sparse.spmatrix):
        if data.ndim != 2 or data.shape[1] > MAX_FEATURES or data.nnz > MAX_ENTRIES:
            raise InputError(f"sparse features must be a matrix of at most {MAX_FEATURES:,} columns and 2^31 entries")
        compressed = sparse.csr_array(data)
        compressed.data = _floats("the features", compressed.data)
        if not (data if data.format == "csr" else compressed).has_canonical_format:  # The user's own may know already.
            compressed = compressed.copy()
            compressed.sum_duplicates()
        matrix = compressed
        matrix.has_canonical_format = True  # Or the next reader would pass over it again.
    else:
        matrix = _floats("the features", data)
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise InputError(f"the features must be a matrix with one row per sample, not of shape {matrix.shape}")
    return matrix


def as_vector(name: str, data: ArrayLike, length: int | None = None) -> Array:
    vector = _floats(name, data)
    if vector.size != max(vector.shape) or vector.size != (length or vector.size) or not vector.size:
        raise InputError(f"{name} must be a vector{f' of length {length}' if length else ''}, not {vector.shape}")
    return vector.flatten()


def as_weights(weights: ArrayLike | None, n: int) -> Array:
    """Sample weights scaled to mean 1."""
    if weights is None:
        return np.ones(n)
    vector = as_vector("the weights", weights, n)
    if vector.min() < 0 or not vector.any():
        raise InputError("the weights must be non-negative, and not all zero")
    return vector / vector.mean()


def as_codes(labels: ArrayLike) -> tuple[Array, tuple[object, ...]]:
    """Class labels of any type as 0, 1, …, in sorted order, and the labels."""
    labels = np.asarray(labels)
    try:
        classes = np.unique(labels)
    except TypeError:
        raise InputError("the class labels are of mixed types, or some are missing") from None
    if (classes != classes).any():
        raise InputError("some class labels are missing")
    return np.searchsorted(classes, labels), tuple(classes.tolist())


def as_signs(labels: ArrayLike) -> tuple[Array, tuple[object, ...]]:
    """Two class labels as −1 and +1, and the labels."""
    codes, classes = as_codes(labels)
    if len(classes) != 2:
        raise InputError(f"logistic regression needs a target with two values, not {len(classes)}: {[*classes[:4]]}")
    return 2.0 * codes - 1, classes


def scale_rows(matrix: Matrix, factors: Array) -> Matrix:
    return matrix * factors[:, None] if isinstance(matrix, np.ndarray) else sparse.diags_array(factors) @ matrix


def squared_row_norms(matrix: Matrix) -> Array:
    if isinstance(matrix, np.ndarray):
        return np.einsum("ij,ij->i", matrix, matrix)
    norms, filled = np.zeros(matrix.shape[0]), np.diff(matrix.indptr) > 0
    norms[filled] = np.add.reduceat(matrix.data[: matrix.nnz] ** 2, matrix.indptr[:-1][filled])
    return norms


def column_lengths(matrix: Matrix, weights: Array) -> Array:
    """√(Σ_i w_i·a_ij²)."""
    if isinstance(matrix, np.ndarray):
        return np.sqrt(np.einsum("i,ij,ij->j", weights, matrix, matrix))
    return np.sqrt(weights @ sparse.csr_array((matrix.data**2, matrix.indices, matrix.indptr), matrix.shape))


def at_columns(matrix: Matrix, columns: Array) -> Matrix:
    """The columns with these sorted indices, with no copy if they are all."""
    if len(columns) == matrix.shape[1]:
        return matrix
    return matrix.take(columns, axis=1) if isinstance(matrix, np.ndarray) else matrix[:, columns]


def without_empty_columns(matrix: Matrix) -> tuple[Matrix, Array]:
    """The columns that have a non-zero entry, and their indices. Sparse data costs its entries, however wide."""
    if isinstance(matrix, np.ndarray):
        used = np.flatnonzero(matrix.any(axis=0))
        return at_columns(matrix, used), used
    if not matrix.data.all():
        matrix = matrix.copy()
        matrix.eliminate_zeros()
    used = np.unique(matrix.indices)
    if len(used) < matrix.shape[1]:
        columns = np.searchsorted(used, matrix.indices).astype(matrix.indices.dtype)
        matrix = sparse.csr_array((matrix.data, columns, matrix.indptr), (matrix.shape[0], len(used)))
    return matrix, used


def with_column_of_ones(matrix: Matrix) -> Matrix:
    ones = np.ones((matrix.shape[0], 1))
    if isinstance(matrix, np.ndarray):
        return np.hstack([matrix, ones])
    return sparse.hstack([matrix, sparse.csr_array(ones)], format="csr")


def _floats(name: str, data: ArrayLike) -> Array:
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
