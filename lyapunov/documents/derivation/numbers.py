"""The parts of a document that hold a certificate's numbers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import starmap

from ...certificates.certificate import Certificate
from ...certificates.plans import UNITS, start_option
from ...certificates.wording import cost_text
from ...guarantees.claim import Claim
from ...guarantees.guarantee import Chaining
from ...language.numbers import Exact
from ..blocks import Block, Bullets, Display, Heading, Math, NumberTable, Paragraph, as_text, paragraph
from ..printer.formulas import LINE, assignment, exact_tex, in_sentence, listed, rounded, width
from ..printer.names import name_tex

Numbers = Mapping[str, Exact | float]


def assignments(numbers: Numbers) -> Display:
    return Display(listed([[assignment(name, value)] for name, value in numbers.items()]))


def work(certificate: Certificate) -> Iterator[Block]:
    guarantee, claim, sentences = certificate.guarantee, certificate.checked.claim, []
    if guarantee.get("cost") is not None:
        text = f"about ${rounded(guarantee['cost'])}$ {UNITS[claim.cost]} shrink the bound $e$-fold"
        first = f"${_cell(certificate.first_cost)}$" if certificate.first_cost else None
        sentences += [f"In the variant {guarantee['variant']}, {cost_text(claim.method, text, first, claim.cost)}."]
    if certificate.plan:
        plan = cost_text(claim.method, in_sentence(starmap(assignment, certificate.plan.items())))
        sentences += [f"The plan that {_purpose(claim)} has {plan}."]
    if sentences:
        yield paragraph(" ".join(sentences))


def _purpose(claim: Claim) -> str:
    start, noisy = start_option(claim.start), claim.guarantee.noisy and not claim.guarantee.diminishing
    apart = ", apart from the floor," if noisy and (claim.plans_potential or start not in claim.target) else ""
    if claim.plans_potential and claim.guarantee.chaining is Chaining.CONTRACT:
        return rf"shrinks the proof's potential, but perhaps not the bound above, by the factor $\varepsilon${apart}"
    sized = f"from a start of at most ${name_tex(start)}$" if start in claim.target else "times the start"
    return rf"brings the bound down to $\varepsilon$ {sized}{apart}"


def provenance(certificate: Certificate) -> Iterator[Block]:
    if certificate.data:
        yield Heading("Where the constants come from")
        yield Paragraph(["They were measured on this problem. The theorem holds given them, and does not check them."])
        yield Bullets([[f"{as_text(key)}: {as_text(_flat(value), 2000)}"] for key, value in certificate.data.items()])


def _flat(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {item}" for key, item in value.items())
    return "; ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def tables(rows: Sequence[Numbers]) -> Iterator[NumberTable]:
    """Each has the first column, and as many of the others as fit a printed page."""
    cells = [{name: _cell(value) for name, value in row.items()} for row in rows]
    widths = {name: 3 + max(width(row.get(name, "")) for row in cells) for name in cells[0]}
    first, *others = widths
    groups = [[first]]
    for name in others:
        if groups[-1][1:] and sum(widths[column] for column in (*groups[-1], name)) > 1.1 * LINE:
            groups.append([first])
        groups[-1].append(name)
    for columns in groups:
        header = [[Math(" - ".join(map(name_tex, name.split("-"))))] for name in columns]
        filled = [row for row in cells if row.keys() & columns[1:]]
        yield NumberTable(header, [[[Math(row[name])] if name in row else [] for name in columns] for row in filled])


def _cell(value: Exact | float) -> str:
    """A float is rounded, as the text beside its table says."""
    return rounded(value) if isinstance(value, float) else exact_tex(value) or rf"\approx {rounded(value, 6)}"
