"""Small arrays of Fractions."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import reduce
from math import isqrt
from operator import add
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from .intervals import Real

Array: TypeAlias = NDArray[np.object_]
# A number, or where the points are linear maps, the matrix of a quadratic form.
Amount: TypeAlias = Real | Array
A = TypeVar("A", bound=Amount)


class Vector(np.ndarray):
    """A vector, or a linear map to vectors with one column for each coordinate of its argument.

    `u @ v` is the inner product, which for two maps is the matrix of a quadratic form. `x -= g` makes a new vector.
    """

    def __matmul__(self, other: Array) -> Amount:  # type: ignore[override]
        return self.T.dot(other)

    def __repr__(self) -> str:
        return f"({', '.join(map(str, self))})"

    __str__ = __repr__
    __iadd__ = np.ndarray.__add__  # type: ignore[assignment]
    __isub__ = np.ndarray.__sub__  # type: ignore[assignment]
    __imul__ = np.ndarray.__mul__  # type: ignore[assignment]
    __itruediv__ = np.ndarray.__truediv__  # type: ignore[assignment]


def fractions(numbers: Sequence[object] | np.ndarray) -> Array:
    return np.frompyfunc(Fraction, 1, 1)(np.array(numbers, dtype=object))


def vector(numbers: Sequence[object]) -> Array:
    return fractions(numbers).view(Vector)


def zeros(*shape: int) -> Array:
    return np.full(shape, Fraction(0), dtype=object)


def diagonal(entries: Sequence[object]) -> Array:
    matrix = zeros(len(entries), len(entries))
    np.fill_diagonal(matrix, entries)
    return matrix


def identity(size: int) -> Array:
    return diagonal([Fraction(1)] * size)


def total(parts: Iterable[A]) -> A:
    return reduce(add, parts)


def semidefinite(matrix: Array) -> bool:
    """Whether a symmetric matrix has no negative eigenvalue, by elimination."""
    rows = matrix.tolist()
    while rows:
        (pivot, *top), *rest = rows
        if pivot < 0 or (pivot == 0 and any(top)):
            return False
        rows = [[b - row[0] * a / pivot if a else b for a, b in zip(top, row[1:], strict=True)] for row in rest]
    return True


def at_least(matrix: Array, number: int | Fraction) -> bool:
    return semidefinite(matrix - diagonal([number] * len(matrix)))


def at_most(matrix: Array, number: int | Fraction) -> bool:
    return at_least(-matrix, -number)


def norm_at_most(matrix: Array, number: Fraction) -> bool:
    return at_most(matrix.T.dot(matrix), number**2)


def is_pl(hessian: Array, mu: Fraction) -> bool:
    """Each eigenvalue is zero, or μ or more."""
    return semidefinite(hessian) and semidefinite(hessian.dot(hessian) - hessian * mu)


def solve(matrix: Array, right: Array) -> Array | None:
    """Some X with matrix·X = right, for a semidefinite matrix; None if there is none."""
    size = len(matrix)
    rows = np.concatenate([matrix, right], axis=1)
    for i in range(size):
        if rows[i, i]:
            rows[i] = rows[i] / rows[i, i]
            for j in set(range(size)) - {i}:
                rows[j] = rows[j] - rows[j, i] * rows[i]
        elif rows[i].any():
            return None
    return rows[:, size:]


def is_invertible(matrix: Array) -> bool:
    return solve(matrix.T.dot(matrix), identity(len(matrix))) is not None


def root_below(square: Fraction) -> Fraction:
    """The square root where it is rational, and otherwise a short fraction just below it."""
    top, bottom = isqrt(square.numerator), isqrt(square.denominator)
    if Fraction(top, bottom) ** 2 == square:
        return Fraction(top, bottom)
    unit = Fraction(10) ** ((len(str(square.numerator)) - len(str(square.denominator))) // 2 - 4)
    return isqrt(int(square / unit**2)) * unit
