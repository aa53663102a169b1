"""The derivation of a searched proof, from the inequalities that the kernel replayed."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any, cast

from sympy import Symbol

from ....guarantees.claim import Claim
from ....guarantees.obligations import START, Kind, Obligation
from ....kernel.prover import Identity
from ....language.numbers import Exact
from ....proofs.searched import Searched, fixed_weights
from ....search.start import FirstPotential, bound_start, first_potential, round_up
from ...blocks import Block, Display, Heading, Paragraph, as_text, paragraph, say
from ...printer.atoms import form_written_out
from ...printer.formulas import LONGEST_EXACT, assignment, exact_tex, length, listed, relation
from ...printer.oracle import PrintingOracle
from ...printer.sums import Sum
from ..algorithm import other_points
from ..facts import fact_labels, facts
from ..identities import Identities, facts_used
from ..numbers import assignments, tables
from .writer import ROWS, ProofWriter, WeightTable

_SHORT = 8  # digits


class Writer(ProofWriter):
    @cached_property
    def _proof(self) -> Searched:
        return cast(Searched, self.claim.proof)

    @cached_property
    def _scale(self) -> Fraction:
        """Gives the largest weight the value 1 if the numbers stay short, and otherwise brings ℓ between 1 and 10."""
        claim, weights = self.claim, self._proof.potential[0].values()
        if not self.wording.scalable or fixed_weights(claim.method, claim.setting) or 1 in weights:
            return Fraction(1)
        largest = max(map(abs, weights))
        multipliers = [number for named in self._proof.multipliers.values() for number in named.values()]
        if all(length(number / largest) <= _SHORT for number in (*weights, *multipliers, claim.lower)):
            return 1 / largest
        return Fraction(10) ** -math.floor(math.log10(claim.lower))

    @cached_property
    def _scaled(self) -> Claim:
        """The claim whose proof is printed. `_theorems` checks it again, on a trace that is free to gain points."""
        if self._scale == 1:
            return replace(self.claim, traces={})
        proof = replace(
            self._proof,
            potential=tuple(self._times_scale(weights) for weights in self._proof.potential),
            multipliers={name: self._times_scale(named) for name, named in self._proof.multipliers.items()},
        )
        bounds = {**self.claim.bounds}
        bounds |= {name: bounds[name] * self._scale for name in ("lower", "upper") if name in bounds}
        return replace(self.claim, proof=proof, bounds=bounds, traces={})

    def _times_scale(self, numbers: Mapping[Any, Fraction]) -> dict[Any, Fraction]:
        return {name: number * self._scale for name, number in numbers.items()}

    @cached_property
    def _theorems(self) -> dict[Obligation, Identity]:
        return self._scaled.proof.check(self._scaled)

    @cached_property
    def _start(self) -> FirstPotential | None:
        return bound_start(self._scaled, brief=True) if self.wording.first_potential else None

    @cached_property
    def _f(self) -> PrintingOracle:
        return PrintingOracle(self._scaled.ledger.trace)

    @property
    def lower(self) -> Exact:
        return self._scaled.lower

    def start(self) -> Sum | None:
        if self._start is None:
            return None
        return self._at_start({name: round_up(weight / self.lower) for name, weight in self._start.weights.items()})

    def unbounded_start(self) -> Iterator[Block]:
        claim, f = self._scaled, PrintingOracle(self._scaled.trace)
        lower = f" ${assignment('ell', claim.lower)}$ and" * (claim.lower != 1)
        yield paragraph(f"Here{lower}, with the iterates at the start,")
        first = form_written_out(f, first_potential(claim))
        yield Display([relation([self.wording.first_potential or ""], "=", first.pieces)])
        yield from other_points(claim, self.notation, f)

    def _at_start(self, weights: Mapping[str, Fraction]) -> Sum:
        return sum((self._f.quantity(name, "0") * weight for name, weight in weights.items()), Sum())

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

    @property
    def _varying(self) -> list[str]:
        first = self._proof.potential[0]
        return [
            name for name, term in self._columns.items() if any(w[term] != first[term] for w in self._proof.potential)
        ]

    def weight_table(self, count: int = ROWS) -> WeightTable:
        claim, rows = self.claim, []
        for k in sorted(self.steps_shown(count) | set(self._proof.knots)):
            weights = claim.weights(k)
            rows.append({"k": k, **{name: float(weights[term]) for name, term in self._columns.items()}})
        return WeightTable(rows, self._columns, self._varying)

    def potential(self) -> Iterator[Block]:
        claim, f, knots = self._scaled, self._f, self._proof.knots
        first = {name: Fraction(claim.weights()[term]) for name, term in self._columns.items()}
        long = {name: weight for name, weight in first.items() if length(weight) > LONGEST_EXACT}
        total = Sum()
        for name, term in self._columns.items():
            total += f.term(term, claim.numbers) * (Symbol(name) if name in (*self._varying, *long) else first[name])
        lower = [[assignment("ell", claim.lower)]] if "lower" in claim.guarantee.searched else []
        theta = [[assignment("theta", claim.bounds["theta"])]] if "theta" in claim.guarantee.searched else []
        scaled = f" The potential is ${exact_tex(self._scale)}$ times that of the certificate." * (self._scale != 1)
        yield paragraph(f"The proof follows a potential ${self.wording.potential}$ and the quantity $Q$.{scaled} Let")
        quantity = relation(["Q"], "=", f.quantity(claim.quantity).pieces)
        yield Display(listed([relation([self.wording.potential], "=", total.pieces), quantity, *lower, *theta]))
        if claim.method.potential is not None:
            yield Paragraph([f"Its terms are, in order: {'; '.join(map(as_text, self._columns.values()))}."])
        if unchanging := {name: weight for name, weight in long.items() if name not in self._varying}:
            yield assignments(unchanging)
        if f.trace.tables:
            yield paragraph(
                "The spread of a table is the mean squared distance of its entries from those that a step would store "
                "at the point named, or else at the solution."
            )
        if knots[1:]:
            yield paragraph(
                r"Here $k = 0, \dots, N$ counts the steps of an epoch, and $V$ is what $R_0$ would be if an epoch "
                "began at this state." + " The weights are linear in $k$ between these knots:" * bool(self._varying)
            )
        if self._varying:
            columns = {name: self._columns[name] for name in self._varying}
            yield from tables(
                [{"k": k} | {name: claim.weights(k)[term] for name, term in columns.items()} for k in knots]
            )
            yield self.figure(r"The rate is $m_k = \gamma$ at every step." * ("gamma" in claim.bounds))

    def proof(self) -> Iterator[Block]:
        claim, f, start = self._scaled, self._f, self._start
        stated = {obligation: self.wording.sides(obligation) for obligation in self._theorems}
        theorems = dict(self._theorems)
        if start:
            stated[START] = self.wording.first_potential or "", self._at_start(start.weights).tex
        if start and start.identity.slack.terms:
            theorems[START] = start.identity
        labels = fact_labels(facts_used(theorems.values()))
        identities = Identities(f, theorems.values(), labels)
        potential = list(self.potential())
        body = [*facts(claim, self.notation, labels, f), *identities.preamble()]
        for obligation, theorem in theorems.items():
            inequality = r" \le ".join(stated[obligation])
            body += [
                Paragraph(say(f"For ${inequality}$,"), [str(obligation).capitalize() + "."]),
                *identities.slack(theorem),
            ]

        yield Heading("Proof")
        yield from potential
        yield from other_points(claim, self.notation, f)
        yield from self._plan(stated)
        yield from body

    def _plan(self, stated: Mapping[Obligation, tuple[str, str]]) -> Iterator[Block]:
        """The inequalities for a general k, and why they are enough."""
        general = {}
        for (kind, k, _), sides in stated.items():
            only_at_end = kind == Kind.HANDOVER and Obligation(kind, 0) not in stated
            general[kind] = sides if k is None else self.wording.sides(Obligation(kind, "N" if only_at_end else "k"))
        yield paragraph("With $+$ for the expectation after a step and $0$ for the start, we show that")
        yield Display(listed([[r" \le ".join(sides)] for sides in general.values()]))
        affine = (
            " Between two knots each inequality is affine in $k$. So it is enough to prove the first and the last step "
            "of each piece, and the other inequalities at the knots."
        )
        yield paragraph(
            f"The theorem follows from these. {self.wording.chaining}{affine * bool(self._proof.knots[1:])}"
        )
