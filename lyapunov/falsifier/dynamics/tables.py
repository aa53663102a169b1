"""A table of gradients for any number of components, of which only a few are distinct."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, NamedTuple

from ...language.numbers import Exact
from ..arithmetic.matrices import Amount, Array, total
from ..errors import OutOfReach
from ..functions.quadratic import Quadratic


class Entries(NamedTuple):
    """Some of the entries for one kind of component."""

    kind: int
    number: int
    mean: Array


@dataclass(frozen=True)
class GradientTable:
    """`rows` has one group of entries for each kind of component, and then any entry that the step has stored.

    The entries of a group are equal, unless `deviations` says how far the one that is drawn lies from their mean.
    """

    f: Quadratic
    block: str
    shift: Exact
    rows: tuple[Entries, ...] = ()
    deviations: Mapping[int, Array] = field(default_factory=dict)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text("a table with " + ", ".join(f"{entry} in {number} rows" for _, number, entry in self.rows))

    def entry_at(self, fi: Any, *at: Array) -> Array:
        return fi.gradient(self.block, at) - at["xy".index(self.block)] * self.shift

    def holding(self, entries: list[Array], deviations: Mapping[int, Array]) -> GradientTable:
        """With one of these for all the components of each kind."""
        return replace(
            self, rows=tuple(map(Entries, range(len(entries)), self.f.counts, entries)), deviations=deviations
        )

    def filled_at(self, *at: Array) -> GradientTable:
        return self.holding([self.entry_at(fi, *at) for fi in self.f.components], {})

    def __getitem__(self, fi: Any) -> Array:
        kind = self.f.components.index(fi)
        return self.rows[kind].mean + self.deviations.get(kind, 0)

    def store(self, fi: Any, *at: Array) -> GradientTable:
        """Only the one component that was drawn changes, however many others are like it."""
        kind, number, mean = self.rows[self.f.components.index(fi)]
        rows = [*self.rows, Entries(kind, 1, self.entry_at(fi, *at))]
        if kind in self.deviations:
            mean = mean - self.deviations[kind] / (number - 1)
        rows[kind] = Entries(kind, number - 1, mean)
        return replace(self, rows=tuple(rows))

    def regrouped(self) -> GradientTable:
        """With one group for each kind again, as a step needs."""
        rows = list(self.rows[: len(self.f.counts)])
        for kind, _, entry in self.rows[len(rows) :]:
            if rows[kind].number and (rows[kind].mean != entry).any():
                raise OutOfReach("equal components have unequal entries in the table")
            rows[kind] = Entries(kind, self.f.counts[kind], entry)
        return replace(self, rows=tuple(rows))

    def scatter(self) -> Iterator[tuple[int, Fraction, Array]]:
        """After a step, the covariance of the entries of a kind is Σ weight·E[vvᵀ] over its (kind, weight, v)."""
        stored = {kind: entry for kind, _, entry in self.rows[len(self.f.counts) :]}
        for kind, deviation in self.deviations.items():
            m = self.f.counts[kind]
            if kind in stored:  # The scatter among the m − 1 that are kept, and that of the new entry from their mean.
                yield kind, Fraction(m - 2, m - 1), deviation
                yield kind, Fraction(m - 1, m * m), stored[kind] - self.rows[kind].mean
            else:
                yield kind, Fraction(1), deviation

    def mean(self) -> Array:
        return total(number * entry for _, number, entry in self.rows) / sum(self.f.counts)

    def means(self) -> Iterator[Array]:
        """That of each kind of component."""
        for wanted, count in enumerate(self.f.counts):
            yield total(number * entry for kind, number, entry in self.rows if kind == wanted) / count

    def spread(self, *at: Array) -> Amount:
        """The mean squared distance of the entries from what would be stored at a point: the optimum, unless given."""
        reference = self.filled_at(*(at or self.f.centres)).rows
        excesses = [(number, entry - reference[kind].mean) for kind, number, entry in self.rows]
        return total(number * (excess @ excess) for number, excess in excesses) / sum(self.f.counts)
