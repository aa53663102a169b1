"""Markdown with LaTeX between dollar signs."""

import re
from collections.abc import Mapping

from ..blocks import (
    Bullets,
    Command,
    Display,
    Document,
    Figure,
    Heading,
    Math,
    NumberTable,
    Paragraph,
    PlainBlock,
    Text,
    plain,
)
from ..printer.formulas import display_rows


def escape(text: str) -> str:
    """Entities, which every dialect reads, for whatever could begin markup, mathematics or a link."""
    return re.sub(r"[\\`*_{}\[\]<>&#|$~@]|:(?=//)|(?<=www)\.", lambda found: f"&#{ord(found[0])};", text)


def inline(text: Text) -> str:
    return "".join(f"${part.tex.strip()}$" if isinstance(part, Math) else escape(part) for part in text)


def display(block: Display) -> str:
    rows = " \\\\\n".join("&" + row for row in display_rows(block.formulas))
    return "$$\n\\begin{aligned}\n" + rows + "\n\\end{aligned}\n$$"


def markdown_text(document: Document, addresses: Mapping[Figure, str]) -> str:
    """A figure that has no address is left out."""
    blocks = [block for block in plain(document.blocks) if not isinstance(block, Figure) or block in addresses]
    title = [f"# {escape(document.title)}"] if document.title else []
    return "\n\n".join(title + [_block(block, addresses) for block in blocks]) + "\n"


def _block(block: PlainBlock, addresses: Mapping[Figure, str]) -> str:
    match block:
        case Heading(title):
            return f"## {escape(title)}"
        case Paragraph(text, lead):
            return (f"**{inline(lead)}** " if lead else "") + inline(text)
        case Bullets(items):
            return "\n".join(f"- {inline(item)}" for item in items)
        case Command(text):
            fence = "```" + max(re.findall("`+", text), default="")
            return f"{fence}\n{text}\n{fence}"
        case Display():
            return display(block)
        case NumberTable(header, rows):
            first, *rest = ("| " + " | ".join(map(inline, row)) + " |" for row in (header, *rows))
            return "\n".join([first, "|" + " ---: |" * len(header), *rest])
    return f"![{escape(block.description)}]({addresses[block]})\n\n{inline(block.caption)}"
