"""Measures each gradient from μ(x − x*).

At κ = 1 interpolation says only that this difference vanishes, and a tight proof often leaves just its square. Neither
has a margin in the original vectors.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

from ...kernel.algebra import Atom, Form, Value, Vector, combine
from ...kernel.prover import Squares
from ...language.oracle import F
from ...proofs.ranged.evidence import atom_name
from ...proofs.ranged.statement import Statement
from .symbols import expanded


@dataclass(frozen=True)
class Tilt:
    """`states` has the x − x* from which each gradient is measured."""

    statement: Statement
    states: dict[Atom, Atom]

    @staticmethod
    def choices(statement: Statement) -> list[Tilt]:
        """First the one that changes nothing."""
        space, states = statement.claim.trace.space, dict[Atom, Atom]()
        for atom in space.atoms.values() if "strongly-convex" in statement.setting.implied else ():
            if atom.kind == F.forward and list((error := atom.at[0] - space.optimum["x"]).terms.values()) == [1]:
                (states[atom],) = error.terms
        return [Tilt(statement, {}), Tilt(statement, states)] if states else [Tilt(statement, {})]

    def forward(self, form: Form) -> Form:
        return combine(
            (c, Form({key: 1}) if isinstance(key, Value) else self._of(key[0]) @ self._of(key[1]))
            for key, c in form.terms.items()
        )

    def _of(self, atom: Atom) -> Vector:
        return Vector(
            atom.block,
            {atom: 1, **({self.states[atom]: self.statement.range.symbols["mu"]} if atom in self.states else {})},
        )

    def back(self, block: Squares) -> Squares:
        name, symbols = partial(atom_name, self.statement.claim.trace), self.statement.range.symbols
        meanings = {name(g): {name(g): 1, name(state): -symbols["mu"]} for g, state in self.states.items()}
        return replace(block, vectors=[expanded(vector, meanings) for vector in block.vectors])
