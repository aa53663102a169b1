"""Operations on row i of a matrix, compiled for a dense array or for CSR arrays (starts, columns, values)."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numba import types
from numba.extending import overload
from scipy import sparse

from ..jit import HELPER_OPTIONS, prefetch
from ..problems.base import Array

Csr = tuple[Array, Array, Array]
Layout = Array | Csr
Result = TypeVar("Result")
# How many steps before its turn a row is fetched.
LOOK_AHEAD = 8


def layout(matrix: Array | sparse.csr_array) -> Layout:
    """Rows as the kernels take them. Unsigned indices spare numba its test for negative ones."""
    if isinstance(matrix, np.ndarray):
        return matrix
    starts, columns = (part.astype(np.int32, copy=False).view(np.uint32) for part in (matrix.indptr, matrix.indices))
    return starts, columns, matrix.data


def by_layout(dense: Callable[..., Result], csr: Callable[..., Result]) -> Callable[..., Result]:
    """One operation for compiled code, which numba resolves by the type of its first argument."""

    def operation(*arguments: object) -> Result:
        raise NotImplementedError("only compiled code can call this")

    @overload(operation, jit_options=HELPER_OPTIONS, strict=False)
    def on_dense(*arguments: object) -> Callable[..., Result] | None:
        return dense if isinstance(arguments[0], types.Array) else None

    # If a sparse sum may be reordered it is vectorised with gathers, which halves its speed on short rows.
    @overload(operation, jit_options=HELPER_OPTIONS | {"fastmath": {"contract"}}, strict=False)
    def on_csr(*arguments: object) -> Callable[..., Result] | None:
        return None if isinstance(arguments[0], types.Array) else csr

    return operation


def _dense_dot(rows: Array, i: int, u: Array) -> float:
    total = 0.0
    for j in range(rows.shape[1]):
        total += rows[i, j] * u[j]
    return total


def _csr_dot(rows: Csr, i: int, u: Array) -> float:
    starts, columns, values = rows
    total = 0.0
    for k in range(starts[i], starts[i + 1]):
        total += values[k] * u[columns[k]]
    return total


def _dense_dot_mix(rows: Array, i: int, s: float, u: Array, t: float, v: Array) -> float:
    total = 0.0
    for j in range(rows.shape[1]):
        total += rows[i, j] * (s * u[j] + t * v[j])
    return total


def _csr_dot_mix(rows: Csr, i: int, s: float, u: Array, t: float, v: Array) -> float:
    starts, columns, values = rows
    total = 0.0
    for k in range(starts[i], starts[i + 1]):
        total += values[k] * (s * u[columns[k]] + t * v[columns[k]])
    return total


def _dense_squared_norm(rows: Array, i: int) -> float:
    return dot(rows, i, rows[i])


def _csr_squared_norm(rows: Csr, i: int) -> float:
    starts, _, values = rows
    total = 0.0
    for k in range(starts[i], starts[i + 1]):
        total += values[k] * values[k]
    return total


def _dense_add(rows: Array, i: int, factor: float, u: Array) -> None:
    for j in range(rows.shape[1]):
        u[j] += factor * rows[i, j]


def _csr_add(rows: Csr, i: int, factor: float, u: Array) -> None:
    starts, columns, values = rows
    for k in range(starts[i], starts[i + 1]):
        u[columns[k]] += factor * values[k]


def _dense_add_twice(rows: Array, i: int, s: float, u: Array, t: float, v: Array) -> None:
    add(rows, i, s, u)
    add(rows, i, t, v)


def _csr_add_twice(rows: Csr, i: int, s: float, u: Array, t: float, v: Array) -> None:
    starts, columns, values = rows
    for k in range(starts[i], starts[i + 1]):
        column, value = columns[k], values[k]
        u[column] += s * value
        v[column] += t * value


def _dense_fetch(rows: Array, i: int) -> None:
    width = rows.shape[1]
    for j in range(0, min(width, 256) + 7, 8):
        prefetch(rows, i * width + j)


def _csr_fetch(rows: Csr, i: int) -> None:
    starts, columns, values = rows
    first = np.int64(starts[i])
    for j in range(first, first + min(max(starts[i + 1] - first, 17), 256), 16):
        prefetch(values, j)
        prefetch(values, j + 8)
        prefetch(columns, j)


dot = by_layout(_dense_dot, _csr_dot)  # a_i·u
dot_mix = by_layout(_dense_dot_mix, _csr_dot_mix)  # a_i·(s·u + t·v)
squared_norm = by_layout(_dense_squared_norm, _csr_squared_norm)
add = by_layout(_dense_add, _csr_add)  # u += factor·a_i
add_twice = by_layout(_dense_add_twice, _csr_add_twice)  # u += s·a_i and v += t·a_i
fetch = by_layout(_dense_fetch, _csr_fetch)  # Start loading row i, so that a later step does not wait for memory.
