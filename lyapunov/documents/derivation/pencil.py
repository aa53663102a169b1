"""The argument for a reader with a pencil: multiply out, use Young's inequality, and compare terms."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import sympy

from ...certificates.pencil import ANY_STEP, Basis, Pair, Tally, Young, vector_of
from ...classes.rules import Fact
from ...guarantees.obligations import Kind, Obligation
from ...kernel.algebra import Atom, Key, Value
from ...language.numbers import Number
from ...proofs.ranged.statement import Statement
from ..blocks import Block, Display, paragraph
from ..printer.atoms import written_out
from ..printer.formulas import Pieces, formula, listed, relation, tex, to_sympy
from ..printer.oracle import PrintingOracle
from ..printer.ranges import variables
from ..printer.sums import TexSum
from .identities import slack_meaning, slack_of
from .outline import Stated, introduced

_YOUNG = (
    r"Young's inequality with the weight $w$ says that $c\langle u, v\rangle \ge -M(w\Vert u\Vert^2 + "
    r"\Vert v\Vert^2/w)/2$ if $\vert c\vert \le M$."
)
_TERM_BY_TERM = (
    " Each sign below follows term by term: the variables are at most $1$, so a term can only shrink as their powers "
    "rise, and the negative terms are outweighed by positive ones with no higher powers."
)


@dataclass(frozen=True)
class ByPencil:
    f: PrintingOracle
    proofs: Mapping[Obligation, Tally]
    basis: Basis
    statement: Statement

    @cached_property
    def _worked(self) -> dict[Obligation, Tally]:
        """The others need no fact and have no inner product."""
        return {key: proof for key, proof in self.proofs.items() if proof.multipliers or proof.youngs}

    @cached_property
    def _atoms(self) -> list[Atom]:
        pairs = [key for proof in self._worked.values() for key in proof.rest.terms if isinstance(key, tuple)]
        return sorted({atom for pair in pairs for atom in pair}, key=lambda atom: (atom.block, atom.index))

    def blocks(self, labels: Mapping[Fact, str], stated: Stated) -> Iterator[Block]:
        ranges = list(variables(self.statement.range))
        ranges += [r"$s = 1 - (k + 1)/N \in [0, 1]$"] if ANY_STEP in self.proofs else []
        text = f"{slack_meaning(self.f)} That of a fact, such as ${slack_of('F1')}$, is never negative. "
        text += _YOUNG if any(proof.youngs for proof in self.proofs.values()) else ""
        yield paragraph(text + (f" Let {', '.join(ranges)}.{_TERM_BY_TERM}" if ranges else ""))
        if self._atoms:
            yield paragraph("Write")
            meanings = {self._name(atom): written_out(self.f, vector_of(atom, self.basis)) for atom in self._atoms}
            yield Display(listed([relation([name], "=", meaning.pieces) for name, meaning in meanings.items()]))
        for obligation, proof in self._worked.items():
            yield from (introduced(obligation, stated), *self._tally(proof, labels))
        if any(key.kind is Kind.BOUND and key.k is not None for key in self.proofs):
            yield paragraph("The bounds are affine in $k$, so their two ends are enough.")
        if plain := [f"${stated(key)}$" for key in self.proofs if key not in self._worked]:
            yield paragraph(
                f"In {', in '.join(plain)}, no gap and no square weighs more on the left than on the right."
            )

    def _tally(self, proof: Tally, labels: Mapping[Fact, str]) -> Iterator[Block]:
        used = [fact for fact in labels if fact in proof.multipliers]
        summands = [TexSum.of(slack_of(labels[fact])) * self._number(proof.multipliers[fact]) for fact in used]
        remainder = TexSum.of("r") if proof.rest.terms else TexSum()
        yield Display([relation([r"\mathrm{slack}"], "=", (sum(summands, TexSum()) + remainder).pieces)])
        if not proof.rest.terms:
            return
        yield paragraph("Multiplied out, $r$ is the sum of these terms, each times the coefficient beside it:")
        yield self._coefficients(proof.rest.terms)
        if proof.youngs:
            yield paragraph("Young's inequality takes away each inner product, with")
            yield Display(listed([self._young(pair, young) for pair, young in proof.youngs.items()]))
            changed = [(atom, atom) for atom in self._atoms if any(atom in pair for pair in proof.youngs)]
            yield paragraph("That leaves these coefficients, and the others as they were:")
            yield self._coefficients({key: proof.left.terms.get(key, 0) for key in changed})
        yield paragraph("No coefficient is negative, so neither is the slack.")

    def _coefficients(self, terms: Mapping[Key, Number]) -> Display:
        def place(key: Key) -> tuple[object, ...]:
            return (1, key[0] is not key[1], *sorted(map(self._atoms.index, key))) if isinstance(key, tuple) else (0,)

        rows = ((self._term(key), formula(self._number(terms[key]))) for key in sorted(terms, key=place))
        return Display(listed([[rf"{term}{{:}}\quad {first}", *rest] for term, (first, *rest) in rows]))

    def _young(self, pair: Pair, young: Young) -> Pieces:
        bound, weight = (tex(self._number(number)) for number in young)
        return [rf"{self._term(pair)}{{:}}\quad M = {bound},\; w = {weight}"]

    def _term(self, key: Key) -> str:
        if isinstance(key, Value):
            return self.f.expected(self.f.value(key)).tex
        first, second = (TexSum.of(self._name(atom)) for atom in key)
        return (first @ second).expected(key[0].time or key[1].time).tex

    def _number(self, number: Number) -> sympy.Expr:
        return to_sympy(self.statement.range.region.formula(number))

    def _name(self, atom: Atom) -> str:
        return f"e_{{{self._atoms.index(atom) + 1}}}"
