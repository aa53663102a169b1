"""The proof of a certificate or of a theorem: a potential, what is asked of it, the facts, and an identity for each."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping

from ...guarantees.obligations import Kind, Obligation
from ...kernel.prover import Identity
from ..blocks import Block, Display, Heading, Paragraph, paragraph, say
from ..printer.formulas import listed
from ..printer.oracle import PrintingOracle
from ..printer.sums import TexSum
from .algorithm import other_points
from .facts import fact_labels, facts
from .guarantees import Wording
from .identities import Identities, slack_of, slack_rule
from .notation import Notation

BERNSTEIN = (
    r"Signs rest on Bernstein coefficients. On $[a, b]$ the polynomials $(x - a)^j (b - x)^{d - j}$ are non-negative, "
    "and so are their products over several variables. So a polynomial is non-negative, and a matrix of polynomials is "
    "positive semidefinite, if each of its coefficients in that basis is. That was checked in exact fractions for "
    "every coefficient and every matrix below, on the whole range or on each of the boxes made by halving it."
)


def searched_proof(
    wording: Wording,
    notation: Notation,
    f: PrintingOracle,
    potential: Iterable[Block],
    identities: Mapping[Obligation, Identity],
    sides: Callable[[Obligation], tuple[TexSum, TexSum]],
    why: str,
    remarks: Iterable[Block] = (),
) -> Iterator[Block]:
    """`why` joins the chaining in saying why the obligations are enough, and `remarks` precede the identities."""

    def stated(obligation: Obligation) -> str:
        return r" \le ".join(side.tex for side in sides(obligation))

    used = (fact for identity in identities.values() for fact, number in identity.multipliers.items() if number != 0)
    labels, potential = fact_labels(used), list(potential)
    writer, equalities = Identities(f, labels, identities.values()), []
    body = [*facts(wording.claim, notation, labels, f), slack_rule(f"facts, such as ${slack_of('F1')}$"), *remarks]
    body += writer.preamble()
    for obligation, identity in identities.items():
        if identity.slack.terms:
            lead = [obligation.kind.value.capitalize() + "."]
            body += [Paragraph(say(f"For ${stated(obligation)}$,"), lead), *writer.slack(identity)]
        else:
            equalities.append(f"${stated(obligation)}$")

    yield Heading("Proof")
    yield from potential
    yield from other_points(wording.claim, notation, f)  # only now is it known which points were printed
    yield paragraph("With $+$ for the expectation after a step and $0$ for the start, we show that")
    at_any_k = {Kind.HANDOVER: "k" if wording.guarantee.has_restarts else "N", Kind.START: None}
    general = (obligation._replace(k=at_any_k.get(obligation.kind, "k")) for obligation in identities)
    yield Display(listed([[inequality] for inequality in dict.fromkeys(map(stated, general))]))
    yield paragraph(f"The theorem follows from these. {wording.chaining} {why}".strip())
    yield from body
    if equalities:
        yield paragraph(f"The two sides are the same in {', and in '.join(equalities)}.")
