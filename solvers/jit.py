"""How numba compiles the kernels, and two operations that it lacks."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import numpy as np
from llvmlite import ir
from numba import carray, njit, types
from numba.extending import intrinsic, overload, register_jitable

from .problems.base import Array

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Sums may be reordered, so that they vectorise, but infinities and NaNs must survive to show divergence.
OPTIONS: Any = {"fastmath": {"reassoc", "contract", "nsz", "arcp"}, "error_model": "numpy"}
HELPER_OPTIONS = OPTIONS | {"forceinline": True}
BYTE_POINTER = ir.IntType(8).as_pointer()


def kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """A function that Python calls. It is compiled on first use, and cached if numba has a folder to write in."""
    try:
        return njit(function, cache=True, nogil=True, **OPTIONS)
    except RuntimeError:
        return njit(function, nogil=True, **OPTIONS)


def helper(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """A function that is inlined in the kernels that call it."""
    return register_jitable(**HELPER_OPTIONS)(function)


def borrowed(value: Result) -> Result:
    """An array, or a tuple with arrays in it, whose references numba does not count. The caller must keep it alive.

    Counting them for each call of a helper would cost several times as much as a step on narrow data.
    """
    return value


@overload(borrowed, jit_options=HELPER_OPTIONS, strict=False)
def _compiled_borrowed(value: types.Type) -> Callable[..., object]:
    if isinstance(value, types.Array):
        return lambda value: carray(_pointer(value.ctypes.data), value.shape, value.dtype)
    if isinstance(value, types.NamedTuple | types.NamedUniTuple):
        make = value.instance_class
        return lambda value: make(*borrowed(value[:]))
    if isinstance(value, types.BaseTuple) and len(value):
        return lambda value: (borrowed(value[0]), *borrowed(value[1:]))
    return lambda value: value


@helper
def prefetch(array: Array, index: int) -> None:
    """Start loading the entry at a flat index. It never faults, even past the end."""
    _prefetch(array.ctypes.data + np.uintp(index * array.itemsize))


def _address_as_pointer(typing_context: object, address: types.Type) -> object:
    def generate(context: object, builder: ir.IRBuilder, signature: object, arguments: list[ir.Value]) -> ir.Value:
        return builder.inttoptr(arguments[0], BYTE_POINTER)

    return types.voidptr(types.uintp), generate


def _prefetch_address(typing_context: object, address: types.Type) -> object:
    def generate(context: object, builder: ir.IRBuilder, signature: object, arguments: list[ir.Value]) -> None:
        word = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [BYTE_POINTER, word, word, word])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        # To read, into level 2, as data.
        builder.call(function, [builder.inttoptr(arguments[0], BYTE_POINTER), word(0), word(2), word(1)])

    return types.void(types.uintp), generate


_pointer: Any = intrinsic(_address_as_pointer)
_prefetch: Any = intrinsic(_prefetch_address)
