"""Shows that a symmetric matrix of polynomials is positive semidefinite on a whole box.

On [a, b] the Bernstein polynomials C(d, j)·s^j·(1 − s)^(d − j), with s = (x − a)/(b − a), are non-negative and sum to
1, and so are their products over several variables. The matrix is therefore, at every point, a weighted mean of its
coefficients in that basis, and is semidefinite if each of them is. Halving the box brings the coefficients closer to
the values.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import combinations_with_replacement, product
from math import comb, floor, isqrt
from operator import mul
from typing import NamedTuple

from ..language.numbers import Exact
from .polynomials import Polynomial, counted

Box = Mapping[str, tuple[Exact, Exact]]  # the least and the greatest value of each variable
Index = tuple[int, ...]  # one j for each variable, in the order of the box
Matrix = Sequence[Sequence[Polynomial | Exact]]  # symmetric: only the upper triangle is read


class Piece(NamedTuple):
    """A box, and the Bernstein coefficients of a matrix on it."""

    box: Box
    coefficients: dict[Index, list[list[Exact]]]


def cover(matrix: Matrix, box: Box, *, halvings: int = 64) -> list[Piece] | None:
    """Pieces that cover the box, with every coefficient semidefinite, or None if none were found."""
    accepted, waiting = [], [(box, 0)]
    while waiting:
        part, depth = waiting.pop()
        piece = Piece(part, matrix_coefficients(matrix, part))
        failed = [index for index, numbers in piece.coefficients.items() if factorised(numbers) is None]
        if not failed:
            accepted.append(piece)
            continue
        degrees = max(piece.coefficients)
        # The coefficient at a corner is the value there, which no halving changes.
        if halvings == 0 or any(is_corner(index, degrees) for index in failed):
            return None
        halvings -= 1
        curved = [name for name, degree in zip(box, degrees, strict=True) if degree > 1]
        waiting += [(half, depth + 1) for half in _halves(part, curved[depth % len(curved)])]
    return accepted


def is_corner(index: Index, degrees: Index) -> bool:
    return all(j in (0, degree) for j, degree in zip(index, degrees, strict=True))


def _halves(box: Box, name: str) -> list[Box]:
    low, high = box[name]
    middle = Fraction(low + high, 2)
    return [{**box, name: (middle, high)}, {**box, name: (low, middle)}]


def matrix_coefficients(matrix: Matrix, box: Box) -> dict[Index, list[list[Exact]]]:
    """The coefficients at the least degrees that hold every entry."""
    size = len(matrix)
    entries = {(i, j): Polynomial.of(matrix[i][j]) for i in range(size) for j in range(i, size)}
    degrees = tuple(max((max(p.powers(name)) for p in entries.values() if p), default=0) for name in box)
    found: dict[Index, list[list[Exact]]] = {}
    for index in product(*(range(degree + 1) for degree in degrees)):
        found[index] = [[0] * size for _ in range(size)]
    for (i, j), entry in entries.items():
        for index, number in coefficients(entry, box, degrees).items():
            found[index][i][j] = found[index][j][i] = number
    return found


def coefficients(polynomial: Polynomial, box: Box, degrees: Index) -> dict[Index, Exact]:
    """The Bernstein coefficients of one polynomial. Those left out are zero."""
    if not polynomial.free_symbols <= box.keys():
        raise ValueError("the box must bound every variable")
    found = {tuple(dict(key).get(name, 0) for name in box): c for key, c in polynomial.terms.items()}
    for axis, ((low, high), degree) in enumerate(zip(box.values(), degrees, strict=True)):
        converted: dict[Index, Exact] = {}
        for index, number in found.items():
            for j, share in enumerate(power_coefficients(index[axis], degree, low, high)):
                if share:
                    target = (*index[:axis], j, *index[axis + 1 :])
                    converted[target] = counted(converted.get(target, 0) + number * share)
        found = converted
    return found


@lru_cache(maxsize=4096)
def power_coefficients(power: int, degree: int, low: Exact, high: Exact) -> tuple[Fraction, ...]:
    """Those of x^power: the j-th is the mean product of `power` numbers out of j highs and degree − j lows."""
    if not 0 <= power <= degree:
        raise ValueError("a power must lie between 0 and the degree")
    found = []
    for j in range(degree + 1):
        products = (comb(j, i) * comb(degree - j, power - i) * high**i * low ** (power - i) for i in range(power + 1))
        found.append(Fraction(sum(map(counted, products)), comb(degree, power)))
    return tuple(found)


def factorised(matrix: Sequence[Sequence[Exact]]) -> list[tuple[Exact, dict[int, Fraction]]] | None:
    """Exact LDLᵀ: each positive pivot with its column of L, or None unless the matrix is semidefinite."""
    rows, found = [list(row) for row in matrix], []
    for i, row in enumerate(rows):
        if row[i] <= 0:
            if any(row[i:]):  # a zero pivot needs a zero row
                return None
            continue
        ratios = {j: Fraction(row[j], row[i]) for j in range(i, len(rows)) if row[j]}
        found.append((row[i], ratios))
        for j in ratios.keys() - {i}:
            for k in range(j, len(rows)):
                rows[j][k] = counted(rows[j][k] - ratios[j] * row[k])
    return found


def is_clearly_definite(matrix: Sequence[Sequence[Exact]], bits: int = 160) -> bool:
    """Whether it is CCᵀ plus a diagonally dominant matrix, for a Cholesky factor C that is worked out in integers.

    The matrix is first scaled by powers of two, so that its diagonal is near 4^bits, and each entry is rounded down.
    """
    size, diagonal = len(matrix), [Fraction(row[i]) for i, row in enumerate(matrix)]
    scales = [Fraction(2) ** (bits - (d.numerator.bit_length() - d.denominator.bit_length()) // 2) for d in diagonal]
    whole = [[floor(counted(matrix[i][j] * scales[i] * scales[j])) for j in range(i + 1)] for i in range(size)]
    factor: list[list[int]] = [[] for _ in matrix]
    for j, i in combinations_with_replacement(range(size), 2):
        left = whole[i][j] - sum(map(mul, factor[i], factor[j]))
        if i == j and (left := left - 2 ** (bits + 20)) <= 0:  # that much is kept back for the diagonal of the rest
            return False
        factor[i].append(isqrt(left) if i == j else left // factor[j][j])
    rest = [
        [whole[max(i, j)][min(i, j)] - sum(map(mul, a, b)) for j, b in enumerate(factor)] for i, a in enumerate(factor)
    ]
    return all(2 * row[i] >= sum(map(abs, row)) + size for i, row in enumerate(rest))  # rounding lost under 1 each
