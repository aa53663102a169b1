"""Linear and quadratic forms in a few coordinates. Only + − × are used, so they work on any kind of number."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from math import comb, prod
from typing import Any

Entry = Any  # a fraction or a polynomial in the check, and a float or an array in the search
Linear = Mapping[int, Entry]  # the coefficient of each coordinate that occurs
Matrix = Sequence[Sequence[Entry]]  # symmetric


def combine(parts: Iterable[tuple[Linear, Entry]]) -> Linear:
    total: dict[int, Entry] = {}
    for form, factor in parts:
        for index, coefficient in form.items():
            total[index] = total.get(index, 0) + coefficient * factor
    return total


def substitute(matrix: Matrix, rows: Sequence[Linear], size: int) -> Matrix:
    """The matrix of Σ matrix[i][j]·rows[i]·rows[j], where the rows are linear in `size` coordinates."""
    result: list[list[Entry]] = [[0] * size for _ in range(size)]
    for row, weights in zip(rows, matrix, strict=True):
        partner = combine(zip(rows, weights, strict=True))
        for i, first in row.items():
            for j, second in partner.items():
                if i <= j:
                    result[i][j] = result[j][i] = result[i][j] + first * second
    return result


def weighted_sum(parts: Iterable[tuple[Matrix, Entry]], size: int) -> Matrix:
    """Σ factor·matrix, with each matrix cut or padded with zeros to `size`."""
    total: list[list[Entry]] = [[0] * size for _ in range(size)]
    for matrix, factor in parts:
        for i, row in enumerate(matrix[:size]):
            for j, entry in enumerate(row[:size][i:], start=i):
                total[i][j] = total[j][i] = total[i][j] + entry * factor
    return total


def diagonal(entries: Sequence[Entry]) -> Matrix:
    return [[entry if i == j else 0 for j in range(len(entries))] for i, entry in enumerate(entries)]


def triangle(size: int) -> list[tuple[int, int]]:
    """The places of the lower triangle, by rows. In this order a leading block of a matrix comes first."""
    return [(i, j) for i in range(size) for j in range(i + 1)]


def unpack(entries: Iterable[Entry], size: int) -> Matrix:
    """The symmetric matrix with that lower triangle."""
    at = dict(zip(triangle(size), entries, strict=True))
    return [[at[max(i, j), min(i, j)] for j in range(size)] for i in range(size)]


def bernstein_basis(count: int, position: Entry, end: int = 1) -> list[Entry]:
    """The shares of `count` control points in a Bézier curve, which runs from the first at 0 to the last at `end`."""
    degree = count - 1
    return [prod([position] * j + [end - position] * (degree - j), start=comb(degree, j)) for j in range(count)]


def curve(controls: Sequence[Matrix], position: Entry, size: int) -> Matrix:
    return weighted_sum(zip(controls, bernstein_basis(len(controls), position), strict=True), size)
