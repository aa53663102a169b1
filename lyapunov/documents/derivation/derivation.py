"""A derivation, and the files that it can be saved as."""

from __future__ import annotations

import re
from pathlib import Path

from ...certificates.certificate import Certificate
from ...certificates.files import PathLike, require_writable, write_atomically
from ...language.errors import InputError
from ...proofs.searched import Searched
from .blocks import Document, Heading, as_text, paragraph
from .by_hand import complexity, hand_sections
from .formats.html import data_uri, html_page
from .formats.latex import latex_source, pdf_bytes, require_pdflatex
from .formats.markdown import markdown_text
from .notation import Notation
from .numbers import over_the_epoch, summary
from .searched import searched_sections

SUFFIXES = (".md", ".tex", ".html", ".pdf")


def require_format(path: PathLike) -> None:
    """Refuse an output path before any long work."""
    if Path(path).suffix.lower() not in SUFFIXES:
        raise InputError(f"cannot tell the format of {path}; its name must end in {', '.join(SUFFIXES)}")
    require_writable(path)
    if Path(path).suffix.lower() == ".pdf":
        require_pdflatex()


def method_document(notation: Notation) -> Document:
    preface = paragraph(
        "The formulas in this derivation are printed from a proof that was checked symbolically, for all values of "
        "the constants and the parameters."
    )
    return Document(
        f"Convergence of {notation.method.name}", [preface, *hand_sections(notation), *complexity(notation.method)]
    )


def certificate_document(certificate: Certificate) -> Document:
    claim = certificate._claim
    if isinstance(claim.proof, Searched):
        proof = list(searched_sections(claim, certificate._theorems))
    else:
        proof = [*hand_sections(Notation.of_claim(claim), claim), *over_the_epoch(claim), *complexity(claim.method)]
    title = f"A certified rate for {as_text(certificate.method, 80)}"
    return Document(title, [Heading("The certificate"), *summary(certificate), *proof])


class Derivation:
    """A proof written out. A notebook displays it as mathematics. `files` lists what has been saved."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.files: list[str] = []

    def markdown(self) -> str:
        """The text, without the plot."""
        return markdown_text(self._document, None)

    def save(self, path: PathLike) -> None:
        """Write .md, .tex, .html or .pdf. The first two put their plot, if they have one, in a file beside them."""
        require_format(path)
        document, target, figure = self._document, Path(path), self._document.figure
        # The name goes into Markdown and LaTeX source, so it keeps only characters that mean nothing to them.
        stem = re.sub(r"[^A-Za-z0-9_-]", lambda found: f"-{ord(found[0]):x}", target.stem[:40]) + "-figure"
        content: str | bytes
        match target.suffix.lower():
            case ".md":
                content, beside = markdown_text(document, f"{stem}.svg"), "svg"
            case ".tex":
                content, beside = latex_source(document, f"{stem}.pdf"), "pdf"
            case ".html":
                content, beside = html_page(document), ""
            case _:
                content, beside = pdf_bytes(document), ""
        files = {target.with_name(f"{stem}.{beside}"): figure.draw(beside)} if figure and beside else {}
        for file, data in {target: content, **files}.items():
            write_atomically(file, data)
            self.files.append(str(file))

    def __repr__(self) -> str:
        return f"<Derivation: {self._document.title}>"

    def _repr_markdown_(self) -> str:
        figure = self._document.figure
        return markdown_text(self._document, data_uri(figure) if figure else None)
