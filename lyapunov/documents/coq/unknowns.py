"""The vectors and values that the library's checker treats as unknown, and what is known of them for free."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from ...kernel.algebra import Atom
from .syntax import ONE, CoqForm, CoqVector, Key, Written, call, combined, settled, spelled, standing_for

_LONG_POINT = 80


class Known(NamedTuple):
    """The form is zero, if `exactly`, or else not negative: always, or on average over the draw `time`."""

    form: CoqForm
    reason: str
    exactly: bool = False
    time: int = 0


class Unknowns:
    def __init__(self) -> None:
        self.sources: dict[str, list[str]] = {"X": [], "Y": [], "R": []}
        self.basis: list[CoqVector] = []
        self.atoms: list[Atom] = []  # the time of each of those, and whether it is a noise
        self._unbiased: list[str] = []  # for each noise among them, a proof that its mean over its draw is zero
        self.abbreviations: list[str] = []
        self._vectors: dict[str, CoqVector] = {}
        self._values: dict[str, CoqForm] = {}
        self._points: dict[Hashable, tuple[CoqVector, str]] = {}
        self._free: dict[str, Known] = {ONE: Known(CoqForm.constant(1), "Rle_0_1")}

    def _place(self, term: Written) -> int:
        self.sources[term.sort].append(term.text.source)
        return len(self.sources[term.sort]) - 1

    def vector(self, term: Written, time: int = 0, origin: CoqVector | None = None, unbiased: str = "") -> CoqVector:
        """An unknown vector. The basis gains its difference from `origin`, which vanishes at the optimum."""
        source = term.text.source
        if source not in self._vectors:
            parts = combined({len(self.basis): Fraction(1)}, origin.parts if origin else {})
            atom = CoqVector.of(settled(term), f"(VAtom {self._place(term)})", parts, time)
            self.basis.append(atom - origin if origin else atom)
            self._unbiased.append(unbiased)
            self.atoms.append(Atom(len(self.atoms), source, atom.block, time, bool(unbiased)))
            self._vectors[source] = self.point(atom)
        return standing_for(term, self._vectors[source])

    def point(self, vector: CoqVector) -> CoqVector:
        """The vector in the spelling in which it was first seen."""
        place = vector.sort, frozenset(vector.parts.items())
        if place not in self._points:
            self._points[place] = self._abbreviated(settled(vector)), vector.data
        known, in_full = self._points[place]
        if vector.data in (known.data, in_full):  # Coq sees through names by itself
            return standing_for(vector, known)
        same = f"same_point ranged_here (atoms_{vector.sort} w) {vector.data} {known.data} ltac:(computed)"
        return standing_for(vector, known, f"({same} : {vector.text} = {known.text})")

    def _abbreviated(self, point: CoqVector) -> CoqVector:
        """Each fact mentions its points many times, so a long one gets a name."""
        if len(point.data) < _LONG_POINT:
            return point
        name = f"point{len(self.abbreviations)}"
        self.abbreviations.append(
            f"Definition {name}_data := {point.data}.\nLet {name} (w : Draws sampler) := {point.text.source}."
        )
        return replace(point, raw=call(name, "w"), text=call(name, "w"), data=f"{name}_data")

    def value(self, term: Written, reason: str, mean_of: CoqForm | None = None, time: int = 0) -> CoqForm:
        """An unknown that, for this `reason`, is not negative, or else is the mean of a form over the draw `time`.

        The unknown of a mean is its difference from that form.
        """
        source = term.text.source
        if source not in self._values:
            parts = {**(mean_of.parts if mean_of else {}), source: Fraction(1)}
            value = self._values[source] = CoqForm.of(settled(term), f"(FAtom {self._place(term)})", parts)
            self._free[source] = Known(value - mean_of, reason, True, time) if mean_of else Known(value, reason)
        return standing_for(term, self._values[source])

    def expected(self, index: int, time: int) -> dict[int, Fraction]:
        """The parts of the mean of a vector of the basis, given the draws up to this time."""
        atom = self.atoms[index]
        if atom.time <= time or atom.centred or time < 0:
            return {index: Fraction(1)} if atom.time <= time else {}
        mean = self.vector(spelled(atom.block.upper(), call("mean_over sampler", self._redrawn(index))), atom.time - 1)
        return self.expected(max(mean.parts), time)

    def _redrawn(self, index: int) -> str:
        vector, draw = self.basis[index].text.source, self.atoms[index].time - 1
        return f"(fun a => (fun w : Draws sampler => {vector}) (redrawn sampler {draw} a w))"

    def time(self, key: Key) -> int:
        return 0 if isinstance(key, str) else max(self.atoms[index].time for index in key)

    def free_fact(self, key: Key) -> Known | None:
        """The fact that takes this key away: a value's sign, or that what a draw reveals is orthogonal to the past."""
        if isinstance(key, str):
            return self._free[key]
        earlier, later = sorted(key, key=lambda index: self.basis[index].time)
        past, noise, reason = settled(self.basis[earlier]), self.basis[later], self._unbiased[later]
        if past.time == noise.time:
            return None
        if not reason:
            (mean,) = self.expected(later, noise.time - 1)
            noise, reason = settled(noise) - self.basis[mean], f"less_its_vector_mean sampler {self._redrawn(later)}"
        return Known(noise @ past, f"{reason} {past.text}", exactly=True, time=noise.time)
