"""The parts of a document that hold a certificate's numbers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sympy import Symbol

from ...certificates.certificate import Certificate
from ...guarantees.claim import Claim
from ...proofs.searched import Searched
from .blocks import Block, Bullets, Display, Figure, Heading, Math, Paragraph, Table, Text, as_text, paragraph, say
from .epoch import epoch_of, weight_names
from .loops import loop_of
from .names import name_tex
from .tex import DIGITS, assignment, listed, relation, rounded
from .written import Printing, Written

_COLUMNS = 4  # beside k, as many as fit a printed page
_RENAMED = {"lower": "ell", "delta0": "Delta0"}


def _assignments(numbers: Mapping[str, Any]) -> Display:
    shown = {name: value for name, value in numbers.items() if value is not None and not isinstance(value, str)}
    return Display(listed([[assignment(_RENAMED.get(name, name), value)] for name, value in shown.items()]))


def summary(certificate: Certificate) -> Iterator[Block]:
    proof = certificate._claim.proof.title
    yield Paragraph(
        [
            f"These parameters of {as_text(certificate.method)} are certified by {proof}. ",
            *say(r"A number after $=$ is exact, and one after $\approx$ is rounded for reading."),
        ]
    )
    yield _assignments(certificate.parameters)
    yield paragraph("The constants of the problem are")
    yield _assignments(certificate.constants)
    if certificate.data:
        yield paragraph("They come from the problem below. The guarantee holds given them, and does not check them.")
        yield Bullets([[f"{as_text(key)}: {as_text(_flat(value), 2000)}"] for key, value in certificate.data.items()])
    guarantee = certificate.guarantee
    meanings = {
        "factor": "The factor bounds the shrinkage of the potential over one {period}.",
        "cost": "The cost counts the component gradients that shrink it by a factor of $e$, in the variant {variant}.",
        "floor": "The floor is the level that the bound falls to.",
    }
    period = certificate._claim.guarantee.factor_period
    explained = " ".join(text for name, text in meanings.items() if guarantee.get(name) is not None)
    yield paragraph("The guarantee has these numbers. " + explained.format(period=period, variant=guarantee["variant"]))
    yield _assignments(guarantee)
    if certificate.plan:
        yield paragraph(r"The work that reaches the target $\varepsilon$ is")
        yield _assignments(certificate.plan)


def _flat(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {item}" for key, item in value.items())
    return "; ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def theorem(claim: Claim) -> Iterator[Block]:
    loop = loop_of(claim)
    yield paragraph(f"Let the assumptions hold with the certificate's constants. {loop.theorem}", "Theorem.")
    yield Display(listed([[guarantee] for guarantee in loop.guarantees]))


def potential(claim: Claim) -> Iterator[Block]:
    """A searched potential, with its weights at the knots."""
    assert isinstance(claim.proof, Searched)
    f, names, symbol = Printing(claim.ledger.trace), weight_names(claim), loop_of(claim).potential
    state = {**claim.parameters, **f.state()}
    total = sum((claim.terms[term](f, state) * Symbol(name) for name, term in names.items()), Written())
    yield paragraph("The potential is")
    yield Display([relation([symbol], "=", total.pieces)])
    if claim.method.potential is not None:
        yield Bullets([[Math(name_tex(name)), f" weighs the term {as_text(term)}."] for name, term in names.items()])
    if not claim.proof.knots[1:]:
        yield _assignments({name: claim.weights()[term] for name, term in names.items()})
        return
    yield paragraph(
        "Its weights depend on the step $k$, and are linear between the knots in this table. $V$ is $R_0$ with the "
        f"snapshot moved to the iterate. The weights are rounded to {DIGITS} digits here, and exact in the certificate."
    )
    knots = zip(claim.proof.knots, claim.proof.potential, strict=True)
    yield from tables([{"k": k, **{name: weights[term] for name, term in names.items()}} for k, weights in knots])
    yield _figure(claim, r"The searched proof has one rate, $m_k = \gamma$, at every step.")


def over_the_epoch(claim: Claim) -> Iterator[Block]:
    """The formulas of a hand proof at the certificate's numbers."""
    rows = epoch_of(claim, 11).rows
    yield Heading("The formulas at the certified parameters")
    if not rows[1:]:
        yield _assignments({name: value for name, value in rows[0].items() if name != "k"})
        return
    yield paragraph(
        rf"Here $m_k = \min(m_1, m_2)$ at step $k$, and the values are rounded to {DIGITS} digits. The check of the "
        r"certificate works out $k = 0$ in outward-rounded intervals, and finds $m_k \ge \gamma$ there."
    )
    yield from tables(rows)
    yield _figure(claim, "The rate is least at $k = 0$.")


def _figure(claim: Claim, remark: str) -> Figure:
    def draw(kind: str) -> bytes:
        from .figure import draw_epoch

        return draw_epoch(claim, kind)

    return Figure(draw, say(f"The weights and the rate over an epoch. {remark}"))


def tables(rows: Sequence[Mapping[str, Any]]) -> Iterator[Table]:
    names = [name for name in rows[0] if name != "k"]
    for start in range(0, len(names), _COLUMNS):
        columns = ["k", *names[start : start + _COLUMNS]]
        header = [[Math(" - ".join(map(name_tex, name.split("-"))))] for name in columns]
        filled = [row for row in rows if any(name in row for name in columns[1:])]
        yield Table(header, [[_cell(name, row.get(name)) for name in columns] for row in filled])


def _cell(name: str, value: Any) -> Text:
    return [] if value is None else [Math(str(value) if name == "k" else rounded(value))]
