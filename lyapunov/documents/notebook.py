"""What a notebook shows."""

from collections.abc import Iterable

from ..certificates.certificate import Certificate
from ..certificates.theorem import Case, Theorem
from .blocks import Block, Document
from .derivation.derivation import document_for
from .formats.markdown import markdown_text


def notebook_markdown(blocks: Iterable[Block]) -> str:
    return markdown_text(Document("", list(blocks)), {})


def statement_markdown(proved: Certificate | Theorem | Case) -> str:
    return markdown_text(document_for(proved, with_proof=False), {})
