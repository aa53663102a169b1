"""The derivation of a certificate that has a hand proof: its recursion, a table of it, and the proof."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from fractions import Fraction
from typing import cast

import sympy

from ....guarantees.claim import Checked
from ....guarantees.guarantee import Chaining
from ....guarantees.obligations import Kind, Obligation
from ....language.errors import InputError
from ....proofs.recursion import Backward
from ....search.start import round_up
from ...blocks import Block, Heading, paragraph
from ...printer.formulas import DIGITS, assignment, in_sentence, relation, tex
from ...printer.sums import TexSum
from ..numbers import assignments, tables
from .certificate import ROWS, CertificateWriter, WeightTable
from .lines import HandProof, potential_sum, recursion_blocks, recursion_sides

_PLAIN_TERMS = {"A", "B", "gap(x)", "|x-x*|^2"}
_CORNERS = (
    "No coefficient of the recursion is negative, so the weights at the steps $1$ to $N$ lie in a box, from zero to "
    "those at step $1$. Each inequality is affine in the weights after its step, so it is enough to prove it where "
    "they are at a corner of that box."
)


class RecursionWriter(CertificateWriter):
    """A built-in proof is written in symbols. A file has no lines, so any other is written at its numbers."""

    def __init__(self, checked: Checked) -> None:
        super().__init__(checked)
        self._backward = cast(Backward, self.claim.proof)
        self.why_enough = _CORNERS if self._backward.varying else ""

    def start(self) -> TexSum:
        claim = self.claim
        if not self.wording.first_potential:
            return super().start()
        weights = {term: weight for term, weight in claim.weights().items() if claim.ledger.start[term].terms}
        if claim.guarantee.chaining is Chaining.CONTRACT and not weights.keys() <= _PLAIN_TERMS:
            return self.f.quantity(claim.quantity, "0") * round_up(Fraction(claim.upper) / claim.lower)
        lower = claim.lower if claim.guarantee.chaining is Chaining.CONTRACT else 1
        shown = {term: Fraction(weight) / lower for term, weight in weights.items()}
        shown |= {term: round_up(shown[term]) for term in shown.keys() & _PLAIN_TERMS}
        return sum((self.f.term(term, claim.numbers, "0") * weight for term, weight in shown.items()), TexSum())

    def weight_table(self, count: int = ROWS) -> WeightTable:
        if not self._backward.formulas:
            columns = {f"w{i}": term for i, term in enumerate(self._backward.potential, 1)}
            row = {name: float(self.claim.weights()[term]) for name, term in columns.items()}
            return WeightTable([{"k": 0, **row}], columns, [])
        steps, weights = self.steps_shown(count), [f"{name}_k" for name in self._backward.varying]
        steps.add(max(max(steps) - 1, 0))
        return WeightTable([{"k": k, **self._row(k, weights)} for k in sorted(steps)], {}, weights)

    def _row(self, k: int, weights: list[str]) -> dict[str, float]:
        """A formula that begins 1 − … may be too close to 1 for a float, so its distance from 1 is given."""
        claim, backward = self.claim, self._backward
        if k and k == claim.length:
            return dict.fromkeys(weights, 0.0)
        read, columns = backward.reader(claim, backward.following(claim, k + 1)), dict.fromkeys(weights)
        for name, text in backward.formulas.items():
            is_near_one = text.startswith("1 - ") and name not in (*backward.rates, *weights)
            columns[f"1-{name}" if is_near_one else name] = None
        row = {column: read(column).at({}) for column in columns}
        if claim.guarantee.rate == "gamma" and claim.guarantee.varies and backward.rates:
            row.setdefault("m_k", min(read(text).at({}) for text in backward.rates))
        if large := [column for column, value in row.items() if abs(value) > sys.float_info.max]:
            raise InputError(f"{large[0]} is too large to show in a table")
        return {column: float(value) for column, value in row.items()}

    def potential(self) -> Iterator[Block]:
        claim, backward = self.claim, self._backward
        whole = potential_sum(self.f, self.notation) * sympy.Rational(backward.scale)
        at_numbers = claim.guarantee.chaining is Chaining.CONTRACT and not self.notation.paper
        fields = [[assignment(name, getattr(claim, name))] for name in ("lower", "upper") if at_numbers]
        yield from self.wording.potential_blocks([relation([self.wording.potential()], "=", whole.pieces), *fields])
        yield from recursion_blocks(self.notation)

    def proof(self) -> Iterator[Block]:
        yield from HandProof(self.notation).proof() if self.notation.paper else super().proof()
        yield from self._values() if self._backward.formulas else ()

    def remarks(self) -> list[Block]:
        weights = self._backward.varying
        corners = self._backward.corners(self.claim).items() if weights else ()
        return [
            paragraph(f"After the step $k_{str(k)[1:]}$, {in_sentence(map(assignment, weights, at))}.")
            for k, at in corners
        ]

    def sides(self, obligation: Obligation) -> tuple[TexSum, TexSum]:
        if obligation.kind is Kind.STEP and self.claim.guarantee.has_restarts:
            return recursion_sides(self.wording, obligation, sympy.Symbol("gamma"))
        return super().sides(obligation)

    def _values(self) -> Iterator[Block]:
        yield Heading("The formulas at the certified parameters")
        rows = self.weight_table(11).rows
        if not rows[1:]:
            yield assignments({name: value for name, value in rows[0].items() if name != "k"})
            return
        # No check reads the rates of a file, so m_k is only said to be their least.
        rates = [tex(self.notation.read(text)) for text in self._backward.rates]
        least = rf"\min({', '.join(rates)})" if rates[1:] else "".join(rates)
        legend = f" Here $m_k = {least}$." if "m_k" in rows[0].keys() - self._backward.formulas.keys() else ""
        yield paragraph(f"The values are rounded to {DIGITS} digits.{legend}")
        yield from tables(rows)
        yield from [self.figure()] if self._backward.varying else []
