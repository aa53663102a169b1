"""Checks one inequality on a whole range: claim − Σ multiplier·fact must be non-negative values plus squares.

This is an identity in L and the variables, so nothing is assumed about how a proof scales with L.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product

from ...kernel.algebra import Atom, Form, Value, Vector, combine
from ...kernel.bernstein import Piece
from ...kernel.prover import layers
from ...kernel.trace import Trace
from ...language.errors import Rejected
from .formulas import Formula, Region


@dataclass(frozen=True)
class Squares:
    """scale·Σ matrix[i][j]·⟨v_i, v_j⟩, with each vector given by the names of its atoms.

    With a `layer` t, only the part of each vector that sample t reveals is meant.
    """

    scale: Formula
    vectors: Sequence[Mapping[str, Formula]]
    matrix: Sequence[Sequence[Formula]]
    layer: int | None = None


@dataclass(frozen=True)
class Argument:
    multipliers: Mapping[str, Formula] = field(default_factory=dict)
    squares: Sequence[Squares] = ()


@dataclass(frozen=True)
class Checked:
    """What was accepted: the values left over, and for each block of squares its vectors and Bernstein coefficients."""

    claim: Form
    values: Mapping[Value, Formula]
    vectors: Sequence[Sequence[Vector]]
    covers: Sequence[Sequence[Piece]]


def atom_name(trace: Trace, atom: Atom) -> str:
    """Such as state_x(w), gradient_y(x+,y) or noise_x[1](x). Theorems store these, so a name keeps its meaning."""
    sample = f"[{atom.time}]" if atom.centred else ""
    return f"{atom.kind}_{atom.block}{sample}({atom.name}{','.join(trace.label(point) for point in atom.at)})"


def check_inequality(region: Region, trace: Trace, facts: Mapping[str, Form], claim: Form, proof: Argument) -> Checked:
    for fact, multiplier in proof.multipliers.items():
        if fact not in facts:
            raise Rejected(f"{fact!r} is not a fact of these assumptions")
        require_sign(region, multiplier, f"the multiplier of {fact}")
    rest = combine([(1, claim), *((-multiplier, facts[fact]) for fact, multiplier in proof.multipliers.items())])
    values = {key: region.formula(c) for key, c in rest.terms.items() if isinstance(key, Value)}
    for coefficient in values.values():
        require_sign(region, coefficient, "a function value that is left over")
    atoms = {atom_name(trace, atom): atom for atom in trace.space.atoms.values()}
    vectors = [[_vector(shares, atoms) for shares in block.vectors] for block in proof.squares]
    covers = [_semidefinite(region, block) for block in proof.squares]
    _match(rest, [(block.layer, _form(block, found)) for block, found in zip(proof.squares, vectors, strict=True)])
    return Checked(claim, values, vectors, covers)


def require_sign(region: Region, number: Formula, what: str, *, strict: bool = False) -> None:
    if not (region.is_positive(number) if strict else region.is_nonnegative(number)):
        sign = "positive" if strict else "non-negative"
        raise Rejected(f"{what} is not shown to be {sign} on the whole range", leftover=number)


def _vector(shares: Mapping[str, Formula], atoms: Mapping[str, Atom]) -> Vector:
    if not shares.keys() <= atoms.keys() or len({atoms[name].block for name in shares}) != 1:
        raise Rejected(f"{', '.join(shares)[:200]!r} is not a vector of this step")
    return Vector(atoms[next(iter(shares))].block, {atoms[name]: share for name, share in shares.items()})


def _semidefinite(region: Region, block: Squares) -> list[Piece]:
    require_sign(region, block.scale, "the factor of a matrix")
    size, matrix = len(block.vectors), block.matrix
    if [len(row) for row in matrix] != [size] * size:
        raise Rejected("a matrix must have one row and one column for each of its vectors")
    if any(matrix[i][j].below or matrix[i][j] != matrix[j][i] for i, j in product(range(size), repeat=2)):
        raise Rejected("a matrix must be symmetric, with polynomials for entries")
    pieces = region.cover([[entry.above for entry in row] for row in matrix])
    if pieces is None:
        raise Rejected("a matrix is not shown to be positive semidefinite on the whole range")
    return pieces


def _form(block: Squares, vectors: Sequence[Vector]) -> Form:
    pairs = product(enumerate(vectors), repeat=2)
    return combine((block.matrix[i][j], first @ second) for (i, first), (j, second) in pairs) * block.scale


def _match(rest: Form, blocks: Sequence[tuple[int | None, Form]]) -> None:
    """A quadratic form is the sum of its restrictions to the layers, so it is enough to match each of those."""
    atoms = {atom for key in rest.terms if isinstance(key, tuple) for atom in key}
    atoms |= {atom for _, form in blocks for key in form.terms if isinstance(key, tuple) for atom in key}
    whole = combine([(1, rest), *((-1, form) for layer, form in blocks if layer is None)])
    for time, members in layers(list(atoms)):
        left = combine([(1, whole), *((-1, form) for layer, form in blocks if layer == time)])
        if any(pair in left.terms for pair in product(members, repeat=2)):
            raise Rejected("the two sides differ", leftover=left)
