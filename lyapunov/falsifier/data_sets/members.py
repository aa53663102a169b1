"""Data sets with n rows, of which at most three differ, and whether they are in a certificate's class."""

from __future__ import annotations

import random
from collections.abc import Mapping
from fractions import Fraction
from math import ceil
from typing import NamedTuple

import numpy as np

from ...certificates.numbers import shorten
from ..arithmetic.matrices import fractions, identity, semidefinite

DIGITS = 7


class Group(NamedTuple):
    """`size` equal rows, each of which a gradient in x draws with that chance. Every target is zero."""

    size: int
    row: tuple[Fraction, ...]
    chance: Fraction


DataSet = tuple[Group, ...]


def objection(data: DataSet, constants: Mapping[str, Fraction], uniform: bool) -> str | None:
    """Why the data set is not in the class."""
    n, ridge = constants["n"], constants.get("ridge", 0)
    if sum(group.size for group in data) != n or sum(group.size * group.chance for group in data) != 1:
        return "it must have n rows, whose chances sum to 1"
    if any(group.chance < 0 or (uniform and group.chance != 1 / n) for group in data):
        return "its chances are not those of the certificate's sampling"
    rows = [fractions(group.row) for group in data]
    if any(row @ row > (constants["R"] - ridge) * n * group.chance for row, group in zip(rows, data, strict=True)):
        return "a row is too long for R"
    one = identity(len(rows[0]))
    hessian = ridge * one + sum(np.outer(row, row) * (group.size / n) for row, group in zip(rows, data, strict=True))
    if not (
        semidefinite(hessian - constants["sigma_min"] * one) and semidefinite(constants["sigma_max"] * one - hessian)
    ):
        return "an eigenvalue lies outside the range from sigma_min to sigma_max"
    return None


def draw(rng: random.Random, constants: Mapping[str, Fraction], uniform: bool) -> DataSet | None:
    """One column, or two with the rows (a, b) and (a, −b), and rows of zeros. The edges of the class are favoured."""
    n, ridge = int(constants["n"]), constants.get("ridge", 0)
    low, high, reach = float(constants["sigma_min"]), float(constants["sigma_max"]), float(constants["R"] - ridge)
    columns = rng.choice([1, 2, 2])
    places = [rng.choice([0, 0, 1, rng.random(), rng.random()]) for _ in range(columns)]
    squares = [max(0.0, low * (high / low) ** place - float(ridge)) for place in places]
    # Few long rows make the most noise. Under importance sampling the chances, and not the count, make up for length.
    fewest = max(1, ceil(n * sum(squares) / (reach * columns) * (1 + 1e-5))) if uniform and reach else 1
    if fewest * columns > n:
        return None
    size = round(fewest * (n // columns / fewest) ** rng.choice([0, 0, 1, rng.random()]))
    inward = [1 if place < 0.5 else -1 for place in places]
    lengths = [(square * n / (size * columns)) ** 0.5 for square in squares]
    row = tuple(shorten(length, DIGITS, way) for length, way in zip(lengths, inward, strict=True))
    empty = n - size * columns
    chance = Fraction(1, n)
    if not uniform and empty and reach:
        chance = shorten(sum(entry * entry for entry in row) / (n * (constants["R"] - ridge)), DIGITS, 1)
    groups = [Group(size, (*row[:-1], sign * row[-1]), chance) for sign in (1, -1)[:columns]]
    if empty:
        groups.append(Group(empty, (Fraction(0),) * columns, (1 - size * columns * chance) / empty))
    return None if objection(tuple(groups), constants, uniform) else tuple(groups)
