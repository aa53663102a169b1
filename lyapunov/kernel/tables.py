"""A table of gradients, in symbols.

It is a family under a mask of b distinct nodes, of which an update sees only means. So the deviation of an entry is the
noise of a draw, and `Space.batch` turns the square of that noise into the mean over all the entries.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..language.errors import InputError
from ..language.numbers import Number
from ..language.oracle import Gradients
from ..language.step import Slot
from .algebra import Form, Sealed, Vector, squared
from .space import Points, Space
from .views import Component, Measures


@dataclass(frozen=True, eq=False)
class StoredGradients(Sealed):
    """A table, fixed before the step's samples are drawn. Its entries are arbitrary, unless it was just `filled_at`.

    `stored` is the sample whose entry the step has replaced, with the new entry.
    """

    _space: Space
    name: str
    slot: Slot
    _share: Number  # of the entries, that a store replaces
    filled_at: Points = ()
    stored: tuple[Component, Vector] | None = None

    def entry_at(self, fi: Gradients[Vector], *at: Vector) -> Vector:
        """What a component would store at this point, or for f the mean of that."""
        return fi.gradient(self.slot.block, at) - at["xy".index(self.slot.block)] * self.slot.shift

    def _old(self, fi: Gradients[Vector]) -> Vector:
        if self.filled_at:
            return self.entry_at(fi, *self.filled_at)
        space, block = self._space, self.slot.block
        entry = self.entry_at(fi, *space.optimum.values()) + space.atom("table-mean", block, name=self.name)
        if isinstance(fi, Component):
            entry = entry + space.atom("table-noise", block, sample=fi.time, name=self.name)
        return entry

    def __getitem__(self, fi: Gradients[Vector]) -> Vector:
        if not isinstance(fi, Component) or (self.stored and fi.time <= self.stored[0].time):
            raise InputError("a table is read at a sample that is drawn after all that was stored in it")
        if not self.stored:
            return self._old(fi)
        changed = self.stored[0].time, self.stored[1].key
        noise = self._space.atom("table-noise", self.slot.block, sample=fi.time, name=self.name + "+", detail=changed)
        return self.mean() + noise

    def mean(self) -> Vector:
        old = self._old(Measures(self._space))
        return old + (self.stored[1] - self._old(self.stored[0])) * self._share if self.stored else old

    def store(self, fi: Gradients[Vector], *at: Vector) -> StoredGradients:
        if self.stored or not isinstance(fi, Component):
            raise InputError("a table takes one new entry in a step, at a sample")
        shift = at["xy".index(self.slot.block)] * self.slot.shift
        return replace(self, stored=(fi, fi.own_gradient(self.slot.block, at) - shift))

    def spread(self, *at: Vector) -> Form:
        """The mean squared distance of the entries from what would be stored at a point: the optimum, unless given."""
        at = at or tuple(self._space.optimum.values())
        known_at = max(v.time for v in at)
        if self.stored and known_at < self.stored[0].time:
            # Which entry is replaced does not depend on the point, so each has the same chance.
            fi, entry = self.stored
            old = replace(self, stored=None).spread(*at)
            return old + (self._mean_square(fi, entry - self.entry_at(fi, *at)) - old) * self._share
        fresh = Component(self._space, known_at + 1)
        return self._mean_square(fresh, self[fresh] - self.entry_at(fresh, *at))

    def _mean_square(self, fi: Component, sampled: Vector) -> Form:
        """That over single components, of what a sample has the mean of."""
        noise = {atom: c for atom, c in sampled.terms.items() if atom.centred and atom.time == fi.time}
        return squared(sampled) + squared(Vector(sampled.block, noise)) * (self._space.batch - 1)
