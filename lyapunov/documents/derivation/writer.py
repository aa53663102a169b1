"""What the derivations of a certificate, of a theorem and of a hand proof share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ...classes.rules import Fact
from ...guarantees.claim import Claim
from ...guarantees.guarantee import Guarantee
from ...guarantees.obligations import START, Kind, Obligation
from ...kernel.algebra import Form
from ..blocks import Block, Display, Paragraph, as_text, environment, paragraph, say
from ..printer.atoms import form_written_out
from ..printer.formulas import Pieces, in_sentence, listed, relation
from ..printer.oracle import PrintingOracle
from ..printer.sums import TexSum
from .algorithm import algorithm, other_points
from .facts import fact_labels, facts
from .guarantees import Wording
from .identities import Identities
from .notation import Notation


class Writer(ABC):
    """One theorem, and its proof: a potential, a lemma about it, the facts, and why each inequality holds.

    `proofs` has the identity that was checked for each inequality.
    """

    title: str  # of the document, before the method's name
    case = ""  # such as "Case 2", where a theorem has several
    rounding = ""  # a sentence about the parameters
    why_enough = ""  # why the obligations give the theorem, beside the chaining

    def __init__(
        self, claim: Claim, proofs: Mapping[Any, Any], notation: Notation, guarantee: Guarantee | None = None
    ) -> None:
        self.claim, self.proofs, self.notation = claim, proofs, notation
        self.wording, self.f = Wording(claim, guarantee), PrintingOracle(claim.ledger.trace)

    def stated_theorem(self, constants: list[str], parameters: str, numbers: list[Pieces]) -> Iterator[Block]:
        """`parameters` says what the method is run with. The `numbers` stand beside the bound."""
        sentence = [
            *say(f"Let the assumptions below hold{f' with {in_sentence(constants)}' if constants else ''}, and run "),
            as_text(self.claim.method.name, 80),
            *say(f" with {parameters}" if parameters else ""),
            *say(f". {self.rounding}From any start, {self.wording.when},"),
        ]
        yield Paragraph(sentence, [f"{self.case}."] if self.case else [])
        yield Display(listed([*self.wording.conclusion(self.start()), *numbers]))

    @abstractmethod
    def theorem(self) -> Iterable[Block]: ...

    def start(self) -> TexSum:
        """What the bound is a multiple of. For a contraction it is V_0/ℓ, or a bound on that."""
        return self.f.quantity(self.claim.start, "0")

    def start_in_full(self, first: Form, *numbers: Pieces) -> Iterator[Block]:
        """For a theorem that has no bound on its first potential."""
        f = PrintingOracle(self.f.trace)
        yield paragraph("Here, with the iterates at the start,")
        written = f.expected(form_written_out(f, first))
        yield Display(listed([relation([str(self.wording.first_potential)], "=", written.pieces), *numbers]))
        yield from other_points(self.claim, self.notation, f)

    def algorithm(self) -> Iterable[Block]:
        return algorithm(self.wording, self.notation)

    def potential(self) -> Iterable[Block]:
        return ()

    def sides(self, obligation: Obligation) -> tuple[TexSum, TexSum]:
        return self.wording.sides(obligation)

    def stated(self, obligation: Obligation) -> str:
        return r" \le ".join(side.tex for side in self.sides(obligation))

    def lemma(self) -> Iterable[Obligation]:
        """The obligations at any k, where they were proved at a few."""
        at_any_k = {Kind.HANDOVER: "k" if self.wording.guarantee.has_restarts else "N", Kind.START: None}
        return (obligation._replace(k=at_any_k.get(obligation.kind, "k")) for obligation in self.proofs)

    def proof(self) -> Iterator[Block]:
        labels, potential = fact_labels(self.proofs.values()), list(self.potential())
        known, argued = list(facts(self.claim, self.notation, labels, self.f)), list(self.argument(labels))
        inequalities = Display(listed([[each] for each in dict.fromkeys(map(self.stated, self.lemma()))]))
        chained = paragraph(f"{self.wording.chaining} {self.why_enough}".strip())

        yield from potential
        yield from other_points(self.claim, self.notation, self.f)  # only now is it known which points were printed
        yield from environment("lemma", [paragraph(self.wording.premise(START in self.proofs)), inequalities])
        yield from environment("proof", [chained], "Proof of the theorem")
        yield from known
        yield from environment("proof", argued, "Proof of the lemma")

    def remarks(self) -> Sequence[Block]:
        """On the numbers in the identities."""
        return ()

    def introduced(self, obligation: Obligation) -> Paragraph:
        return paragraph(f"For ${self.stated(obligation)}$,", obligation.kind.value.capitalize() + ".")

    def argument(self, labels: Mapping[Fact, str]) -> Iterator[Block]:
        writer = Identities(self.f, labels, self.proofs.values())
        yield from writer.preamble(self.remarks())
        for obligation, identity in self.proofs.items():
            yield from [self.introduced(obligation), *writer.slack(identity)] if identity.slack.terms else ()
        if equalities := [f"${self.stated(key)}$" for key, identity in self.proofs.items() if not identity.slack.terms]:
            yield paragraph(f"The two sides are the same in {', and in '.join(equalities)}.")
