"""Measures each gradient from μ(x − x*).

At κ = 1 interpolation says only that this difference vanishes, and a tight proof often leaves just its square. Neither
has a margin in the original vectors.
"""

from __future__ import annotations

from dataclasses import replace

from ...kernel.algebra import Atom, Form, Value, Vector, combine
from ...kernel.prover import Squares
from ...proofs.ranged.formulas import Formula
from ...proofs.ranged.statement import Statement, atom_name


class Tilt:
    """With `active` false, or with no strongly convex f, it changes nothing."""

    def __init__(self, statement: Statement, active: bool) -> None:
        self._trace, self.states = statement.claim.trace, dict[Atom, Atom]()
        self._mu = statement.range.symbols.get("mu", statement.range.region.formula(0))
        if active and "strongly-convex" in statement.setting.implied:
            for atom in (a for a in self._trace.space.atoms.values() if a.kind == "gradient"):
                error = (atom.at[0] - self._trace.space.optimum["x"]).terms
                if list(error.values()) == [1]:
                    (self.states[atom],) = error

    def forward(self, form: Form) -> Form:
        parts = []
        for key, coefficient in form.terms.items():
            parts.append(
                (coefficient, Form({key: 1}) if isinstance(key, Value) else self._of(key[0]) @ self._of(key[1]))
            )
        return combine(parts)

    def _of(self, atom: Atom) -> Vector:
        return Vector(atom.block, {atom: 1, **({self.states[atom]: self._mu} if atom in self.states else {})})

    def back(self, block: Squares) -> Squares:
        vectors: list[dict[str, Formula]] = [dict(vector) for vector in block.vectors]
        for gradient, state in self.states.items():
            first, second = atom_name(self._trace, gradient), atom_name(self._trace, state)
            for vector in (v for v in vectors if first in v):
                vector[second] = vector.get(second, 0) - vector[first] * self._mu
        return replace(block, vectors=vectors)
