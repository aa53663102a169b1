"""The derivation of a theorem for every L, μ and n: the statement first, and then the identities that were checked."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import cast

import sympy

from ...certificates.formulas import Product, factored, products
from ...certificates.theorem import Theorem
from ...certificates.wording import cost_text
from ...certificates.work import first_gradients
from ...checker.theorems import example_setting
from ...guarantees.obligations import START, Kind, Obligation, weighted
from ...kernel.algebra import combine
from ...language.numbers import Number
from ...proofs.ranged.formulas import Formula
from ...proofs.ranged.statement import EMPTY, Part
from ..blocks import Block, Display, Document, Heading, Paragraph, as_text, paragraph, say
from ..formats.markdown import markdown_text
from ..printer.atoms import form_written_out
from ..printer.formulas import Pieces, formula, listed, relation
from ..printer.names import name_tex, parameter_name
from ..printer.oracle import PrintingOracle
from ..printer.sums import Sum
from .algorithm import algorithm, other_points
from .facts import fact_labels, facts
from .guarantees import wording_of
from .notation import Notation
from .problem import assumptions, problem
from .ranged_identities import RangedIdentities
from .symbols import document_of

SKIPPED = r"(N + 1 - \lceil N\rceil)"


def theorem_document(theorem: Theorem) -> Document:
    writer = _Writer(theorem)
    blocks = [Heading("Statement"), *writer.statement(), *algorithm(writer.claim, writer.notation), *writer.proof()]
    return document_of(f"A theorem for {as_text(theorem.method, 80)}", blocks, writer.claim.method)


def theorem_markdown(theorem: Theorem) -> str:
    return markdown_text(document_of("", _Writer(theorem).statement(), theorem.asserted.method), {})


class _Writer:
    def __init__(self, theorem: Theorem) -> None:
        self._theorem, self._statement = theorem, theorem.asserted
        statement, self._scope = self._statement, self._statement.range
        # The rules print in symbols, whatever numbers a notation's setting holds.
        self.notation = Notation(
            statement.method, example_setting(statement.method, statement.assumptions, self._scope)
        )
        self.claim, self._f = statement.claim, PrintingOracle(statement.claim.ledger.trace)
        self._wording, self._linear = wording_of(self.claim), statement.setting.linear
        self._epochs = statement.horizon is not None
        self._end = "H" if statement.skips_steps else "N"

    def _named(self, number: Formula) -> sympy.Expr:
        """In L, μ, κ and n."""
        front, sums = factored(number, self._scope)
        return sympy.Mul(_product(front), *(sympy.Add(*map(_product, terms)) ** power for terms, power in sums))

    def _named_number(self, number: Number) -> Number:
        return cast(Number, self._named(self._scope.region.formula(number)))

    def _expanded(self, number: Formula) -> sympy.Expr:
        return self._named(number) if number.below else sympy.Add(*map(_product, products(number.above, self._scope)))

    def _equation(self, name: str, number: Formula) -> Pieces:
        return relation([name_tex(name)], "=", formula(self._named(number)))

    def statement(self) -> Iterator[Block]:
        statement, bounds = self._statement, self._statement.bounds
        yield from problem(self.notation)
        yield from assumptions(self.notation)
        pinned = {name: value for name, value in statement.parameters.items() if name not in self._scope.free}
        yield paragraph(f"Let {self._range()}." + " Run the algorithm below with" * bool(pinned), "Theorem.")
        if pinned:
            yield Display(listed([self._equation(parameter_name(name), value) for name, value in pinned.items()]))
        rounding = "The length of an epoch is rounded up. " * statement.skips_steps
        cost = " ".join(formula(self._expanded(self._theorem._cost)))
        begun = first_gradients(statement)
        first = f"${' '.join(formula(self._expanded(begun)))}$" if begun else None
        if not self._linear:
            yield paragraph(f"{rounding}Then over any number $K$ of steps,")
            yield Display(listed([*self._wording.conclusion(Sum()), self._equation("constant", bounds["constant"])]))
            text = rf"at most $({cost})/\varepsilon$ component gradients in expectation and one step more"
            yield paragraph(
                rf"To bring that mean down to $\varepsilon$ times the start takes "
                f"{cost_text(statement.method, text, first)}."
            )
            return
        rates = [" ".join(formula(self._named(part.rate))) for part in statement.parts if part.rate]
        restarts = statement.guarantee.has_restarts
        gamma = rf"\min\Bigl({', '.join(rates)}\Bigr)" if rates[1:] else rates[0]
        yield paragraph(
            f"{rounding}Then after any number $k$ of steps"
            + " in all" * self._epochs
            + ", with no restarts" * restarts
            + ","
        )
        yield Display(listed([self._conclusion(), [rf"\gamma = {gamma}"]]))
        if "upper" not in bounds:
            yield paragraph("Here the potential at the start is")
            yield Display([relation(["V_0"], "=", self._first_potential().pieces)])
        kind = "component gradients" if self.claim.step.samples else "gradients"
        text = f"at most ${cost}$ {kind}{self._on_average}"
        yield paragraph(f"Each factor $e$ by which the bound shrinks takes {cost_text(statement.method, text, first)}.")

    def _first_potential(self) -> Sum:
        def at_start(weights: Iterable[Mapping[str, Formula]]) -> Sum:
            form = combine(summand for each in weights for summand in weighted(each, self.claim.ledger.start))
            return form_written_out(self._f, form.map(self._named_number))

        parts = self._statement.parts
        first, growth = at_start(part.weights for part in parts), at_start(part.slopes for part in parts)
        return first + growth.after(SKIPPED) if self._statement.skips_steps and growth.terms else first

    @property
    def _on_average(self) -> str:
        return " in expectation" * bool(self.claim.step.paths[1:])

    def _range(self) -> str:
        sizes = {"kappa": r"\kappa = L/\mu", "n": "n"}
        found = ["$L > 0$", *(rf"${sizes[name]} \ge {least}$" for name, (least, _) in self._scope.unbounded.items())]
        for name, (most, with_zero) in self._scope.free.items():
            sign, top = r"\le" if with_zero else "<", " ".join(formula(self._named(self._scope.parse(most))))
            found.append(rf"$0 {sign} {name_tex(parameter_name(name))} \le {top}$")
        return " and ".join(filter(None, [", ".join(found[:-1]), found[-1]]))

    def _conclusion(self) -> Pieces:
        bounds, quantity = self._statement.bounds, self._statement.quantity
        start = self._f.quantity(quantity, "0") if "upper" in bounds else Sum.of("V_0")
        ratio = self._expanded(bounds.get("upper", 1) / bounds["lower"])
        now = self._f.quantity(quantity, "k")
        now = now.after(r"\mathbb{E}") if self.claim.step.samples or self.claim.step.paths[1:] else now
        return relation(now.pieces, "≤", (start.after(r"(1 - \gamma)^{k}") * ratio).pieces)

    def _name(self, part: int | None = None, k: str = "k") -> str:
        """The potential, or one part of it."""
        whole = f"R_{{{k}}}" if self._epochs else "V"
        return whole if part is None or not self._statement.parts[1:] else f"{whole}^{{({part + 1})}}"

    def _part(self, part: Part) -> Sum:
        total, k = Sum(), sympy.Symbol("k")
        for term, weight in part.weights.items():
            written = self._named(weight)
            if term in part.slopes and not part.at(self._statement.horizon or 0)[term]:
                written *= 1 - k / sympy.Symbol(self._end)
            elif term in part.slopes:
                written += k * self._named(part.slopes[term])
            total += self._f.term(term, self.claim.numbers) * written
        return total

    def _potential(self) -> Iterator[Block]:
        statement, parts = self._statement, self._statement.parts
        summed = " = " + " + ".join(map(self._name, range(len(parts)))) if parts[1:] else ""
        yield paragraph(f"The proof follows a potential ${self._name()}{summed}$ and the quantity $Q$. Let")
        lines = [relation([self._name(i)], "=", self._part(part).pieces) for i, part in enumerate(parts)]
        lines.append(relation(["Q"], "=", self._f.quantity(statement.quantity).pieces))
        lines += [self._equation(f"gamma{i}", part.rate) for i, part in enumerate(parts, 1) if part.rate and parts[1:]]
        if self._linear:
            lines.append(self._equation("lower", statement.bounds["lower"]))
        if "upper" in statement.bounds:
            lines.append(relation(["U"], "=", formula(self._expanded(statement.bounds["upper"]))))
        yield Display(listed(lines))
        if self._f.trace.tables:
            yield paragraph("A table's spread is the mean squared distance of its entries from those of the solution.")
        if self._epochs:
            longer = (
                r" An epoch uses the last $\lceil N\rceil$ steps up to $H = N + 1$. Each inequality is affine in the "
                r"number that it skips, so we treat an epoch that skips none, and one that skips them all, which a bar "
                r"marks. The theorem's $V$ lies between the two: it is $R_k$ at $k = H - \lceil N\rceil$."
            )
            yield paragraph(
                rf"Here $k = 0, \dots, {self._end}$ counts the steps of an epoch, and $V$ is what $R_0$ would be if an "
                "epoch began at this state." + longer * statement.skips_steps
            )

    def _inequality(self, kind: Kind, k: str, part: int = 0, empty: bool = False) -> str:
        parts, now = self._statement.parts, self._name(None, k)
        following = {"0": "1", f"{self._end}-1": self._end}.get(k, f"{k}+1")
        after, first = self._name(None, following) + "^{+}", r"\bar{V}" if empty else "V"
        if kind == Kind.STEP and not self._linear:
            return rf"{after} + Q{'^{+}' * (self._statement.guarantee.labels['iterates'] == 'new')} \le {now}"
        if kind == Kind.STEP:
            gains = "".join(rf" - \gamma_{i + 1} {self._name(i, k)}" for i in range(len(parts)))
            return rf"{after} \le " + (now + gains if parts[1:] else rf"(1 - \gamma) {now}")
        if kind == Kind.BOUND:
            return (r"\ell Q" if self._linear and not part else "0") + rf" \le {self._name(part, k)}"
        if kind == Kind.HANDOVER:
            return rf"{first} \le {now}"
        start = self._f.quantity(self._statement.guarantee.labels.get("start", self._statement.quantity), "0")
        return rf"{first}_0 \le {start.after('U' if self._linear else 'C').tex}"

    def _stated(self) -> dict[Obligation, str]:
        """Each obligation as an inequality. With a whole N no step is skipped, so an empty epoch is not needed."""
        found = {}
        for name in sorted(self._theorem.checked.identities, key=lambda name: list(Kind).index(name.kind)):
            k, empty = "" if name.k is None else str(name.k), name.k == EMPTY
            if not empty or self._statement.skips_steps:
                at = self._end if empty else k.replace("N", self._end)
                found[name] = self._inequality(name.kind, at, name.part, empty)
        return found

    def _plan(self) -> Iterator[Block]:
        parts, general = self._statement.parts, [self._inequality(Kind.STEP, "k")]
        general += [self._inequality(Kind.BOUND, "k", part) for part in range(len(parts))]
        general += [self._inequality(Kind.HANDOVER, self._end)] * self._epochs
        general += [self._inequality(Kind.START, "")] * (START in self._theorem.checked.identities)
        yield paragraph("A $+$ marks the expected value after a step, and a $0$ the value at the start. We show that")
        yield Display(listed([[inequality] for inequality in general]))
        least = r"No part is negative, so a step shrinks the potential by $1 - \gamma$, with $\gamma$ the least rate. "
        chaining = self._wording.chaining.partition(" For restarts")[0]
        affine = " Each inequality is affine in $k$, so it is enough to prove it at the two ends."
        yield paragraph(f"The theorem follows. {least * bool(parts[1:])}{chaining}{affine * self._epochs}")

    def proof(self) -> Iterator[Block]:
        stated, arguments = self._stated(), self._theorem.checked.identities
        labels = fact_labels(fact for name in stated for fact in arguments[name].multipliers)
        identities, equalities = RangedIdentities(self._theorem, self._f, labels), []
        potential, body = list(self._potential()), list(facts(self.claim, self.notation, labels, self._f))
        body += identities.preamble()
        for name, inequality in stated.items():
            if blocks := list(identities.slack(name)):
                body += [Paragraph(say(f"For ${inequality}$,"), [name.kind.value.capitalize() + "."]), *blocks]
            else:
                equalities.append(f"${inequality}$")
        yield Heading("Proof")
        yield from potential
        yield from other_points(self.claim, self.notation, self._f)
        yield from self._plan()
        yield from body
        if equalities:
            yield paragraph(f"The two sides are the same in {', and in '.join(equalities)}.")


def _product(product: Product) -> sympy.Expr:
    names = {name: name if name in ("L", "mu", "kappa", "n") else parameter_name(name) for name in product.powers}
    powers = (sympy.Symbol(names[name]) ** sympy.Rational(power) for name, power in product.powers.items())
    return sympy.Mul(sympy.Rational(product.number), *powers)
