"""The argument for a reader with a pencil: multiply out, use Young's inequality, and compare terms."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import floor, log10

import sympy

from ....certificates.pencil import ANY_STEP, Basis, Pair, Tally, Young, coordinates, polynomial, vector_of
from ....classes.rules import Fact
from ....guarantees.obligations import Obligation
from ....kernel.algebra import Atom, Key, Value
from ....language.numbers import Exact, Number
from ....proofs.ranged.statement import Statement
from ...blocks import Block, Display, paragraph
from ...printer.atoms import written_out
from ...printer.expressions import to_sympy, variable
from ...printer.formulas import Pieces, bracketed, exact_tex, listed, relation, signed_sum, tex
from ...printer.oracle import PrintingOracle
from ...printer.ranges import variables
from ...printer.sums import TexSum, grouped
from ..identities import slack_meaning, slack_of
from ..writer import Writer

_YOUNG = (
    r"Young's inequality with the weight $\zeta$ says that $c\langle u, v\rangle \ge -M(\zeta\Vert u\Vert^2 + "
    r"\Vert v\Vert^2/\zeta)/2$ if $\vert c\vert \le M$."
)
_TERM_BY_TERM = (
    " No variable is above $1$, so each sign below follows term by term: the negative terms are outweighed by "
    "positive ones with no higher powers."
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

    def blocks(self, labels: Mapping[Fact, str], writer: Writer) -> Iterator[Block]:
        ranges = list(variables(self.statement.range))
        ranges += [r"$s = 1 - (k + 1)/N \in [0, 1]$"] if ANY_STEP in self.proofs else []
        text = f"{slack_meaning(self.f)} That of a fact is written as in ${slack_of('F1')}$, and is never negative. "
        text += _YOUNG if any(proof.youngs for proof in self.proofs.values()) else ""
        text += f" Let {', '.join(ranges)}.{_TERM_BY_TERM}" if ranges else ""
        yield paragraph(text + (" Write" if self._atoms else ""))
        if self._atoms:
            meanings = {self._name(atom): written_out(self.f, vector_of(atom, self.basis)) for atom in self._atoms}
            named = [relation([name], "=", meaning.pieces) for name, meaning in meanings.items()]
            yield Display(listed([*named, *self._moves()]))
        for obligation, proof in self._worked.items():
            yield from (writer.introduced(obligation), *self._tally(proof, labels))
        plain = ", in ".join(f"${writer.stated(key)}$" for key in self.proofs if key not in self._worked)
        sentences = [f"In {plain}, no gap and no square weighs more on the left than on the right."] if plain else []
        sentences += ["The bounds are affine in $k$, so their two ends are enough."] if ANY_STEP in self.proofs else []
        yield from [paragraph(" ".join(sentences))] if sentences else ()

    def _moves(self) -> Iterator[Pieces]:
        points = self.f.trace.points
        for name in (name for name in self.statement.method.state if name in points and f"{name}+" in points):
            shares = coordinates(points[f"{name}+"] - points[name], self.basis).terms
            if f"{name}+" in self.f.mentioned and shares.keys() <= set(self._atoms):
                move = grouped({self._name(atom): self._number(c) for atom, c in shares.items()})
                yield relation((self.f.point(f"{name}+") - self.f.point(name)).pieces, "=", move.pieces)

    def _tally(self, proof: Tally, labels: Mapping[Fact, str]) -> Iterator[Block]:
        used = [(fact, _decimals(proof.multipliers[fact])) for fact in labels if fact in proof.multipliers]
        summands = [" ".join([*number, slack_of(labels[fact])]) for fact, number in used]
        summands += ["r"] if proof.rest.terms else []
        yield Display([relation([r"\mathrm{slack}"], "=", signed_sum((False, [each]) for each in summands))])
        if not proof.rest.terms:
            return
        ending = "" if proof.youngs else ", none of which is negative"
        yield paragraph(f"Multiplied out, $r$ is the sum of these terms with these coefficients{ending}:")
        yield self._coefficients(proof.rest.terms)
        if proof.youngs:
            yield paragraph("Young's inequality takes away each inner product, with")
            yield Display(listed([self._young(pair, young) for pair, young in proof.youngs.items()]))
            changed = [(atom, atom) for atom in self._atoms if any(atom in pair for pair in proof.youngs)]
            yield paragraph("That changes only these coefficients, and leaves none negative:")
            yield self._coefficients({key: proof.left.terms.get(key, 0) for key in changed})

    def _coefficients(self, terms: Mapping[Key, Number]) -> Display:
        def place(key: Key) -> tuple[object, ...]:
            return (1, key[0] is not key[1], *sorted(map(self._atoms.index, key))) if isinstance(key, tuple) else (0,)

        rows = ((self._term(key), _decimals(terms[key])) for key in sorted(terms, key=place))
        return Display(listed([[rf"{term}{{:}}\quad {first}", *rest] for term, (first, *rest) in rows]))

    def _young(self, pair: Pair, young: Young) -> Pieces:
        bound, weight = (" ".join(_decimals(number)) for number in young)
        return [rf"{self._term(pair)}{{:}}\quad M = {bound},\; \zeta = {weight}"]

    def _term(self, key: Key) -> str:
        if isinstance(key, Value):
            return self.f.expected(self.f.value(key)).tex
        first, second = (TexSum.of(self._name(atom)) for atom in key)
        return (first @ second).expected(key[0].time or key[1].time).tex

    def _number(self, number: Number) -> sympy.Expr:
        return to_sympy(self.statement.range.region.formula(number))

    def _name(self, atom: Atom) -> str:
        return f"e_{{{self._atoms.index(atom) + 1}}}"


def _decimals(number: Number) -> Pieces:
    """A monomial times a sum, with the largest terms first. A power of ten goes in front of numbers that are small."""
    terms = {key: Fraction(c) for key, c in polynomial(number).terms.items()}
    if not terms:
        return ["0"]
    least = {name: min(polynomial(number).powers(name)) for name in polynomial(number).free_symbols}
    shift = floor(log10(max(map(abs, terms.values())))) - 1 if len(terms) > 1 else 0
    shift = shift if shift < -2 else 0

    def written(factor: Exact, powers: Mapping[str, int]) -> str:
        factors = [tex(variable(name)) + ("" if p == 1 else f"^{{{p}}}") for name, p in sorted(powers.items()) if p]
        digits = [] if factor == 1 and factors else [exact_tex(factor, as_decimal=True) or str(factor)]
        return r"\,".join([*digits, " ".join(factors)] if factors else digits)

    if len(terms) == 1:
        return signed_sum((c < 0, [written(abs(c), least)]) for c in terms.values())
    inside = [(c, {name: dict(key).get(name, 0) - least[name] for name in least}) for key, c in terms.items()]
    inside.sort(key=lambda term: (sum(term[1].values()), -term[0]))
    total = signed_sum((c < 0, [written(abs(c) / Fraction(10) ** shift, powers)]) for c, powers in inside)
    front = (f"10^{{{shift}}} " if shift else "") + (written(1, least) if any(least.values()) else "")
    first, *rest = bracketed(total)
    return [front + first, *rest]
