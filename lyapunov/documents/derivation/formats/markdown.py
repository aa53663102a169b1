"""Markdown with $LaTeX$ for editors and notebooks, or with MathML for a site that has no network."""

import re
from collections.abc import Callable
from functools import partial

from ..blocks import Block, Bullets, Display, Document, Figure, Heading, Math, Paragraph, Table, Text
from ..tex import lines
from . import html


def escape(text: str) -> str:
    """Entities, which every dialect reads, for whatever could begin markup, mathematics or a link."""
    return re.sub(r"[\\`*_{}\[\]<>&#|$~@]|:(?=//)|(?<=www)\.", lambda found: f"&#{ord(found[0])};", text)


def _inline(math: Callable[[str], str], text: Text) -> str:
    return "".join(math(part.tex.strip()) if isinstance(part, Math) else escape(part) for part in text)


inline_mathml = partial(_inline, html.mathml)


def markdown_text(document: Document, figure: str | None, mathml: bool = False) -> str:
    """`figure` is the address of the plot, which is left out if there is none."""
    inline = inline_mathml if mathml else partial(_inline, "${}$".format)
    blocks = [block for block in document.blocks if figure or not isinstance(block, Figure)]
    written = [_block(block, inline, html.display if mathml else _display, figure) for block in blocks]
    return "\n\n".join([f"# {escape(document.title)}"] * bool(document.title) + written) + "\n"


def _display(block: Display) -> str:
    rows = [
        ("&" if i == 0 else r"&\qquad ") + line for pieces in block.formulas for i, line in enumerate(lines(pieces))
    ]
    return "$$\n\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}\n$$"


def _block(block: Block, inline: Callable[[Text], str], display: Callable[[Display], str], figure: str | None) -> str:
    match block:
        case Heading(title):
            return f"## {escape(title)}"
        case Paragraph(text, lead):
            return (f"**{inline(lead)}** " if lead else "") + inline(text)
        case Bullets(items):
            return "\n".join(f"- {inline(item)}" for item in items)
        case Display():
            return display(block)
        case Table(header, rows):
            first, *rest = ("| " + " | ".join(map(inline, row)) + " |" for row in (header, *rows))
            return "\n".join([first, "|" + " ---: |" * len(header), *rest])
    return f"![A plot over the steps of an epoch]({figure})\n\n{inline(block.caption)}"
