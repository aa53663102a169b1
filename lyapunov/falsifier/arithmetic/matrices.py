"""Small arrays of Fractions."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from math import isqrt
from operator import add
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq, fmpq_mat

from ...certificates.numbers import shorten

Array: TypeAlias = Any  # of Fractions as a rule, for which numpy has no types
# A number, or where the points are linear maps, the matrix of a quadratic form.
Amount: TypeAlias = Any


class ExactVector(np.ndarray):
    """A vector, or a linear map to vectors with one column for each coordinate of its argument.

    `u @ v` is the inner product, which for two maps is the matrix of a quadratic form. `x -= g` makes a new vector.
    """

    def __matmul__(self, other: Array) -> Amount:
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
    return fractions(numbers).view(ExactVector)


def zeros(*shape: int) -> Array:
    return np.full(shape, Fraction(0), dtype=object)


def diagonal(entries: Sequence[object]) -> Array:
    return fractions(np.diag(np.array(entries, dtype=object)))


def identity(size: int) -> Array:
    return diagonal([1] * size)


def total(parts: Iterable[Amount]) -> Amount:
    return reduce(add, parts)


def rational(matrix: Array) -> fmpq_mat:
    return fmpq_mat([[fmpq(entry.numerator, entry.denominator) for entry in row] for row in matrix.tolist()])


def semidefinite(matrix: Array) -> bool:
    """Whether a symmetric matrix has no negative eigenvalue: whether det(t + matrix) has no negative coefficient."""
    return all(coefficient >= 0 for coefficient in (-rational(matrix)).charpoly().coeffs())


def at_least(matrix: Array, number: int | Fraction) -> bool:
    return semidefinite(matrix - diagonal([number] * len(matrix)))


def at_most(matrix: Array, number: int | Fraction) -> bool:
    return at_least(-matrix, -number)


def norm_at_most(matrix: Array, number: Fraction) -> bool:
    return at_most(matrix.T.dot(matrix), number**2)


def is_pl(hessian: Array, mu: Fraction) -> bool:
    """Each eigenvalue is zero, or μ or more."""
    return semidefinite(hessian) and semidefinite(hessian.dot(hessian) - hessian * mu)


def solve(matrix: Array, right: Array) -> Array:
    """Some X with matrix·X = right; None if there is none."""
    (reduced, rank), solution = rational(np.hstack([matrix, right])).rref(), zeros(matrix.shape[1], right.shape[1])
    for row in reduced.tolist()[:rank]:
        if (pivot := row.index(fmpq(1))) >= len(solution):
            return None
        solution[pivot] = [Fraction(int(entry.p), int(entry.q)) for entry in row[len(solution) :]]
    return solution


def root_below(square: Fraction) -> Fraction:
    """The square root where it is rational, and otherwise a short fraction just below it."""
    exact = Fraction(isqrt(square.numerator), isqrt(square.denominator))
    return exact if exact**2 == square else shorten((Decimal(square.numerator) / square.denominator).sqrt(), 5, -1)
