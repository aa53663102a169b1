"""The derivation of a theorem for every L, μ and n: the statement first, and then the identities that were checked."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sympy import Symbol

from ....certificates.formulas import ends
from ....certificates.pencil import Basis, NotForAPencilError, read_tallies
from ....certificates.theorem import Case
from ....certificates.wording import cost_text, last_epoch, sent_text, vanishing_constants
from ....checker.theorems import example_setting
from ....classes.rules import Fact
from ....guarantees.obligations import Kind, Obligation, weighted
from ....kernel.algebra import Form, Value, combine
from ....proofs.ranged.cases import whole_range
from ....proofs.ranged.cost import doubling_constant, snapshot_gradients
from ....proofs.ranged.ranges import INVERSE_CONTRACTION, OMEGA, Range
from ....proofs.ranged.statement import EMPTY, END, FIRST, LAST_STEP, Part, Statement
from ...blocks import Block, paragraph
from ...printer.atoms import form_written_out
from ...printer.formulas import equation, in_sentence, relation, tex
from ...printer.names import parameter_name
from ...printer.ranges import in_constants, variables
from ...printer.sums import TexSum
from ...symbolic_step import in_symbols
from ..identities import BERNSTEIN
from ..notation import Notation
from ..writer import Writer
from .pencil import ByPencil

_SCALING = (
    "To divide the problem by $L$, and take the steps for $L = 1$, leaves the iterates as they are. So let $L = 1$."
)
_PARTS = r"No part is negative, so a step shrinks the potential by $1 - \gamma$, with $\gamma$ the least rate."
_AFFINE = "Each inequality is affine in $k$, so it is enough to prove it at the two ends."
_SKIPPING = (
    r"An epoch uses the last $\lceil N\rceil$ steps up to $H = N + 1$. Each inequality is affine in the number that it "
    r"skips, so we treat an epoch that skips none, and one that skips them all, which a bar marks. The theorem's $V$ "
    r"lies between the two: it is $R_k$ at $k = H - \lceil N\rceil$."
)


def _has_gap(case: Case) -> bool:
    """The gaps of a game are defined only if some proof has one."""
    facts, identities = case.checked.claim.facts, case.checked.identities.values()
    forms = [form for each in identities for form in (each.slack, *map(facts.__getitem__, each.multipliers))]
    return any(isinstance(key, Value) and key.at for form in forms for key in form.terms)


def _range(statement: Statement, scope: Range) -> list[str]:
    sizes = {"kappa": r"\kappa = L/\mu", "n": "n", "batch": "b", "strong_growth": r"\rho"}
    own = {OMEGA: r"\omega \ge 0", INVERSE_CONTRACTION: r"0 < \alpha \le 1"}
    found = ["L > 0", *([r"\sigma^2 \ge 0"] if scope.noisy else [])]
    found += [f"{name} = 0" for name in vanishing_constants(statement.setting)]
    for name in [name for name in scope.sizes if name not in own]:
        least, most = (end and tex(in_constants(end, scope)) for end in ends(scope, name))
        found.append(rf"{least} \le {sizes[name]} < {most}" if most else rf"{sizes[name]} \ge {least}")
    found += [own[name] for name in scope.sizes if name in own]
    for name, (_, with_zero) in scope.free.items():
        sign, top = r"\le" if with_zero else "<", tex(in_constants(scope.unit(name), scope))
        found.append(rf"0 {sign} {tex(Symbol(parameter_name(name)))} \le {top}")
    return found


class _TheoremWriter(Writer):
    title = "A theorem for"
    _statement: Statement

    def _named(self, number: Any, expanded: bool = False) -> Any:
        return in_constants(self._statement.range.region.formula(number), self._statement.range, expanded)

    def theorem(self) -> Iterator[Block]:
        statement, wording = self._statement, self.wording
        named = {parameter_name(n): at for n, at in statement.pinned.items()}
        parameters = "the parameters below" if named else ""
        named |= {wording.symbols[n].name: statement.bounds[n] for n in wording.shown if n in statement.bounds}
        numbers = [equation(name, self._named(number)) for name, number in named.items()]
        numbers += [[f"K = {self.claim.parameters['horizon']}"]] if "horizon" in self.claim.parameters else []
        if rates := [tex(self._named(part.rate)) for part in statement.parts if part.rate]:
            numbers.append([r"\gamma = " + (rf"\min\Bigl({', '.join(rates)}\Bigr)" if rates[1:] else rates[0])])
        return self.stated_theorem(_range(statement, statement.range), parameters, numbers)


class ScaledWriter(_TheoremWriter):
    """`at_one` writes the certificate at L = 1, from which the theorem follows."""

    def __init__(self, statement: Statement, at_one: Writer) -> None:
        super().__init__(at_one.claim, at_one.proofs, at_one.notation)
        self._statement, self._at_one = statement, at_one

    def algorithm(self) -> Iterator[Block]:
        yield from self._at_one.algorithm()
        if in_symbols(self.claim) is None:  # so it was printed with the numbers of the certificate
            yield paragraph("That is the method for $L = 1$. For any other $L$, it takes those steps on $f/L$.")

    def proof(self) -> Iterator[Block]:
        yield from (paragraph(_SCALING), *self._at_one.proof())


class CaseWriter(_TheoremWriter):
    """Of one among all the `cases` of a theorem."""

    def __init__(self, case: Case, cases: Sequence[Case]) -> None:
        self._case, self._cases, self._statement = case, cases, case.asserted
        statement, self._scope, self._parts = case.asserted, case.asserted.range, case.asserted.parts
        self._end = Symbol("H" if statement.skips_steps else "N")
        proofs: Mapping[Obligation, Any] = case.checked.identities
        self._basis: Basis | None = None  # if the proof is one for a pencil
        with suppress(NotForAPencilError):
            proofs, self._basis = read_tallies(statement, proofs)
        # The rules print in symbols, whatever numbers a notation's setting holds.
        setting, batches = (
            example_setting(statement.method, statement.assumptions, self._scope),
            "batch" in statement.parameters,
        )
        notation = Notation(statement.method, setting, batches, uses_gaps=any(map(_has_gap, cases)))
        # A theorem has no T, so it speaks of the method with no restarts.
        loop = tuple(name for name in statement.guarantee.loop_parameters if name in statement.parameters)
        guarantee = replace(statement.guarantee, loop_parameters=loop)
        super().__init__(case.checked.claim, _needed(statement, proofs), notation, guarantee)
        self.case = f"Case {cases.index(case) + 1}" if cases[1:] else ""
        if "N" in statement.parameters and not self._scope.is_whole(statement.parameters["N"]):
            self.rounding = "The length of an epoch is rounded up. "
        reasons = {_PARTS: self._parts[1:], _AFFINE: guarantee.varies and self._basis is None}
        self.why_enough = " ".join(filter(reasons.get, reasons))

    def theorem(self) -> Iterator[Block]:
        if self.case and self._case is self._cases[0]:
            whole = whole_range([case.asserted.range for case in self._cases])
            yield paragraph(f"These cases cover every {in_sentence(_range(self._statement, whole))}.")
        yield from super().theorem()
        if "lower" in self._statement.bounds and "upper" not in self._statement.bounds:
            skipped = Symbol(r"{(N + 1 - \lceil N\rceil)}") if self._statement.skips_steps else 0
            yield from self.start_in_full(self._weighed(self.claim.ledger.start, skipped))
        yield paragraph(self._cost())

    def start(self) -> TexSum:
        if not self.wording.first_potential:
            return super().start()
        bounds = self._statement.bounds
        start = self._first_error() if "upper" in bounds else TexSum.of("V_0")
        return start * self._named(bounds.get("upper", 1) / bounds.get("lower", self._scope.region.formula(1)), True)

    def _first_error(self) -> TexSum:
        """Of which `upper` times bounds the first potential."""
        error = self.f.quantity(self._statement.quantity, "0")
        return error + self.f.quantity("distance", "0") * Symbol("L") if self._statement.guarantee.grows else error

    def _cost(self) -> str:
        statement, method = self._statement, self._statement.method
        cost, begun = tex(self._named(self._case.cost_formula, True)), snapshot_gradients(self.claim)
        first = tex(self._named(begun, True)) if begun else None
        unit = "component gradients" if self.claim.step.samples else "gradients"
        unit += " in expectation" if self.claim.step.paths[1:] else ""
        above = ", apart from the noise," if statement.guarantee.noisy else ""
        if statement.guarantee.grows:
            ratio = rf"({tex(self._named(doubling_constant(statement)))})\Delta_0/\varepsilon"
            snapshots = rf"{first}\lceil\log_2({ratio})\rceil + " if first else ""
            text = cost_text(method, rf"at most ${snapshots}({cost})(\Delta_0 + L\Theta)/\varepsilon$ {unit}")
            return (
                r"Let $\Delta_0$ bound the first gap and $\Theta$ the first squared distance, and take $m_0 = "
                rf"\lceil L\Theta/\Delta_0\rceil$. To bring the bound down to $\varepsilon \le \Delta_0$ takes {text}."
            )
        if "constant" in statement.bounds:
            text = cost_text(
                method, rf"at most $({cost})/\varepsilon$ {unit} and one step more", first and f"${first}$"
            )
            start = self.f.quantity(self.claim.start, "0").after(r"\varepsilon").tex
            return f"To bring that mean down to ${start}${above} takes {text}."
        text = cost_text(method, f"at most ${cost}$ {unit}{last_epoch(statement)}", first and f"${first}$")
        text += sent_text(statement, lambda sent: f"${tex(self._named(sent))}$")
        return f"Each factor $e$ by which the bound shrinks{above} takes {text}."

    def _weighed(self, terms: Mapping[str, Form], k: Any = 0) -> Form:
        """The potential at step k, from its terms as they are at one state."""
        weights = combine(summand for part in self._parts for summand in weighted(part.weights, terms))
        slopes = combine(summand for part in self._parts for summand in weighted(part.slopes, terms))
        return weights.map(self._named) + slopes.map(self._named) * k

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
            total += self.f.term(term, self.claim.numbers) * written
        return total

    def potential(self) -> Iterator[Block]:
        parts, bounds = self._parts, self._statement.bounds
        lines = [relation([self._name(i)], "=", self._part(part).pieces) for i, part in enumerate(parts)]
        if parts[1:]:
            lines.insert(0, [f"{self.wording.potential()} = {' + '.join(map(self._name, range(len(parts))))}"])
            lines += [equation(f"gamma{i}", self._named(part.rate)) for i, part in enumerate(parts, 1)]
        lines += [equation(name, self._named(bounds[name], name == "upper")) for name in bounds if name != "constant"]
        if self.wording.guarantee.varies and not self._statement.skips_steps:
            renewed = self.f.expected(form_written_out(self.f, self._weighed(self.claim.ledger.reset)))
            lines.append(relation(["V"], "=", renewed.pieces))
        yield from self.wording.potential_blocks(lines, end=self._end)
        if self._statement.skips_steps:
            yield paragraph(_SKIPPING)

    def sides(self, obligation: Obligation) -> tuple[TexSum, TexSum]:
        k = {LAST_STEP: self._end - 1, END: self._end, EMPTY: self._end}.get(str(obligation.k), obligation.k)
        smaller, larger = self.wording.sides(obligation._replace(k=k), r"\bar{V}" if obligation.k == EMPTY else "V")
        if obligation.kind is Kind.START and self._statement.guarantee.grows:
            return smaller, self._first_error() * Symbol("upper")
        if obligation.kind is Kind.BOUND:
            return TexSum() if obligation.part else smaller, TexSum.of(self._name(obligation.part, k))
        if obligation.kind is Kind.STEP and self._parts[1:]:
            gains = (TexSum.of(self._name(i, k)) * -Symbol(f"gamma{i + 1}") for i in range(len(self._parts)))
            noise = TexSum.of() * Symbol("noise") if self._statement.guarantee.noisy else TexSum()
            return smaller, sum(gains, TexSum.of(self.wording.potential(k))) + noise
        return smaller, larger

    def remarks(self) -> list[Block]:
        written_in = paragraph(f"Their coefficients are written in {', '.join(variables(self._scope))}.")
        return [written_in, BERNSTEIN] if self._scope.region.tops else []

    def argument(self, labels: Mapping[Fact, str]) -> Iterator[Block]:
        if self._basis is None:
            return super().argument(labels)
        return ByPencil(self.f, self.proofs, self._basis, self._statement).blocks(labels, self)


def _needed(statement: Statement, proofs: Mapping[Obligation, Any]) -> dict[Obligation, Any]:
    """With a whole N no epoch skips its steps, and only a restart hands over before the end of one."""
    idle = [key for key in proofs if key.k == EMPTY and not statement.skips_steps]
    idle += [Obligation(Kind.HANDOVER, FIRST)]
    return {key: proofs[key] for kind in Kind for key in proofs if key.kind is kind and key not in idle}
