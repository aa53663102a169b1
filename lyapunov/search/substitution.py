"""An exact change of the unknown vectors, so that one which is small in a proof is no difference of large ones."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..kernel.algebra import Atom, Form, Value, Vector, combine


@dataclass(frozen=True)
class Substitution:
    """Each atom of `meanings` now stands for the vector beside it, which has ±1 of that atom."""

    meanings: Mapping[Atom, Vector] = field(default_factory=dict)

    def vector(self, vector: Vector) -> Vector:
        """In the new unknowns. A meaning may hold an atom that is replaced earlier."""
        for atom, meaning in reversed(list(self.meanings.items())):
            if share := vector.terms.get(atom):
                # With new = sign·old + rest, old = sign·(new − rest).
                unit, sign = Vector(atom.block, {atom: 1}), meaning.terms[atom]
                rest = meaning - unit * sign
                vector = vector - unit * share + (unit - rest) * (sign * share)
        return vector

    def form(self, form: Form) -> Form:
        if not self.meanings:
            return form
        atoms = {atom for key in form.terms if isinstance(key, tuple) for atom in key}
        new = {atom: self.vector(Vector(atom.block, {atom: 1})) for atom in atoms}
        return combine(
            (c, Form({key: 1}) if isinstance(key, Value) else new[key[0]] @ new[key[1]])
            for key, c in form.terms.items()
        )
