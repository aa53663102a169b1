"""The derivation of a searched proof, from the identities that the kernel checked."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from typing import cast

from sympy import Symbol

from ....guarantees.claim import Checked
from ....guarantees.obligations import START, Obligation
from ....proofs.searched import Searched
from ....search.start import FirstPotential, bound_start, first_potential, round_up
from ...blocks import Block, Paragraph, as_text, paragraph
from ...printer.formulas import LONGEST_EXACT, assignment, length, relation
from ...printer.sums import TexSum
from ..numbers import tables
from .certificate import ROWS, CertificateWriter, WeightTable

_AFFINE = (
    "Between two knots each inequality is affine in $k$. So it is enough to prove the first and the last step of each "
    "piece, and the other inequalities at the knots."
)


class SearchedWriter(CertificateWriter):
    def __init__(self, checked: Checked) -> None:
        super().__init__(checked)
        self._proof = cast(Searched, self.claim.proof)
        self.why_enough = _AFFINE if self.claim.guarantee.varies else ""

    @cached_property
    def _start(self) -> FirstPotential | None:
        return bound_start(self.claim, brief=True) if self.wording.first_potential else None

    def start(self) -> TexSum:
        lower = self.claim.lower
        if not self.wording.first_potential:
            return super().start()
        if self._start is None:
            return TexSum.of(self.wording.first_potential) / (1 if lower == 1 else Symbol("ell"))
        return self._at_start({name: round_up(weight / lower) for name, weight in self._start.weights.items()})

    def _at_start(self, weights: Mapping[str, Fraction]) -> TexSum:
        return sum((self.f.quantity(name, "0") * weight for name, weight in weights.items()), TexSum())

    def theorem(self) -> Iterator[Block]:
        yield from super().theorem()
        if self._start is None and self.wording.first_potential:
            lower = [[assignment("ell", self.claim.lower)]] if self.claim.lower != 1 else []
            yield from self.start_in_full(first_potential(self.claim), *lower)

    @cached_property
    def _columns(self) -> dict[str, str]:
        """The term that each column weighs: c_k and d_k the distances to the snapshots, and a1, a2, … the rest."""
        method = self.claim.method
        weighed = [term for term in self.claim.terms if any(weights[term] for weights in self._proof.potential)]
        named = {}
        for snapshot, point in method.snapshots.items():
            if point in method.iterates.values() and f"|{snapshot}-{point}|^2" in weighed:
                named[{"x": "c_k", "y": "d_k"}[method.block(point)]] = f"|{snapshot}-{point}|^2"
        others = [term for term in weighed if term not in named.values()]
        return {f"a{i}": term for i, term in enumerate(others, 1)} | named

    @cached_property
    def _varying(self) -> dict[str, str]:
        potential = self._proof.potential
        return {name: term for name, term in self._columns.items() if len({at[term] for at in potential}) > 1}

    def weight_table(self, count: int = ROWS) -> WeightTable:
        weights = {k: self.claim.weights(k) for k in sorted(self.steps_shown(count) | set(self._proof.knots))}
        rows = [{"k": k} | {name: float(at[term]) for name, term in self._columns.items()} for k, at in weights.items()]
        return WeightTable(rows, self._columns, list(self._varying))

    def potential(self) -> Iterator[Block]:
        claim, f, varying, whole = self.claim, self.f, self._varying, self.wording.potential()
        fixed = {name: Fraction(claim.weights()[term]) for name, term in self._columns.items() if name not in varying}
        long = {name: weight for name, weight in fixed.items() if length(weight) > LONGEST_EXACT}
        total = TexSum()
        for name, term in self._columns.items():
            total += f.term(term, claim.numbers) * (Symbol(name) if name in varying | long else fixed[name])
        fields = [[assignment(name, claim.bounds[name])] for name in claim.guarantee.searched if name != "noise"]
        fields += [[assignment(name, weight)] for name, weight in long.items()]
        yield from self.wording.potential_blocks([relation([whole], "=", total.pieces), *fields])
        if claim.method.potential is not None:
            yield Paragraph([f"Its terms are, in order: {'; '.join(map(as_text, self._columns.values()))}."])
        if varying:
            yield paragraph("The weights are linear in $k$ between these knots:")
            rows = {k: claim.weights(k) for k in self._proof.knots}
            yield from tables([{"k": k} | {name: at[term] for name, term in varying.items()} for k, at in rows.items()])
            yield self.figure()

    def sides(self, obligation: Obligation) -> tuple[TexSum, TexSum]:
        smaller, larger = super().sides(obligation)
        return smaller, self._at_start(self._start.weights) if self._start and obligation == START else larger

    def proof(self) -> Iterator[Block]:
        if self._start:
            self.proofs = {**self.proofs, START: self._start.identity}
        return super().proof()
