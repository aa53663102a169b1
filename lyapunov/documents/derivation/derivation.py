"""A derivation, and the files that it can be saved as."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...certificates.certificate import Certificate
from ...certificates.files import PathLike, require_writable, write_atomically
from ...certificates.theorem import Case, Theorem
from ...language.errors import InputError
from ..blocks import Block, Document, Heading, as_text, environment, paragraph
from ..formats.html import data_uri, html_page
from ..formats.latex import latex_fragment, latex_source, pdf_bytes, require_pdflatex
from ..formats.markdown import markdown_text
from .notation import Notation
from .numbers import provenance, work
from .problem import assumptions, problem
from .proofs import writers_of
from .proofs.lines import complexity
from .symbols import document_of
from .writer import Writer

SUFFIXES = (".md", ".tex", ".html", ".pdf")


def require_format(path: PathLike, suffixes: tuple[str, ...] = SUFFIXES, fragment: bool = False) -> None:
    """Refuse an output path before any long work."""
    if fragment and Path(path).suffix.lower() != ".tex":
        raise InputError("a fragment is LaTeX, so give --out a name that ends in .tex")
    if Path(path).suffix.lower() not in suffixes:
        raise InputError(f"cannot tell the format of {path}; its name must end in {', '.join(suffixes)}")
    require_writable(path)
    if Path(path).suffix.lower() == ".pdf":
        require_pdflatex()


def document_for(subject: Certificate | Theorem | Case | Notation, with_proof: bool = True) -> Document:
    """With no proof it has no title, and only a certificate shows its potential."""
    first, *_ = writers = writers_of(subject)
    notation, certificate = first.notation, subject if isinstance(subject, Certificate) else None
    blocks = [*problem(notation), *environment("theorem", (block for each in writers for block in each.theorem()))]
    blocks += [*(work(certificate) if certificate else ()), *assumptions(notation), *_algorithms(writers)]
    if with_proof:
        blocks.insert(0, Heading("Statement"))
        for writer in writers:
            blocks += [Heading(f"{writer.case}: Proof" if writer.case else "Proof"), *writer.proof()]
        blocks += complexity(notation.paper) if notation.paper else ()
    elif certificate:
        blocks += first.potential()
    blocks += provenance(certificate) if certificate else ()
    title = f"{first.title} {as_text(notation.method.name, 80)}" if with_proof else ""
    return document_of(title, blocks, notation.method)


def _algorithms(writers: Sequence[Writer]) -> Iterator[Block]:
    """At the parameters of one case, points may fall together or a coin may always land one way."""
    first, *others = algorithms = [list(writer.algorithm()) for writer in writers]
    if all(other == first for other in others):
        yield from first
        return
    for writer, blocks in zip(writers, algorithms, strict=True):
        yield from (paragraph("With its parameters, the method is as follows.", f"{writer.case}."), *blocks)


class Derivation:
    """A proof written out. A notebook displays it as mathematics. `files` lists what has been saved."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.files: list[str] = []

    def markdown(self) -> str:
        """The text, without the plots."""
        return markdown_text(self._document, {})

    def save(self, path: PathLike, fragment: bool = False) -> None:
        """Write .md, .tex, .html or .pdf. The first two put their plots, if they have any, in files beside them.

        A `fragment` is LaTeX with no preamble and no plots, for a paper to input.
        """
        require_format(path, fragment=fragment)
        for file, content in self._contents(Path(path), fragment).items():
            write_atomically(file, content)
            self.files.append(str(file))

    def _contents(self, target: Path, fragment: bool) -> dict[Path, str | bytes]:
        document, suffix = self._document, target.suffix.lower()
        if suffix in (".html", ".pdf"):
            return {target: html_page(document) if suffix == ".html" else pdf_bytes(document)}
        # The name goes into Markdown and LaTeX source, so it keeps only characters that mean nothing to them.
        stem = re.sub(r"[^A-Za-z0-9_+-]", lambda found: f"-{ord(found[0]):x}", target.stem[:40])
        if fragment:
            return {target: latex_fragment(document, {}, stem)}
        kind = "svg" if suffix == ".md" else "pdf"
        names = {figure: f"{stem}-figure{i + 1 if i else ''}.{kind}" for i, figure in enumerate(document.figures)}
        plots = {target.with_name(name): figure.draw(kind) for figure, name in names.items()}
        return {
            target: markdown_text(document, names) if suffix == ".md" else latex_source(document, names, stem),
            **plots,
        }

    def __repr__(self) -> str:
        return f"<Derivation: {self._document.title}>"

    def _repr_markdown_(self) -> str:
        return markdown_text(self._document, {figure: data_uri(figure) for figure in self._document.figures})
