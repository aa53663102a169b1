"""The proof of one obligation over a range, as a file has it: each vector is given by the names of its atoms."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from ...classes.rules import Fact
from ...guarantees.claim import Claim
from ...guarantees.obligations import Obligation, Obligations
from ...kernel.algebra import Atom, Vector
from ...kernel.prover import Identity, Squares
from ...kernel.trace import Trace
from ...language.errors import InputError, Rejected
from ...language.fields import Fields
from .formulas import Formula

MAX_ITEMS = 100
Parse = Callable[[str], Formula]


def atom_name(trace: Trace, atom: Atom) -> str:
    """Such as state_x(w), gradient_y(x+,y) or noise_x[1](x); a ~ marks a deviation. Theorems store these."""
    sample = f"[{atom.time}]" if atom.centred else ""
    points = ",".join(map(trace.label, atom.at))
    return f"{atom.kind}_{atom.block}{'~' * atom.deviation}{sample}({atom.name}{points})"


@dataclass(frozen=True)
class Evidence:
    multipliers: Mapping[Fact, Formula] = field(default_factory=dict)
    squares: Sequence[Squares[Mapping[str, Formula]]] = ()

    def squares_in(self, claim: Claim) -> list[Squares[Vector]]:
        for fact in self.multipliers:
            claim.facts.get(fact)  # a fact may bring atoms of its own
        atoms = {atom_name(claim.trace, atom): atom for atom in claim.trace.space.atoms.values()}

        def vector(shares: Mapping[str, Formula]) -> Vector:
            if not shares.keys() <= atoms.keys() or len({atoms[name].block for name in shares}) != 1:
                raise Rejected(f"{', '.join(shares)[:200]!r} is not a vector of this step")
            return Vector(atoms[next(iter(shares))].block, {atoms[name]: share for name, share in shares.items()})

        return [Squares(s.scale, list(map(vector, s.vectors)), s.matrix, s.layer) for s in self.squares]


def identities_from(
    claim: Claim, obligations: Obligations, evidence: Mapping[Obligation, Evidence]
) -> dict[Obligation, Identity]:
    multipliers = {obligation: each.multipliers for obligation, each in evidence.items()}
    return claim.identities(obligations, multipliers, lambda key: evidence.get(key, Evidence()).squares_in(claim))


def read_evidence(document: Fields, parse: Parse) -> dict[Obligation, Evidence]:
    proofs = document.part("inequalities")
    return {Obligation.read(name): _argument(proofs.part(name), parse) for name in document.get("inequalities", dict)}


def _argument(argument: Fields, parse: Parse) -> Evidence:
    squares = []
    for block in few(argument, "squares"):
        rows = few(block, "rows")
        vectors = [formulas_in(row, "vector", parse) for row in rows]
        matrix = [[_formula(entry.content, parse) for entry in few(row, "entries")] for row in rows]
        layer = block.get("layer", int) if "layer" in block else None
        squares.append(Squares(parse(block.get("scale", str)), vectors, matrix, layer))
    return Evidence({Fact.read(name): m for name, m in formulas_in(argument, "multipliers", parse).items()}, squares)


def few(parent: Fields, name: str) -> list[Fields]:
    if len(parent.get(name, list)) > MAX_ITEMS:
        raise InputError(f"the proof has more than {MAX_ITEMS} {name}")
    return parent.parts(name)


def formulas_in(parent: Fields, name: str, parse: Parse) -> dict[str, Formula]:
    if len(parent.get(name, dict)) > MAX_ITEMS:
        raise InputError(f"the proof has more than {MAX_ITEMS} {name}")
    return {key: _formula(text, parse) for key, text in parent.get(name, dict).items()}


def _formula(text: object, parse: Parse) -> Formula:
    if not isinstance(text, str):
        raise InputError('the proof is malformed: a formula must be a string, such as "1/(6*L)"')
    return parse(text)
