"""What a notebook shows for a certificate, a check and the formulas of a recursion."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..certificates.certificate import Certificate
from ..proofs.searched import Searched
from .derivation import numbers, opening
from .derivation.blocks import Block, Bullets, Display, Document, Paragraph
from .derivation.by_hand import hand_potential
from .derivation.formats.markdown import markdown_text
from .derivation.names import prose
from .derivation.notation import Notation


def _markdown(blocks: Iterable[Block]) -> str:
    return markdown_text(Document("", list(blocks)), None)


def certificate_markdown(certificate: Certificate) -> str:
    claim = certificate._claim
    _, *problem = opening.problem(Notation.of_claim(claim))
    potential = (
        numbers.potential(claim) if isinstance(claim.proof, Searched) else hand_potential(Notation.of_claim(claim))
    )
    return _markdown([*numbers.summary(certificate), *problem, *potential, *numbers.theorem(claim)])


def check_markdown(parts: Iterable[Any]) -> str:
    blocks: list[Block] = []
    for part in parts:
        misprint = f", with a misprint: {part.misprint}" if part.misprint else ""
        blocks += [Paragraph([f"the {part.part}{misprint}. These steps pass:"], [f"{part.method}:"])]
        blocks += [Bullets([prose(step) for step in part.passed])]
        if part.failure:
            blocks += [Paragraph([f"{part.failure.reason}. Left over:"], [f"{part.failure.step} fails:"])]
            blocks += [Bullets([[term] for term in part.failure.leftover])]
    return _markdown(blocks)


def formulas_markdown(formulas: Mapping[str, Any]) -> str:
    return _markdown([Display(opening.definitions(formulas))])


def rows_markdown(rows: Sequence[Mapping[str, Any]]) -> str:
    return _markdown(numbers.tables(rows))
