"""What a notebook shows."""

from collections.abc import Iterable

from ..certificates.certificate import Certificate
from .blocks import Block, Document
from .derivation.derivation import certificate_document
from .formats.markdown import markdown_text


def notebook_markdown(blocks: Iterable[Block]) -> str:
    return markdown_text(Document("", list(blocks)), {})


def certificate_markdown(certificate: Certificate) -> str:
    return markdown_text(certificate_document(certificate, with_proof=False), {})
