"""The vectors and values that the library's checker treats as unknown, and what is known of them for free."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from ...kernel.algebra import Atom
from .syntax import ONE, CoqForm, CoqVector, Key, Written, call, combined, settled, standing_for

_LONG_POINT = 80


class Known(NamedTuple):
    """The form is zero, if `exactly`, or else not negative: always, or on average over the draw `time`."""

    form: CoqForm
    reason: str
    exactly: bool = False
    time: int = 0


class BasisVector(NamedTuple):
    """If it is a noise, `unbiased` proves that it has mean zero over the last draw that it depends on."""

    vector: CoqVector
    unbiased: str


class Unknowns:
    def __init__(self) -> None:
        self.sources: dict[str, list[str]] = {"X": [], "Y": [], "R": []}
        self.basis: list[BasisVector] = []
        self.atoms: list[Atom] = []  # the time of each of those, and whether it is a noise
        self.abbreviations: list[str] = []
        self._vectors: dict[str, CoqVector] = {}
        self._values: dict[str, CoqForm] = {}
        self._points: dict[Hashable, tuple[CoqVector, str]] = {}
        self._free: dict[Key, Known] = {ONE: Known(CoqForm.constant(1), "Rle_0_1")}

    def _place(self, term: Written) -> int:
        self.sources[term.sort].append(term.text.source)
        return len(self.sources[term.sort]) - 1

    def vector(self, term: Written, time: int = 0, origin: CoqVector | None = None, unbiased: str = "") -> CoqVector:
        """An unknown vector. The basis gains its difference from `origin`, which vanishes at the optimum."""
        source = term.text.source
        if source not in self._vectors:
            parts = combined({len(self.basis): Fraction(1)}, origin.parts if origin else {})
            atom = CoqVector.of(settled(term), f"(VAtom {self._place(term)})", parts, time)
            self.basis.append(BasisVector(atom - origin if origin else atom, unbiased))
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
        same = f"same_point t (atoms_{vector.sort} w) {vector.data} {known.data} eq_refl"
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

    def value(self, term: Written, nonnegative: str) -> CoqForm:
        source = term.text.source
        if source not in self._values:
            self._values[source] = CoqForm.of(settled(term), f"(FAtom {self._place(term)})", {source: Fraction(1)})
            self._free[source] = Known(self._values[source], nonnegative)
        return standing_for(term, self._values[source])

    def mean(self, term: Written, integrand: CoqForm, reason: str, time: int) -> CoqForm:
        """A value that is the mean of `integrand` over one draw. The basis gains the difference of the two."""
        source = term.text.source
        if source not in self._values:
            parts = {**integrand.parts, source: Fraction(1)}
            self._values[source] = CoqForm.of(settled(term), f"(FAtom {self._place(term)})", parts)
            self._free[source] = Known(self._values[source] - integrand, reason, exactly=True, time=time)
        return standing_for(term, self._values[source])

    def free_fact(self, key: Key) -> Known:
        """The fact whose form is just this key: a value's sign, or that a noise is orthogonal to the past."""
        if isinstance(key, tuple) and key not in self._free:
            earlier, noise = sorted((self.basis[index] for index in key), key=lambda member: member.vector.time)
            past = settled(earlier.vector)
            self._free[key] = Known(
                noise.vector @ past, f"{noise.unbiased} {past.text}", exactly=True, time=noise.vector.time
            )
        return self._free[key]
