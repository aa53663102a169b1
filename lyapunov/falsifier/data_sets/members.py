"""Data sets with n rows, of which at most three differ, and whether they are in a certificate's class."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from math import ceil
from typing import NamedTuple

import numpy as np

from ...certificates.certificate import Json, as_text
from ...certificates.numbers import shorten
from ...classes.setting import Setting
from ...language.errors import InputError
from ...language.fields import Fields
from ...language.numbers import read_input, read_number
from ..arithmetic.matrices import at_least, at_most, fractions, total
from ..problem_classes.choices import Choices

MAX_DOUBLINGS = 60
DIGITS = 7


class EqualRows(NamedTuple):
    """`size` equal rows, each of which a gradient in x draws with that chance. Every target is zero."""

    size: int
    row: tuple[Fraction, ...]
    chance: Fraction


DataSet = tuple[EqualRows, ...]


@dataclass(frozen=True)
class DataCase:
    data: DataSet
    start: tuple[Fraction, ...] = ()
    periods: int = 0
    subject, family, numbers = "data set", "data sets", ()

    def to_json(self) -> Json:
        return as_text({"rows": [group._asdict() for group in self.data], "start": self.start, "periods": self.periods})

    @staticmethod
    def read(document: Fields) -> DataCase:
        data, periods = tuple(map(_read_rows, document.parts("rows"))), document.get("periods", int)
        if not 1 <= len(data) <= 3 or {len(g.row) for g in data} not in ({1}, {2}) or min(g.size for g in data) < 1:
            raise InputError("a data set has 1 to 3 groups of equal rows, all with 1 column or all with 2")
        if not 1 <= periods <= 2**MAX_DOUBLINGS:
            raise InputError(f"the periods must be from 1 to 2^{MAX_DOUBLINGS}")
        return DataCase(data, tuple(read_number(entry, "the start") for entry in document.get("start", list)), periods)


def _read_rows(group: Fields) -> EqualRows:
    row = tuple(Fraction(read_input(entry, "a row")) for entry in group.get("row", list))
    return EqualRows(group.get("size", int), row, read_number(group.get("chance", str), "a chance"))


def objection(data: DataSet, setting: Setting) -> str | None:
    """Why the data set is not in the class."""
    constants = setting.expanded
    n, ridge = constants["n"], constants.get("ridge", 0)
    if sum(group.size for group in data) != n or sum(group.size * group.chance for group in data) != 1:
        return "it must have n rows, whose chances sum to 1"
    if any(group.chance < 0 or (setting.uniform and group.chance != 1 / n) for group in data):
        return "its chances are not those of the certificate's sampling"
    rows = [fractions(group.row) for group in data]
    if any(row @ row > (constants["R"] - ridge) * n * group.chance for row, group in zip(rows, data, strict=True)):
        return "a row is too long for R"
    hessian = total(np.outer(row, row) * (group.size / n) for row, group in zip(rows, data, strict=True))
    if not (at_least(hessian, constants["sigma_min"] - ridge) and at_most(hessian, constants["sigma_max"] - ridge)):
        return "an eigenvalue lies outside the range from sigma_min to sigma_max"
    return None


def draw_data_set(choices: Choices, setting: Setting) -> DataSet | None:
    """One column, or two with the rows (a, b) and (a, −b), and rows of zeros."""
    constants, uniform = setting.expanded, setting.uniform
    n, ridge = int(constants["n"]), constants.get("ridge", 0)
    low, high, reach = float(constants["sigma_min"]), float(constants["sigma_max"]), float(constants["R"] - ridge)
    columns = choices.pick("columns", [1, 2, 2])
    places = [float(choices.share(f"eigenvalue{i}")) for i in range(columns)]
    squares = [max(0.0, low * (high / low) ** place - float(ridge)) for place in places]
    # Few long rows make the most noise. Under importance sampling the chances, and not the count, make up for length.
    fewest = max(1, ceil(n * sum(squares) / (reach * columns) * (1 + 1e-5))) if uniform and reach else 1
    if fewest * columns > n:
        return None
    size = round(fewest * (n // columns / fewest) ** float(choices.share("rows")))
    inward = [1 if place < 0.5 else -1 for place in places]
    lengths = [(square * n / (size * columns)) ** 0.5 for square in squares]
    row = tuple(shorten(length, DIGITS, way) for length, way in zip(lengths, inward, strict=True))
    empty = n - size * columns
    chance = Fraction(1, n)
    if not uniform and empty and reach:
        chance = shorten(sum(entry * entry for entry in row) / (n * (constants["R"] - ridge)), DIGITS, 1)
    groups = [EqualRows(size, (*row[:-1], sign * row[-1]), chance) for sign in (1, -1)[:columns]]
    if empty:
        groups.append(EqualRows(empty, (Fraction(0),) * columns, (1 - size * columns * chance) / empty))
    return tuple(groups)
