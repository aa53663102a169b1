"""What a notebook shows."""

from collections.abc import Iterable

from ..certificates.certificate import Certificate
from .blocks import Block, Document
from .derivation.numbers import provenance, work
from .derivation.problem import assumptions, problem
from .derivation.proofs import writer_of
from .derivation.symbols import document_of
from .formats.markdown import markdown_text


def notebook_markdown(blocks: Iterable[Block]) -> str:
    return markdown_text(Document("", list(blocks)), {})


def certificate_markdown(certificate: Certificate) -> str:
    writer = writer_of(certificate)
    statement = [*problem(writer.notation), *writer.theorem(), *work(certificate), *assumptions(writer.notation)]
    blocks = [*statement, *writer.potential(), *provenance(certificate)]
    return markdown_text(document_of("", blocks, writer.claim.method), {})
