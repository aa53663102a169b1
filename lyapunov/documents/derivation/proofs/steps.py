"""The derivations of a bound for every k, and of the worst case after a horizon."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

import sympy
from sympy import Symbol

from ....checker.probing import arbitrary_values
from ....guarantees.catalogue import EVERY_STEP
from ....guarantees.obligations import BOUND
from ....kernel.algebra import Vector
from ....kernel.trace import Unrolled
from ....language.counters import THETA_DECIMALS, Count
from ....language.errors import InputError
from ....language.formulas import Reader
from ....proofs.every_step import EveryStep
from ....proofs.horizon import Horizon
from ...blocks import Block, Display, environment, paragraph
from ...printer.atoms import meaning_of
from ...printer.formulas import equation, listed, relation
from ...printer.names import indexed, name_tex, parameter_name, point_tex
from ...printer.sums import TexSum
from ...symbolic_step import as_one_formula
from ..algorithm import algorithm, points_defined
from ..facts import fact_labels, facts
from ..guarantees import Wording
from ..identities import BERNSTEIN, Identities
from ..numbers import assignments
from .certificate import CertificateWriter

_VARIABLE = {
    "k": r"Their coefficients are written in $s = 1/(k + 1) \in (0, 1]$.",
    "theta": r"Their coefficients are written in $s \in (0, 1]$, where $\theta_k = 1/s - s/16$, and so "
    r"$\theta_{k+1} = 1/s + 1/2 + s/16$. That covers every $\theta_k \ge 1$.",
}


class EveryStepWriter(CertificateWriter):
    def potential(self) -> Iterator[Block]:
        counter = str(self.claim.guarantee.counter)
        read = Reader({counter: Symbol("k" if counter == "k" else r"\theta_{k}")}, sympy.Rational)
        texts = cast(EveryStep, self.claim.proof).content["potential"]
        weights = {term: weight for term in self.claim.terms if (weight := read(texts[term])) != 0}
        total = sum((self.f.term(t, self.claim.numbers) * Symbol(f"a{i}") for i, t in enumerate(weights, 1)), TexSum())
        lines = [equation(f"a{i}", weight) for i, weight in enumerate(weights.values(), 1)]
        yield from self.wording.potential_blocks([relation([self.wording.potential()], "=", total.pieces), *lines])

    def remarks(self) -> list[Block]:
        return [paragraph(_VARIABLE[str(self.claim.guarantee.counter)]), BERNSTEIN]


class HorizonWriter(CertificateWriter):
    @property
    def _one_step(self) -> Wording | None:
        """Of a step from any state. None if the steps are not one formula.

        What differs between steps takes values with no special relation, at which no two points fall together.
        """
        counts = {"k": Count(1009), "theta": Count(1013), "theta_next": Count(1019)}
        arbitrary = arbitrary_values(self.claim.method) | {name: counts[name] for name in self.claim.method.counters}
        changing = {name: arbitrary[name] for name in self.claim.course[0]}
        claim = replace(self.claim, guarantee=EVERY_STEP, course=(changing,))
        try:
            return Wording(claim) if not changing or as_one_formula(claim) else None
        except InputError:
            return None

    def algorithm(self) -> Iterator[Block]:
        if wording := self._one_step:
            yield from algorithm(wording, self.notation)
        else:
            trace = cast(Unrolled, self.claim.trace)
            # The last state keeps its own names, even where it is at a point that was visited before.
            last = {f"{name}@{len(trace.steps)}": cast(Vector, point) for name, point in trace.states[-1].items()}
            points = {label: point for label, point in trace.points.items() if "@" in label} | last
            lines = [relation([point_tex(p)], "=", meaning_of(self.f, point).pieces) for p, point in points.items()]
            at = "With $L = 1$, they" if self.claim.setting.constants.get("L") == 1 else "They"
            yield paragraph(f"The steps are not one formula. {at} visit these points from the start:", "Algorithm.")
            yield Display(listed(lines))
        if set(self.claim.method.counters) - {"k"}:
            yield paragraph(rf"Each $\theta$ is rounded down to {THETA_DECIMALS} decimals.")
        for name, values in self.claim.lists.items():
            yield paragraph("This parameter has a value for each step:")
            yield assignments({indexed(name_tex(parameter_name(name)), str(k)): x for k, x in enumerate(values)})

    def proof(self) -> Iterator[Block]:
        identity, shares = self.proofs[BOUND], cast(Horizon, self.claim.proof).shares
        labels = fact_labels([identity])
        mean = sum((self.f.quantity(self.claim.quantity, k) * share for k, share in shares.items()), TexSum())
        writer, bound = Identities(self.f, labels, [identity]), self.wording.run_bound(self.start())
        yield paragraph(
            "A subscript $j$ marks the state after $j$ steps, and the other points of the step from there have primes, "
            "in the order in which it visits them. A point has only the first name that it gets. We show that"
        )
        yield Display([relation(mean.pieces, "≤", bound.pieces)])
        if len(shares) > 1:
            yield paragraph("The left side is a weighted mean, and so is at least the least of its terms.")
        known = list(facts(self.claim, self.notation, labels, self.f))
        argued = [*writer.preamble(), *writer.slack(identity)]
        of_the_run = [label for label in self.claim.trace.points if "@" in label or label.endswith("*")]
        yield from points_defined(self.f, {*of_the_run, *self.claim.trace.state}, {})
        yield from (*known, *environment("proof", argued))
