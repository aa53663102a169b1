"""A document, before it has a format. Plain strings are text, which each format escapes; only `Math` is LaTeX."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Math:
    tex: str


Text = Sequence[str | Math]


def say(sentence: str) -> list[str | Math]:
    """One of our own sentences, with its mathematics between dollar signs. A user's text never comes through here."""
    return [Math(part) if i % 2 else part for i, part in enumerate(sentence.split("$")) if part]


def as_text(item: object, limit: int = 400) -> str:
    """Anything of a user's, as one line."""
    line = "".join(c if c.isprintable() else " " for c in str(item))
    return line if len(line) <= limit else line[:limit] + "…"


@dataclass(frozen=True)
class Heading:
    title: str


@dataclass(frozen=True)
class Paragraph:
    text: Text
    lead: Text = ()


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Text]


@dataclass(frozen=True)
class Display:
    """Formulas, each as the pieces of LaTeX between which a line may break."""

    formulas: Sequence[Sequence[str]]


@dataclass(frozen=True)
class NumberTable:
    header: Sequence[Text]
    rows: Sequence[Sequence[Text]]


@dataclass(frozen=True, eq=False)
class Figure:
    draw: Callable[[str], bytes]  # from a format, "svg" or "pdf"
    description: str  # for a reader who cannot see it
    caption: Text


@dataclass(frozen=True)
class Command:
    """What a reader will paste into a shell or, if `python`, into a program."""

    text: str
    python: bool = False


Block = Heading | Paragraph | Bullets | Display | NumberTable | Figure | Command


@dataclass(frozen=True)
class Document:
    title: str
    blocks: Sequence[Block]

    @property
    def figures(self) -> list[Figure]:
        return [block for block in self.blocks if isinstance(block, Figure)]


def paragraph(sentence: str, lead: str = "") -> Paragraph:
    return Paragraph(say(sentence), say(lead))
