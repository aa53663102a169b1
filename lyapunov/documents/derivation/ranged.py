"""The derivation of a theorem for every L, μ and n: the statement first, and then the identities that were checked."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from sympy import Symbol

from ...certificates.theorem import Theorem
from ...certificates.wording import cost_text
from ...certificates.work import first_gradients
from ...checker.theorems import example_setting
from ...guarantees.obligations import Kind, Obligation, weighted
from ...kernel.algebra import combine
from ...proofs.ranged.formulas import Formula
from ...proofs.ranged.statement import EMPTY, END, LAST_STEP, Part
from ..blocks import Block, Display, Document, Heading, as_text, paragraph
from ..formats.markdown import markdown_text
from ..printer.atoms import form_written_out
from ..printer.formulas import equation, listed, relation, tex
from ..printer.names import parameter_name
from ..printer.oracle import PrintingOracle
from ..printer.ranges import in_constants, variables
from ..printer.sums import TexSum
from .algorithm import algorithm
from .guarantees import Wording
from .notation import Notation
from .outline import searched_proof
from .problem import assumptions, problem
from .symbols import document_of

_SKIPPING = (
    r"An epoch uses the last $\lceil N\rceil$ steps up to $H = N + 1$. Each inequality is affine in the number that it "
    r"skips, so we treat an epoch that skips none, and one that skips them all, which a bar marks. The theorem's $V$ "
    r"lies between the two: it is $R_k$ at $k = H - \lceil N\rceil$."
)
_BERNSTEIN = (
    r"Signs rest on Bernstein coefficients. On $[0, b]$ the polynomials $(x/b)^j (1 - x/b)^{d - j}$ are non-negative, "
    "and so are their products over several variables. So a polynomial is non-negative, and a matrix of polynomials is "
    "positive semidefinite, if each of its coefficients in that basis is. That was checked in exact fractions for "
    "every coefficient and every matrix below, on the whole range or on each of the boxes made by halving it."
)


def theorem_document(theorem: Theorem) -> Document:
    writer = _TheoremWriter(theorem)
    blocks = [Heading("Statement"), *writer.statement(), *algorithm(writer.wording, writer.notation), *writer.proof()]
    return document_of(f"A theorem for {as_text(theorem.method, 80)}", blocks, writer.claim.method)


def theorem_markdown(theorem: Theorem) -> str:
    return markdown_text(document_of("", _TheoremWriter(theorem).statement(), theorem.asserted.method), {})


class _TheoremWriter:
    def __init__(self, theorem: Theorem) -> None:
        self._theorem, self._statement, self.claim = theorem, theorem.asserted, theorem.checked.claim
        statement, self._scope, self._parts = self._statement, self._statement.range, self._statement.parts
        # The rules print in symbols, whatever numbers a notation's setting holds.
        setting = example_setting(statement.method, statement.assumptions, self._scope)
        self.notation, self._f = Notation(statement.method, setting), PrintingOracle(self.claim.ledger.trace)
        # A theorem has no T, so it speaks of the method with no restarts.
        loop = tuple(name for name in statement.guarantee.loop_parameters if name in statement.parameters)
        self.wording = Wording(self.claim, replace(statement.guarantee, loop_parameters=loop))
        self._end = Symbol("H" if statement.skips_steps else "N")

    def _named(self, number: Any, expanded: bool = False) -> Any:
        return in_constants(self._scope.region.formula(number), self._scope, expanded)

    def statement(self) -> Iterator[Block]:
        statement, bounds = self._statement, self._statement.bounds
        yield from problem(self.notation)
        yield from assumptions(self.notation)
        pinned = {parameter_name(name): at for name, at in statement.parameters.items() if name not in self._scope.free}
        yield paragraph(f"Let {self._range()}.{' Run the algorithm below with' if pinned else ''}", "Theorem.")
        if pinned:
            yield Display(listed([equation(name, self._named(number)) for name, number in pinned.items()]))
        rounding = "The length of an epoch is rounded up. " if statement.skips_steps else ""
        restarts = ", with no restarts" if statement.guarantee.has_restarts else ""
        yield paragraph(f"{rounding}Then {self.wording.when}{restarts},")
        cost, begun = tex(self._named(self._theorem.cost_formula, True)), first_gradients(statement)
        first = f"${tex(self._named(begun, True))}$" if begun else None
        unit = "component gradients" if self.claim.step.samples else "gradients"
        unit += " in expectation" if self.claim.step.paths[1:] else ""
        if "constant" in bounds:
            yield Display(
                listed([*self.wording.conclusion(TexSum()), equation("constant", self._named(bounds["constant"]))])
            )
            text = cost_text(statement.method, rf"at most $({cost})/\varepsilon$ {unit} and one step more", first)
            yield paragraph(rf"To bring that mean down to $\varepsilon$ times the start takes {text}.")
            return
        rates = [tex(self._named(part.rate)) for part in self._parts]
        gamma = rf"\min\Bigl({', '.join(rates)}\Bigr)" if rates[1:] else rates[0]
        start = self._f.quantity(statement.quantity, "0") if "upper" in bounds else TexSum.of("V_0")
        start *= self._named(bounds.get("upper", 1) / bounds["lower"], True)
        yield Display(listed([*self.wording.conclusion(start), [rf"\gamma = {gamma}"]]))
        if "upper" not in bounds:
            yield paragraph("Here the potential at the start is")
            yield Display([relation(["V_0"], "=", self._first_potential().pieces)])
        text = cost_text(statement.method, f"at most ${cost}$ {unit}", first)
        yield paragraph(f"Each factor $e$ by which the bound shrinks takes {text}.")

    def _range(self) -> str:
        sizes = {"kappa": r"\kappa = L/\mu", "n": "n"}
        found = ["$L > 0$", *(rf"${sizes[name]} \ge {least}$" for name, (least, _) in self._scope.unbounded.items())]
        for name, (most, with_zero) in self._scope.free.items():
            sign, top = r"\le" if with_zero else "<", tex(self._named(self._scope.parse(most)))
            found.append(rf"$0 {sign} {tex(Symbol(parameter_name(name)))} \le {top}$")
        return " and ".join(filter(None, [", ".join(found[:-1]), found[-1]]))

    def _first_potential(self) -> TexSum:
        def at_start(weights: Iterable[Mapping[str, Formula]]) -> TexSum:
            form = combine(summand for each in weights for summand in weighted(each, self.claim.ledger.start))
            return form_written_out(self._f, form.map(self._named))

        first, growth = at_start(part.weights for part in self._parts), at_start(part.slopes for part in self._parts)
        skipped = self._statement.skips_steps and growth.terms
        return first + growth.after(r"(N + 1 - \lceil N\rceil)") if skipped else first

    def _name(self, part: int, k: object = "k") -> str:
        return self.wording.potential(k) + (f"^{{({part + 1})}}" if self._parts[1:] else "")

    def _part(self, part: Part) -> TexSum:
        total, k = TexSum(), Symbol("k")
        for term, weight in part.weights.items():
            written = self._named(weight)
            if term in part.slopes and not part.at(self._statement.horizon or 0)[term]:
                written *= 1 - k / self._end
            elif term in part.slopes:
                written += k * self._named(part.slopes[term])
            total += self._f.term(term, self.claim.numbers) * written
        return total

    def _potential(self) -> Iterator[Block]:
        parts, bounds = self._parts, self._statement.bounds
        lines = [relation([self._name(i)], "=", self._part(part).pieces) for i, part in enumerate(parts)]
        if parts[1:]:
            lines.insert(0, [f"{self.wording.potential()} = {' + '.join(map(self._name, range(len(parts))))}"])
            lines += [equation(f"gamma{i}", self._named(part.rate)) for i, part in enumerate(parts, 1)]
        lines += [equation(name, self._named(bounds[name], name == "upper")) for name in bounds if name != "constant"]
        yield from self.wording.potential_blocks(lines, end=self._end)
        if self._statement.skips_steps:
            yield paragraph(_SKIPPING)

    def _sides(self, obligation: Obligation) -> tuple[TexSum, TexSum]:
        k = {LAST_STEP: self._end - 1, END: self._end, EMPTY: self._end}.get(str(obligation.k), obligation.k)
        smaller, larger = self.wording.sides(obligation._replace(k=k), r"\bar{V}" if obligation.k == EMPTY else "V")
        if obligation.kind is Kind.BOUND:
            return TexSum() if obligation.part else smaller, TexSum.of(self._name(obligation.part, k))
        if obligation.kind is Kind.STEP and self._parts[1:]:
            gains = (TexSum.of(self._name(i, k)) * -Symbol(f"gamma{i + 1}") for i in range(len(self._parts)))
            return smaller, sum(gains, TexSum.of(self.wording.potential(k)))
        return smaller, larger

    def proof(self) -> Iterator[Block]:
        # With a whole N no step is skipped, so the epoch that skips them all is not needed.
        checked, skips = self._theorem.checked.identities, self._statement.skips_steps
        identities = {
            key: checked[key] for kind in Kind for key in checked if key.kind is kind and (skips or key.k != EMPTY)
        }
        why = []
        if self._parts[1:]:
            why.append(
                r"No part is negative, so a step shrinks the potential by $1 - \gamma$, with $\gamma$ the least rate."
            )
        if self.wording.guarantee.varies:
            why.append("Each inequality is affine in $k$, so it is enough to prove it at the two ends.")
        written_in = paragraph(f"Their coefficients are written in {', '.join(variables(self._scope))}.")
        remarks = [written_in, paragraph(_BERNSTEIN)] if self._scope.region.tops else []
        return searched_proof(
            self.wording, self.notation, self._f, self._potential(), identities, self._sides, " ".join(why), remarks
        )
