"""Operations on row i of a matrix, compiled for a dense array or for CSR arrays (starts, columns, values)."""

from __future__ import annotations

from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, overload

# Sums may be reordered, so that they vectorise, but infinities and NaNs must survive to show divergence.
OPTIONS: dict[str, Any] = {"fastmath": {"reassoc", "contract", "nsz", "arcp"}, "error_model": "numpy"}
kernel = njit(cache=True, nogil=True, **OPTIONS)
# Helpers allocate nothing. Without reference counting, passing them arrays is free.
HELPER_OPTIONS: Any = OPTIONS | {"_nrt": False, "forceinline": True}
# How many steps before its turn a row is fetched.
LOOK_AHEAD = 8


def _by_layout(dense: Any, csr: Any) -> Any:
    def operation(*arguments: Any) -> Any:
        raise NotImplementedError("only compiled code can call this")

    @overload(operation, jit_options=HELPER_OPTIONS, strict=False)
    def choose(*arguments: Any) -> Any:
        return dense if isinstance(arguments[0], types.Array) else csr

    return operation


def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Start loading the entry at a flat index. It never faults, even past the end."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        offset = context.cast(builder, arguments[1], signature.args[1], types.intp)
        address = builder.bitcast(builder.gep(data, [offset]), cgutils.voidptr_t)
        word = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, word(0), word(2), word(1)])  # To read, into level 2, as data.

    return types.void(array, index), generate


prefetch: Any = intrinsic(_prefetch)


def _dense_dot(rows: Any, i: int, u: Any) -> float:
    total = 0.0
    for j in range(rows.shape[1]):
        total += rows[i, j] * u[j]
    return total


def _csr_dot(rows: Any, i: int, u: Any) -> float:
    starts, columns, values = rows
    total = 0.0
    for k in range(starts[i], starts[i + 1]):
        total += values[k] * u[columns[k]]
    return total


def _dense_dot_mix(rows: Any, i: int, s: float, u: Any, t: float, v: Any) -> float:
    total = 0.0
    for j in range(rows.shape[1]):
        total += rows[i, j] * (s * u[j] + t * v[j])
    return total


def _csr_dot_mix(rows: Any, i: int, s: float, u: Any, t: float, v: Any) -> float:
    starts, columns, values = rows
    total = 0.0
    for k in range(starts[i], starts[i + 1]):
        total += values[k] * (s * u[columns[k]] + t * v[columns[k]])
    return total


def _dense_add(rows: Any, i: int, factor: float, u: Any) -> None:
    for j in range(rows.shape[1]):
        u[j] += factor * rows[i, j]


def _csr_add(rows: Any, i: int, factor: float, u: Any) -> None:
    starts, columns, values = rows
    for k in range(starts[i], starts[i + 1]):
        u[columns[k]] += factor * values[k]


def _dense_fetch(rows: Any, i: int) -> None:
    width = rows.shape[1]
    for j in range(0, min(width, 256) + 7, 8):
        prefetch(rows, i * width + j)


def _csr_fetch(rows: Any, i: int) -> None:
    starts, columns, values = rows
    first = starts[i]
    for j in (0, 8, 16):
        prefetch(values, first + j)
    for j in (0, 16):
        prefetch(columns, first + j)


dot = _by_layout(_dense_dot, _csr_dot)  # a_i·u
dot_mix = _by_layout(_dense_dot_mix, _csr_dot_mix)  # a_i·(s·u + t·v)
add = _by_layout(_dense_add, _csr_add)  # u += factor·a_i
fetch = _by_layout(_dense_fetch, _csr_fetch)  # Start loading row i, so that a later step does not wait for memory.
