"""The derivation of a searched proof, from the inequalities that the kernel replayed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import sympy

from ...guarantees.claim import Claim
from ...guarantees.obligations import Obligation
from ...guarantees.steps import RANGES
from ...kernel.algebra import Atom, Vector
from ...kernel.domains import DEGREE
from ...kernel.prover import Remainder, Theorem
from ...kernel.terms import quantity
from ...language.numbers import Number
from ...proofs.searched import Searched
from . import opening
from .blocks import Block, Display, Heading, Paragraph, paragraph, say
from .loops import loop_of
from .notation import Notation
from .numbers import potential, theorem
from .tex import DIGITS, SCALE, assignment, listed, relation, to_sympy
from .traced import grouped, parts_of
from .written import Printing, Written


def searched_sections(claim: Claim, theorems: Mapping[Obligation, Theorem]) -> Iterator[Block]:
    notation, f, loop = Notation.of_claim(claim), Printing(claim.ledger.trace), loop_of(claim)
    used = (_unscaled(name)[1] for t in theorems.values() for name, multiplier in t.multipliers.items() if multiplier)
    labels = opening.fact_labels(used)
    yield from opening.problem(notation)
    yield from opening.algorithm(claim, notation)
    yield from opening.facts(claim, notation, labels)
    yield Heading("The potential and its weights")
    yield from potential(claim)
    if r"\ell Q" in loop.obligations["bound"]:
        yield paragraph(r"The quantity that the potential bounds is $Q$, with the factor $\ell$:")
        reported = relation(["Q"], "=", quantity(claim.method, claim.quantity)(f, f.state()).pieces)
        yield Display(listed([reported, [assignment("ell", claim.lower)]]))
    yield Heading("The theorem")
    yield paragraph("The next section proves these inequalities, from any state:")
    yield Display(listed([[_obligation(pair, "k", "k+1")] for pair in loop.obligations.values()]))
    if isinstance(claim.proof, Searched) and claim.proof.knots[1:]:
        yield paragraph(
            "Between two knots the weights are affine in $k$, and so is each inequality. It is therefore enough to "
            "prove the first and the last step of each piece, and the other inequalities at the knots."
        )
    yield paragraph(loop.chaining)
    yield from theorem(claim)
    yield from _inequalities(claim, f, theorems, labels)


def _unscaled(name: str) -> tuple[Number, str]:
    """A fact of a proof for diminishing steps may carry a factor in t."""
    prefix = next((prefix for prefix in RANGES if name.startswith(prefix)), "")
    # sympy writes t − 1 where 1 − t shows the sign.
    factors = sympy.factor_list(to_sympy(RANGES.get(prefix, 1)), SCALE)[1]
    return sympy.prod((SCALE if base == SCALE else -base) ** power for base, power in factors), name.removeprefix(
        prefix
    )


def _obligation(sides: tuple[str, str], now: str, following: str) -> str:
    return r" \le ".join(sides).replace("NOW", now).replace("NEXT", following)


def _approximately(number: Number) -> Number:
    return sympy.Float(to_sympy(number), 15)


def _inequalities(
    claim: Claim, f: Printing, theorems: Mapping[Obligation, Theorem], labels: dict[str, str]
) -> Iterator[Block]:
    yield Heading("The inequalities, one by one")
    yield opening.slack_rule(f"facts, written ${opening.slack_of('F1')}$")
    yield paragraph(
        f"The numbers here are rounded to {DIGITS} digits for reading, so the identities hold only approximately as "
        "printed. The certificate holds the exact weights and multipliers, and the kernel finds the squares from them "
        "by elimination in fractions."
    )
    basis = _basis([s.vector for t in theorems.values() for remainder in t.remainders for s in remainder.squares])
    names = {atom: Written.of(f"e_{{{i}}}") for i, atom in enumerate(basis, 1)}
    if basis:
        layers = (
            r" A vector is the sum of orthogonal parts: its mean before any draw, and the change in that mean at "
            r"each draw. $\Vert e\Vert_0$ is the norm of the first part, and $\Vert e\Vert_s$ that of the change "
            "at the $s$-th draw."
        )
        yield paragraph("The squares are made of the following vectors." + layers * claim.trace.samples)
        meanings = [relation(names[a].pieces, "=", grouped(parts_of(f, v)).pieces) for a, v in basis.items()]
        yield Display(listed(meanings))
    for obligation, checked in theorems.items():
        name, kind, k = obligation.name, obligation.kind.value, "" if obligation.k is None else str(obligation.k)
        statement = _obligation(loop_of(claim).obligations[kind], k, str(int(k or 0) + 1))
        total = Written()
        for fact, multiplier in checked.multipliers.items():
            scale, fact = _unscaled(fact)
            if multiplier:
                total += Written.of(opening.slack_of(labels[fact])) * (_approximately(multiplier) * scale)
        ranged = len(checked.remainders) > 1
        for j, remainder in enumerate(checked.remainders):
            scale = SCALE**j * (1 - SCALE) ** (DEGREE - j) if ranged else 1
            total += _remainder(f, remainder, names, claim.trace.samples) * scale
        yield Paragraph(say(f"The slack of ${statement}$ is"), [name.capitalize() + "."])
        yield Display([total.pieces])


def _basis(vectors: Sequence[Vector]) -> dict[Atom, Vector]:
    """The vectors to name, each under its first atom. Two atoms that occur only as their difference make one."""
    atoms = sorted({atom for vector in vectors for atom in vector.terms}, key=lambda atom: (atom.block, atom.index))
    basis: dict[Atom, Vector] = {}
    for atom in atoms:
        opposite = (a for a in basis if all(v.terms.get(a, 0) == -v.terms.get(atom, 0) for v in vectors))
        if first := next(opposite, None):
            basis[first] = basis[first] - Vector(atom.block, {atom: 1})
        else:
            basis[atom] = Vector(atom.block, {atom: 1})
    return basis


def _remainder(f: Printing, remainder: Remainder, names: Mapping[Atom, Written], layered: bool) -> Written:
    total = Written()
    for value, coefficient in remainder.values.items():
        total += f.value(value) * _approximately(coefficient)
    for square in remainder.squares:
        terms = square.vector.terms
        vector = sum((name * _approximately(terms[atom]) for atom, name in names.items() if atom in terms), Written())
        total += vector.norm(f"_{{{square.layer}}}" * layered + "^{2}") * _approximately(square.weight)
    return total
